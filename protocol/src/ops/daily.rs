//! What a person's daily commands read: `list`, `sessions`, `why`, and ids that are cut short.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::{RecordId, RecordView, SessionId, Timestamp, record::Work};

crate::operation::operations! {
    /// The whole id of the one record, entry or commit whose id is or begins so.
    "resolve_id": ResolveId => ResolvedId, Read, [], internal;
    /// What was saved on purpose, by group, the latest first.
    "list_saved": ListSaved => SavedList, Read, [], internal;
    /// The captured turns that say what a record says.
    "list_echoes": ListEchoes => Echoes, Read, [], internal;
    /// The sessions in which something was said, the latest first.
    "list_sessions": ListSessions => SessionList, Read, [], internal;
    /// Every turn of the session whose id is or begins so.
    "read_session": ReadSession => WholeSession, Read, [], internal;
    /// The notes, sessions and commits behind a folder, a file, some lines or a symbol.
    "explain_code": ExplainCode => CodeHistory, Read, [], internal;
}

/// The fewest characters that stand for a longer id.
pub const SHORTEST_PREFIX: usize = 4;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ResolveId {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedId {
    pub id: RecordId,
    /// Whether it is an entry of a file, which keeps no history, rather than of the log.
    pub in_file: bool,
}

/// Which part of the store a list covers.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Selection {
    /// Outside any project, all are covered anyway.
    pub all_projects: bool,
    pub from: Option<Timestamp>,
    pub before: Option<Timestamp>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListSaved {
    pub groups: Vec<Group>,
    /// Forgotten, replaced and expired records instead of those in force.
    pub ended: bool,
    /// For each group.
    pub limit: usize,
    #[serde(flatten)]
    pub selection: Selection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Rules,
    Checkpoints,
    Issues,
    /// All else that was saved on purpose.
    Notes,
}

crate::json::named_as_in_json!(Group);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedList {
    /// Absent if it covers all projects.
    pub project: Option<String>,
    pub groups: Vec<SavedGroup>,
    /// How many rules wait for approval.
    pub proposed_rules: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedGroup {
    pub group: Group,
    #[serde(flatten)]
    pub records: Latest<Remarked>,
}

/// The latest items of a list that may be longer.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Latest<T> {
    pub items: Vec<T>,
    pub total: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Remarked {
    #[serde(flatten)]
    pub record: RecordView,
    /// What has happened since: the work that has passed a checkpoint, or a commit's revert.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListEchoes {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Echoes {
    pub turns: Vec<RecordView>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListSessions {
    pub limit: usize,
    #[serde(flatten)]
    pub selection: Selection,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SessionList {
    /// Absent if it covers all projects.
    pub project: Option<String>,
    #[serde(flatten)]
    pub sessions: Latest<ListedSession>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionHeading {
    pub id: SessionId,
    /// A start of the id that no other session has.
    pub short_id: String,
    pub agent: String,
    pub project: Option<String>,
    pub branch: Option<String>,
}

/// As much of a session as lies in the days that were asked for.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedSession {
    #[serde(flatten)]
    pub session: SessionHeading,
    /// The start of its first prompt, or else of its first answer.
    pub title: String,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    pub prompts: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReadSession {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WholeSession {
    #[serde(flatten)]
    pub session: SessionHeading,
    pub turns: Vec<SessionTurn>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTurn {
    pub prompt: Option<Message>,
    /// What the agent was given from memory.
    pub recalled: Vec<RecordId>,
    pub tool_calls: usize,
    #[serde(flatten)]
    pub work: Work,
    pub answer: Option<Message>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub id: RecordId,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ExplainCode {
    /// A folder, or what `files` takes: `src/a.rs`, `src/a.rs:10-24` or `src/a.rs#Name`.
    pub code: String,
    /// For each list.
    pub limit: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CodeHistory {
    pub notes: Latest<RecordView>,
    pub sessions: Latest<SessionOnCode>,
    pub commits: Latest<Remarked>,
    /// Why the lists may lack something.
    pub warnings: Vec<String>,
}

/// A session's last turn that changed or named the code.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SessionOnCode {
    #[serde(flatten)]
    pub session: SessionHeading,
    pub at: Timestamp,
    pub prompt: Option<Message>,
    pub answer: Option<Message>,
}
