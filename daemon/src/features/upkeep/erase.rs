//! A purge that leaves no copy: of the records, or of their text in any other place.

use std::collections::{BTreeSet, HashSet};

use waymark_engine::store::{Filter, Life, Snapshot, Stamping};
use waymark_protocol::{
    Record, RecordId, Result, Standing,
    ops::upkeep::{Removal, RemovalReason, Removed, Scrubbed},
    record::Tidied,
    tags, text,
};

use super::{
    erasure::Erasure,
    project_copies, read_only,
    selector::Selector,
    store_files::{StoreFiles, SyncCache},
};
use crate::{
    call::Call,
    gate::journal,
    project_files,
    screening::{self, Redaction},
    sessions::echoes,
};

pub(super) const EXPORTS_STAY: &str =
    "Exports and backups that you keep outside the store are not changed.";

/// `None` if nothing matches, in the store or in any copy of it.
pub(super) fn erase(
    call: &Call,
    selector: &Selector,
    cache: SyncCache,
    apply: bool,
) -> Result<Option<Removal>> {
    let store = &call.daemon.store;
    let mut erasure = Erasure::default();
    let files = || StoreFiles::of(store.paths(), cache);
    let (planned, entries) = erasure.find_targets(call, selector, apply)?;
    files()?.each_record(|record| erasure.learn(call, selector, record))?;
    if erasure.ids.is_empty() {
        return Ok(None);
    }
    let still_held_by = call.read(|snapshot| erasure.survey(snapshot))?;
    let mut scrubbed = Scrubbed {
        quoted_by: erasure.quoting.iter().cloned().collect(),
        still_held_by: still_held_by.into_iter().collect(),
        ..Scrubbed::default()
    };
    // The log goes last. After a crash it still has the records, so a rerun finds them.
    project_copies::erase_copies(call, &erasure.states, &erasure.quotes, apply, &mut scrubbed)?;
    read_only::stop_copies(call, &erasure.quotes, apply, &mut scrubbed)?;
    let mut removal = if apply {
        erasure.cut_from_records(call)?;
        store.rewrite(&call.viewer, |snapshot, draft| {
            // Listed again, now that no backup can be made meanwhile.
            files()?.clean(&erasure, snapshot.now(), true, &mut scrubbed);
            let mut plan = selector.plan(snapshot)?;
            plan.erasure = Some(&erasure);
            plan.write(store, snapshot, draft)?;
            plan.describe(snapshot, true)
        })?
    } else {
        files()?.clean(&erasure, call.now(), false, &mut scrubbed);
        planned
    };
    if !entries.is_empty() {
        removal.removed_records += entries.len();
        let describe = |entry: &Record| match apply {
            true => entry.id.to_string(),
            false => format!("{}: {}", entry.id, text::preview(&entry.text, 80)),
        };
        let examples = entries.iter().map(describe).collect();
        let reason = RemovalReason::Selected;
        removal.removed_because.push(Removed { reason, count: entries.len(), examples });
    }
    scrubbed.out_of_reach.extend(erasure.outside_the_store(call));
    Ok(Some(Removal { scrub: Some(scrubbed), ..removal }))
}

impl Erasure {
    /// Gives the preview for the log's records, and the entries of project files that are selected.
    fn find_targets(
        &mut self,
        call: &Call,
        selector: &Selector,
        apply: bool,
    ) -> Result<(Removal, Vec<Record>)> {
        let mut unknown_ids = Vec::new();
        let planned = call.read(|snapshot| {
            let plan = selector.plan(snapshot)?;
            if apply {
                plan.check_may_apply(call, snapshot)?;
            }
            let mut lines: Vec<_> = plan.removed.keys().copied().collect();
            for id in &selector.ids {
                match snapshot.locate(id, &Filter::everything())? {
                    Some((number, record)) if record.meta.purged => {
                        lines.extend(snapshot.doc(number).previous());
                    }
                    Some(_) => {}
                    None => unknown_ids.push(id),
                }
            }
            // Every line is read, since a record's history holds only its last versions.
            while let Some(number) = lines.pop() {
                self.add_target(call, snapshot.record(number)?)?;
                lines.extend(snapshot.doc(number).previous());
            }
            plan.describe(snapshot, false)
        })?;
        let mut entries = Vec::new();
        for id in unknown_ids {
            read_only::refuse_purge(call, id)?;
            entries.extend(project_files::entry(call, id)?.filter(|entry| selector.matches(entry)));
        }
        entries.iter().try_for_each(|entry| self.add_target(call, entry.clone()))?;
        Ok((planned, entries))
    }

    /// A backup may hold what the log no longer does: older wording, or a record purged before.
    fn learn(&mut self, call: &Call, selector: &Selector, record: Record) -> Result<()> {
        let is_gone = || {
            call.read(|snapshot| Ok(snapshot.get(&record.id)?.is_none_or(|now| now.meta.purged)))
        };
        if !record.meta.purged
            && (self.is_purged(&record.id) || (selector.matches(&record) && is_gone()?))
        {
            self.add_target(call, record)?;
        }
        Ok(())
    }

