//! The captured turns that a prompt may be given.

use waymark_protocol::{Record, Result, Standing, capture::wrappers, tags, text};

use super::{in_reach, injection::Injection, session::Session};
use crate::{
    call::Call,
    features::echoes,
    recall::{Match, Prompted},
    store::{Filter, Place, Snapshot},
};

/// Captured turns are asked for in excess, since the session's own are among the best matches.
const SPARE_TURNS: usize = 6;
/// How answers begin that are only a report of progress. Other systems captured those too.
const COMMENTARY: [&str; 8] = [
    "i'll ",
    "i will ",
    "i'm going to ",
    "let me ",
    "next i",
    "now i",
    "i'm checking ",
    "i'm looking ",
];

pub(super) fn filter(call: &Call) -> Result<Filter> {
    Ok(Filter {
        // What was said outside any project was not meant for all of them.
        place: Place::of(call.project.as_ref()),
        created_from: Some(call.now().minus_days(call.settings.raw_recall_days)),
        ..in_reach(call, Standing::Captured)?
    })
}

/// `prompt` is within `filter`.
pub(super) fn matching(
    call: &Call,
    snapshot: &Snapshot<'_>,
    prompt: &Prompted<'_>,
    filter: &Filter,
    said: &str,
    session: &Session,
    injection: &mut Injection,
) -> Result<Vec<Match>> {
    let limit = call.settings.raw_recall_limit as usize;
    if limit == 0 {
        return Ok(Vec::new());
    }
    let mut turns: Vec<Match> = Vec::new();
    for found in prompt.matches(limit + SPARE_TURNS)? {
        if turns.len() >= limit || session.has_said(&found.record) {
            continue;
        }
        let answer = answer_to(snapshot, &found.record, filter)?.map(Match::from);
        for turn in [found].into_iter().chain(answer) {
            match objection(&turn.record, said) {
                None if echoes::repeats_forgotten(snapshot, &turn.record)? => {
                    injection.withhold(&turn.record.id, "it repeats something that was forgotten");
                }
                Some(objection) => injection.withhold(&turn.record.id, objection),
                None if turns.iter().any(|known| known.record.id == turn.record.id) => {}
                None => turns.push(turn),
            }
        }
    }
    turns.truncate(limit);
    Ok(turns)
}

/// A question that was asked before is worth little without what was answered.
fn answer_to(snapshot: &Snapshot<'_>, turn: &Record, filter: &Filter) -> Result<Option<Record>> {
    let is_question = turn.has_tag(tags::ROLE_USER) && turn.text.ends_with(['?', '？']);
    let Some(session) = tags::value(&turn.tags, tags::SESSION).filter(|_| is_question) else {
        return Ok(None);
    };
    let Some((asked, _)) = snapshot.locate(&turn.id, filter)? else { return Ok(None) };
    let its_session = Filter { tags: vec![tags::session(session)], ..filter.clone() };
    let next = snapshot.select(&its_session)?.into_iter().find(|number| *number > asked);
    let next = next.map(|number| snapshot.record(number)).transpose()?;
    Ok(next.filter(|next| next.has_tag(tags::ROLE_ASSISTANT)))
}

/// Why a captured turn should not be injected, if it should not.
fn objection(turn: &Record, said: &str) -> Option<&'static str> {
    let opening = text::first_chars(&turn.text, 20).to_lowercase().replace('’', "'");
    let is_foreign_answer = turn.has_tag(tags::ROLE_ASSISTANT) && turn.meta.origin.is_none();
    if text::one_line(&turn.text).eq_ignore_ascii_case(&text::one_line(said)) {
        Some("it only repeats the prompt")
    } else if turn.has_tag(tags::ROLE_TOOL) {
        Some("it is a tool's output")
    } else if wrappers::strip(&turn.text) != turn.text.trim() {
        Some("it holds text that a harness or a hook wrote")
    } else if is_foreign_answer && COMMENTARY.iter().any(|start| opening.starts_with(start)) {
        Some("it is progress commentary")
    } else {
        None
    }
}
