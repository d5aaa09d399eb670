//! One session, step by step.

use waymark_engine::store::{Filter, Sessions};
use waymark_protocol::{
    Error, Record, Result,
    ops::{
        Scope,
        activity::{SessionTrace, Trace, TraceEntry, TraceEvent},
    },
    record::Activity,
    text,
};

use crate::{
    call::Call,
    sessions::{Role, Session},
    view,
};

const DEFAULT_LIMIT: usize = 100;
const TEXT_CHARS: std::ops::RangeInclusive<usize> = 160..=4000;

pub(super) fn trace(call: &Call, request: SessionTrace) -> Result<Trace> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    let filter = call.filter_in(&Scope::default(), request.project.as_deref())?;
    let with_outputs = request.include_outputs.unwrap_or(true);
    let latest = |filter: &Filter, count: usize| {
        call.read(|snapshot| {
            let session = Session::load(snapshot, &request.session_id, filter)?;
            let entries = session.records().rev().map(|record| Ok(entry(record?, with_outputs)));
            entries.filter_map(Result::transpose).take(count).collect::<Result<Vec<_>>>()
        })
    };
    let mut entries = latest(&filter, limit + 1)?;
    if entries.is_empty() && !latest(&Filter { sessions: Sessions::All, ..filter }, 1)?.is_empty() {
        return Err(Error::forbidden("that session is another project's")
            .hint("if the person wants it, set `project` to that project's name, or to \"all\""));
    }
    entries.reverse();
    Ok(view::fit(call, TEXT_CHARS, 1..=entries.len().min(limit), |chars, count| Trace {
        mode: "session_trace".into(),
        session_id: request.session_id.clone(),
        entries: entries[entries.len() - count..]
            .iter()
            .map(|entry| shortened(entry, chars))
            .collect(),
        truncated: count < entries.len(),
    }))
}

/// `None` for activity that is no step of the session, such as a rating.
pub(crate) fn entry(record: Record, with_outputs: bool) -> Option<TraceEntry> {
    let role = Role::of(&record);
    let event = match record.activity {
        Some(Activity::Recall(recall)) => TraceEvent::Recall(recall),
        Some(Activity::Tool(mut call)) => {
            if !with_outputs {
                call.output_preview = None;
            }
            TraceEvent::Tool { summary: record.text, call }
        }
        Some(_) => return None,
        None => match role {
            Role::Prompt => TraceEvent::User { text: record.text },
            Role::Answer => TraceEvent::Assistant { text: record.text },
            Role::Activity => TraceEvent::Tool { summary: record.text, call: Box::default() },
        },
    };
    Some(TraceEntry { record_id: record.id, at: record.created_at, event })
}

fn shortened(entry: &TraceEntry, chars: usize) -> TraceEntry {
    let mut entry = entry.clone();
    let texts = match &mut entry.event {
        TraceEvent::User { text } | TraceEvent::Assistant { text } => vec![text],
        TraceEvent::Tool { summary, call } => {
            let previews =
                [&mut call.command_preview, &mut call.input_preview, &mut call.output_preview];
            previews.into_iter().flatten().chain([summary]).collect()
        }
        TraceEvent::Recall(recall) => {
            recall.injected.iter_mut().for_each(|item| item.quotes.clear());
            Vec::new()
        }
    };
    for long in texts {
        *long = text::shorten(long, chars).into_owned();
    }
    entry
}
