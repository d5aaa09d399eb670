//! Conclusions: what is recalled first, once a person has approved it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Scope,
    memory::{Advised, Proposed, Saved},
};
use crate::{RecordId, RecordView, Timestamp};

crate::operation::operations! {
    /// Propose a lasting rule or decision. It is not recalled until the person approves it.
    "create_conclusion": CreateConclusion => Advised<Proposed>, Add, [Core, Pathmark];
    /// List proposals that wait for the person's decision.
    "list_pending_conclusions": ListPendingConclusions => PendingConclusions, Read, [Daily, Core, Pathmark];
    /// Approve a proposal. Only after the person has seen its text and said yes.
    "approve_conclusion": ApproveConclusion => Approved, Decide, [Daily, Core, Pathmark];
    /// Reject a proposal on the person's word.
    "reject_conclusion": RejectConclusion => Rejected, Decide, [Daily, Core, Pathmark];
    /// List the approved conclusions, the newest first.
    "list_conclusions": ListConclusions => Conclusions, Read, [Pathmark];
    /// The approved conclusions that a session starts with: about the person, the project and the agent.
    "get_memory_snapshot": GetMemorySnapshot => MemorySnapshot, Read, [Pathmark];
    /// Propose how the person likes things done, when they say so or correct you. It waits for approval.
    "remember_preference": RememberPreference => Proposed, Add, [Core, Projects];
    /// Save what a person typed, as an approved conclusion.
    "declare_conclusion": DeclareConclusion => Advised<Saved>, Decide, [];
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateConclusion {
    pub text: String,
    #[serde(flatten)]
    pub scope: Scope,
    pub source: Option<String>,
    pub expires_at: Option<Timestamp>,
    /// Ids of the memories that support it.
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub evidence_ids: Vec<String>,
    /// Code it is about, as for remember.
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListPendingConclusions {
    #[schemars(range(min = 1, max = 100))]
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PendingConclusions {
    pub records: Vec<RecordView>,
    pub pagination: Pagination,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pagination {
    pub offset: usize,
    pub limit: usize,
    pub has_more: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApproveConclusion {
    pub id: String,
    /// The person's corrected wording.
    pub text: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    /// The revision that the person saw.
    pub revision: Option<String>,
    #[schemars(length(max = 256))]
    pub decided_by: Option<String>,
    #[schemars(length(max = 4000))]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Approved {
    pub approved: RecordView,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RejectConclusion {
    pub id: String,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rejected {
    pub rejected: RecordView,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DeclareConclusion {
    #[serde(flatten)]
    pub content: super::memory::Remember,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListConclusions {
    #[schemars(range(min = 1, max = 100))]
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conclusions {
    pub records: Vec<RecordView>,
    pub summary: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMemorySnapshot {
    #[serde(flatten)]
    pub scope: Scope,
    #[schemars(range(min = 500, max = 12000))]
    pub char_limit: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemorySnapshot {
    /// Always `approved_memory_snapshot`.
    pub mode: String,
    /// Quoted lines under `[USER]`, `[PROJECT]` and `[AGENT]`.
    pub context: String,
    pub records: Vec<SnapshotRecord>,
    /// Whether conclusions were left out for lack of room.
    pub truncated: bool,
    pub char_limit: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotRecord {
    pub id: RecordId,
    pub section: SnapshotSection,
    pub text: String,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum SnapshotSection {
    User,
    Project,
    Agent,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RememberPreference {
    pub text: String,
    /// Global unless this or `project` says otherwise.
    pub scope: Option<super::memory::PreferenceScope>,
    pub project: Option<String>,
}
