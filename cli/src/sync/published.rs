//! What a remote holds.
//!
//! A state is published without the versions that the remote has already, so a record's history is
//! spread over its states, and is put together again here.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use waymark_protocol::{
    Record, RecordId, Result, Timestamp, json, limits,
    ops::sync::{Carried, ListedRevision},
    record::{HistoryEntry, Order},
};

use super::layout::{self, Files};

/// A summary of each record on the remote, without the text.
pub(super) struct Published<'a> {
    records: BTreeMap<RecordId, Summary<'a>>,
}

#[derive(Default)]
struct Summary<'a> {
    /// The states that no other follows, and whether each is of a kind that this store takes.
    heads: Vec<(ListedRevision, bool)>,
    is_purged: bool,
    /// Whether any state is not a purge.
    has_state: bool,
    /// Whether it was purged, and earlier commits may hold its text.
    is_in_history: bool,
    versions: Vec<Version>,
    files: Vec<&'a str>,
}

/// Hashes of one version.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Version {
    words: u64,
    whole: u64,
}

impl Version {
    fn of(entry: &HistoryEntry) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        (&entry.text, json::to_string(&entry.facet)?).hash(&mut hasher);
        let words = hasher.finish();
        (&entry.tags, &entry.source).hash(&mut hasher);
        Ok(Self { words, whole: hasher.finish() })
    }
}

impl<'a> Published<'a> {
    pub(super) fn read(files: &mut Files<'a>, carried: &Carried) -> Result<Self> {
        let mut records = BTreeMap::<_, Summary<'a>>::new();
        for path in files.of_states() {
            for state in files.read_states(path)? {
                records.entry(state.id.clone()).or_default().add(&state, path, carried)?;
            }
        }
        Ok(Self { records })
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.records.keys().map(RecordId::as_str)
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.records.contains_key(id)
    }

    /// The ids of the records of which the remote has something that `local` lacks.
    pub(super) fn news_for(&self, local: &[ListedRevision]) -> Vec<&str> {
        let local: HashMap<&str, &ListedRevision> =
            local.iter().map(|listed| (&*listed.id, listed)).collect();
        let has_news = |id: &&str| {
            let mut heads = self.records[*id].heads.iter();
            heads.any(|(head, is_carried)| match local.get(id) {
                None => *is_carried,
                Some(own) if own.purged || head.purged => !own.purged,
                Some(own) => {
                    !own.includes(head)
                        || (own.compare(head) == Order::Same && !own.agrees_with(head))
                }
            })
        };
        self.ids().filter(has_news).collect()
    }

    /// Whether the remote should be given this state. It goes by revisions alone, so that two machines
    /// which redact one state differently do not send it back and forth.
    pub(super) fn needs(&self, local: &ListedRevision) -> bool {
        match self.records.get(&local.id) {
            // The deletion of a record that was never published is not published either.
            None => !(local.purged || local.stub || (local.deleted && !local.link)),
            Some(summary) if local.purged || summary.is_purged => !summary.is_purged,
            Some(summary) => !summary.heads.iter().any(|(head, _)| head.includes(local)),
        }
    }

    /// Whether the latest commit holds a state of a record that was purged.
    pub(super) fn holds_purged(&self, local: &[ListedRevision]) -> bool {
        let has_state = |id: &str| self.records.get(id).is_some_and(|summary| summary.has_state);
        self.records.values().any(|summary| summary.is_purged && summary.has_state)
            || local.iter().any(|listed| listed.purged && has_state(&listed.id))
    }

    pub(super) fn has_purged_in_history(&self) -> bool {
        self.records.values().any(|summary| summary.is_in_history)
    }

