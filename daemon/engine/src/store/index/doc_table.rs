//! Every doc, and the names that the numbers in them stand for.

use std::{borrow::Borrow, hash::Hash};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use waymark_protocol::{
    Record,
    record::{FacetData, ProjectRule},
    tags,
};

use super::{
    Doc, DocNumber,
    columns::Columns,
    doc::NO_LABEL,
    evidence::{EvidenceLinks, Link},
};
use crate::project::Owner;

pub struct DocTable {
    docs: Vec<Doc>,
    columns: Columns,
    evidence: EvidenceLinks,
    owners: Interner<Owner>,
    labels: Interner<String>,
    rule_docs: Vec<DocNumber>,
}

/// The names that a segment's docs were the first to use.
#[derive(Serialize, Deserialize)]
pub(super) struct NewNames {
    owners: Vec<Owner>,
    labels: Vec<String>,
}

impl Default for DocTable {
    fn default() -> Self {
        let mut labels = Interner::default();
        labels.number("");
        labels.saved = 1;
        Self {
            docs: Vec::new(),
            columns: Columns::default(),
            evidence: EvidenceLinks::default(),
            owners: Interner::default(),
            labels,
            rule_docs: Vec::new(),
        }
    }
}

impl DocTable {
    pub fn owners(&self) -> &[Owner] {
        &self.owners.values
    }

    /// The text of a doc's namespace, facet, harness or session, if it has one.
    pub fn label(&self, number: u32) -> Option<&str> {
        self.labels.values.get(number as usize).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub fn label_number(&self, text: &str) -> Option<u32> {
        self.labels.numbers.get(text).copied()
    }

    pub(in crate::store) fn docs(&self) -> &[Doc] {
        &self.docs
    }

    /// They may go on past a snapshot's horizon.
    pub(crate) fn columns(&self) -> &Columns {
        &self.columns
    }

    pub fn evidence(&self) -> &EvidenceLinks {
        &self.evidence
    }

    pub(super) fn doc_count(&self) -> DocNumber {
        self.docs.len() as DocNumber
    }

    pub(super) fn project_rules(&self, horizon: DocNumber) -> Vec<DocNumber> {
        let is_in_force = |number: &DocNumber| {
            *number < horizon && self.docs[*number as usize].is_current_at(horizon)
        };
        self.rule_docs.iter().copied().filter(is_in_force).collect()
    }

    pub(super) fn add(
        &mut self,
        record: &Record,
        length: usize,
        fingerprint: u64,
        previous: Option<DocNumber>,
    ) {
        let mut label = |text: Option<&str>| self.labels.number(text.unwrap_or_default());
        let mut doc = Doc::new(record, length, previous);
        doc.namespace = label(record.namespace());
        doc.facet = label(record.facet_name());
        doc.harness = label(record.harness());
        doc.session = label(tags::value(&record.tags, tags::SESSION));
        doc.owner = self.owners.number(&Owner::of(record));
        doc.fingerprint = fingerprint;
        self.evidence.add(self.doc_count(), record);
        self.push(doc);
    }

    /// Forgets the docs from `count` on. The names they brought stay, unused.
    pub(super) fn truncate(&mut self, count: DocNumber) {
        for doc in self.docs.split_off(count as usize) {
            if let Some(earlier) = doc.previous().and_then(|n| self.docs.get_mut(n as usize)) {
                earlier.set_replaced_by(None);
            }
        }
        self.columns.truncate(count);
        self.evidence.truncate(count);
        self.rule_docs.retain(|number| *number < count);
    }

    pub(super) fn unsaved_names(&self) -> NewNames {
        NewNames {
            owners: self.owners.values[self.owners.saved..].to_vec(),
            labels: self.labels.values[self.labels.saved..].to_vec(),
        }
    }

    pub(super) fn mark_names_saved(&mut self) {
        self.owners.saved = self.owners.values.len();
        self.labels.saved = self.labels.values.len();
    }

    pub(super) fn load_segment(&mut self, docs: Vec<Doc>, links: Vec<Link>, names: &NewNames) {
        self.evidence.extend(links);
        for owner in &names.owners {
            self.owners.number(owner);
        }
        for label in &names.labels {
            self.labels.number(label.as_str());
        }
        self.mark_names_saved();
        docs.into_iter().for_each(|doc| self.push(doc));
    }

    fn push(&mut self, doc: Doc) {
        let number = self.doc_count();
        if let Some(earlier) = doc.previous().and_then(|n| self.docs.get_mut(n as usize)) {
            earlier.set_replaced_by(Some(number));
        }
        if doc.facet != NO_LABEL && self.label_number(ProjectRule::NAME) == Some(doc.facet) {
            self.rule_docs.push(number);
        }
        self.columns.push(&doc);
        self.docs.push(doc);
    }
}

/// Gives each distinct value a small number.
struct Interner<T> {
    values: Vec<T>,
    numbers: HashMap<T, u32>,
    /// How many of the values are in a segment on disk.
    saved: usize,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::default(), saved: 0 }
    }
}

impl<T: Hash + Eq> Interner<T> {
    fn number<Q>(&mut self, value: &Q) -> u32
    where
        Q: Hash + Eq + ToOwned<Owned = T> + ?Sized,
        T: Borrow<Q>,
    {
        if let Some(number) = self.numbers.get(value) {
            return *number;
        }
        let number = self.values.len() as u32;
        self.values.push(value.to_owned());
        self.numbers.insert(value.to_owned(), number);
        number
    }
}
