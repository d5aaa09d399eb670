//! Opening the inspector, and the overviews that its page is made of.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scope, activity::TraceEntry, hooks::PreviewRecall, review::Action};
use crate::{Harness, ProjectId, RecordId, RecordView, SessionId, Standing, Timestamp};

crate::operation::operations! {
    /// Start listening on loopback for the inspector, the JSON API and MCP, and give the address
    /// and the token.
    "open_inspector": OpenInspector => InspectorAccess, Change, [], store_wide, internal;
    /// Stop listening on loopback.
    "close_inspector": CloseInspector => InspectorClosed, Change, [], store_wide, internal;
    /// A page of records by project, standing, facet, agent and date: the newest first, or the
    /// best match first if there is a query.
    "browse_records": BrowseRecords => RecordPage, Read, [], store_wide, internal;
    /// One record with its history, its evidence, what it replaced, what replaced it and where it
    /// was recalled.
    "trace_record": TraceRecord => RecordTrace, Read, [], store_wide, internal;
    /// The captured sessions, the latest first.
    "browse_sessions": BrowseSessions => SessionPage, Read, [], store_wide, internal;
    /// A page of one session's steps, with what was injected as it was then.
    "browse_steps": BrowseSteps => StepPage, Read, [], store_wide, internal;
    /// What a new session would be given at its start and for a prompt, and what it would not.
    "try_prompt": TryPrompt => Trial, Read, [], store_wide, internal;
    /// The projects that have records, the one changed last first.
    "browse_projects": BrowseProjects => KnownProjects, Read, [], store_wide, internal;
    /// The store's size, its agents and facets, and each day's captures, saves and recalls.
    "get_overview": GetOverview => Overview, Read, [], store_wide, internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenInspector {
    /// The `inspector_port` setting if none is given; 0 takes a free one.
    pub port: Option<u16>,
    /// Make a new token. The old one stops working at once.
    #[serde(default)]
    pub new_token: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectorAccess {
    /// The page, with the token after its `#`.
    pub url: String,
    /// What the routes' paths are appended to.
    pub base_url: String,
    /// Sent as `Authorization: Bearer <token>`.
    pub token: String,
    /// Opens the page once, within a few minutes. It holds no token, so it may stand on a command line.
    pub launch_url: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CloseInspector {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectorClosed {
    pub was_open: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct BrowseRecords {
    /// Words to search for, of which the last may be unfinished, or a record's id.
    pub query: String,
    /// Exactly these records, deleted or not, instead of a search.
    #[schemars(length(max = 500))]
    pub ids: Vec<String>,
    /// A project's id, name or folder.
    pub project: Option<String>,
    /// Only records that belong to no project.
    pub global: bool,
    /// Approved, unreviewed and captured if none is given. Only a person sees pending and rejected ones.
    pub standings: Vec<Standing>,
    /// Such as `belief`, `issue` or `checkpoint`.
    pub facet: Option<String>,
    /// The harness that saved it, such as `codex`.
    pub agent: Option<String>,
    pub created_from: Option<Timestamp>,
    pub created_before: Option<Timestamp>,
    /// Deleted, superseded and expired records instead of the active ones.
    pub removed: bool,
    #[serde(flatten)]
    pub scope: Scope,
    #[schemars(range(min = 1, max = 500))]
    pub limit: Option<usize>,
    pub offset: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordPage {
    pub records: Vec<ListedRecord>,
    /// How many records pass the filters. Absent for a search, which ranks rather than counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    pub has_more: bool,
    /// Whether a search has more matches than it will ever list.
    pub is_cut_off: bool,
}

/// A record without its history, and with at most 2,000 characters of its text.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedRecord {
    #[serde(flatten)]
    pub record: RecordView,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matched_terms: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TraceRecord {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordTrace {
    pub record: RecordView,
    /// Its project, as `browse_projects` names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<ProjectId>,
    /// Whether it is an entry of the project's own file that `source` names, rather than of the log.
    pub in_project_file: bool,
    /// What this caller may do to the record.
    pub actions: Vec<Action>,
    /// Where agents get less of it than a person would expect, in a sentence each.
    pub caveats: Vec<String>,
    pub evidence: Vec<ListedRecord>,
    /// The records that it replaced, the nearest first.
    pub predecessors: Vec<ListedRecord>,
    /// The records that replaced it, the nearest first.
    pub successors: Vec<ListedRecord>,
    /// The latest 50 of `recallCount`, as far as activity is kept.
    pub recalls: Vec<Recollection>,
    pub recall_count: usize,
}

/// One time that a record was recalled.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recollection {
    pub at: Timestamp,
    /// The id of that step of its session.
    pub step: RecordId,
    pub session: Option<SessionId>,
    pub agent: Option<String>,
    pub project: Option<String>,
    /// Why it was injected. Absent if an agent asked for it.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct BrowseSessions {
    /// Words of a prompt or an answer, or a session's id. The best match then comes first.
    pub query: String,
    /// Only sessions that were at work in this time.
    pub active_from: Option<Timestamp>,
    pub active_before: Option<Timestamp>,
    /// A project's id, name or folder.
    pub project: Option<String>,
    pub agent: Option<String>,
    #[schemars(range(min = 1, max = 500))]
    pub limit: Option<usize>,
    pub offset: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionPage {
    pub sessions: Vec<SessionSummary>,
    pub total: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    /// What `session_trace` takes.
    pub id: SessionId,
    /// The start of its first prompt.
    pub title: Option<String>,
    pub agent: Option<String>,
    pub project: Option<String>,
    pub last_at: Timestamp,
    pub prompts: usize,
    /// Memories recalled, counted each time.
    pub recalled: usize,
    /// The turn that matches the query best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<ListedRecord>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrowseSteps {
    pub session_id: String,
    /// Counted from 1. By default the page that holds `around`, or else the first.
    pub page: Option<usize>,
    /// The id of a step.
    pub around: Option<String>,
}

/// Its totals are those of the whole session.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepPage {
    pub agent: Option<String>,
    pub project: Option<String>,
    /// The checkout that it worked in, which knows its commits.
    pub folder: Option<String>,
    pub started_at: Option<Timestamp>,
    pub prompts: usize,
    pub injected_chars: usize,
    pub page: usize,
    pub pages: usize,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub entry: TraceEntry,
    /// For a recall: what it gave.
    pub given: Vec<Given>,
}

/// One item of an injection.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Given {
    pub id: RecordId,
    /// Empty if an agent asked for it.
    pub reason: String,
    pub chars: usize,
    /// Whether it was only pointed at, in one line.
    pub pointer: bool,
    /// The record that stands for it, as it is now.
    pub record: Option<ListedRecord>,
    /// The words that were given, for each record that still exists, the oldest first.
    pub quoted: Vec<Quoted>,
    pub since: Option<Change>,
    /// The latest rating.
    pub is_relevant: Option<bool>,
    /// Present for a passage or a commit, which can be stopped from coming again.
    pub is_stopped: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Quoted {
    pub id: RecordId,
    /// "You" or "Agent", for a turn.
    pub speaker: Option<String>,
    pub words: String,
}

/// What has happened to a record since it was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Edited,
    /// It was edited, and the wording that was given is not kept.
    Overwritten,
    Replaced,
    Deleted,
    Gone,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TryPrompt {
    /// Its prompt may be empty, for the start alone.
    #[serde(flatten)]
    pub preview: PreviewRecall,
    pub agent: Option<Harness>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// The checkout that the session would work in.
    pub folder: Option<String>,
    pub at_start: Injection,
    pub at_prompt: Injection,
    pub held_back: Vec<HeldBack>,
    /// Why no prompt like this one brings anything, if that is so.
    pub silence: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Injection {
    /// Exactly what the model would read; empty if nothing.
    pub context: String,
    pub given: Vec<Given>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeldBack {
    pub record: ListedRecord,
    pub reason: String,
    /// Whether the person has stopped it.
    pub is_stopped: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct BrowseProjects {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KnownProjects {
    pub projects: Vec<KnownProject>,
    /// Records that belong to no project.
    pub global_records: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KnownProject {
    /// What a `project` argument takes: its id, or its name if it is known by nothing else.
    pub id: String,
    pub name: String,
    pub folder: Option<String>,
    pub remote: Option<String>,
    /// Records that a search may return.
    pub records: usize,
    pub last_at: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetOverview {
    /// How many days to count, today included; 30 if none is given.
    #[schemars(range(min = 1, max = 366))]
    pub days: Option<u16>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub log_bytes: u64,
    pub index_bytes: u64,
    /// Each of these lists counts active records.
    pub standings: Vec<Tally>,
    pub agents: Vec<Tally>,
    pub facets: Vec<Tally>,
    /// The oldest first, in the machine's time zone.
    pub days: Vec<Day>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub name: String,
    pub records: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Day {
    /// Such as `2026-03-14`.
    pub date: String,
    /// Prompts and answers.
    pub captures: usize,
    /// Records saved on purpose.
    pub saves: usize,
    /// Recalls that found something.
    pub recalls: usize,
}
