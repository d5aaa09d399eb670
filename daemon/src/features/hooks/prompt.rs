//! What a prompt brings to mind: approved conclusions, then known errors and what agents saved on
//! purpose, and only when none of those matches, what was said in earlier sessions.

use waymark_protocol::{
    Record, Result, Standing,
    capture::head_and_tail,
    ops::{
        issues::Issue,
        notes::{Note, Section},
    },
    record::FacetData,
    text,
};

use super::{
    earlier_turns, in_reach,
    injection::{Injection, Item},
    session::Session,
};
use crate::{
    call::Call,
    features::{issues, notes, present},
    recall::{Match, Prompt},
    store::{Filter, Place, Snapshot},
};

const MATCHING: &str = "Matching this prompt:";
const KNOWN_ERRORS: &str = "Known errors that look like this one:";
const ELSEWHERE: &str = "From other projects:";
const MAX_APPROVED: usize = 5;
/// What agents saved fills the places that approved conclusions leave, and has at least these.
const MIN_UNREVIEWED: usize = 2;
const MAX_ELSEWHERE: usize = 2;
/// Other projects' matches are picked from among this many, which include the caller's own.
const CANDIDATES_ANYWHERE: usize = 10;
const QUERY_BYTES: usize = 16 << 10;
const ITEM_CHARS: usize = 600;

pub(super) fn add(
    call: &Call,
    session: &Session,
    said: &str,
    injection: &mut Injection,
) -> Result<()> {
    if !call.settings.proactive_recall {
        return Ok(());
    }
    let query = head_and_tail(said, QUERY_BYTES);
    let known_errors = issues::known_errors(call, &query)?;
    let of_approved = in_reach(call, Standing::Approved)?;
    let of_saved = with_project_files(call, in_reach(call, Standing::Unreviewed)?)?;
    let of_turns = earlier_turns::filter(call)?;
    let anywhere = filters_for_other_projects(call)?;
    let (approved, others, elsewhere) = call.read(|snapshot| {
        let prompt = Prompt::new(snapshot, &query)?;
        let [approved, saved, turns] = prompt.within([&of_approved, &of_saved, &of_turns])?;
        let mut approved = approved.matches(MAX_APPROVED)?;
        approved.sort_by_key(|found| found.record.project_name().is_none());
        let mut others = saved.matches((MAX_APPROVED - approved.len()).max(MIN_UNREVIEWED))?;
        if approved.is_empty() && others.is_empty() && known_errors.is_empty() {
            others = earlier_turns::matching(
                call, snapshot, &turns, &of_turns, said, session, injection,
            )?;
        }
        Ok((approved, others, of_other_projects(call, snapshot, &prompt, &anywhere)?))
    })?;
    add_matches(call, session, MATCHING, approved, injection);
    add_known_errors(call, session, known_errors, injection);
    add_matches(call, session, MATCHING, others, injection);
    add_matches(call, session, ELSEWHERE, elsewhere, injection);
    Ok(())
}

/// These go in even if their code has gone, with that warning: the error itself is still there.
pub(super) fn add_known_errors(
    call: &Call,
    session: &Session,
    known: Vec<Record>,
    injection: &mut Injection,
) {
    for record in known.into_iter().filter(|record| !session.has_seen(record)) {
        let (quoted, reason) = (issues::offer(&record), "shows a known error".to_owned());
        injection.add(Item::new(
            KNOWN_ERRORS,
            present::view(call, record),
            &quoted,
            reason,
            call.now(),
        ));
    }
}

fn add_matches(
    call: &Call,
    session: &Session,
    heading: &'static str,
    matches: Vec<Match>,
    injection: &mut Injection,
) {
    for found in matches.into_iter().filter(|found| !session.has_seen(&found.record)) {
        let quoted = match found.record.facet_name() {
            Some(Issue::NAME) => issues::offer(&found.record),
            _ if found.record.standing() == Standing::Approved => {
                text::quote(&found.record.text, usize::MAX)
            }
            _ => text::quote(&excerpt(&found.record.text, &found.matched_terms), ITEM_CHARS),
        };
        let reason = reason(&found);
        let record = present::view(call, found.record);
        if record.may_be_injected() {
            injection.add(Item::new(heading, record, &quoted, reason, call.now()));
        } else {
            injection.withhold(&record.id, "the code that it cites is gone");
        }
    }
}

