//! A project's decisions, learnings and initiatives, the list of projects, and the work log.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::issues::IssueView;
use crate::{
    RecordId, Standing,
    record::{Behaviour, FacetData},
    view::Checks,
};

crate::operation::operations! {
    /// List the projects, each with its summary and how many issues are open.
    "list_projects": ListProjects => ProjectList, Read, [Projects];
    /// A project's AGENTS.md, or the same page made from the notes in the store.
    "get_project": GetProject => ProjectPage, Read, [Projects];
    /// Record a decision and its reason in a sentence or two.
    "append_decision": AppendDecision => Appended, Add, [Projects];
    /// Record a pitfall or a lesson in a sentence or two.
    "append_learning": AppendLearning => Appended, Add, [Projects];
    /// Compare the table in the projects root's AGENTS.md with the projects there, and add the rows
    /// that are missing. No row is removed.
    "sync_registry": SyncRegistry => RegistryReport, Add, [Projects], store_wide;
    /// Start a plan with todos for work that takes several sessions. If the codename is in use, that
    /// initiative is returned unchanged.
    "start_initiative": StartInitiative => StartedInitiative, Add, [Projects];
    /// An initiative's plan, todos and progress log.
    "get_initiative": GetInitiative => InitiativePage, Read, [Projects];
    /// List initiatives, the one updated last first.
    "list_initiatives": ListInitiatives => InitiativeList, Read, [Projects];
    /// Log progress on an initiative, add or tick todos, or set its status.
    "update_initiative": UpdateInitiative => UpdatedInitiative, Change, [Projects];
    /// Start the working day. Returns the last recorded day's standup and the loose ends.
    "check_in": CheckIn => CheckedIn, Add, [Projects], store_wide;
    /// End the working day. Call it bare to see what was done, then again with a summary of 3 to 6
    /// bullets.
    "check_out": CheckOut => CheckedOut, Add, [Projects], store_wide, client_step(Always);
    /// `check_out`, with the uncommitted work that the caller found.
    "close_work_day": CloseWorkDay => CheckedOut, Add, [], store_wide, internal;
    /// One day of the work log.
    "get_standup": GetStandup => Standup, Read, [], store_wide;
    /// Make the caller's project keep its notes and issues in its own files, or stop doing so.
    "init_project": InitProject => Initialised, Change, [];
}

/// The facet of a decision, a learning or a preference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub section: Section,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Decision,
    Learning,
    Preference,
}

/// The facet of an initiative. The record's text is its page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Initiative {
    pub slug: String,
}

/// A day of the work log: the facet of its record, or a file in the projects root's `.worklog`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorkDay {
    /// `YYYY-MM-DD`, in local time.
    pub date: String,
    pub segments: Vec<Segment>,
    pub harvest: Harvest,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Whether it was closed afterwards, because nobody checked out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reconstructed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Segment {
    #[serde(rename = "in")]
    pub start: String,
    #[serde(rename = "out")]
    pub end: Option<String>,
    /// Whether one of its ends was assumed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub implicit: bool,
}

/// What was done on one day.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Harvest {
    pub commits: Vec<Commit>,
    pub wip: Vec<Uncommitted>,
    pub memory: Vec<SavedEntry>,
    pub initiatives: Vec<InitiativeSummary>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Commit {
    pub project: String,
    pub sha: String,
    pub msg: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Uncommitted {
    pub project: String,
    /// How many files differ from the last commit.
    pub files: usize,
    pub branch: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SavedEntry {
    pub project: String,
    /// `issue`, `decision`, `learning` or `preference`.
    pub kind: String,
    pub text: String,
}

impl FacetData for Note {
    const NAME: &'static str = "note";
    const BEHAVIOUR: Behaviour = Behaviour { passes_to_successor: true, ..Behaviour::PLAIN };

    /// Not unique. It keeps a decision and a learning with the same words apart.
    fn key(&self) -> Option<String> {
        Some(self.section.name().into())
    }
}

impl FacetData for Initiative {
    const NAME: &'static str = "initiative";
    const BEHAVIOUR: Behaviour = Behaviour { is_upserted: true, ..Behaviour::PLAIN };

    fn key(&self) -> Option<String> {
        Some(self.slug.clone())
    }
}

impl FacetData for WorkDay {
    const NAME: &'static str = "work-day";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("check_out");

    fn key(&self) -> Option<String> {
        Some(self.date.clone())
    }
}

impl WorkDay {
    /// The text of its record.
    pub fn text(&self) -> String {
        format!("Work log of {}", self.date)
    }
}

crate::json::named_as_in_json!(Section, InitiativeStatus);

impl Section {
    pub const ALL: [Self; 3] = [Self::Decision, Self::Learning, Self::Preference];

    /// Its heading in `AGENTS.md`.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Decision => "Decisions",
            Self::Learning => "Learnings",
            Self::Preference => "Preferences",
        }
    }
}

