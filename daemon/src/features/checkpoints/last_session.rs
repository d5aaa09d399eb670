//! What the hooks captured of the last session, for when its agent left no checkpoint.

use std::{cmp::Reverse, time::Duration};

use waymark_protocol::{
    Record, RecordView, Result, Standing,
    ops::checkpoints::{Checkpoint, LastSession},
    record::Activity,
    tags, text,
};

use super::{here, seconds};
use crate::{
    call::Call,
    features::echoes,
    store::{DocNumber, Filter, Life, Snapshot},
};

const LABEL: &str = "raw: captured from a session that left no checkpoint. Nobody has reviewed it, and it may be wrong.";
const REQUEST_CHARS: usize = 1000;
const ANSWER_CHARS: usize = 2000;
const CHANGED_FILES: usize = 40;
/// How long after its prompt an agent is expected to ask what came before.
const FIRST_TURN: Duration = Duration::from_secs(15 * 60);

pub(super) fn find(call: &Call, snapshot: &Snapshot<'_>) -> Result<Option<LastSession>> {
    let sessions = latest_sessions(call, snapshot)?;
    let own = call.caller.session.as_deref().map(tags::session);
    let is_named = |turns: &Vec<Record>| own.as_ref().is_some_and(|own| turns[0].has_tag(own));
    let turns = match &sessions[..] {
        [latest, earlier]
            if is_named(latest) || (!is_named(earlier) && is_asking(call, latest)) =>
        {
            earlier
        }
        [latest, ..] if !is_named(latest) => latest,
        _ => return Ok(None),
    };
    let is_request = |turn: &&Record| turn.has_tag(tags::ROLE_USER);
    let (first, request) = (turns.iter().find(is_request), turns.iter().rfind(is_request));
    let (Some(last), Some(session)) = (turns.last(), tags::value(&turns[0].tags, tags::SESSION))
    else {
        return Ok(None);
    };
    // A checkpoint that was saved or cleared after the last request says where that work stands.
    let checkpoints = here(call, Filter { life: Life::Any, ..Filter::facet::<Checkpoint>() })?;
    let asked_at = request.unwrap_or(last).created_at.millis();
    if snapshot
        .newest(&checkpoints, 1)?
        .iter()
        .any(|number| snapshot.doc(*number).updated >= asked_at)
    {
        return Ok(None);
    }
    let cut = |turn: &Record, chars| -> Result<String> {
        Ok(match echoes::repeats_forgotten(snapshot, turn)? {
            true => "[Left out: it repeats something that was forgotten.]".into(),
            false => text::shorten(&turn.text, chars).into_owned(),
        })
    };
    let origin_session = last.meta.origin.as_ref().and_then(|origin| origin.session.clone());
    Ok(Some(LastSession {
        label: LABEL.into(),
        session_id: origin_session.unwrap_or_else(|| session.to_owned()),
        agent: RecordView::from(last.clone()).author().to_owned(),
        ended_at: seconds(last.created_at),
        age: last.created_at.age(call.now()),
        first_request: first
            .filter(|_| first != request)
            .map(|turn| cut(turn, REQUEST_CHARS))
            .transpose()?,
        request: request.map(|turn| cut(turn, REQUEST_CHARS)).transpose()?,
        final_answer: last
            .has_tag(tags::ROLE_ASSISTANT)
            .then(|| cut(last, ANSWER_CHARS))
            .transpose()?,
        changed_files: changed_files(call, snapshot, session)?,
    }))
}

/// Whether these are the turns of the very agent that asks. Most harnesses do not tell an MCP server
/// their session, but theirs is the one that has a recent prompt and no answer to it yet.
fn is_asking(call: &Call, turns: &[Record]) -> bool {
    turns.last().is_some_and(|last| {
        let harness = last.meta.origin.as_ref().and_then(|origin| origin.harness.as_ref());
        last.has_tag(tags::ROLE_USER)
            && call.now().since(last.created_at) < FIRST_TURN
            && harness == call.caller.harness.as_ref()
    })
}

/// The prompts and answers of the two latest sessions, each in order and never empty.
fn latest_sessions(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Vec<Record>>> {
    let captured =
        Filter { standings: vec![Standing::Captured], skip_quarantined: true, ..Filter::default() };
    let mut numbers = snapshot.select(&here(call, captured)?)?;
    let mut sessions: Vec<(u32, Vec<DocNumber>)> = Vec::new();
    let no_session = snapshot.catalog().label_number("");
    {
        let docs = snapshot.docs();
        numbers.sort_unstable_by_key(|number| Reverse((docs[*number as usize].created, *number)));
        for number in numbers {
            let session = docs[number as usize].session;
            if let Some((_, turns)) = sessions.iter_mut().find(|(known, _)| *known == session) {
                turns.push(number);
            } else if sessions.len() < 2 && Some(session) != no_session {
                sessions.push((session, vec![number]));
            }
        }
    }
    let mut read = Vec::new();
    for (_, numbers) in sessions {
        let mut turns = snapshot.records(&numbers)?;
        turns.retain(|turn| !turn.has_tag(tags::ROLE_TOOL));
        turns.reverse();
        read.extend(Some(turns).filter(|turns| !turns.is_empty()));
    }
    Ok(read)
}

/// The files changed last come first.
fn changed_files(call: &Call, snapshot: &Snapshot<'_>, session: &str) -> Result<Vec<String>> {
    let activity = Filter {
        standings: vec![Standing::Activity],
        tags: vec![tags::session(session)],
        ..Filter::default()
    };
    let mut files = Vec::new();
    for record in snapshot.records(&snapshot.newest(&here(call, activity)?, usize::MAX)?)? {
        let Some(Activity::Tool(tool)) = record.activity else { continue };
        for file in tool.changed_files {
            if files.len() < CHANGED_FILES && !files.contains(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}
