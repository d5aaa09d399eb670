//! Backing the store up, and removing from it in bulk.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use super::{Scope, admin::Counts};
use crate::{RecordId, RecordView, Timestamp};

crate::operation::operations! {
    /// Copy the store's log.
    "backup_memory": BackupMemory => BackedUp, Add, [Pathmark], store_wide, client_step(Always);
    /// Shrink the store: fold old versions and exact duplicates, drop what is deleted or expired.
    /// Previews unless `confirm` is set, and backs up first.
    "compact_memory": CompactMemory => Removal, Delete, [Pathmark], store_wide;
    /// Remove for good the records that match all the selectors given. Previews unless `confirm` is
    /// set. Only when the person asks.
    "purge_memory": PurgeMemory => Removal, Delete, [Pathmark], store_wide;
    /// Erase one record, or cut some words out of all, or both. Previews unless `confirm` is set.
    "erase_text": EraseText => Erased, Delete, [], store_wide, internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BackupMemory {
    /// The file to write; by default a new one in the store's `backups` folder.
    pub destination: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BackedUp {
    pub file: PathBuf,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactMemory {
    /// Fold exact duplicates; true by default.
    pub dedupe: Option<bool>,
    /// Drop deleted and expired records; true by default.
    pub drop_deleted: Option<bool>,
    /// Drop captured turns older than this, unless a conclusion cites them; 0 keeps all.
    pub retention_days: Option<u32>,
    #[serde(default)]
    pub confirm: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PurgeMemory {
    /// One record, or an entry of a project file. It is always scrubbed.
    pub id: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    pub source: Option<String>,
    /// Records created before this time.
    pub before: Option<Timestamp>,
    /// Make no backup, and remove every copy of the text that can be reached.
    #[serde(default)]
    pub scrub: bool,
    #[serde(default)]
    pub confirm: bool,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    /// The store as it is now.
    #[serde(flatten)]
    pub counts: Counts,
    /// False for a preview.
    pub applied: bool,
    pub removed_records: usize,
    pub removed_because: Vec<Removed>,
    /// Lines with earlier versions that go into their records' `history`.
    pub folded_versions: usize,
    pub backup_file: Option<PathBuf>,
    pub scrub: Option<Scrubbed>,
    /// Says so if a purge matched nothing.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Removed {
    pub reason: RemovalReason,
    pub count: usize,
    /// The first few: each id, and in a preview the start of its text.
    pub examples: Vec<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum RemovalReason {
    Selected,
    Deleted,
    Expired,
    Duplicate,
    OldTurn,
    OldActivity,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scrubbed {
    /// The files, in the store and in projects, that the text was taken out of.
    pub files: Vec<PathBuf>,
    /// Files that may hold it still: those that are encrypted, packed, linked or not writable, and
    /// project files that quote it in another entry.
    pub not_scrubbed: Vec<PathBuf>,
    /// Ids of the checkpoints, turns and other records that a quote of the text was cut out of.
    pub quoted_by: Vec<RecordId>,
    /// Ids of other records that say the same, or that the purged one replaced. They are left as
    /// they are. Purge them too, if they should go.
    pub still_held_by: Vec<RecordId>,
    /// Places outside the store that may hold the text, each with what to do about it.
    pub out_of_reach: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EraseText {
    pub id: Option<String>,
    /// Exactly as they are written, such as a password.
    pub words: Option<String>,
    pub confirm: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Erased {
    pub places: Scrubbed,
    /// In a preview: the first of the records that `places` names, with their history.
    pub records: Vec<RecordView>,
}
