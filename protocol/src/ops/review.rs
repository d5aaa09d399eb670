//! The one queue of what a person should look at, and what they can do about each item.
//!
//! A pending conclusion is decided with `approve_conclusion` or `reject_conclusion`, and any other
//! record is forgotten with `delete_memory`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scope, memory::Advice};
use crate::{RecordId, RecordView, Timestamp};

crate::operation::operations! {
    /// Pending conclusions, records whose code changed, likely contradictions and stale beliefs,
    /// most urgent first.
    "review_queue": ReviewQueue => Queue, Read, [];
    /// Say that a record is still true: its citations are taken anew, and a belief is fresh again.
    "confirm_memory": ConfirmMemory => Reviewed, Decide, [];
    /// Put the person's wording in place of a record's. The earlier text stays in history.
    "correct_memory": CorrectMemory => Reviewed, Decide, [];
    /// Say that two records do not contradict each other. It holds until one is reworded.
    "dismiss_contradiction": DismissContradiction => ContradictionDismissed, Decide, [];
    /// Retire a record in favour of one that is saved already.
    "replace_memory": ReplaceMemory => Reviewed, Decide, [], internal;
    /// Stop a commit, or the passage around a turn, from being injected. `restore_memory` ends that.
    "stop_passage": StopPassage => Done, Decide, [], internal;
    /// Take back all that some of the inspector's requests changed.
    "undo_decision": UndoDecision => Done, Decide, [], store_wide, internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReviewQueue {
    /// Only this project's records and the global ones: its name, id or folder, or `.` for the
    /// caller's. By default, all projects.
    pub project: Option<String>,
    #[schemars(range(max = 1000))]
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Queue {
    pub items: Vec<ReviewItem>,
    /// How many items there are, on all pages.
    pub total: usize,
    pub counts: QueueCounts,
}

/// Items by their first reason.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct QueueCounts {
    pub pending: usize,
    pub code: usize,
    pub contradictions: usize,
    pub stale: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewItem {
    /// Never empty; the most urgent first.
    pub reasons: Vec<ReviewReason>,
    /// The reasons in a sentence or two.
    pub explanation: String,
    pub record: RecordView,
    /// What this caller may do to the record.
    pub actions: Vec<Action>,
    /// The memories that a conclusion rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<RecordView>,
    /// What approving a pending conclusion would retire.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<RecordView>,
    /// The newer record that this one seems to contradict; for a pending conclusion, the one in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contradicts: Option<RecordView>,
    /// For a correction: the person's own words, which the proposal rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub said: Option<OwnWords>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct OwnWords {
    pub words: String,
    pub at: Timestamp,
    /// The prompt that holds them.
    pub turn: RecordId,
}

/// Something that a person can do to a record. Editing a pending conclusion is `approve_edited`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Approve,
    ApproveEdited,
    Reject,
    Confirm,
    Edit,
    Delete,
    Restore,
}

/// In order of urgency.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ReviewReason {
    Pending,
    /// A reported check contradicts it.
    FailedCheck,
    Contradiction,
    CodeMissing,
    CodeChanged,
    Stale,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ConfirmMemory {
    pub id: String,
    /// The revision that the person saw.
    pub revision: Option<String>,
    /// Code to cite in place of what it cited, as after a rename.
    pub files: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CorrectMemory {
    pub text: String,
    #[serde(flatten)]
    pub target: ConfirmMemory,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Reviewed {
    /// The record in force now. Correcting a belief or a conclusion makes one with a new id.
    pub record: RecordView,
    #[serde(flatten)]
    pub advice: Advice,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DismissContradiction {
    pub id: String,
    pub other_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ContradictionDismissed {
    pub dismissed: [RecordId; 2],
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceMemory {
    pub id: String,
    pub successor_id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StopPassage {
    pub id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UndoDecision {
    /// The `Idempotency-Key` that each of those requests was sent with.
    pub key: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Done {}
