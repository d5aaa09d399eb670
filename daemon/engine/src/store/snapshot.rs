//! The store as it was at one moment.

use std::{cmp::Reverse, sync::Arc};

use parking_lot::MappedRwLockReadGuard;
use rusqlite::Connection;
use waymark_protocol::{
    Error, Record, RecordId, Result, Timestamp, limits,
    record::{FacetData, ProjectRule},
};

use super::{
    Doc, DocNumber, Filter, Life, Notice, Place,
    filter::Matcher,
    index::{self, DocTable, Index, Key, PostingList},
    tiers::{self, NO_TIER, Tier},
};
use crate::project::{Owner, Project, Projects};

/// For whom, and when, the store is read.
#[derive(Debug, Clone)]
pub struct Viewer {
    pub now: Timestamp,
    /// The project that a bound caller is confined to. It may also read global records.
    pub bound_project: Option<Project>,
    /// Is applied to each record as it is read.
    pub screen: fn(&mut Record),
}

impl Viewer {
    /// Sees all records, exactly as they are stored.
    pub fn unbound(now: Timestamp) -> Self {
        Self { now, bound_project: None, screen: |_| {} }
    }
}

/// Sees the docs before its horizon, and of those only what its viewer may see.
pub struct Snapshot<'a> {
    index: &'a Index,
    /// The writer's connection, which also sees what is not committed yet.
    staged: Option<&'a Connection>,
    horizon: DocNumber,
    viewer: &'a Viewer,
}

impl<'a> Snapshot<'a> {
    pub(super) fn committed(index: &'a Index, viewer: &'a Viewer) -> Self {
        Self { index, staged: None, horizon: index.committed(), viewer }
    }

    pub(super) fn staged(
        index: &'a Index,
        connection: &'a Connection,
        horizon: DocNumber,
        viewer: &'a Viewer,
    ) -> Self {
        Self { index, staged: Some(connection), horizon, viewer }
    }

    pub(super) fn advance(&mut self) {
        self.horizon += 1;
    }

    pub fn now(&self) -> Timestamp {
        self.viewer.now
    }

    /// Whether it is part of a write, so that its last docs may yet be taken back.
    pub(crate) fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// How many docs it sees.
    pub fn horizon(&self) -> DocNumber {
        self.horizon
    }

    /// Changes whenever the index is rebuilt. Doc numbers mean nothing across generations.
    pub fn generation(&self) -> u64 {
        self.index.generation()
    }

    /// The latest state of the record with this id or alias, whatever its standing.
    pub fn get(&self, id: &str) -> Result<Option<Record>> {
        self.get_within(id, &Filter::everything())
    }

    pub fn get_within(&self, id: &str, filter: &Filter) -> Result<Option<Record>> {
        Ok(self.locate(id, filter)?.map(|(_, record)| record))
    }

    /// The record with this id or alias, and its doc number.
    pub fn locate(&self, id: &str, filter: &Filter) -> Result<Option<(DocNumber, Record)>> {
        let mut found = self.lookup(Key::Id(id), filter)?;
        found.retain(|(_, record)| record.id == id || record.meta.aliases.iter().any(|a| a == id));
        // A record's own id counts before another's alias.
        found.sort_by_key(|(_, record)| record.id == id);
        Ok(found.pop())
    }

    /// The last doc with this id or alias, found without reading it.
    pub fn doc_of(&self, id: &str) -> Result<Option<DocNumber>> {
        let numbers =
            self.with_connection(|connection| index::docs_with(connection, Key::Id(id)))?;
        Ok(numbers.into_iter().rfind(|number| *number < self.horizon))
    }

    /// The ids within `filter`, tags aside, that begin so. Ids are indexed by their hash, so this passes
    /// over every line: it is for a person's command, and not for a hook.
    pub fn ids_starting_with(&self, prefix: &str, filter: &Filter) -> Result<Vec<RecordId>> {
        let mut found = self.with_connection(|index| index::ids_starting_with(index, prefix))?;
        let matcher = self.matcher(filter)?;
        found.retain(|(number, _)| *number < self.horizon && matcher.matches(&self.doc(*number)));
        Ok(found.into_iter().map(|(_, id)| id.into()).collect())
    }

