//! What the hooks captured of the last session, for when its agent left no checkpoint.

use std::time::Duration;

use waymark_engine::store::{Filter, Life, Snapshot};
use waymark_protocol::{
    Record, RecordView, Result, Standing,
    ops::checkpoints::{Checkpoint, LastSession},
    tags, text,
};

use crate::{
    call::Call,
    sessions::{self, Role, Session, Summary, echoes},
};

const LABEL: &str = "raw: captured from a session that left no checkpoint. Nobody has reviewed it, and it may be wrong.";
const REQUEST_CHARS: usize = 1000;
const ANSWER_CHARS: usize = 2000;
const CHANGED_FILES: usize = 40;
/// How long after its prompt an agent is expected to ask what came before.
const FIRST_TURN: Duration = Duration::from_secs(15 * 60);

pub(super) fn find(call: &Call, snapshot: &Snapshot<'_>) -> Result<Option<LastSession>> {
    let captured =
        Filter { standings: vec![Standing::Captured], skip_quarantined: true, ..Filter::default() };
    let filter = call.here(captured)?;
    let latest = sessions::list(snapshot, &filter)?;
    let own = call.caller.session.as_deref().map(tags::session);
    let is_named = |session: &Summary| own == Some(tags::session(&session.id));
    let load = |session: &Summary| Session::load(snapshot, &session.id, &filter);
    let summary = match &latest[..] {
        [latest, earlier, ..]
            if is_named(latest) || (!is_named(earlier) && is_asking(call, &load(latest)?)?) =>
        {
            earlier
        }
        [latest, ..] if !is_named(latest) => latest,
        _ => return Ok(None),
    };
    let session = load(summary)?;
    let Some(last) = last_said(&session)? else { return Ok(None) };
    let mut asked = session.turns().filter(|turn| turn.has(Role::Prompt));
    let request = asked.next_back().map_or(Ok(None), |turn| turn.prompt())?;
    let first = asked.next().map_or(Ok(None), |turn| turn.prompt())?;
    // A checkpoint that was saved or cleared after the last request says where that work stands.
    let checkpoints = call.here(Filter { life: Life::Any, ..Filter::facet::<Checkpoint>() })?;
    let asked_at = request.as_ref().unwrap_or(&last).created_at;
    if snapshot.latest(&checkpoints, 1)?.iter().any(|saved| saved.updated_at >= asked_at) {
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
        session_id: origin_session.unwrap_or_else(|| summary.id.clone().into()),
        agent: RecordView::from(last.clone()).author().to_owned(),
        ended_at: last.created_at.seconds(),
        age: last.created_at.age(call.now()),
        first_request: first.map(|turn| cut(&turn, REQUEST_CHARS)).transpose()?,
        request: request.map(|turn| cut(&turn, REQUEST_CHARS)).transpose()?,
        final_answer: match Role::of(&last) {
            Role::Answer => Some(cut(&last, ANSWER_CHARS)?),
            Role::Prompt | Role::Activity => None,
        },
        changed_files: changed_files(&session)?,
    }))
}

fn last_said(session: &Session<'_>) -> Result<Option<Record>> {
    match session.turns().rfind(|turn| turn.has(Role::Prompt) || turn.has(Role::Answer)) {
        Some(turn) if turn.has(Role::Answer) => turn.answer(),
        Some(turn) => turn.prompt(),
        None => Ok(None),
    }
}

/// Whether this is the session of the very agent that asks. Most harnesses do not tell an MCP server
/// their session, but theirs is the one that has a recent prompt and no answer to it yet.
fn is_asking(call: &Call, session: &Session<'_>) -> Result<bool> {
    Ok(last_said(session)?.is_some_and(|last| {
        Role::of(&last) == Role::Prompt
            && call.now().since(last.created_at) < FIRST_TURN
            && last.harness() == call.caller.harness.as_deref()
    }))
}

/// The files changed last come first.
fn changed_files(session: &Session<'_>) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for turn in session.turns().rev() {
        for file in turn.changed_files()?.into_iter().rev() {
            if files.len() < CHANGED_FILES && !files.contains(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}
