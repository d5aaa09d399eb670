//! Posting lists: for each term, the docs that hold it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use waymark_protocol::Record;
use xxhash_rust::xxh3::xxh3_64;

use super::DocNumber;
use crate::terms::{self, TermCounts};

const FREQUENCY_BITS: u32 = 4;
const MAX_FREQUENCY: u32 = (1 << FREQUENCY_BITS) - 1;

/// A doc, and the term's weight in it, up to 15.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Posting(u32);

impl Posting {
    fn new(doc: DocNumber, frequency: u32) -> Self {
        Self(doc << FREQUENCY_BITS | frequency.min(MAX_FREQUENCY))
    }

    #[inline]
    pub fn doc(self) -> DocNumber {
        self.0 >> FREQUENCY_BITS
    }

    #[inline]
    pub fn frequency(self) -> u32 {
        self.0 & MAX_FREQUENCY
    }
}

pub struct PostingList {
    sealed: Arc<[Posting]>,
    sealed_count: usize,
    recent: Vec<Posting>,
}

impl PostingList {
    pub(super) fn new(
        sealed: Arc<[Posting]>,
        mut recent: Vec<Posting>,
        tail_start: DocNumber,
        horizon: DocNumber,
    ) -> Self {
        // The cache may hold segments that were sealed after `recent` was copied.
        let sealed_count =
            sealed.partition_point(|posting| posting.doc() < horizon.min(tail_start));
        recent.retain(|posting| posting.doc() < horizon);
        Self { sealed, sealed_count, recent }
    }

    pub fn iter(&self) -> impl Iterator<Item = Posting> {
        self.sealed[..self.sealed_count].iter().chain(&self.recent).copied()
    }

    /// The term's weight in one doc; 0 if the doc lacks it.
    pub fn frequency(&self, doc: DocNumber) -> u32 {
        let is_recent = self.recent.first().is_some_and(|first| first.doc() <= doc);
        let part = if is_recent { &self.recent } else { &self.sealed[..self.sealed_count] };
        part.binary_search_by_key(&doc, |posting| posting.doc())
            .map_or(0, |at| part[at].frequency())
    }

    /// How many docs hold the term, whether or not they are current or may be seen.
    pub fn count(&self) -> usize {
        self.sealed_count + self.recent.len()
    }

    /// Adds a doc that comes after all the others, if it has the term.
    pub(crate) fn push(&mut self, doc: DocNumber, frequency: u32) {
        if frequency > 0 {
            self.recent.push(Posting::new(doc, frequency));
        }
    }
}

/// The term under which a tag is indexed. No word starts with `#`.
pub(in crate::store) fn tag_term(tag: &str) -> String {
    format!("#{tag}")
}

/// What stands for a term in memory, so that a look-up need not compare its text.
pub(super) fn term_hash(term: &str) -> u64 {
    xxh3_64(term.as_bytes())
}

/// Each distinct term's frequency, as a posting would give it, by its [`term_hash`].
pub(super) fn frequencies(terms: &TermCounts) -> HashMap<u64, u32> {
    let mut frequencies = HashMap::<u64, u32>::default();
    for (term, count) in terms.iter() {
        let frequency = frequencies.entry(term_hash(term)).or_default();
        *frequency = (*frequency + count).min(MAX_FREQUENCY);
    }
    frequencies
}

/// The postings of the docs that are in no segment yet.
#[derive(Default)]
pub(super) struct Tail {
    /// By [`term_hash`].
    lists: HashMap<u64, TailList>,
    text_bytes: usize,
}

struct TailList {
    term: Box<str>,
    postings: Vec<Posting>,
}

impl Tail {
    pub(super) fn add(&mut self, doc: DocNumber, terms: &TermCounts, record: &Record) {
        self.text_bytes += record.text.len();
        for (term, count) in terms.iter() {
            self.post(term, doc, count);
        }
        for tag in &record.tags {
            self.post(&tag_term(tag), doc, 1);
        }
        let symbols = record.meta.citations.iter().filter_map(|cited| cited.symbol.as_deref());
        for term in record.paths().flat_map(terms::of_path).chain(symbols.map(terms::of_symbol)) {
            self.post(&term, doc, 1);
        }
    }

    pub(super) fn postings(&self, term: &str) -> &[Posting] {
        self.lists.get(&term_hash(term)).map_or(&[], |list| &list.postings)
    }

    pub(super) fn terms_starting_with(&self, prefix: &str) -> Vec<String> {
        self.lists
            .values()
            .map(|list| &list.term)
            .filter(|term| term.starts_with(prefix))
            .map(|term| term.to_string())
            .collect()
    }

    pub(super) fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub(super) fn truncate(&mut self, docs: DocNumber) {
        self.lists.retain(|_, TailList { postings: list, .. }| {
            list.truncate(list.partition_point(|posting| posting.doc() < docs));
            !list.is_empty()
        });
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = (&str, &[Posting])> {
        self.lists.values().map(|list| (&*list.term, list.postings.as_slice()))
    }

    fn post(&mut self, term: &str, doc: DocNumber, count: u32) {
        let new = || TailList { term: term.into(), postings: Vec::new() };
        let list = &mut self.lists.entry(term_hash(term)).or_insert_with(new).postings;
        match list.last_mut().filter(|last| last.doc() == doc) {
            Some(last) => *last = Posting::new(doc, last.frequency() + count),
            None => list.push(Posting::new(doc, count)),
        }
    }
}