    /// Those of the log's last `count` docs that match, tags aside, the last first.
    pub fn among_last(&self, count: DocNumber, filter: &Filter) -> Result<Vec<DocNumber>> {
        let matcher = self.matcher(filter)?;
        let docs = self.docs();
        let last = (self.horizon.saturating_sub(count)..self.horizon).rev();
        Ok(last.filter(|number| matcher.matches(&docs[*number as usize])).collect())
    }

    /// The records that have this alias.
    pub fn with_alias(&self, alias: &str) -> Result<Vec<Record>> {
        let found = self.lookup(Key::Id(alias), &Filter::everything())?.into_iter();
        let records = found.map(|(_, record)| record);
        Ok(records.filter(|record| record.meta.aliases.iter().any(|own| own == alias)).collect())
    }

    /// The newest record within `filter` whose facet has this natural key.
    pub fn by_key<F: FacetData>(&self, key: &str, filter: &Filter) -> Result<Option<Record>> {
        Ok(self.lookup(Key::Natural(F::NAME, key), filter)?.pop().map(|(_, record)| record))
    }

    /// Records within `filter` with the same folded text, tags, kind and facet, oldest first.
    pub fn duplicates_of(&self, record: &Record, filter: &Filter) -> Result<Vec<Record>> {
        let found = self.lookup(Key::Content(index::fingerprint(record)), filter)?;
        Ok(found.into_iter().map(|(_, record)| record).collect())
    }

    /// Records within `filter` that an import brought in with this digest, whatever they say now.
    pub fn imported_as(&self, digest: &str, filter: &Filter) -> Result<Vec<Record>> {
        let found = self.lookup(Key::Imported(digest), filter)?;
        Ok(found.into_iter().map(|(_, record)| record).collect())
    }

    /// The docs that match, in the order of the log.
    pub fn select(&self, filter: &Filter) -> Result<Vec<DocNumber>> {
        self.select_holding(Vec::new(), filter)
    }

    /// The docs that match and hold all of `terms`, in the order of the log.
    pub fn select_holding(
        &self,
        mut terms: Vec<String>,
        filter: &Filter,
    ) -> Result<Vec<DocNumber>> {
        terms.extend(filter.tags.iter().map(|tag| index::tag_term(tag)));
        let tagged = self.holding(&terms)?;
        if tagged.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let matcher = self.matcher(filter)?;
        // A doc's class does not say whether it has expired, so each is looked at.
        let every_doc = || (filter.life == Life::Ended).then(|| (0..self.horizon).collect());
        let Some(mut tagged) = tagged.or_else(every_doc) else {
            let tiers = tiers::assign(&[(1, matcher)], &self.doc_table(), self.horizon);
            return Ok(tiers::members(&tiers.unwrap_or_default(), 1));
        };
        let docs = self.docs();
        tagged.retain(|number| matcher.matches(&docs[*number as usize]));
        Ok(tagged)
    }

    /// For each doc, which of `filters` it matches. No two of them may ask for one standing.
    pub fn tiers(&self, filters: &[&Filter]) -> Result<Vec<Tier>> {
        let (tagless, tagged): (Vec<_>, Vec<_>) = (1..)
            .zip(filters)
            .partition(|(_, filter)| filter.tags.is_empty() && filter.life != Life::Ended);
        let matchers = tagless.into_iter().map(|(tier, filter)| Ok((tier, self.matcher(filter)?)));
        let matchers = matchers.collect::<Result<Vec<_>>>()?;
        let tiers = tiers::assign(&matchers, &self.doc_table(), self.horizon);
        let mut tiers = tiers.unwrap_or_else(|| vec![NO_TIER; self.horizon as usize]);
        for (tier, filter) in tagged {
            self.select(filter)?.into_iter().for_each(|number| tiers[number as usize] = tier);
        }
        Ok(tiers)
    }

    /// At most `limit` docs that match, the one changed last first.
    pub fn newest(&self, filter: &Filter, limit: usize) -> Result<Vec<DocNumber>> {
        let mut numbers = self.select(filter)?;
        let docs = self.docs();
        let order = |number: &DocNumber| Reverse((docs[*number as usize].updated, *number));
        if limit < numbers.len() {
            numbers.select_nth_unstable_by_key(limit, order);
            numbers.truncate(limit);
        }
        numbers.sort_unstable_by_key(order);
        Ok(numbers)
    }

