//! What a rewrite of the log removes, worked out before anything is touched.

use std::collections::{BTreeMap, HashMap, HashSet};

use waymark_engine::store::{DocNumber, FileDraft, Filter, Notice, Snapshot, Store};
use waymark_protocol::{
    Record, RecordId, Result, Standing,
    ops::upkeep::{Removal, RemovalReason, Removed},
    record::{Fold, Tidied},
    text,
};

use super::erasure::Erasure;
use crate::{call::Call, features::admin::doctor, records::actions, sessions::work};

const EXAMPLES: usize = 10;

#[derive(Default)]
pub(super) struct Plan<'a> {
    pub(super) removed: BTreeMap<DocNumber, RemovalReason>,
    /// For each record that stays, the duplicates that are folded into it.
    pub(super) absorbed: HashMap<DocNumber, Vec<DocNumber>>,
    /// Text to take out of the records that stay.
    pub(super) erasure: Option<&'a Erasure>,
}

impl Plan<'_> {
    pub(super) fn check_may_apply(&self, call: &Call, snapshot: &Snapshot<'_>) -> Result<()> {
        let mut standings = self.removed.keys().map(|number| snapshot.doc(*number).standing());
        standings.try_for_each(|standing| actions::check_may_remove(call, standing))
    }

    /// Writes the new log: a line for each record, and the lines that are no records as they are.
    pub(super) fn write(
        &self,
        store: &Store,
        snapshot: &Snapshot<'_>,
        draft: &mut FileDraft,
    ) -> Result<()> {
        let purged_duplicates = self.duplicates_of_selected(snapshot)?;
        let old_activity =
            self.removed.iter().filter(|(_, reason)| **reason == RemovalReason::OldActivity);
        let mut work =
            work::kept_of(snapshot, &old_activity.map(|(doc, _)| *doc).collect::<Vec<_>>())?;
        for number in snapshot.select(&Filter::everything())? {
            match self.removed.get(&number) {
                // A duplicate's id lives on as an alias. Activity is too plentiful for tombstones.
                Some(RemovalReason::Duplicate | RemovalReason::OldActivity) => {}
                Some(RemovalReason::Selected) => {
                    draft.keep(&purged(store, snapshot, &snapshot.record(number)?))?;
                }
                Some(_) => draft.keep(&snapshot.record(number)?.stub(snapshot.now()))?,
                None => {
                    let mut record = snapshot.with_history(number)?;
                    record.meta.work = work.remove(&number).map(Box::new).or(record.meta.work);
                    if record.meta.tidied == Some(Tidied::Folded)
                        && purged_duplicates.contains(&record.id)
                    {
                        record = purged(store, snapshot, &record);
                    }
                    for duplicate in self.absorbed.get(&number).into_iter().flatten() {
                        absorb(&mut record, snapshot.record(*duplicate)?);
                    }
                    if let Some(erasure) = self.erasure {
                        erasure.clean(&mut record);
                    }
                    draft.keep(&record)?;
                }
            }
        }
        snapshot.notices(Notice::Malformed)?.iter().try_for_each(|(_, line)| {
            let cleaned = self.erasure.and_then(|erasure| erasure.quotes.cut_from_line(line));
            draft.keep_line(cleaned.as_ref().map_or(line, String::as_bytes))
        })
    }

    /// A duplicate that another machine folded still has a line here, which goes with its survivor.
    fn duplicates_of_selected(&self, snapshot: &Snapshot<'_>) -> Result<HashSet<RecordId>> {
        let mut ids = HashSet::new();
        for (number, reason) in &self.removed {
            if *reason == RemovalReason::Selected {
                ids.extend(snapshot.record(*number)?.meta.folded.into_iter().map(|fold| fold.id));
            }
        }
        Ok(ids)
    }

    pub(super) fn describe(&self, snapshot: &Snapshot<'_>, applied: bool) -> Result<Removal> {
        let mut by_reason = BTreeMap::new();
        for (number, reason) in &self.removed {
            let removed = by_reason.entry(reason).or_insert(Removed {
                reason: *reason,
                count: 0,
                examples: Vec::new(),
            });
            removed.count += 1;
            if removed.examples.len() < EXAMPLES {
                let record = snapshot.record(*number)?;
                let is_shown = !applied
                    && record.standing().is_recallable()
                    && record.is_active(snapshot.now());
                let about =
                    if is_shown { text::preview(&record.text, 80) } else { standing(&record) };
                removed.examples.push(format!("{}: {about}", record.id));
            }
        }
        Ok(Removal {
            applied,
            removed_records: self.removed.len(),
            removed_because: by_reason.into_values().collect(),
            folded_versions: earlier_versions(snapshot)?,
            ..Removal::default()
        })
    }
}

/// The result with the counts of the store as it is now.
pub(super) fn counted(call: &Call, removal: Removal) -> Result<Removal> {
    Ok(Removal { counts: call.read(|snapshot| doctor::counts(call, snapshot))?, ..removal })
}

/// How many lines a later line of the same record has replaced.
pub(super) fn earlier_versions(snapshot: &Snapshot<'_>) -> Result<usize> {
    Ok(snapshot.horizon() as usize - snapshot.select(&Filter::everything())?.len())
}

fn standing(record: &Record) -> String {
    let standing = record.standing();
    let is_deleted = record.deleted_at.is_some() && standing != Standing::Purged;
    format!("[{}{}]", standing.name(), if is_deleted { ", deleted" } else { "" })
}

fn purged(store: &Store, snapshot: &Snapshot<'_>, record: &Record) -> Record {
    let mut tombstone = record.tombstone(snapshot.now());
    tombstone.meta.revision = Some(store.revision_after(record));
    tombstone
}

fn absorb(record: &mut Record, duplicate: Record) {
    let count = |record: &Record| record.occurrences.unwrap_or(1);
    record.occurrences = Some(count(record).saturating_add(count(&duplicate)));
    let own = Fold::new(&duplicate, record);
    let at = own.at;
    let inherited = duplicate.meta.folded.into_iter().map(|fold| Fold { at, ..fold });
    record.add_folds([own].into_iter().chain(inherited));
    for alias in duplicate.meta.aliases {
        if !record.meta.aliases.contains(&alias) {
            record.meta.aliases.push(alias);
        }
    }
    for id in duplicate.evidence_ids {
        if !record.evidence_ids.contains(&id) {
            record.evidence_ids.push(id);
        }
    }
}
