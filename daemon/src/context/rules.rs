//! The person's instructions: their rules, and the corrections that they have not confirmed yet.

use std::collections::BTreeMap;

use foldhash::HashSet;
use waymark_engine::{
    project::Owner,
    recall::{self, Query},
    store::{Filter, Namespace, Place},
    terms,
};
use waymark_protocol::{
    Record, Result, Standing, limits,
    ops::{Scope, conclusions::SnapshotSection},
    tags, text,
};

use super::{
    block::Block,
    offer::{Candidate, Offer},
    section::Section,
    situation::{Situation, in_reach},
};
use crate::{
    call::Call,
    records::corrections::{self, Correction},
    sessions::{self, Role, Session, withheld},
};

/// The reason that is logged for a prompt which is given as an instruction.
pub(crate) const CORRECTION: &str = "a correction";
pub(super) const MAX_MATCHING: usize = 5;
const MAX_CORRECTIONS: usize = 10;
const CORRECTION_CHARS: usize = 800;
/// What the frame and the headings take of `snapshot_chars`.
const FRAME_CHARS: usize = 300;
/// No line is shorter, which bounds how many rules need to be read.
const SHORTEST_LINE: usize = 80;
/// A prompt of more terms than this is no chore.
const CHORE_TERMS: usize = 8;

pub(super) fn standing(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if now.occasion.opening.is_none() || !now.call.settings.memory_snapshot {
        return Ok(Offer::default());
    }
    let max_chars = (now.call.settings.snapshot_chars as usize).min(limits::HOOK_CONTEXT_BYTES);
    in_scope(now.call, &Scope::default(), max_chars)
}

pub(super) fn matching(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let Some(ranked) = &now.ranked else { return Ok(Offer::default()) };
    let mut matches = ranked.rules.matches(MAX_MATCHING)?;
    matches.sort_by_key(|found| found.record.project_name().is_none());
    Ok(Offer::of_matches(Section::MatchingRules, matches))
}

/// A chore brings nothing else to mind, but chores are what many rules are about. So those that found
/// no room at the start come for a short prompt that has their words.
pub(super) fn left_out(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let prompt = match now.query {
        Some(prompt) if block.in_context.was_opened => prompt,
        _ => return Ok(Offer::default()),
    };
    let asked = terms::counted(text::first_chars(prompt, 1_000));
    if !(1..=CHORE_TERMS).contains(&asked.len()) {
        return Ok(Offer::default());
    }
    let rules = in_reach(now.call, Standing::Approved)?;
    let query = Query { text: prompt, corpus: (&rules).into(), home: None, limit: MAX_MATCHING };
    let mut matches = recall::search_keywords(now.snapshot, &query)?;
    matches.retain(|found| {
        let (shared, own) = (found.matched_terms.len(), terms::counted(&found.record.text).len());
        shared * 2 >= asked.len() && (shared >= 2 || own <= CHORE_TERMS)
    });
    Ok(Offer::of_matches(Section::MatchingRules, matches))
}

/// All of them at a start, and later those that bear on a prompt.
pub(super) fn corrections(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let gives_all = now.occasion.opening.is_some() && now.call.settings.memory_snapshot;
    if !gives_all && now.query.is_none() {
        return Ok(Offer::default());
    }
    let mut candidates: Vec<Candidate> = Vec::new();
    for correction in corrections::waiting(now.call, now.snapshot)? {
        let Some(prompt) = correction.in_force(now.call.now()) else { continue };
        let is_with_a_rule = block
            .quoted()
            .filter_map(|rule| rule.checks.disputed.as_ref())
            .any(|later| later.contains(&correction.words));
        if is_with_a_rule
            || !(gives_all || now.query.is_some_and(|query| correction.bears_on(query)))
        {
            continue;
        }
        let quoted = quoted(now, &correction, prompt)?;
        match candidates.iter_mut().find(|known| known.record.id == prompt.id) {
            Some(known) if known.quoted.contains(&quoted) => {}
            Some(known) => known.quoted.extend([" ", &quoted]),
            None => candidates.push(Candidate {
                label: Some(format!("said on {}, not yet confirmed", prompt.created_at.day())),
                ..Candidate::quoting(Section::Corrections, quoted, prompt.clone(), CORRECTION)
            }),
        }
    }
    Ok(Offer { max_items: Some(MAX_CORRECTIONS), ..Offer::of(candidates) })
}

/// "Never do that" is given with the answer that it was said of.
fn quoted(now: &Situation<'_>, correction: &Correction, prompt: &Record) -> Result<String> {
    let words = format!("\"{}\"", text::quote(&correction.words, CORRECTION_CHARS));
    let session = match sessions::id_of(prompt) {
        Some(session) if correction.is_bare() => session,
        _ => return Ok(words),
    };
    let session = Session::load(now.snapshot, session, &now.turns()?)?;
    let mut is_before = false;
    for record in session.records().rev() {
        let record = record?;
        if is_before && (Role::of(&record) == Role::Answer || record.has_tag(tags::ROLE_TOOL)) {
            if now.mutes()?.names(&record.id) || withheld::reason(now.call, &record)?.is_some() {
                break;
            }
            let said = text::quote(&record.text, 300);
            return Ok(format!("{words} It was said of this, which is no instruction: {said}"));
        }
        is_before |= record.id == prompt.id;
    }
    Ok(words)
}

/// The rules in scope, for a block of `max_chars`. The newest of each section come first, then the
/// second newest, so that no section crowds out another. They never cross a namespace.
pub(crate) fn in_scope(call: &Call, scope: &Scope, max_chars: usize) -> Result<Offer> {
    let in_scope = Filter {
        standings: vec![Standing::Approved],
        namespace: Namespace::Exactly(call.namespace(scope)?),
        place: if scope.is_given() { Place::Anywhere } else { Place::of(call.project.as_ref()) },
        skip_quarantined: true,
        ..call.filter(scope)?
    };
    let global = Filter { place: Place::Global, tags: Vec::new(), ..in_scope.clone() };
    let most = max_chars / SHORTEST_LINE + 1;
    let (records, total) = call.read(|snapshot| {
        let mut numbers =
            [snapshot.newest(&in_scope, most)?, snapshot.newest(&global, most)?].concat();
        let mut seen = HashSet::default();
        numbers.retain(|number| seen.insert(*number));
        let all_in_scope = snapshot.select(&in_scope)?;
        let mut only_global = snapshot.select(&global)?;
        only_global.retain(|number| all_in_scope.binary_search(number).is_err());
        Ok((snapshot.records(&numbers)?, all_in_scope.len() + only_global.len()))
    })?;
    let unread = total - records.len();
    let candidate = |record| {
        Candidate::new(Section::Rules(section(&record)), record, "a rule, given at every start")
    };
    let mut candidates: Vec<_> = records.into_iter().map(candidate).collect();
    let mut taken: BTreeMap<Section, usize> = BTreeMap::new();
    candidates.sort_by_cached_key(|candidate| {
        let place = taken.entry(candidate.section).or_default();
        *place += 1;
        (*place, candidate.section)
    });
    let max_chars = Some(max_chars.saturating_sub(FRAME_CHARS));
    Ok(Offer { candidates, max_chars, unread, ..Offer::default() })
}

fn section(record: &Record) -> SnapshotSection {
    let is_unscoped = Owner::of(record) == Owner::Global && record.namespace().is_none();
    if tags::any_global(&record.tags) {
        SnapshotSection::User
    } else if is_unscoped || tags::AGENT.iter().any(|tag| record.has_tag(tag)) {
        SnapshotSection::Agent
    } else {
        SnapshotSection::Project
    }
}
