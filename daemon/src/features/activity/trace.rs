//! One session, step by step.

use waymark_protocol::{
    Error, Record, Result, Standing,
    ops::{
        Scope,
        activity::{SessionTrace, Trace, TraceEntry, TraceEvent},
    },
    record::Activity,
    tags, text,
};

use crate::{
    call::Call,
    features::fullest::fullest,
    store::{Filter, Sessions},
};

const DEFAULT_LIMIT: usize = 100;
const TEXT_CHARS: std::ops::RangeInclusive<usize> = 160..=4000;

pub(super) fn trace(call: &Call, request: SessionTrace) -> Result<Trace> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    let filter = Filter {
        standings: vec![Standing::Captured, Standing::Activity],
        tags: vec![tags::session(&request.session_id)],
        ..call.filter_in(&Scope::default(), request.project.as_deref())?
    };
    let with_outputs = request.include_outputs.unwrap_or(true);
    let mut entries = call.read(|snapshot| {
        let mut numbers = snapshot.select(&filter)?;
        numbers.sort_by_cached_key(|number| snapshot.doc(*number).created);
        let entry = |number| snapshot.record(number).map(|record| entry(record, with_outputs));
        let latest = numbers.into_iter().rev().filter_map(|number| entry(number).transpose());
        latest.take(limit + 1).collect::<Result<Vec<_>>>()
    })?;
    let anywhere = Filter { sessions: Sessions::All, ..filter };
    if entries.is_empty() && !call.read(|snapshot| snapshot.select(&anywhere))?.is_empty() {
        return Err(Error::forbidden("that session is another project's")
            .hint("if the person wants it, set `project` to that project's name, or to \"all\""));
    }
    entries.reverse();
    Ok(fullest(call, TEXT_CHARS, entries.len().min(limit), |chars, count| Trace {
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
fn entry(record: Record, with_outputs: bool) -> Option<TraceEntry> {
    let (is_prompt, is_answer) =
        (record.has_tag(tags::ROLE_USER), record.has_tag(tags::ROLE_ASSISTANT));
    let event = match record.activity {
        Some(Activity::Recall(recall)) => TraceEvent::Recall(recall),
        Some(Activity::Tool(mut call)) => {
            call.output_preview.take_if(|_| !with_outputs);
            TraceEvent::Tool { summary: record.text, call }
        }
        Some(_) => return None,
        None if is_prompt => TraceEvent::User { text: record.text },
        None if is_answer => TraceEvent::Assistant { text: record.text },
        None => TraceEvent::Tool { summary: record.text, call: Box::default() },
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
        TraceEvent::Recall(_) => Vec::new(),
    };
    for long in texts {
        *long = text::shorten(long, chars).into_owned();
    }
    entry
}
