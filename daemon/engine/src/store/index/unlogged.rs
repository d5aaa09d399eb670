//! Records that are searched with the log's but are not in it.

use waymark_protocol::Record;
use xxhash_rust::xxh3::xxh3_64;

use super::{Doc, postings::MAX_FREQUENCY};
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
        let mut terms: Vec<_> =
            counts.iter().map(|(term, count)| (xxh3_64(term.as_bytes()), count)).collect();
        terms.sort_unstable();
        terms.dedup_by(|repeat, first| {
            let is_repeat = repeat.0 == first.0;
            first.1 += if is_repeat { repeat.1 } else { 0 };
            is_repeat
        });
        let mut doc = Doc::new(&record, None);
        doc.length = u16::try_from(counts.length()).unwrap_or(u16::MAX);
        Self { record, doc, terms }
    }

    /// As a posting would give it; 0 if it lacks the term.
    pub fn frequency(&self, term: &str) -> u32 {
        let found = self.terms.binary_search_by_key(&xxh3_64(term.as_bytes()), |(hash, _)| *hash);
        found.map_or(0, |at| self.terms[at].1.min(MAX_FREQUENCY))
    }
}
