//! What a prompt or a failure brings to mind: rules, then known errors and what agents saved on purpose,
//! and only when none of those matches, what was said in earlier sessions.

use waymark_engine::{
    recall::{Match, Prompt},
    store::{Filter, Place, Snapshot},
};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        issues::Issue,
        notes::{self as note_ops, Note},
    },
    record::FacetData,
    text,
};

use super::{
    block::Block,
    excerpt,
    offer::{Candidate, Offer, Ranked, Section, Situation, in_reach},
};
use crate::{
    call::Call,
    find::Find,
    records::known_errors,
    sessions::{self, Role, Session},
};

const MAX_RULES: usize = 5;
/// What agents saved fills the places that rules leave, and has at least these.
const MIN_NOTES: usize = 2;
/// Captured turns are asked for in excess, since the session's own are among the best matches.
const SPARE_TURNS: usize = 6;
const MAX_ELSEWHERE: usize = 2;
/// Other projects' matches are picked from among this many, which include the caller's own.
const CANDIDATES_ANYWHERE: usize = 10;

pub(super) fn rank<'a>(call: &Call, prompt: &'a Prompt<'a>) -> Result<Ranked<'a>> {
    let rules = in_reach(call, Standing::Approved)?;
    let notes = Find::new(call, in_reach(call, Standing::Unreviewed)?)?;
    let turns = turn_filter(call)?;
    let [rules, notes, turns] =
        prompt.within([(&rules).into(), notes.corpus(), (&turns).into()])?;
    Ok(Ranked { prompt, rules, notes, turns })
}

pub(super) fn rules(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let Some(ranked) = &now.ranked else { return Ok(Offer::default()) };
    let mut matches = ranked.rules.matches(MAX_RULES)?;
    matches.sort_by_key(|found| found.record.project_name().is_none());
    Ok(offer(Section::Matching, matches))
}

pub(super) fn fixes(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let shown = match now.query.or(now.occasion.failure) {
        Some(shown) if now.call.settings.proactive_recall => shown,
        _ => return Ok(Offer::default()),
    };
    let candidate = |record| Candidate::new(Section::KnownErrors, record, "shows a known error");
    Ok(Offer::of(known_errors::shown_by(now.call, shown)?.into_iter().map(candidate)))
}

pub(super) fn notes(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let Some(ranked) = &now.ranked else { return Ok(Offer::default()) };
    let places = (MAX_RULES - block.offered(Section::Matching)).max(MIN_NOTES);
    let mut matches = ranked.notes.matches(places)?;
    matches.retain(|found| !is_about_other_error(now, found));
    Ok(offer(Section::Matching, matches))
}

/// A request is worth little without its answer, so that follows it.
pub(super) fn earlier_turns(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let limit = now.call.settings.raw_recall_limit as usize;
    let has_better = block.offered(Section::Matching) + block.offered(Section::KnownErrors) > 0;
    let ranked = match &now.ranked {
        Some(ranked) if limit > 0 && !has_better => ranked,
        _ => return Ok(Offer::default()),
    };
    let filter = turn_filter(now.call)?;
    let mut turns = Vec::new();
    for found in ranked.turns.matches(limit + SPARE_TURNS)? {
        let answer = answer_to(now.snapshot, &found.record, &filter)?;
        turns.push(found);
        turns.extend(answer.map(Match::from));
    }
    Ok(Offer { max_items: Some(limit), ..offer(Section::Matching, turns) })
}

/// Their resolved issues, decisions and learnings, if the setting lets them in. A preference holds only
/// in its own project.
pub(super) fn other_projects(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let ranked = match &now.ranked {
        Some(ranked) if call.settings.cross_project_recall => ranked,
        _ => return Ok(Offer::default()),
    };
    let mut matches = Vec::new();
    for facet in [Issue::NAME, Note::NAME] {
        let own = in_reach(call, Standing::Unreviewed)?;
        let find =
            Find::new(call, Filter { place: Place::Anywhere, facet: Some(facet.into()), ..own })?;
        let [anywhere] = ranked.prompt.within([find.corpus()])?;
        for found in anywhere.matches(CANDIDATES_ANYWHERE)? {
            let is_foreign =
                now.snapshot.project_of(&found.record)?.is_some_and(|its| !call.is_own(&its));
            let (issue, note) = (found.record.facet::<Issue>(), found.record.facet::<Note>());
            let is_settled = issue.is_some_and(|issue| issue.is_resolved())
                || note.is_some_and(|note| note.section != note_ops::Section::Preference);
            matches.extend((is_foreign && is_settled).then_some(found));
        }
    }
    matches.retain(|found| !is_about_other_error(now, found));
    matches.sort_by(|one, other| other.score.total_cmp(&one.score));
    matches.truncate(MAX_ELSEWHERE);
    Ok(offer(Section::OtherProjects, matches))
}

/// Two errors of one family share most of their words, and need different fixes.
fn is_about_other_error(now: &Situation<'_>, found: &Match) -> bool {
    now.query.is_some_and(|query| known_errors::is_other_error(now.call, &found.record, query))
}

fn turn_filter(call: &Call) -> Result<Filter> {
    Ok(Filter {
        // What was said outside any project was not meant for all of them.
        place: Place::of(call.project.as_ref()),
        created_from: Some(call.now().minus_days(call.settings.raw_recall_days)),
        ..in_reach(call, Standing::Captured)?
    })
}

fn answer_to(snapshot: &Snapshot<'_>, said: &Record, filter: &Filter) -> Result<Option<Record>> {
    let (Role::Prompt, Some(session)) = (Role::of(said), sessions::id_of(said)) else {
        return Ok(None);
    };
    let Some((doc, _)) = snapshot.locate(&said.id, filter)? else { return Ok(None) };
    Session::load(snapshot, session, filter)?.turn_with(doc).map_or(Ok(None), |turn| turn.answer())
}

fn offer(section: Section, matches: Vec<Match>) -> Offer {
    Offer::of(matches.into_iter().map(|found| Candidate {
        section,
        quoted: excerpt::of(&found.record, &found.matched_terms),
        reason: reason(&found),
        record: found.record,
    }))
}

fn reason(found: &Match) -> String {
    let Some(explanation) = &found.explanation else {
        return "answers a request that matches".into();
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