    /// The latest states of these records, each with its whole history.
    pub(super) fn heads(
        &self,
        files: &mut Files<'_>,
        ids: &[&str],
    ) -> Result<BTreeMap<RecordId, Vec<Record>>> {
        let wanted: HashSet<&str> = ids.iter().copied().collect();
        let summaries = ids.iter().filter_map(|id| self.records.get(*id));
        let paths: BTreeSet<&str> = summaries.flat_map(|summary| summary.files.clone()).collect();
        let mut states = BTreeMap::<_, Vec<Record>>::new();
        for path in paths {
            for state in files.read_states(path)? {
                if wanted.contains(&*state.id) {
                    states.entry(state.id.clone()).or_default().push(state);
                }
            }
        }
        Ok(states.into_iter().map(|(id, states)| (id, heads_of(states))).collect())
    }

    /// The part of a record that may be published. A deleted one reveals no text that is not there already.
    pub(super) fn permitted(&self, mut record: Record) -> Result<Option<Record>> {
        if record.is_stub() && !record.was_deleted() && record.expires_at.is_none() {
            // Each store decides for itself how long it keeps turns.
            return Ok(None);
        }
        if record.meta.purged || !record.was_deleted() {
            return Ok(Some(record));
        }
        let known = self.versions_of(&record.id);
        let is_published = |version: Version| known.iter().any(|own| own.words == version.words);
        if !is_published(Version::of(&record.as_history())?) {
            return Ok(Some(record.stub(Timestamp::now())));
        }
        keep_versions(&mut record, is_published)?;
        Ok(Some(record))
    }

    /// Leaves out of its history what the remote has.
    pub(super) fn shorten(&self, record: &mut Record) -> Result<()> {
        let known = self.versions_of(&record.id);
        keep_versions(record, |version| !known.contains(&version))
    }

    fn versions_of(&self, id: &str) -> &[Version] {
        self.records.get(id).map_or(&[], |summary| &summary.versions)
    }
}

impl<'a> Summary<'a> {
    fn add(&mut self, state: &Record, path: &'a str, carried: &Carried) -> Result<()> {
        if self.files.last() != Some(&path) {
            self.files.push(path);
        }
        let listed = ListedRevision::of(state);
        if listed.purged {
            self.is_purged = true;
            self.is_in_history |= !layout::lists_erased(path);
            self.heads = vec![(listed, true)];
            return Ok(());
        }
        self.has_state = true;
        if !listed.stub {
            for version in state.history.iter().chain([&state.as_history()]) {
                self.versions.push(Version::of(version)?);
            }
        }
        let is_followed = self.heads.iter().any(|(head, _)| head.compare(&listed) == Order::Later);
        if !self.is_purged && !is_followed {
            self.heads.retain(|(head, _)| head.compare(&listed) != Order::Earlier);
            self.heads.push((listed, carried.includes(state)));
        }
        Ok(())
    }
}

fn keep_versions(record: &mut Record, is_kept: impl Fn(Version) -> bool) -> Result<()> {
    for version in std::mem::take(&mut record.history) {
        if is_kept(Version::of(&version)?) {
            record.history.push(version);
        }
    }
    Ok(())
}

/// Of one record's states, those that no other follows. A purge follows everything.
fn heads_of(mut states: Vec<Record>) -> Vec<Record> {
    if let Some(purge) = states.iter().position(Record::is_purge) {
        return vec![states.swap_remove(purge)];
    }
    // In this order a state can only follow earlier ones. Within a revision, a stub sorts last.
    states.sort_by_key(|state| (state.revision_number(), state.is_stub()));
    let mut heads: Vec<&Record> = Vec::new();
    for state in &states {
        heads.retain(|head| head.compare(state) != Order::Earlier);
        heads.push(state);
    }
    heads.into_iter().map(|head| with_history(head.clone(), &states)).collect()
}

fn with_history(mut head: Record, states: &[Record]) -> Record {
    if head.is_stub() {
        return head;
    }
    for state in states.iter().rev() {
        if state.is_stub() || !matches!(state.compare(&head), Order::Earlier | Order::Same) {
            continue;
        }
        // Another wording of the same revision is another machine's redaction, not a version.
        let own = (state.compare(&head) == Order::Earlier).then(|| state.as_history());
        for version in state.history.iter().chain(&own).rev() {
            if head.history.len() < limits::HISTORY && !head.holds(version) {
                head.history.insert(0, version.clone());
            }
        }
    }
    head
}
