//! Duplicates that a compaction folded into an older record, here or on another machine.
//!
//! A duplicate gets no revision for being folded. It is out of sight just as long as its survivor's
//! current state lists a fold that covers it. So whoever changes either record without knowing of the
//! fold undoes it, and gets what they would have got without the compaction.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{
    Record, Result,
    record::{Fold, Revision, Tidied},
};

use crate::{gate::Changes, records};

/// The state that a line stands for: a folded duplicate is not deleted.
pub(super) fn unhidden(mut record: Record) -> Record {
    if record.meta.tidied == Some(Tidied::Folded) {
        (record.deleted_at, record.superseded_by, record.meta.tidied) = (None, None, None);
    }
    record
}

/// Hides, shows or purges this record and its duplicates, as the folds now say.
pub(super) fn apply(changes: &mut Changes<'_, '_>, id: &str) -> Result<()> {
    let Some(record) = apply_to_one(changes, id)? else { return Ok(()) };
    record.meta.folded.iter().try_for_each(|fold| apply_to_one(changes, &fold.id).map(drop))
}

/// What to save of a record that this store has no line of. `None` if it was folded away here.
pub(super) fn admit(
    changes: &mut Changes<'_, '_>,
    record: Record,
    signer: &str,
) -> Result<Option<Record>> {
    if record.is_purge() {
        return Ok(Some(record));
    }
    if let Some(survivor) = survivor_of(changes, &record)? {
        if survivor.is_purge() {
            return Ok(Some(record.tombstone(changes.now())));
        }
        hand_over(changes, &record, survivor)?;
        return Ok(None);
    }
    // A log that 0.1.0 compacted knows a duplicate only as an alias.
    let holder = records::with_history(changes, &record.id, &Filter::everything())?
        .filter(|holder| holder.meta.folded.iter().all(|fold| fold.id != record.id));
    Ok(Some(match holder {
        Some(holder) if holder.is_purge() => record.tombstone(changes.now()),
        Some(holder) if record.deleted_at.is_none() && said(&holder, &record.text) => {
            let revision = Revision::after(&[&record], signer);
            let mut retired = Record {
                deleted_at: Some(changes.now()),
                superseded_by: Some(holder.id),
                ..record
            };
            retired.meta.revision = Some(revision);
            retired
        }
        _ => record,
    }))
}

/// The duplicates that `before` stood for and `after` does not. Each says what `before` said, because
/// a change made to the survivor since the fold was meant for both.
pub(super) fn undone(before: &Record, after: &Record, signer: &str) -> Vec<Record> {
    let unfold = |fold: &Fold| {
        let mut duplicate = Record {
            id: fold.id.clone(),
            created_at: fold.created_at,
            occurrences: None,
            ..before.clone()
        };
        (duplicate.meta.aliases, duplicate.meta.folded) = (Vec::new(), Vec::new());
        duplicate.meta.revision.clone_from(&fold.revision);
        if fold.at == before.revision_number() {
            (duplicate.updated_at, duplicate.history) = (fold.updated_at, Vec::new());
            duplicate.meta.tidied.get_or_insert(Tidied::Unfolded);
        } else if after.is_purge() {
            // It would say what was written into the purged record. Its own state comes back instead.
            return None;
        } else {
            duplicate.meta.revision = Some(Revision::after(&[&duplicate], signer));
        }
        Some(duplicate)
    };
    before
        .meta
        .folded
        .iter()
        .filter(|fold| !fold.is_among(&after.meta.folded))
        .filter_map(unfold)
        .collect()
}

fn apply_to_one(changes: &mut Changes<'_, '_>, id: &str) -> Result<Option<Record>> {
    let Some(line) = changes.get(id)?.filter(|line| line.id == id) else { return Ok(None) };
    if line.is_purge() {
        return Ok(Some(line));
    }
    let mut record = unhidden(line.clone());
    match survivor_of(changes, &record)? {
        Some(survivor) if survivor.is_purge() => record = record.tombstone(changes.now()),
        Some(survivor) if record.deleted_at.is_none() => {
            record.deleted_at = line.deleted_at.or(Some(changes.now()));
            record.superseded_by = Some(survivor.id.clone());
            record.meta.tidied = Some(Tidied::Folded);
            hand_over(changes, &record, survivor)?;
        }
        _ => {}
    }
    if record == line { Ok(Some(line)) } else { changes.put_tidied(record).map(Some) }
}

/// A duplicate's own duplicates become the survivor's, since only the survivor is sent on.
fn hand_over(
    changes: &mut Changes<'_, '_>,
    duplicate: &Record,
    mut survivor: Record,
) -> Result<()> {
    let own = survivor.meta.folded.iter().find(|fold| fold.id == duplicate.id);
    let at = own.map_or(0, |fold| fold.at);
    if survivor.add_folds(duplicate.meta.folded.iter().map(|fold| Fold { at, ..fold.clone() })) {
        let id = changes.put_tidied(survivor)?.id;
        apply(changes, &id)?;
    }
    Ok(())
}

fn survivor_of(snapshot: &Snapshot<'_>, duplicate: &Record) -> Result<Option<Record>> {
    let covers = |record: &Record| record.meta.folded.iter().any(|fold| fold.covers(duplicate));
    Ok(snapshot.with_alias(&duplicate.id)?.into_iter().find(covers))
}

fn said(record: &Record, text: &str) -> bool {
    record.is_stub() || record.text == text || record.history.iter().any(|old| old.text == text)
}
