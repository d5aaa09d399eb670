//! The vectors in memory, which doc each belongs to, and which docs still lack one.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use waymark_protocol::Kind;

use super::vector::{Sketch, Vector};
use crate::store::{Doc, DocNumber};

/// A place in `vectors` and `sketches`.
type Slot = u32;
/// The slot of a doc that no search can return.
const NO_SLOT: Slot = Slot::MAX;

/// Vectors are keyed by the doc's fingerprint, a hash of its text and tags, so they outlast a rebuild
/// of the index and are shared by the states of a record that say the same.
#[derive(Default)]
pub(super) struct Table {
    slots_by_key: HashMap<u64, Slot>,
    vectors: Vec<Vector>,
    /// `None` while the slot waits for its vector.
    sketches: Vec<Option<Sketch>>,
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
    pub(super) fn insert(&mut self, key: u64, vector: Vector) {
        let slot = self.slot_for(key) as usize;
        self.sketches[slot] = Some(vector.sketch());
        self.vectors[slot] = vector;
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
                if is_searched(doc, docs.len()) { self.slot_for(doc.fingerprint) } else { NO_SLOT };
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
                    taken.push(number)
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
        let mut moved_to = vec![NO_SLOT; self.vectors.len()];
        for &slot in self.slots_by_doc.iter().filter(|slot| **slot != NO_SLOT) {
            moved_to[slot as usize] = slot;
        }
        let mut kept = 0;
        for (from, to) in moved_to.iter_mut().enumerate().filter(|(_, to)| **to != NO_SLOT) {
            self.vectors[kept] = self.vectors[from];
            self.sketches[kept] = self.sketches[from];
            *to = kept as Slot;
            kept += 1;
        }
        self.vectors.truncate(kept);
        self.sketches.truncate(kept);
        for slot in self.slots_by_doc.iter_mut().chain(self.slots_by_key.values_mut()) {
            *slot = moved_to.get(*slot as usize).copied().unwrap_or(NO_SLOT);
        }
        self.slots_by_key.retain(|_, slot| *slot != NO_SLOT);
        kept < moved_to.len()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = u64> {
        self.slots_by_key.keys().copied()
    }

    #[inline(always)]
    pub(super) fn sketch(&self, doc: DocNumber) -> Option<&Sketch> {
        self.sketches.get(*self.slots_by_doc.get(doc as usize)? as usize)?.as_ref()
    }

    #[inline(always)]
    pub(super) fn vector(&self, doc: DocNumber) -> Option<&Vector> {
        self.sketch(doc)?;
        self.vectors.get(self.slots_by_doc[doc as usize] as usize)
    }

    fn lacks_vector(&self, doc: DocNumber) -> bool {
        self.slots_by_doc.get(doc as usize).is_some_and(|slot| *slot != NO_SLOT)
            && self.sketch(doc).is_none()
    }

    fn slot_for(&mut self, key: u64) -> Slot {
        *self.slots_by_key.entry(key).or_insert_with(|| {
            self.vectors.push(bytemuck::Zeroable::zeroed());
            self.sketches.push(None);
            (self.vectors.len() - 1) as Slot
        })
    }
}
