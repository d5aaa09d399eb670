//! What a purge takes out of the records and files that stay.

use std::collections::{BTreeSet, HashSet};

use waymark_protocol::{Record, RecordId, record::Activity};

use crate::records::quotes::Quotes;

#[derive(Default)]
pub(super) struct Erasure {
    /// Every state of the purged records that could be found.
    pub(super) states: Vec<Record>,
    pub(super) ids: HashSet<RecordId>,
    pub(super) quotes: Quotes,
    /// Other records that say the same in their own right. They stay whole, in backups too.
    pub(super) spared: HashSet<RecordId>,
    /// Other records that only quote it, and lose the quote.
    pub(super) quoting: BTreeSet<RecordId>,
}

impl Erasure {
    pub(super) fn is_purged(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// Takes what is being erased out of a record that stays, and says whether it held any.
    pub(super) fn clean(&self, record: &mut Record) -> bool {
        let mut found = self.cut_quotes(record);
        // The reason for an injection lists the words that matched.
        if let Some(Activity::Recall(recall)) = &mut record.activity {
            for item in &mut recall.injected {
                if self.is_purged(&item.id) || self.quoting.contains(&item.id) {
                    found |= !std::mem::take(&mut item.reason).is_empty();
                }
                // A short text could be guessed from its digest.
                for quote in &mut item.quotes {
                    if self.is_purged(&quote.id) || self.quoting.contains(&quote.id) {
                        found |= !std::mem::take(&mut quote.wording).is_empty();
                    }
                }
            }
        }
        found
    }

    pub(super) fn cut_quotes(&self, record: &mut Record) -> bool {
        !self.spared.contains(&record.id)
            && (self.quotes.cut_from_present(record) | self.quotes.cut_from_history(record))
    }
}