    /// The record in one doc, without the earlier lines of its id.
    pub fn record(&self, number: DocNumber) -> Result<Record> {
        self.with_connection(|connection| self.read(connection, number))
    }

    /// The records of [`Self::select`].
    pub fn matching(&self, filter: &Filter) -> Result<Vec<Record>> {
        self.records(&self.select(filter)?)
    }

    /// The records of [`Self::newest`].
    pub fn latest(&self, filter: &Filter, limit: usize) -> Result<Vec<Record>> {
        self.records(&self.newest(filter, limit)?)
    }

    pub fn records(&self, numbers: &[DocNumber]) -> Result<Vec<Record>> {
        self.with_connection(|connection| {
            numbers.iter().map(|number| self.read(connection, *number)).collect()
        })
    }

    /// The record in one doc, with what its earlier lines said folded into `history`.
    pub fn with_history(&self, number: DocNumber) -> Result<Record> {
        let mut record = self.record(number)?;
        let mut history = std::mem::take(&mut record.history);
        let mut later = record.as_history();
        let mut earlier = if record.meta.purged { None } else { self.doc(number).previous() };
        // A line that carries a history has everything before it in there already.
        let mut is_complete = !history.is_empty();
        while let Some(number) = earlier
            && !is_complete
            && history.len() < limits::HISTORY
        {
            let mut state = self.record(number)?;
            if state.meta.purged {
                break;
            }
            let entry = state.as_history();
            if !entry.says_the_same(&later) {
                history.insert(0, entry.clone());
            }
            is_complete = !state.history.is_empty();
            state.history.append(&mut history);
            (history, later, earlier) = (state.history, entry, self.doc(number).previous());
        }
        record.history = history.split_off(history.len().saturating_sub(limits::HISTORY));
        Ok(record)
    }

    pub fn doc(&self, number: DocNumber) -> Doc {
        self.docs()[number as usize]
    }