/// A note as results show it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NoteView {
    pub id: RecordId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Absent for a memory that is not a project note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<Section>,
    pub standing: Standing,
    pub date: String,
    pub text: String,
    #[serde(flatten)]
    pub checks: Checks,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListProjects {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProjectList {
    pub projects: Vec<ProjectSummary>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectSummary {
    pub name: String,
    /// The first line under "What this is" in its `AGENTS.md`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    pub open_issues: usize,
    /// Whether it keeps its notes and issues in its own files.
    pub keeps_files: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetProject {
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProjectPage {
    pub project: String,
    /// Absent if the page was made from the store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewNote {
    #[schemars(length(max = 4000))]
    pub text: String,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AppendDecision {
    #[serde(flatten)]
    pub note: NewNote,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AppendLearning {
    #[serde(flatten)]
    pub note: NewNote,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Appended {
    #[serde(flatten)]
    pub note: NoteView,
    /// False if the section said the same already.
    pub created: bool,
    /// Absent if the note is in the store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncRegistry {
    /// False only reports. Default: true.
    pub apply: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RegistryReport {
    pub applied: bool,
    /// How many rows the table had.
    pub rows: usize,
    /// Projects that had no row. They have one now, if `applied`.
    pub missing_rows: Vec<String>,
    /// Rows that have no project. They are kept.
    pub stale_rows: Vec<String>,
    pub projects: Vec<ProjectSummary>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InitiativeStatus {
    #[default]
    Active,
    Paused,
    Done,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InitiativeSummary {
    pub project: String,
    pub title: String,
    pub slug: String,
    pub status: InitiativeStatus,
    pub updated: String,
    /// Todos that are ticked.
    pub done: usize,
    pub total: usize,
    /// Its file within the project; absent if it is in the store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InitiativePage {
    pub id: RecordId,
    #[serde(flatten)]
    pub summary: InitiativeSummary,
    pub text: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StartInitiative {
    #[schemars(length(min = 1, max = 80))]
    pub codename: String,
    #[schemars(length(min = 1))]
    pub plan: String,
    #[serde(default)]
    pub todos: Vec<String>,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StartedInitiative {
    #[serde(flatten)]
    pub page: InitiativePage,
    pub created: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetInitiative {
    pub codename: String,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListInitiatives {
    pub project: Option<String>,
    pub status: Option<InitiativeStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InitiativeList {
    pub initiatives: Vec<InitiativeSummary>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateInitiative {
    pub codename: String,
    /// A line for the progress log.
    pub progress: Option<String>,
    #[serde(default)]
    pub add_todos: Vec<String>,
    /// Every open todo that holds one of these is ticked.
    #[serde(default)]
    pub complete_todos: Vec<String>,
    pub status: Option<InitiativeStatus>,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct UpdatedInitiative {
    #[serde(flatten)]
    pub page: InitiativePage,
    /// Entries of `complete_todos` that no todo holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CheckIn {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckedIn {
    pub date: String,
    /// When the segment that is open now began.
    pub since: String,
    /// The last recorded day before this one.
    pub standup: Option<WorkDay>,
    /// Active initiatives with open todos. With the issues, 8 at most.
    pub open_initiatives: Vec<InitiativeSummary>,
    pub open_issues: Vec<IssueView>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CheckOut {
    #[schemars(length(max = 10_000))]
    pub summary: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CloseWorkDay {
    #[serde(flatten)]
    pub check_out: CheckOut,
    #[serde(default)]
    pub wip: Vec<Uncommitted>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CheckedOut {
    #[serde(flatten)]
    pub day: WorkDay,
    /// What is left to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetStandup {
    /// `YYYY-MM-DD`, or words such as "tuesday". Default: the last recorded day before today, else today.
    pub date: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Standup {
    #[serde(flatten)]
    pub day: WorkDay,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct InitProject {
    /// Opt out again. The files stay as they are.
    #[serde(default)]
    pub undo: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Initialised {
    pub project: String,
    pub folder: PathBuf,
    pub keeps_files: bool,
    /// The files that were made or added to.
    pub changed: Vec<String>,
    pub warning: Option<String>,
}
