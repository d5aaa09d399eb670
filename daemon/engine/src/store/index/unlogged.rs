//! Records that are searched with the log's but are not in it.

use waymark_protocol::Record;

use super::{
    Doc,
    postings::{frequencies, term_hash},
};
use crate::terms;

/// An entry of a project's own files, analysed once so that it can be ranked by its keywords.
#[derive(Debug)]
pub struct Unlogged {
    pub record: Record,
    /// Its owner and labels are not filled in.
    pub doc: Doc,
    /// The hash and the frequency of each term, in order.
    terms: Vec<(u64, u32)>,
}

impl Unlogged {
    pub fn new(record: Record) -> Self {
        let counts = terms::of_record(&record);
        let mut terms = Vec::from_iter(frequencies(&counts));
        terms.sort_unstable();
        let doc = Doc::new(&record, counts.length(), None);
        Self { record, doc, terms }
    }

    /// As a posting would give it; 0 if it lacks the term.
    pub(crate) fn frequency(&self, term: &str) -> u32 {
        let found = self.terms.binary_search_by_key(&term_hash(term), |(hash, _)| *hash);
        found.map_or(0, |at| self.terms[at].1)
    }
}
