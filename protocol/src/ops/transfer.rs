//! Moving memory out of the store and into it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::{Kind, Record, json::Object};

crate::operation::operations! {
    /// Write records to a file that Waymark and Pathmark can import.
    "export_memory": ExportMemory => Exported, Add, [Pathmark], store_wide, client_step(Always);
    /// Hand over one part of an import. Nothing enters the store before `commit_import`.
    "stage_import": StageImport => Staged, Add, [], store_wide, internal;
    /// Bring in all the staged parts of an import in one step, and remove them.
    "commit_import": CommitImport => Imported, Change, [], store_wide, internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExportMemory {
    /// The file to write. It replaces an earlier export, and no other file.
    #[schemars(length(min = 1))]
    pub destination: PathBuf,
    #[serde(flatten)]
    pub scope: Scope,
    pub kind: Option<Kind>,
    /// Also export deleted, expired and purged records.
    #[serde(default)]
    pub include_deleted: bool,
    /// Encrypt it with the `export_key` setting.
    #[serde(default)]
    pub encrypted: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    /// The destination. Over HTTP, which has no client step, a plain file in the store.
    pub file: PathBuf,
    pub record_count: usize,
    pub encrypted: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StageImport {
    /// Random hex digits that name this import.
    #[schemars(length(min = 16, max = 64))]
    pub import: String,
    /// The part's number, from 0.
    pub part: u32,
    pub records: Vec<Incoming>,
    /// The namespace for records that have none.
    pub namespace: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Incoming {
    /// A record as the store holds it.
    #[schemars(with = "Object")]
    pub record: Record,
    /// Puts the record into this folder's project, unless it is global or has a project's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

impl From<Record> for Incoming {
    fn from(record: Record) -> Self {
        Self { record, folder: None }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Staged {
    pub skipped_because: Skips,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommitImport {
    #[schemars(length(min = 16, max = 64))]
    pub import: String,
    /// How many parts were staged. With 0 the import is abandoned.
    pub parts: u32,
    /// Also take later states of records that are here: edits, approvals and deletes.
    #[serde(default)]
    pub merge: bool,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub skip_backup: bool,
    /// The importer that read the records from another program's memory. They then replace nothing
    /// that was changed here, and the store is backed up only if they replace something.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 256))]
    pub importer: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// False after a dry run.
    pub applied: bool,
    /// Records that are new to the store.
    pub imported: usize,
    /// Records that took a later state.
    pub merged: usize,
    pub skipped: usize,
    /// Conclusions that were approved elsewhere and wait for approval here.
    pub held_for_approval: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backup_file: Option<PathBuf>,
    pub skipped_because: Skips,
}

/// What was left out, by reason.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Skips(pub Vec<Skip>);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Skip {
    pub reason: String,
    pub count: usize,
    /// Where the first few are.
    pub examples: Vec<String>,
}

impl Skips {
    const EXAMPLES: usize = 5;

    pub fn add(&mut self, reason: &str, example: impl FnOnce() -> String) {
        let skip = self.entry(reason);
        skip.count += 1;
        if skip.examples.len() < Self::EXAMPLES {
            skip.examples.push(example());
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for Skip { reason, count, examples } in other.0 {
            let skip = self.entry(&reason);
            skip.count += count;
            skip.examples.extend(examples);
            skip.examples.truncate(Self::EXAMPLES);
        }
    }

    pub fn total(&self) -> usize {
        self.0.iter().map(|skip| skip.count).sum()
    }

    fn entry(&mut self, reason: &str) -> &mut Skip {
        let index = self.0.iter().position(|skip| skip.reason == reason).unwrap_or_else(|| {
            self.0.push(Skip { reason: reason.to_owned(), count: 0, examples: Vec::new() });
            self.0.len() - 1
        });
        &mut self.0[index]
    }
}
