//! What a session starts with, and gets again once its context has been compacted.

use std::collections::BTreeMap;

use foldhash::HashSet;
use waymark_engine::{
    project::{Owner, Project},
    store::{Filter, Namespace, Place},
};
use waymark_protocol::{
    Record, Result, Standing, limits,
    ops::{Scope, checkpoints::Checkpoint, conclusions::SnapshotSection},
    tags, text,
};

use super::{
    block::Block,
    excerpt,
    offer::{Candidate, Offer, Section, Situation, in_reach},
};
use crate::{call::Call, records::checkpoints, sessions::backlog};

const MAX_CHECKPOINTS: usize = 3;
/// What the frame and the headings take of `snapshot_chars`.
const FRAME_CHARS: usize = 300;
/// No line is shorter, which bounds how many rules need to be read.
const SHORTEST_LINE: usize = 80;

/// Says so while this project has no records, and else once for each project that it may be.
pub(super) fn doubt_about_project(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let (Some(checkout), Some(own), true) =
        (&call.checkout, &call.project, now.occasion.is_opening)
    else {
        return Ok(Offer::default());
    };
    let projects = now.snapshot.projects()?;
    let is_new = !projects.is_known(own);
    let is_news = |other: &&Project| {
        waymark_capture::is_first_mention(
            call.daemon.store.paths(),
            &[&own.stamp.id, &other.stamp.id],
        ) || is_new
    };
    let Some(other) = projects.possibly_the_same(checkout, own).into_iter().find(is_news) else {
        return Ok(Offer::default());
    };
    Ok(Offer::remark(format!(
        "Waymark keeps this folder's memory apart from that of the project {}, which may be the same \
        one. Tell the user once: if it is, `waymark project link {}` here joins them.",
        text::quote(&other.stamp.name, 40),
        text::quote(&other.stamp.id, 32),
    )))
}

pub(super) fn open_checkpoints(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if !gives_snapshot(now) {
        return Ok(Offer::default());
    }
    let candidate = |(index, record): (usize, Record)| {
        let checkpoint = Checkpoint::of(&record)?;
        let mut quoted = excerpt::of_checkpoint(&checkpoint, if index == 0 { 320 } else { 80 });
        if let Some(branch) = checkpoints::other_branch(now.call, &checkpoint) {
            quoted += &format!(" | On the branch {}", text::quote(branch, 80));
        }
        Some(Candidate {
            section: Section::Checkpoints,
            record,
            quoted,
            reason: "an open checkpoint".into(),
        })
    };
    let latest = checkpoints::latest(now.call, now.snapshot, MAX_CHECKPOINTS)?;
    Ok(Offer::of(latest.into_iter().enumerate().filter_map(candidate)))
}

/// A rule that finds no room here comes when a prompt matches it.
pub(super) fn standing_rules(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if !gives_snapshot(now) {
        return Ok(Offer::default());
    }
    let max_chars = (now.call.settings.snapshot_chars as usize).min(limits::HOOK_CONTEXT_BYTES);
    rules(now.call, &Scope::default(), max_chars)
}

pub(super) fn waiting_proposals(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if !gives_snapshot(now) {
        return Ok(Offer::default());
    }
    let pending = Filter { skip_quarantined: false, ..in_reach(now.call, Standing::Pending)? };
    Ok(match now.snapshot.select(&pending)?.len() {
        0 => Offer::default(),
        count => Offer::remark(format!(
            "Waiting for the user's approval: {} (`waymark review`).",
            text::counted(count, "conclusion")
        )),
    })
}

pub(super) fn consolidation_nudge(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let settings = &now.call.settings;
    let may_nudge = now.occasion.is_opening && settings.proactive_consolidation;
    let backlog = if may_nudge { backlog::count(now.call)? } else { 0 };
    if backlog < settings.consolidation_min_evidence.max(1) as usize {
        return Ok(Offer::default());
    }
    Ok(Offer::remark(format!(
        "Not consolidated yet: {}. When the task allows, call `consolidate_memory` and propose what should last.",
        text::counted(backlog, "captured turn")
    )))
}

/// The rules in scope, for a block of `max_chars`. The newest of each section come first, then the
/// second newest, so that no section crowds out another. They never cross a namespace.
pub(crate) fn rules(call: &Call, scope: &Scope, max_chars: usize) -> Result<Offer> {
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
    let candidate =
        |record| Candidate::new(Section::Rules(section(&record)), record, "in the snapshot");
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

fn gives_snapshot(now: &Situation<'_>) -> bool {
    now.occasion.is_opening && now.call.settings.memory_snapshot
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
