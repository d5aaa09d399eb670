//! What a compaction leaves of a record.
//!
//! Tidying makes no revision, so it never competes with a change that was made on another machine.

use serde::{Deserialize, Serialize};

use super::{Approval, Order, Record, Revision};
use crate::{RecordId, Timestamp};

/// The source of a stub.
const STUB_SOURCE: &str = "compaction";

/// How a line differs from the state that its revision names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tidied {
    /// A stub of a record that nobody deleted: it expired, or was older than this store keeps.
    AgedOut,
    /// It counts as deleted only while another record lists it as [folded](Fold).
    Folded,
    /// A duplicate that was made again from its survivor. The real state replaces it if it arrives.
    Unfolded,
}

/// A duplicate that a record took the place of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fold {
    pub id: RecordId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The survivor's revision number at the time.
    pub at: u64,
}

impl Fold {
    pub fn new(duplicate: &Record, survivor: &Record) -> Self {
        Self {
            id: duplicate.id.clone(),
            revision: duplicate.meta.revision.clone(),
            created_at: duplicate.created_at,
            updated_at: duplicate.updated_at,
            at: survivor.revision_number(),
        }
    }

    /// Whether it stands for this state. A change that the compaction did not see outlives it.
    pub fn covers(&self, state: &Record) -> bool {
        self.id == state.id
            && match Revision::compare(state.meta.revision.as_ref(), self.revision.as_ref()) {
                Order::Earlier => true,
                Order::Same => state.updated_at <= self.updated_at && state.deleted_at.is_none(),
                Order::Later | Order::Concurrent => false,
            }
    }

    /// Whether `folds` has this one, or a newer fold of the same duplicate.
    pub fn is_among(&self, folds: &[Self]) -> bool {
        let rank = |fold: &Self| (fold.revision.as_ref().map(|own| own.number), fold.updated_at);
        folds.iter().any(|other| other.id == self.id && rank(other) >= rank(self))
    }
}

impl Record {
    /// Whether this is the tombstone of a purge, which no other state ever replaces.
    pub fn is_purge(&self) -> bool {
        self.meta.purged && self.source != STUB_SOURCE
    }

    /// Whether this is a [stub](Self::stub).
    pub fn is_stub(&self) -> bool {
        self.meta.purged && self.source == STUB_SOURCE
    }

    /// Whether somebody deleted or replaced it, as against a compaction.
    pub fn was_deleted(&self) -> bool {
        self.deleted_at.is_some()
            && !matches!(self.meta.tidied, Some(Tidied::AgedOut | Tidied::Folded))
    }

    /// This same state without its words: a tombstone that keeps all that a merge decides by.
    pub fn stub(&self, now: Timestamp) -> Self {
        let mut stub = Self {
            kind: self.kind,
            source: STUB_SOURCE.into(),
            updated_at: self.updated_at,
            expires_at: self.expires_at,
            supersedes: self.supersedes.clone(),
            superseded_by: self.superseded_by.clone(),
            approval: self
                .approval_status()
                .map(|status| Approval { status, ..Approval::default() }),
            ..self.tombstone(self.deleted_at.unwrap_or(now))
        };
        stub.meta.tidied = (!self.was_deleted()).then_some(Tidied::AgedOut);
        stub
    }

    /// If this is a stub, the same state with the words of `other`, so that the record can be
    /// restored where they are still known. No words get an approval that they did not have.
    pub fn with_words_of(self, other: &Self) -> Self {
        let is_decided_alike =
            self.approval.is_none() || self.approval_status() == other.approval_status();
        if !self.is_stub() || other.meta.purged || !is_decided_alike {
            return self;
        }
        let mut whole = Self {
            updated_at: self.updated_at,
            deleted_at: if self.was_deleted() { self.deleted_at } else { None },
            expires_at: self.expires_at,
            superseded_by: self.superseded_by,
            ..other.clone()
        };
        (whole.meta.revision, whole.meta.tidied) = (self.meta.revision, None);
        (whole.meta.aliases, whole.meta.folded) = (self.meta.aliases, self.meta.folded);
        whole
    }

    /// Notes that it takes these duplicates' places. Says whether any was new.
    pub fn add_folds(&mut self, folds: impl IntoIterator<Item = Fold>) -> bool {
        let mut is_changed = false;
        for fold in folds {
            if fold.id == self.id || fold.is_among(&self.meta.folded) {
                continue;
            }
            if !self.meta.aliases.contains(&fold.id) {
                self.meta.aliases.push(fold.id.clone());
            }
            self.meta.folded.retain(|own| own.id != fold.id);
            self.meta.folded.push(fold);
            is_changed = true;
        }
        is_changed
    }

    /// 0 if it has no revision.
    pub fn revision_number(&self) -> u64 {
        self.meta.revision.as_ref().map_or(0, |revision| revision.number)
    }
}
