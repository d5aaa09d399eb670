//! Imports: staged part by part, then saved in one step.

use waymark_engine::store::{Snapshot, Stamping};
use waymark_protocol::{
    Error, ErrorCode, Record, Result, limits,
    ops::{
        Scope,
        transfer::{CommitImport, Imported, Incoming, Skip, Skips, StageImport, Staged},
    },
    record::FORMAT,
    tags, text,
};

use super::{
    admit::Admission,
    known_turns::keep_known_ids,
    native,
    staging::{Parts, Staging},
};
use crate::{
    call::Call,
    features::{admin::placement::Placer, upkeep},
    screening::{Redaction, screen},
};

/// A batch is held in memory until it is synced, so a larger import goes through a file instead.
const BATCH_BYTES: usize = 4 << 20;
/// What Waymark adds to a caller's tags: placement, session, role and the reserved ones.
const OWN_TAGS: usize = 12;

pub(super) fn stage(call: &Call, mut stage: StageImport) -> Result<Staged> {
    let paths = call.daemon.store.paths();
    let staging = Staging::new(paths, &stage.import)?;
    if stage.part == 0 {
        upkeep::remove_abandoned(paths);
    }
    keep_known_ids(call, &mut stage.records)?;
    let namespace = match stage.namespace {
        Some(name) => call.namespace(&Scope { tags: None, namespace: Some(name) })?,
        None => None,
    };
    let mut placer = Placer::new(call);
    let mut lines = Vec::new();
    let mut skipped_because = Skips::default();
    for Incoming { mut record, folder } in stage.records {
        record.text = record.text.trim().to_owned();
        if let Some(reason) = fault(&record) {
            skipped_because.add(reason, || text::preview(&record.id, 80));
            continue;
        }
        record.meta.write = None;
        // Before the tags are lower-cased, which would hide a key from the patterns.
        screen(&mut record, Redaction::On);
        record.tags = tags::normalise(&record.tags);
        if !placer.place(&mut record, folder)? {
            skipped_because.add("excluded from capture", || text::preview(&record.id, 80));
            continue;
        }
        if let Some(namespace) = &namespace
            && record.namespace().is_none()
        {
            record.add_tag(&format!("{}{namespace}", tags::NAMESPACE));
        }
        serde_json::to_writer(&mut lines, &record).map_err(Error::internal)?;
        lines.push(b'\n');
    }
    staging.save(stage.part, &lines)?;
    Ok(Staged { skipped_because })
}

pub(super) fn commit(call: &Call, commit: CommitImport) -> Result<Imported> {
    let staging = Staging::new(call.daemon.store.paths(), &commit.import)?;
    let result = staging.parts(commit.parts).and_then(|parts| {
        let mut summary = bring_in(call, &parts, &commit)?;
        if parts.replaced > 0 {
            let reason = "a later line has the same id".into();
            let skip = Skip { reason, count: parts.replaced, examples: Vec::new() };
            summary.skipped_because.0.push(skip);
        }
        Ok(Imported {
            applied: !commit.dry_run,
            skipped: summary.skipped_because.total(),
            ..summary
        })
    });
    // After that one error the request is run again.
    if !result.as_ref().is_err_and(|error| error.code == ErrorCode::IndexDamaged) {
        staging.remove();
    }
    result
}

fn bring_in(call: &Call, parts: &Parts, commit: &CommitImport) -> Result<Imported> {
    let admit = |admission: &mut Admission<'_>, snapshot: &Snapshot<'_>, mut record: Record| {
        if let Some(importer) = &commit.importer
            && let Some(reason) = native::objection(call, snapshot, importer, &mut record)?
        {
            admission.summary.skipped_because.add(reason, || text::preview(&record.id, 80));
            return Ok(None);
        }
        admission.admit(snapshot, record)
    };
    // What an importer adds is undone by a purge of its source, so only a change needs a backup.
    let needs_backup = |summary: &Imported| {
        !commit.skip_backup && (commit.importer.is_none() || summary.merged > 0)
    };
    let (is_any_new, preview) = call.read(|snapshot| {
        let mut is_any_new = false;
        let mut admission = Admission::new(call, snapshot, commit.merge)?;
        for record in parts.records() {
            is_any_new |= admit(&mut admission, snapshot, record?)?.is_some();
            let is_backup_settled = !commit.merge || needs_backup(&admission.summary);
            if is_any_new && is_backup_settled && !commit.dry_run {
                break;
            }
        }
        Ok((is_any_new, admission.summary))
    })?;
    if commit.dry_run || !is_any_new {
        return Ok(preview);
    }
    let store = &call.daemon.store;
    let backup_file = needs_backup(&preview)
        .then(|| store.with_writes_paused(|| upkeep::back_up(call)))
        .transpose()?;
    let summary = if parts.bytes <= BATCH_BYTES {
        call.write(|changes| {
            let mut admission = Admission::new(call, changes, commit.merge)?;
            for record in parts.records() {
                if let Some(record) = admit(&mut admission, changes, record?)? {
                    changes.put_foreign(record, Stamping::KeepRevision)?;
                }
            }
            Ok(admission.summary)
        })
    } else {
        store.append_bulk(&call.viewer, |snapshot, bulk| {
            let mut admission = Admission::new(call, snapshot, commit.merge)?;
            for record in parts.records() {
                if let Some(record) = admit(&mut admission, snapshot, record?)? {
                    bulk.add(record)?;
                }
            }
            Ok(admission.summary)
        })
    };
    Ok(Imported { backup_file, ..summary? })
}

fn fault(record: &Record) -> Option<&'static str> {
    let is_too_long = |label: &String| label.chars().count() > limits::LABEL_CHARS;
    if record.meta.format > FORMAT {
        Some("written by a later release of Waymark")
    } else if record.id.trim().is_empty() || record.text.is_empty() {
        Some("no id or no text")
    } else if limits::check_text(&record.text).is_err() {
        Some("text over the limit of 1 MiB")
    } else if record.tags.len() > limits::TAGS + OWN_TAGS {
        Some("tags over the limit of 64")
    } else if record.tags.iter().any(is_too_long) {
        Some("a tag over the limit of 256 characters")
    } else {
        None
    }
}
