//! Which docs cite a captured turn as their evidence, known without reading either.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use waymark_protocol::{Record, Standing};
use xxhash_rust::xxh3::xxh3_64;

use super::DocNumber;

const HAS_ID: u32 = 0;
const CITES_ID: u32 = 1;

/// A doc has an id or cites one. They meet by the id's hash, since either may be saved first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    id: u64,
    doc: DocNumber,
    relation: u32,
}

#[derive(Default)]
pub struct EvidenceLinks {
    /// In the order of their docs.
    links: Vec<Link>,
    citing: HashMap<u64, Vec<DocNumber>>,
}

impl EvidenceLinks {
    /// The docs that cite the turn by its id or an alias. They may lie past a snapshot's horizon.
    pub fn citing(&self, turn: DocNumber) -> impl Iterator<Item = DocNumber> {
        let own = self.since(turn).iter().take_while(move |link| link.doc == turn);
        let ids = own.filter(|link| link.relation == HAS_ID);
        ids.filter_map(|link| self.citing.get(&link.id)).flatten().copied()
    }

    pub(super) fn add(&mut self, doc: DocNumber, record: &Record) {
        let link = |id: &str, relation| Link { id: xxh3_64(id.as_bytes()), doc, relation };
        if record.standing() == Standing::Captured {
            let ids = [&record.id].into_iter().chain(&record.meta.aliases);
            self.extend(ids.map(|id| link(id, HAS_ID)));
        }
        self.extend(record.evidence_ids.iter().map(|id| link(id, CITES_ID)));
    }

    pub(super) fn extend(&mut self, links: impl IntoIterator<Item = Link>) {
        for link in links {
            if link.relation == CITES_ID {
                self.citing.entry(link.id).or_default().push(link.doc);
            }
            self.links.push(link);
        }
    }

    /// The links of the docs from `first` on.
    pub(super) fn since(&self, first: DocNumber) -> &[Link] {
        &self.links[self.links.partition_point(|link| link.doc < first)..]
    }

    pub(super) fn truncate(&mut self, count: DocNumber) {
        while let Some(link) = self.links.pop_if(|link| link.doc >= count) {
            if let Some(citing) = self.citing.get_mut(&link.id) {
                citing.retain(|doc| *doc < count);
            }
        }
    }
}
