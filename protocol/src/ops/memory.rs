//! Saving, changing and deleting one record.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::Scope;
use crate::{Kind, RecordId, RecordView, Standing, Timestamp, view::Checks};

crate::operation::operations! {
    /// Save a decision, fix, correction or fact for later sessions and other agents. One
    /// self-contained point a call, with the reason. Quote the error that a fix is for.
    "remember": Remember => Advised<Saved>, Add, [Daily, Core, Pathmark];
    /// Edit a memory; its earlier text stays in history. Editing an approved conclusion makes a
    /// proposal instead.
    "update_memory": UpdateMemory => Advised<Updated>, Change, [Core, Pathmark];
    /// Replace a memory that is wrong or out of date with a new one, linked to the old.
    "supersede_memory": SupersedeMemory => Advised<Superseded>, Change, [Daily, Core, Pathmark];
    /// Forget a memory, or stop a passage or commit from coming again. Only when the person asks.
    "delete_memory": DeleteMemory => Deleted, Delete, [Daily, Core, Pathmark];
    /// Bring back a deleted record, in place of any that replaced it. A rejected conclusion waits
    /// for approval again.
    "restore_memory": RestoreMemory => Restored, Change, [];
    /// One record with its history, even if it is deleted or expired.
    "show_memory": ShowMemory => Shown, Read, [];
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remember {
    pub text: String,
    #[serde(flatten)]
    pub scope: Scope,
    /// "global" for every project.
    #[serde(default, rename = "scope", skip_serializing_if = "Option::is_none")]
    pub reach: Option<PreferenceScope>,
    pub source: Option<String>,
    /// ISO 8601.
    pub expires_at: Option<Timestamp>,
    /// Code it is about, checked at each recall: "src/a.rs", "src/a.rs:10-24" or "src/a.rs#Name".
    #[serde(default)]
    pub files: Vec<String>,
}

impl Remember {
    /// Its tags and namespace, with the tag that `scope` stands for.
    pub fn whole_scope(&self) -> Scope {
        let mut scope = self.scope.clone();
        if self.reach == Some(PreferenceScope::Global) {
            scope.tags.get_or_insert_default().push("global-memory".into());
        }
        scope
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    #[serde(flatten)]
    pub record: RecordView,
    /// False if the same text with the same tags was there already.
    pub created: bool,
}

/// What a writer should know about what it has just saved. None of it ever stops a write.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Advice {
    /// Earlier records that it may replace, the likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub neighbours: Vec<Neighbour>,
    /// The call that replaces one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What was wrong with `files`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbour {
    pub id: RecordId,
    pub preview: String,
    pub standing: Standing,
    /// The share of keywords that the two have in common, from 0 to 1.
    pub similarity: f64,
    pub relation: Relation,
    /// The exact identifiers and the cited symbols that both have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
    #[serde(flatten)]
    pub checks: Checks,
}

/// How two statements about one thing stand to each other, judged by their words alone.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// About the same thing. Only a reader can tell whether they agree.
    Similar,
    /// The same sentence with something else in one place, or one that announces a change.
    Variant,
    /// One statement with two values, or with and without a negation.
    Contradiction,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateMemory {
    pub id: String,
    pub text: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    pub source: Option<String>,
    /// ISO 8601; null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-null-clears" = true))]
    pub expires_at: Option<Option<Timestamp>>,
    /// Replaces its citations; the same ones again confirm it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Updated {
    /// The record as it stands now.
    pub updated: RecordView,
    /// Present if the change waits for approval.
    #[serde(flatten)]
    pub proposed: Option<Proposed>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SupersedeMemory {
    pub id: String,
    pub text: String,
    pub kind: Option<Kind>,
    #[serde(flatten)]
    pub scope: Scope,
    pub source: Option<String>,
    pub expires_at: Option<Timestamp>,
    #[serde(default)]
    pub files: Vec<String>,
}

/// A write's result, with advice beside it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Advised<T> {
    #[serde(flatten)]
    pub result: T,
    #[serde(flatten)]
    pub advice: Advice,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Superseded {
    Superseded {
        replacement: Box<RecordView>,
    },
    #[serde(untagged)]
    Conclusion(Proposed),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DeleteMemory {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    pub deleted: RecordView,
    /// The tasks whose checkpoints quoted it, and no longer do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edited_checkpoints: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RestoreMemory {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Restored {
    pub restored: RecordView,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShowMemory {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Shown {
    pub record: RecordView,
}

/// Tells a field that is `null` from one that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Proposed {
    PendingApproval {
        /// False if the same proposal was waiting already.
        created: bool,
        proposal: Box<RecordView>,
        /// What approving it would mean.
        note: String,
    },
    AlreadyApproved {
        created: bool,
        proposal: Box<RecordView>,
    },
    /// The store does not ask for approval.
    Approved {
        record: Box<RecordView>,
    },
}

impl Proposed {
    /// The conclusion, whether it waits or is in force.
    pub fn record(&self) -> &RecordView {
        match self {
            Self::PendingApproval { proposal, .. } | Self::AlreadyApproved { proposal, .. } => {
                proposal
            }
            Self::Approved { record } => record,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PreferenceScope {
    Global,
    Project,
}