    fn add_target(&mut self, call: &Call, record: Record) -> Result<()> {
        let is_new = self.ids.insert(record.id.clone());
        for alias in &record.meta.aliases {
            // A duplicate that was folded into it may be a record of its own again, after a sync.
            let is_own = |other: Record| {
                other.id == *alias
                    && !other.meta.purged
                    && other.meta.tidied != Some(Tidied::Folded)
            };
            if !call.read(|snapshot| snapshot.get(alias))?.is_some_and(is_own) {
                self.ids.insert(alias.clone());
            }
        }
        // A copy may have been redacted where the record was not.
        let mut redacted = record.clone();
        screening::screen(&mut redacted, Redaction::On);
        let has_new_text = self.quotes.add(&record) | self.quotes.add(&redacted);
        if is_new || has_new_text {
            self.states.push(record);
        }
        Ok(())
    }

    /// Sorts the records that stay into those to spare and those to cut. Gives the ids of all that will
    /// still hold the text, or something close to it.
    fn survey(&mut self, snapshot: &Snapshot<'_>) -> Result<BTreeSet<RecordId>> {
        let mut still_held_by = BTreeSet::new();
        let mut quoting = BTreeSet::new();
        let saved: Vec<&Record> = self.saved_states().collect();
        let sessions: HashSet<_> =
            self.states.iter().filter_map(|turn| tags::value(&turn.tags, tags::SESSION)).collect();
        let mut spared = HashSet::new();
        for number in snapshot.select(&Filter::everything())? {
            let mut record = snapshot.with_history(number)?;
            if record.meta.purged || self.is_purged(&record.id) {
                continue;
            }
            let only_quotes = match record.standing() {
                Standing::Activity | Standing::Unlisted | Standing::Purged => true,
                // Another session may well have said the same as a purged turn, by itself.
                Standing::Captured => {
                    !saved.is_empty()
                        || tags::value(&record.tags, tags::SESSION)
                            .is_some_and(|session| sessions.contains(session))
                }
                Standing::Approved
                | Standing::Unreviewed
                | Standing::Pending
                | Standing::Rejected => false,
            };
            if !only_quotes && self.quotes.cut_from_present(&mut record.clone()) {
                spared.insert(record.id.clone());
            } else if self.cut_quotes(&mut record) {
                quoting.insert(record.id.clone());
            }
            let was_replaced_by_purged = self.states.iter().any(|purged| {
                purged.supersedes.as_ref() == Some(&record.id)
                    || record.superseded_by.as_ref() == Some(&purged.id)
            });
            if was_replaced_by_purged || self.quotes.are_in_record(&record) {
                still_held_by.insert(record.id);
            }
        }
        // A paraphrase cannot be cut out, but it can be pointed to.
        for purged in saved {
            let any = Filter { life: Life::Any, ..Filter::default() };
            for mut echo in echoes::of(snapshot, purged, any)? {
                if !self.is_purged(&echo.id) && !self.quotes.cut_from_present(&mut echo) {
                    still_held_by.insert(echo.id);
                }
            }
        }
        still_held_by.extend(spared.iter().cloned());
        self.spared = spared;
        self.quoting = quoting;
        Ok(still_held_by)
    }

    /// Each record gets a new revision, so that the cut reaches other machines too.
    pub(super) fn cut_from_records(&self, call: &Call) -> Result<()> {
        journal::clear(&call.daemon);
        call.write(|changes| {
            self.saved_states().try_for_each(|purged| echoes::mark(changes, purged))?;
            for id in &self.quoting {
                let Some(mut record) = changes.get(id)? else { continue };
                if record.standing() != Standing::Activity {
                    self.clean(&mut record);
                    changes.put_foreign(record, Stamping::KeepTimes)?;
                }
            }
            Ok(())
        })
    }

    fn saved_states(&self) -> impl Iterator<Item = &Record> {
        self.states.iter().filter(|record| {
            !matches!(record.standing(), Standing::Captured | Standing::Activity | Standing::Purged)
        })
    }

    fn outside_the_store(&self, call: &Call) -> Vec<String> {
        let origins = self.states.iter().filter_map(|record| record.meta.origin.as_ref());
        let harnesses: BTreeSet<_> = origins.filter_map(|origin| origin.harness.as_ref()).collect();
        let of_harness = |harness: &String| {
            let harness = text::preview(harness, 80);
            format!("The transcripts that {harness} keeps may hold it; delete those yourself.")
        };
        let mut places: Vec<String> = harnesses.into_iter().map(of_harness).collect();
        if call.daemon.store.paths().dir().join("sync").is_dir() {
            places.push(
                "Sync remotes hold it until you run `waymark sync`, and other machines until they do."
                    .into(),
            );
        }
        places.push(EXPORTS_STAY.into());
        places
    }
}
