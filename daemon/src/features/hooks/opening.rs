//! What a session starts with, and gets again once its context has been compacted.

use waymark_protocol::{
    Result, Standing, capture,
    ops::{Scope, checkpoints::Checkpoint, conclusions::SnapshotSection},
    text,
};

use super::{
    in_reach,
    injection::{Injection, Item},
    session::Session,
};
use crate::{
    call::Call,
    features::{checkpoints, conclusions, present},
    project::Project,
    store::Filter,
};

const CHECKPOINTS: &str = "Unfinished work (`resume_work` gives all of it):";
const MAX_CHECKPOINTS: usize = 3;
/// More lines than fit in a hook's context.
const MAX_CONCLUSIONS: usize = 80;
/// What the frame and the headings take of `snapshot_chars`.
const FRAME_CHARS: usize = 300;

pub(super) fn add(call: &Call, session: &Session, injection: &mut Injection) -> Result<()> {
    add_doubt_about_project(call, injection)?;
    if call.settings.memory_snapshot {
        add_checkpoints(call, session, injection)?;
        add_snapshot(call, session, injection)?;
        let pending =
            count(call, Filter { skip_quarantined: false, ..in_reach(call, Standing::Pending)? })?;
        if pending > 0 {
            let waiting = text::counted(pending, "conclusion");
            injection
                .remark(format!("Waiting for the user's approval: {waiting} (`waymark review`)."));
        }
    }
    if call.settings.proactive_consolidation {
        let backlog = conclusions::backlog(call)?;
        if backlog >= call.settings.consolidation_min_evidence.max(1) as usize {
            injection.remark(format!(
                "Not consolidated yet: {}. When the task allows, call `consolidate_memory` and propose what should last.",
                text::counted(backlog, "captured turn")
            ));
        }
    }
    Ok(())
}

/// Says so while this project has no records, and else once for each project that it may be.
fn add_doubt_about_project(call: &Call, injection: &mut Injection) -> Result<()> {
    let (Some(checkout), Some(own)) = (&call.checkout, &call.project) else { return Ok(()) };
    let projects = call.read(|snapshot| snapshot.projects())?;
    let is_new = !projects.is_known(own);
    let is_news = |other: &&Project| {
        capture::is_first_mention(call.daemon.store.paths(), &[&own.stamp.id, &other.stamp.id])
            || is_new
    };
    if let Some(other) = projects.possibly_the_same(checkout, own).into_iter().find(is_news) {
        injection.remark(format!(
            "Waymark keeps this folder's memory apart from that of the project {}, which may be the same \
            one. Tell the user once: if it is, `waymark project link {}` here joins them.",
            text::quote(&other.stamp.name, 40),
            text::quote(&other.stamp.id, 32),
        ));
    }
    Ok(())
}

fn add_checkpoints(call: &Call, session: &Session, injection: &mut Injection) -> Result<()> {
    let latest = call.read(|snapshot| checkpoints::latest(call, snapshot, MAX_CHECKPOINTS))?;
    for (index, record) in
        latest.into_iter().enumerate().filter(|(_, record)| !session.has_seen(record))
    {
        let Some(checkpoint) = Checkpoint::of(&record) else { continue };
        let mut view = present::view(call, record);
        // To its reader, what matters is that nobody has reviewed it.
        view.standing = Standing::Unreviewed;
        let mut quoted = brief(&checkpoint, if index == 0 { 320 } else { 80 });
        if let Some(branch) = checkpoints::other_branch(call, &checkpoint) {
            quoted += &format!(" | On the branch {}", text::quote(branch, 80));
        }
        injection.add(Item::new(
            CHECKPOINTS,
            view,
            &quoted,
            "an open checkpoint".into(),
            call.now(),
        ));
    }
    Ok(())
}

/// Each part is cut by itself, so that a long summary does not crowd out the next steps.
fn brief(checkpoint: &Checkpoint, part_chars: usize) -> String {
    let mut brief = format!(
        "{}: {}",
        text::quote(&checkpoint.task, 80),
        text::quote(&checkpoint.summary, part_chars)
    );
    let lists = [
        ("Next", &checkpoint.next_steps),
        ("Blockers", &checkpoint.blockers),
        ("Decisions", &checkpoint.decisions),
    ];
    for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        brief += &format!(" | {heading}: {}", text::quote(&items.join("; "), part_chars));
    }
    brief
}

fn add_snapshot(call: &Call, session: &Session, injection: &mut Injection) -> Result<()> {
    let candidates = conclusions::snapshot_records(call, &Scope::default(), MAX_CONCLUSIONS)?;
    let mut left_out = count(call, in_reach(call, Standing::Approved)?)?;
    let mut chars = (call.settings.snapshot_chars as usize).saturating_sub(FRAME_CHARS);
    let mut bytes = injection.room();
    let mut chosen = Vec::new();
    for (section, record) in candidates {
        if !session.has_seen(&record) {
            let quoted = text::quote(&record.text, usize::MAX);
            let reason = "in the snapshot".to_owned();
            let item = Item::new(
                heading(section),
                present::view(call, record),
                &quoted,
                reason,
                call.now(),
            );
            // However small the setting, it allows one. A rule that is left out comes on a match.
            if injection.cost(&item) > bytes || (item.chars() > chars && !chosen.is_empty()) {
                continue;
            }
            (chars, bytes) =
                (chars.saturating_sub(item.chars()), bytes.saturating_sub(injection.cost(&item)));
            chosen.push((section, item));
        }
        left_out = left_out.saturating_sub(1);
    }
    chosen.sort_by_key(|(section, _)| *section);
    chosen.into_iter().for_each(|(_, item)| injection.add(item));
    injection.note_left_out(left_out);
    Ok(())
}

fn heading(section: SnapshotSection) -> &'static str {
    match section {
        SnapshotSection::User => "[USER]",
        SnapshotSection::Project => "[PROJECT]",
        SnapshotSection::Agent => "[AGENT]",
    }
}

fn count(call: &Call, filter: Filter) -> Result<usize> {
    call.read(|snapshot| Ok(snapshot.select(&filter)?.len()))
}
