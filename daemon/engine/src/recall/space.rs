//! The records that one search looks at.

use std::{cell::OnceCell, sync::Arc};

use waymark_protocol::{Record, Result};

use super::Corpus;
use crate::{
    project::{Owner, Project},
    store::{
        Commits, Doc, DocNumber, DocTable, Place, PostingList, Snapshot, Unlogged,
        tiers::{self, Tier},
    },
};

/// The most filters in one scope.
pub(super) const MAX_TIERS: usize = 3;

/// The docs that match any of some filters, and their unlogged records and commits, which are numbered on
/// from the log's in that order. Each filter's docs are a *tier*, which is ranked as if there were no others.
pub(super) struct SearchSpace<'a> {
    snapshot: &'a Snapshot<'a>,
    /// By doc number.
    pub(super) tiers: Vec<Tier>,
    members: [OnceCell<Vec<DocNumber>>; MAX_TIERS + 1],
    unlogged: Vec<Arc<Unlogged>>,
    pub(super) commits: Option<Commits>,
    /// Whether each owner, and each unlogged record, is of the caller's project.
    home_owners: Vec<bool>,
    home_unlogged: Vec<bool>,
}

impl<'a> SearchSpace<'a> {
    /// No two filters may ask for one standing.
    pub(super) fn new<const TIERS: usize>(
        snapshot: &'a Snapshot<'a>,
        filters: [Corpus<'_>; TIERS],
        home: Option<&Project>,
    ) -> Result<Self> {
        const { assert!(TIERS <= MAX_TIERS) };
        let mut tiers = snapshot.tiers(&filters.map(|corpus| corpus.filter))?;
        let mut unlogged = Vec::new();
        for (tier, corpus) in (1..).zip(filters) {
            tiers.extend(corpus.unlogged.iter().map(|_| tier));
            unlogged.extend_from_slice(corpus.unlogged);
        }
        let with_commits =
            (1..).zip(filters).find_map(|(tier, its)| Some((tier, its.filter, its.commits?)));
        if let Some((tier, filter, commits)) = with_commits {
            let admitted =
                commits.within(filter.created_from, filter.created_before).zip(commits.docs());
            tiers.extend(admitted.map(|(is_within, doc)| {
                let is_skipped = filter.skip_quarantined && doc.is_quarantined();
                if is_within && doc.length > 0 && !is_skipped { tier } else { tiers::NO_TIER }
            }));
        }
        let commits = with_commits.map(|(.., commits)| commits.clone());
        let (mut home_owners, mut home_unlogged) = (Vec::new(), Vec::new());
        if let Some(project) = home {
            let projects = snapshot.projects()?;
            home_owners = snapshot.owners_in(&Place::of(home))?;
            home_unlogged.extend(
                unlogged.iter().map(|entry| projects.owns(project, &Owner::of(&entry.record))),
            );
        }
        let members = Default::default();
        Ok(Self { snapshot, tiers, members, unlogged, commits, home_owners, home_unlogged })
    }

    /// The docs of one tier, in ascending order.
    pub(super) fn members(&self, tier: Tier) -> &[DocNumber] {
        self.members[usize::from(tier)].get_or_init(|| tiers::members(&self.tiers, tier))
    }

    /// `docs` are the snapshot's.
    #[inline]
    pub(super) fn doc<'d>(&'d self, docs: &'d [Doc], number: DocNumber) -> &'d Doc {
        docs.get(number as usize).unwrap_or_else(|| match self.commit(number) {
            Some((commits, place)) => &commits.docs()[place],
            None => &self.unlogged[number as usize - docs.len()].doc,
        })
    }

    /// The place of the commit that has this number, if one has.
    pub(super) fn commit(&self, number: DocNumber) -> Option<(&Commits, usize)> {
        self.commits
            .as_ref()
            .zip(number.checked_sub(self.first_commit()).map(|place| place as usize))
    }

    pub(super) fn first_commit(&self) -> DocNumber {
        self.snapshot.horizon() + self.unlogged.len() as DocNumber
    }

    pub(super) fn has_home(&self) -> bool {
        self.home_owners.iter().chain(&self.home_unlogged).any(|is_home| *is_home)
    }

    pub(super) fn is_home(&self, doc_table: &DocTable, number: DocNumber) -> bool {
        let found = match number.checked_sub(self.snapshot.horizon()) {
            Some(at) => self.home_unlogged.get(at as usize),
            None => self.home_owners.get(doc_table.columns().owner(number) as usize),
        };
        found == Some(&true) || (self.commit(number).is_some() && self.has_home())
    }

    /// Each doc's length, and at least 1, by its number.
    pub(super) fn lengths(&self) -> Vec<u16> {
        let doc_table = self.snapshot.doc_table();
        let mut lengths = Vec::with_capacity(self.tiers.len());
        lengths
            .extend_from_slice(&doc_table.columns().lengths()[..self.snapshot.horizon() as usize]);
        lengths.extend(self.unlogged.iter().map(|entry| entry.doc.length.max(1)));
        lengths.extend(self.commits.iter().flat_map(Commits::docs).map(|doc| doc.length.max(1)));
        lengths
    }

    pub(super) fn record(&self, number: DocNumber) -> Result<Record> {
        if let Some((commits, place)) = self.commit(number) {
            return Ok(commits.record(place));
        }
        match number.checked_sub(self.snapshot.horizon()) {
            Some(at) => Ok(self.unlogged[at as usize].record.clone()),
            None => self.snapshot.record(number),
        }
    }

    /// The log's postings of a term, and those of the unlogged records and the commits after them.
    pub(super) fn postings(&self, term: &str) -> Result<PostingList> {
        let mut postings = self.snapshot.postings(term)?;
        for (number, entry) in (self.snapshot.horizon()..).zip(&self.unlogged) {
            postings.push(number, entry.frequency(term));
        }
        for (place, frequency) in self.commits.iter().flat_map(|commits| commits.postings(term)) {
            postings.push(self.first_commit() + place as DocNumber, frequency);
        }
        Ok(postings)
    }
}
