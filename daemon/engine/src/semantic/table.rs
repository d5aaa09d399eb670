//! The vectors in memory, which doc each belongs to, and which docs still lack one.

use std::{collections::BinaryHeap, mem, ops::Range};

use foldhash::HashMap;
use waymark_protocol::Kind;

use super::{
    parts,
    vector::{Sketch, Vector},
};
use crate::store::{Doc, DocNumber};

/// A place in `spans`.
type Slot = u32;
/// The slot of a doc that no search can return.
const NO_SLOT: Slot = Slot::MAX;

/// Vectors are keyed by the doc's fingerprint, a hash of its text and tags, so they outlast a rebuild
/// of the index and are shared by the states of a record that say the same.
#[derive(Default)]
pub(super) struct Table {
    slots_by_key: HashMap<u64, Slot>,
    /// Where each slot's parts lie in `vectors` and `sketches`. Empty while it waits for them.
    spans: Vec<Range<u32>>,
    vectors: Vec<Vector>,
    sketches: Vec<Sketch>,
    /// The index that `slots_by_doc` and `waiting` refer to.
    generation: Option<u64>,
    slots_by_doc: Vec<Slot>,
    /// Conclusions first, then the newest.
    waiting: BinaryHeap<(bool, i64, DocNumber)>,
}

/// Whether a search may return the doc, if it is its record's last.
fn is_searched(doc: &Doc, horizon: usize) -> bool {
    doc.is_current_at(horizon as DocNumber) && doc.standing().is_recallable() && !doc.is_deleted()
}

pub(super) fn searched(docs: &[Doc]) -> impl Iterator<Item = (DocNumber, &Doc)> {
    (0..).zip(docs).filter(|(_, doc)| is_searched(doc, docs.len()))
}

impl Table {
    /// The parts of one key are inserted in a row.
    pub(super) fn insert(&mut self, key: u64, vector: Vector) {
        let slot = self.slot_for(key) as usize;
        let end = self.vectors.len() as u32;
        let span = &mut self.spans[slot];
        *span = if span.end == end { span.start } else { end }..end + 1;
        self.sketches.push(vector.sketch());
        self.vectors.push(vector);
    }

    pub(super) fn covers(&self, generation: u64, docs: DocNumber) -> bool {
        self.generation == Some(generation) && self.slots_by_doc.len() >= docs as usize
    }

    /// Takes in the docs that it has not seen.
    pub(super) fn link(&mut self, generation: u64, docs: &[Doc]) {
        if self.generation.replace(generation) != Some(generation) {
            self.slots_by_doc.clear();
            self.waiting.clear();
        }
        for (number, doc) in (0..).zip(docs).skip(self.slots_by_doc.len()) {
            let slot =
                if is_searched(doc, docs.len()) { self.slot_for(parts::key(doc)) } else { NO_SLOT };
            self.slots_by_doc.push(slot);
            if self.lacks_vector(number) {
                self.waiting.push((doc.kind() == Kind::Conclusion, doc.updated, number));
            }
        }
    }

    /// The most urgent of `docs` that lack a vector. They are not offered again.
    pub(super) fn take_waiting(&mut self, docs: &[Doc], count: usize) -> Vec<DocNumber> {
        let (mut taken, mut too_new) = (Vec::new(), Vec::new());
        while taken.len() < count
            && let Some(entry @ (_, _, number)) = self.waiting.pop()
        {
            match docs.get(number as usize) {
                None => too_new.push(entry),
                Some(doc) if is_searched(doc, docs.len()) && self.lacks_vector(number) => {
                    let slot = |doc: &DocNumber| self.slots_by_doc[*doc as usize];
                    if taken.iter().all(|other| slot(other) != slot(&number)) {
                        taken.push(number);
                    }
                }
                Some(_) => {}
            }
        }
        self.waiting.extend(too_new);
        taken
    }

    pub(super) fn pending(&self, docs: &[Doc]) -> usize {
        searched(docs).filter(|(number, _)| self.lacks_vector(*number)).count()
    }

    /// Drops the vectors that no doc has, and says whether there were any.
    pub(super) fn drop_unused(&mut self) -> bool {
        let mut is_used = vec![false; self.spans.len()];
        for &slot in self.slots_by_doc.iter().filter(|slot| **slot != NO_SLOT) {
            is_used[slot as usize] = true;
        }
        if !is_used.contains(&false) {
            return false;
        }
        let (vectors, sketches) = (mem::take(&mut self.vectors), mem::take(&mut self.sketches));
        for (span, is_used) in self.spans.iter_mut().zip(&is_used) {
            let kept = if *is_used { span.start as usize..span.end as usize } else { 0..0 };
            let start = self.vectors.len() as u32;
            self.vectors.extend_from_slice(&vectors[kept.clone()]);
            self.sketches.extend_from_slice(&sketches[kept]);
            *span = start..self.vectors.len() as u32;
        }
        self.slots_by_key.retain(|_, slot| is_used[*slot as usize]);
        self.vectors.len() < vectors.len()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = u64> {
        self.slots_by_key.keys().copied()
    }

    #[inline(always)]
    pub(super) fn sketches(&self, doc: DocNumber) -> &[Sketch] {
        &self.sketches[self.span(doc)]
    }

    /// One for each part of the doc; none until it is embedded.
    #[inline(always)]
    pub(super) fn vectors(&self, doc: DocNumber) -> &[Vector] {
        &self.vectors[self.span(doc)]
    }

    #[inline(always)]
    fn span(&self, doc: DocNumber) -> Range<usize> {
        let span =
            self.slots_by_doc.get(doc as usize).and_then(|slot| self.spans.get(*slot as usize));
        span.map_or(0..0, |span| span.start as usize..span.end as usize)
    }

    fn lacks_vector(&self, doc: DocNumber) -> bool {
        self.slots_by_doc.get(doc as usize).is_some_and(|slot| *slot != NO_SLOT)
            && self.span(doc).is_empty()
    }

    fn slot_for(&mut self, key: u64) -> Slot {
        *self.slots_by_key.entry(key).or_insert_with(|| {
            self.spans.push(0..0);
            (self.spans.len() - 1) as Slot
        })
    }
}
