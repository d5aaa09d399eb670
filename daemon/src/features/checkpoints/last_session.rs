//! What the hooks captured of the last session, for when its agent left no checkpoint.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, RecordView, Result, ops::checkpoints::LastSession, text};

use crate::{
    call::Call,
    sessions::{Role, handoff},
};

const LABEL: &str = "raw: captured from a session that left no checkpoint. Nobody has reviewed it, and it may be wrong.";
const REQUEST_CHARS: usize = 1000;
const ANSWER_CHARS: usize = 2000;
const EARLIER_ANSWERS: usize = 2;

pub(super) fn find(call: &Call, snapshot: &Snapshot<'_>) -> Result<Option<LastSession>> {
    let filter = call.here(Filter { skip_quarantined: true, ..Filter::default() })?;
    let Some(handoff) = handoff::last(call, snapshot, &filter)? else { return Ok(None) };
    let cut = |turn: &Record, chars| text::shorten(&turn.text, chars).into_owned();
    let last = handoff.end();
    let work = handoff.work(call, snapshot, &filter)?;
    let is_answered = !handoff.is_cut_off && Role::of(last) == Role::Answer;
    let first = handoff.prompts().next().filter(|first| Some(*first) != handoff.request());
    let earlier = handoff
        .turns
        .iter()
        .rev()
        .skip(usize::from(is_answered))
        .filter(|turn| Role::of(turn) == Role::Answer);
    let earlier: Vec<_> = earlier.take(EARLIER_ANSWERS).collect();
    let origin_session = last.meta.origin.as_ref().and_then(|origin| origin.session.clone());
    Ok(Some(LastSession {
        label: LABEL.into(),
        session_id: origin_session.unwrap_or_else(|| handoff.session.clone().into()),
        agent: RecordView::from(last.clone()).author().to_owned(),
        ended_at: last.created_at.seconds(),
        age: last.created_at.age(call.now()),
        elsewhere: handoff.elsewhere.clone(),
        first_request: first.map(|turn| cut(turn, REQUEST_CHARS)),
        request: handoff.request().map(|turn| cut(turn, REQUEST_CHARS)),
        final_answer: is_answered.then(|| cut(last, ANSWER_CHARS)),
        earlier_answers: earlier.into_iter().rev().map(|turn| cut(turn, REQUEST_CHARS)).collect(),
        changed_files: work.changed_files.into_iter().rev().collect(),
        failing_command: work.failing_command,
    }))
}
