//! Makes the commit that a sync pushes.

use std::collections::{BTreeMap, BTreeSet};

use waymark_protocol::{
    Record, RecordId, Result,
    ops::sync::{ListedRevision, SyncListing, SyncRead},
    record::Order,
};

use super::{
    git::Commit,
    layout::{Files, NewFiles},
    published::Published,
    remotes::Remote,
};
use crate::context::Context;

const IDS_A_READ: usize = 512;

pub(super) struct Publisher<'a> {
    pub(super) context: &'a Context,
    pub(super) remote: &'a Remote,
    pub(super) listing: &'a SyncListing,
    pub(super) published: &'a Published<'a>,
    /// The records that could not be sent, and why.
    pub(super) unsent: BTreeSet<String>,
}

impl Publisher<'_> {
    /// The states that the remote lacks and may have.
    pub(super) fn due(&mut self) -> Result<Vec<Record>> {
        let published = self.published;
        self.read(|listed| published.needs(listed))
    }

    /// Adds `due` to what the remote has.
    pub(super) fn append(
        &self,
        commit: &mut Commit,
        files: &mut Files<'_>,
        due: Vec<Record>,
    ) -> Result<()> {
        let mut new = NewFiles::of(&self.listing.machine);
        files.join_small(commit, &mut new)?;
        for mut record in due {
            self.published.shorten(&mut record)?;
            files.add_state(commit, &mut new, &record)?;
        }
        files.end_file(commit, &mut new)
    }

    /// Replaces every machine's files with the latest states alone. Those that this store has are taken
    /// from it, because a purge also cuts its text out of other records' history.
    pub(super) fn rewrite(
        &mut self,
        commit: &mut Commit,
        files: &mut Files<'_>,
        is_first_commit: bool,
    ) -> Result<()> {
        let published = self.published;
        let own = self.read(|listed| published.has(&listed.id) || published.needs(listed))?;
        let mut states = published.heads(files, &Vec::from_iter(published.ids()))?;
        own.into_iter().for_each(|record| put_among(&mut states, record));

        files.of_states().into_iter().try_for_each(|path| commit.remove(path))?;
        let (mut new, mut erased) = (NewFiles::of(&self.listing.machine), Vec::new());
        for record in states.into_values().flatten() {
            if record.is_purge() && is_first_commit {
                erased.push(record);
            } else {
                files.add_state(commit, &mut new, &record)?;
            }
        }
        files.end_file(commit, &mut new)?;
        if is_first_commit { files.write_erased(commit, &erased) } else { Ok(()) }
    }

    fn read(&mut self, is_wanted: impl Fn(&ListedRevision) -> bool) -> Result<Vec<Record>> {
        let wanted = self.listing.records.iter().filter(|listed| is_wanted(listed));
        let ids: Vec<RecordId> = wanted.map(|listed| listed.id.clone()).collect();
        let mut records = Vec::new();
        for ids in ids.chunks(IDS_A_READ) {
            let read = self.context.call(&SyncRead {
                ids: ids.to_vec(),
                carried: self.remote.carried.clone(),
                is_confined: self.listing.only_projects.is_some(),
            })?;
            let describe = |id: RecordId| format!("{id}: it is over the limit of 7 MiB as JSON");
            self.unsent.extend(read.too_large.into_iter().map(describe));
            for record in read.records {
                records.extend(self.published.permitted(record)?);
            }
        }
        Ok(records)
    }
}

fn put_among(states: &mut BTreeMap<RecordId, Vec<Record>>, own: Record) {
    let heads = states.entry(own.id.clone()).or_default();
    if own.is_purge() {
        *heads = vec![own];
    } else if !heads.iter().any(|head| head.is_purge() || head.compare(&own) == Order::Later) {
        // A compaction here must not take the words from machines that have yet to fetch them.
        heads.retain(|head| match head.compare(&own) {
            Order::Same => own.is_stub() && !head.is_stub(),
            order => order == Order::Concurrent,
        });
        heads.push(own);
    }
}