fn with_project_files(call: &Call, filter: Filter) -> Result<Filter> {
    Ok(Filter { unlogged: notes::entries(call, &filter)?, ..filter })
}

/// None, unless the setting lets other projects in.
fn filters_for_other_projects(call: &Call) -> Result<Vec<Filter>> {
    let of_facet = |name: &str| {
        let own = in_reach(call, Standing::Unreviewed)?;
        with_project_files(call, Filter { place: Place::Anywhere, facet: Some(name.into()), ..own })
    };
    [Issue::NAME, Note::NAME]
        .into_iter()
        .filter(|_| call.settings.cross_project_recall)
        .map(of_facet)
        .collect()
}

/// Their resolved issues, decisions and learnings. Their preferences are their own business.
fn of_other_projects(
    call: &Call,
    snapshot: &Snapshot<'_>,
    prompt: &Prompt<'_>,
    filters: &[Filter],
) -> Result<Vec<Match>> {
    let mut matches = Vec::new();
    for filter in filters {
        let [anywhere] = prompt.within([filter])?;
        for found in anywhere.matches(CANDIDATES_ANYWHERE)? {
            let is_foreign = match snapshot.place_of(&found.record)? {
                Place::Project(its) => {
                    call.project.as_ref().is_none_or(|own| own.stamp.id != its.stamp.id)
                }
                _ => false,
            };
            let is_settled = found.record.facet::<Issue>().is_some_and(|issue| issue.is_resolved())
                || found
                    .record
                    .facet::<Note>()
                    .is_some_and(|note| note.section != Section::Preference);
            matches.extend((is_foreign && is_settled).then_some(found));
        }
    }
    matches.sort_by(|one, other| other.score.total_cmp(&one.score));
    matches.truncate(MAX_ELSEWHERE);
    Ok(matches)
}

fn reason(found: &Match) -> String {
    let Some(explanation) = &found.explanation else {
        return "answers a question that matches".into();
    };
    let what = if found.matched_terms.is_empty() {
        "in meaning".into()
    } else {
        found.matched_terms.join(", ")
    };
    let gate = &explanation.gate;
    format!(
        "matches {} (evidence {:.2}, {:.2} needed)",
        text::shorten(&what, 120),
        gate.evidence,
        gate.needed
    )
}

/// A long text from its start, or from the sentence that matches best if that lies further on.
fn excerpt(whole: &str, terms: &[String]) -> String {
    /// Characters before the match that are worth their room.
    const LEAD: usize = 200;
    let start = text::first_chars(whole, ITEM_CHARS);
    let found = terms.first().filter(|_| start.len() < whole.len());
    let found = found.and_then(|term| whole.to_ascii_lowercase().find(&term.to_ascii_lowercase()));
    let from = match found.filter(|at| *at >= text::first_chars(whole, ITEM_CHARS - LEAD).len()) {
        Some(at) => {
            let earliest = whole.floor_char_boundary(at - LEAD);
            let stop = ["\n", ". ", "。"]
                .iter()
                .filter_map(|stop| Some(whole[earliest..at].rfind(stop)? + stop.len()))
                .max();
            earliest + stop.unwrap_or(0)
        }
        None => 0,
    };
    format!(
        "{}{}",
        if from > 0 { "…" } else { "" },
        text::first_chars(&whole[from..], ITEM_CHARS * 4)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_begins_at_the_sentence_that_matches() {
        let long = format!("{}Signing uses Minisign now. More.", "Café talk. ".repeat(100));
        assert_eq!(excerpt(&long, &["minisign".into()]), "…Signing uses Minisign now. More.");
        assert!(excerpt(&long, &["talk".into()]).starts_with("Café talk."));
        assert!(excerpt(&long, &[]).starts_with("Café talk."));
    }
}
