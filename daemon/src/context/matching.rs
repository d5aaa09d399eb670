//! What a prompt or a failure brings to mind of what agents saved or learned.

use waymark_engine::{
    recall::Match,
    store::{Filter, Place},
};
use waymark_protocol::{
    Result, Standing,
    ops::{
        issues::Issue,
        notes::{self as note_ops, Note},
    },
    record::{FacetData, Remedy},
};

use super::{
    block::Block,
    offer::{Candidate, Offer},
    rules,
    section::Section,
    situation::{Situation, in_reach},
};
use crate::{doc_cache, find::Find, records::known_errors, sessions::remedies};

/// What agents saved fills the places that rules leave, and has at least these.
const MIN_NOTES: usize = 2;
const MAX_ELSEWHERE: usize = 2;
/// Other projects' matches are picked from among this many, which include the caller's own.
const CANDIDATES_ANYWHERE: usize = 10;

pub(super) fn fixes(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let shown = match now.query.or(now.occasion.failure.map(|tool| tool.output.as_str())) {
        Some(shown) if now.call.settings.proactive_recall => shown,
        _ => return Ok(Offer::default()),
    };
    let candidate = |record| Candidate::new(Section::KnownErrors, record, "shows a known error");
    Ok(Offer::of(known_errors::shown_by(now.call, shown)?.into_iter().map(candidate)))
}

/// The command that last did the job after this error.
pub(super) fn remedies(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let tool = match now.occasion.failure {
        Some(tool) if now.call.settings.proactive_recall && now.most_turns() > 0 => tool,
        _ => return Ok(Offer::default()),
    };
    let Some(error) = remedies::error_of(&tool.output) else { return Ok(Offer::default()) };
    let docs = now
        .snapshot
        .newest(&Filter { facet: Some(Remedy::NAME.into()), ..now.turns()? }, usize::MAX)?;
    let known =
        doc_cache::derived(now.call, now.snapshot, &docs, |record| record.facet::<Remedy>())?;
    let applies = |remedy: &Remedy| remedies::applies(remedy, &error, &tool.command);
    let found = docs.iter().zip(known).find(|(_, remedy)| remedy.as_ref().is_some_and(applies));
    let record = found.map(|(doc, _)| now.snapshot.record(*doc)).transpose()?;
    Ok(Offer::of(
        record.map(|record| Candidate::new(Section::Remedies, record, "followed the same error")),
    ))
}

pub(super) fn notes(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let Some(ranked) = &now.ranked else { return Ok(Offer::default()) };
    let places =
        rules::MAX_MATCHING.saturating_sub(block.count(Section::MatchingRules)).max(MIN_NOTES);
    let mut matches = ranked.notes.matches(places)?;
    matches.retain(|found| !is_about_other_error(now, found));
    Ok(Offer::of_matches(Section::Matching, matches))
}

/// Other projects' resolved issues, decisions and learnings, if the setting lets them in. A preference
/// holds only in its own project.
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
    Ok(Offer::of_matches(Section::OtherProjects, matches))
}

/// Two errors of one family share most of their words, and need different fixes.
fn is_about_other_error(now: &Situation<'_>, found: &Match) -> bool {
    now.query.is_some_and(|query| known_errors::is_other_error(now.call, &found.record, query))
}
