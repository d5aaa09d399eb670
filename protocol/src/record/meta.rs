//! What Waymark adds to a Pathmark record.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use super::{Citation, Facet, Fold, Revision, Tidied};
use crate::{Channel, ProjectId, RecordId, SessionId, json::Object};

/// The format that this release writes. A store with a line of a later format is refused.
pub const FORMAT: u32 = 1;

#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Meta {
    #[serde(rename = "v")]
    pub format: u32,
    pub revision: Option<Revision>,
    pub origin: Option<Origin>,
    pub project: Option<ProjectStamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    pub facet: Option<Facet>,
    /// On a turn: what its session's tools did, where no activity tells of that.
    pub work: Option<Box<Work>>,
    /// On a proposal: the person's own words that it rests on.
    pub said: Option<Box<Said>>,
    /// The duplicates that a compaction folded into it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folded: Vec<Fold>,
    pub tidied: Option<Tidied>,
    /// Other ids that name this record, such as the one it had in another system.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<RecordId>,
    /// Present on what `import-native` brought in.
    pub imported: Option<ImportMark>,
    /// Whether this is a tombstone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub purged: bool,
    /// Whether it is deleted because its saving was undone, which says nothing against its words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// Present only on lines of the log itself.
    pub write: Option<WriteMark>,
    /// Present only on a turn on its way into an import: the ids that other rules of redaction gave
    /// it. They are hashes of text that may hold a secret, so the gate drops them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_ids: Vec<RecordId>,
    #[serde(flatten)]
    pub unknown: Object,
}

impl Default for Meta {
    fn default() -> Self {
        Self {
            format: FORMAT,
            revision: None,
            origin: None,
            project: None,
            citations: Vec::new(),
            facet: None,
            work: None,
            said: None,
            folded: Vec::new(),
            tidied: None,
            aliases: Vec::new(),
            imported: None,
            purged: false,
            undone: false,
            write: None,
            former_ids: Vec::new(),
            unknown: Object::new(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Work {
    /// The one that was changed last comes last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    /// The last command that failed and did not pass later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failing_command: Option<String>,
}

impl Work {
    const MAX_FILES: usize = 40;

    pub fn add_file(&mut self, file: String) {
        self.changed_files.retain(|known| *known != file);
        self.changed_files.push(file);
        self.changed_files.drain(..self.changed_files.len().saturating_sub(Self::MAX_FILES));
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.changed_files.iter_mut().chain(&mut self.failing_command)
    }
}

/// Points at words in a prompt. It holds no copy, so they go when the prompt does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    pub turn: RecordId,
    /// A digest of each sentence that is meant.
    pub sentences: Vec<String>,
}

/// Lets a later import tell a change in its source from a change made here.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportMark {
    /// The importer.
    pub by: String,
    /// A digest of what the record said when it came in.
    pub digest: String,
}

/// Ties a line to the request that wrote it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WriteMark {
    pub request: String,
    /// The line's place in its batch, from 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub part: u32,
    /// Whether another line of the batch follows. A log that ends on such a line was cut short.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

/// Who first said it.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    #[serde(default)]
    pub channel: Channel,
    pub harness: Option<String>,
    pub session: Option<SessionId>,
    pub branch: Option<String>,
    /// The commit that was checked out. It tells of the branch once that is gone.
    #[schemars(skip)]
    pub commit: Option<String>,
    /// The harness's id for the turn, on what a hook captured.
    pub turn: Option<String>,
    #[serde(flatten)]
    pub unknown: Object,
}

/// A record's project and the aliases it was known by at the time. Carrying them on each record lets
/// the log, an export or a sync restore the projects without a second file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectStamp {
    pub id: ProjectId,
    pub name: String,
    /// The git remote as `host/path`, without credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
    /// The folder that holds git's common folder; without git, the folder itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(default, skip_serializing_if = "CheckoutMarks::is_empty")]
    #[schemars(skip)]
    pub checkout: Box<CheckoutMarks>,
}

/// What tells a checkout from another in the same folder, and finds it again after a move.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CheckoutMarks {
    /// The disk's identity of git's common folder; without git, of the folder itself.
    pub folder_id: Option<String>,
    /// The oldest commit in its reflog.
    pub first_commit: Option<String>,
    /// When it got that commit, in milliseconds.
    pub began: Option<i64>,
    /// The working tree, if that is not the stamp's folder.
    pub worktree: Option<String>,
    /// Former names and other spellings of the stamp's remote.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub other_remotes: BTreeSet<String>,
    /// Digests of the stamps that it made before it moved or got another remote.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub follows: BTreeSet<String>,
}

impl CheckoutMarks {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