    /// Every doc, by number. Writers wait while this is held, so use it for one pass in memory.
    pub fn docs(&self) -> MappedRwLockReadGuard<'_, [Doc]> {
        MappedRwLockReadGuard::map(self.doc_table(), |doc_table| {
            &doc_table.docs()[..self.horizon as usize]
        })
    }

    /// The labels and owners that the numbers in a [`Doc`] stand for. Writers wait while it is held.
    pub fn doc_table(&self) -> MappedRwLockReadGuard<'_, DocTable> {
        self.index.doc_table()
    }

    /// The docs that hold a term, in order, whether or not they are current or may be seen.
    pub fn postings(&self, term: &str) -> Result<PostingList> {
        self.with_connection(|connection| self.index.postings(connection, term, self.horizon))
    }

    /// At most `limit` terms that a half-typed word may become, the shortest first. They may be of
    /// records that the viewer cannot see, so search with them and never show them.
    pub fn terms_starting_with(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let prefix: String =
            prefix.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        if prefix.is_empty() {
            return Ok(Vec::new());
        }
        let mut terms =
            self.with_connection(|connection| self.index.terms_starting_with(connection, &prefix))?;
        terms.sort_unstable_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        terms.dedup();
        terms.truncate(limit);
        Ok(terms)
    }

    /// The lines that were noticed for this reason: line number and detail.
    pub fn notices(&self, kind: Notice) -> Result<Vec<(u64, Vec<u8>)>> {
        self.with_connection(|connection| index::read_notices(connection, kind))
    }

    pub fn projects(&self) -> Result<Arc<Projects>> {
        self.index.projects(self.horizon, |rule_docs| {
            let mut rules = self.records(rule_docs)?;
            rules.retain(|rule| rule.deleted_at.is_none());
            rules.sort_by_key(|rule| rule.updated_at);
            Ok(rules.iter().filter_map(Record::facet::<ProjectRule>).collect())
        })
    }

    /// For each owner number, whether its records lie in `place`.
    pub fn owners_in(&self, place: &Place) -> Result<Vec<bool>> {
        let projects = self.projects()?;
        Ok(place.owners(&self.doc_table(), &projects))
    }

    /// For each owner number, a number that is equal for the owners of one project.
    pub fn project_groups(&self) -> Result<Vec<usize>> {
        let projects = self.projects()?;
        let mut groups = std::collections::HashMap::new();
        let group = |owner| {
            let identity =
                projects.of_owner(owner).map(|project| match project.stamp.id.as_str() {
                    "" => (project.stamp.name, project.workspaces),
                    _ => (project.stamp.id.into(), Vec::new()),
                });
            let next = groups.len();
            *groups.entry(identity).or_insert(next)
        };
        Ok(self.doc_table().owners().iter().map(group).collect())
    }

    /// Has SQLite check every page. It takes about as long as reading the file.
    pub fn check_integrity(&self) -> Result<()> {
        self.with_connection(index::check_integrity)
    }

    /// The place that holds this record and the others of its project.
    pub fn place_of(&self, record: &Record) -> Result<Place> {
        Ok(Place::of(self.project_of(record)?.as_ref()))
    }

    pub fn project_of(&self, record: &Record) -> Result<Option<Project>> {
        Ok(self.projects()?.of_owner(&Owner::of(record)))
    }

    /// Every record's latest doc, whatever the viewer may see, and without reading SQLite.
    pub(super) fn current_docs(&self) -> Vec<DocNumber> {
        let docs = self.docs();
        (0..self.horizon)
            .filter(|number| docs[*number as usize].is_current_at(self.horizon))
            .collect()
    }

    pub(super) fn check_may_change(&self, after: &Record, before: Option<&Record>) -> Result<()> {
        let Some(bound_project) = &self.viewer.bound_project else { return Ok(()) };
        let projects = self.projects()?;
        if before
            .into_iter()
            .chain([after])
            .all(|record| projects.owns(bound_project, &Owner::of(record)))
        {
            return Ok(());
        }
        Err(Error::forbidden(format!(
            "this server is bound to the project {} and changes nothing outside it",
            bound_project.stamp.name
        ))
        .hint("leave out global tags and other projects, or use the `waymark` command"))
    }

    fn read(&self, connection: &Connection, number: DocNumber) -> Result<Record> {
        let mut record = index::read_record(connection, number)?;
        (self.viewer.screen)(&mut record);
        Ok(record)
    }

    fn lookup(&self, key: Key<'_>, filter: &Filter) -> Result<Vec<(DocNumber, Record)>> {
        let mut numbers = self.with_connection(|connection| index::docs_with(connection, key))?;
        numbers.retain(|number| {
            *number < self.horizon && self.doc(*number).is_current_at(self.horizon)
        });
        if !numbers.is_empty() {
            let matcher = self.matcher(filter)?;
            numbers.retain(|number| matcher.matches(&self.doc(*number)));
        }
        let mut found: Vec<_> = numbers.iter().copied().zip(self.records(&numbers)?).collect();
        found.retain(|(_, record)| filter.tags.iter().all(|tag| record.has_tag(tag)));
        Ok(found)
    }

    fn matcher(&self, filter: &Filter) -> Result<Matcher> {
        let mut owners = self.owners_in(&filter.place)?;
        if let Some(bound_project) = &self.viewer.bound_project {
            let allowed = self.owners_in(&Place::ProjectOrGlobal(bound_project.clone()))?;
            owners.iter_mut().zip(allowed).for_each(|(wanted, allowed)| *wanted &= allowed);
        }
        let projects = self.projects()?;
        Ok(Matcher::new(filter, &self.doc_table(), &projects, owners, self.horizon, self.now()))
    }

    /// The docs that hold all of `terms`; `None` if there are no terms.
    fn holding(&self, terms: &[String]) -> Result<Option<Vec<DocNumber>>> {
        let mut lists = terms.iter().map(|term| self.postings(term)).collect::<Result<Vec<_>>>()?;
        lists.sort_by_key(PostingList::count);
        Ok(lists.split_first().map(|(rarest, others)| {
            let holders = rarest.iter().map(|posting| posting.doc());
            holders.filter(|doc| others.iter().all(|list| list.frequency(*doc) > 0)).collect()
        }))
    }

    fn with_connection<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        match self.staged {
            Some(connection) => query(connection),
            None => query(&*self.index.reader()?),
        }
    }
}
