//! Eight bytes of each doc. Every search passes over all docs, and at this size, in columns, that stays
//! in the CPU's cache and suits its vector instructions.

use foldhash::HashMap;
use waymark_protocol::DAY_MILLIS;

use super::{Doc, DocNumber};

/// Docs of one *class* have the same owner, labels, standing and flags, so a filter judges them once.
#[derive(Default)]
pub(crate) struct Columns {
    pub(in crate::store) class_by_doc: Vec<u32>,
    /// When each was created, by [`day_of`].
    pub(in crate::store) day_by_doc: Vec<u16>,
    /// At least 1.
    length_by_doc: Vec<u16>,
    /// The docs that expire or may have been replaced, so that a filter must read them. In no order.
    pub(in crate::store) irregular: Vec<DocNumber>,
    /// For each class, a doc that stands for it.
    pub(in crate::store) classes: Vec<Doc>,
    class_numbers: HashMap<[u32; 5], u32>,
}

/// Days since 1970, as far as they fit. A later time never has an earlier day.
pub(in crate::store) fn day_of(millis: i64) -> u16 {
    (millis / DAY_MILLIS).clamp(0, u16::MAX.into()) as u16
}

impl Columns {
    pub(crate) fn lengths(&self) -> &[u16] {
        &self.length_by_doc
    }

    #[inline]
    pub(crate) fn owner(&self, doc: DocNumber) -> u32 {
        self.classes[self.class_by_doc[doc as usize] as usize].owner
    }

    pub(super) fn push(&mut self, doc: &Doc) {
        let number = self.class_by_doc.len() as DocNumber;
        let class = *self.class_numbers.entry(doc.class()).or_insert_with(|| {
            self.classes.push(*doc);
            self.classes.len() as u32 - 1
        });
        self.class_by_doc.push(class);
        self.day_by_doc.push(day_of(doc.created));
        self.length_by_doc.push(doc.length.max(1));
        self.irregular.extend(doc.previous().into_iter().chain(doc.expires().then_some(number)));
    }

    pub(super) fn truncate(&mut self, count: DocNumber) {
        self.class_by_doc.truncate(count as usize);
        self.day_by_doc.truncate(count as usize);
        self.length_by_doc.truncate(count as usize);
        self.irregular.retain(|number| *number < count);
    }
}
