//! Engineering memory: keyed rows about a project, its profile and resources, and known faults.

mod profile;
mod rows;
mod upserts;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{RecordId, Timestamp};

pub use self::{profile::Profile, rows::*, upserts::*};

crate::operation::operations! {
    /// Search notes, project profiles and turn summaries for lines that hold every word.
    "search_engineering_memory": SearchFiles => Answer<FileHits>, Read, [Engineering];
    /// Read a note, a profile or a turn summary by its path.
    "read_engineering_memory": ReadFile => Answer<FileText>, Read, [Engineering];
    /// List the notes, profiles and turn summaries.
    "list_engineering_memory_files": ListFiles => Answer<FileList>, Read, [Engineering];
    /// Save a Markdown note. Only when the person asks for one.
    "add_engineering_memory_note": AddNote => Answer<AddedNote>, Add, [Engineering];
    /// The project's profile, its latest turns and its shared documents.
    "get_project_memory_context": GetMemoryContext => InProject<ContextBlock>, Read, [Engineering];
    /// The project's progress, facts, commands, interfaces and pins. Read it before you build, flash
    /// or wire anything.
    "get_project_engineering_context": GetEngineeringContext => InProject<ContextBlock>, Read, [Engineering];
    /// Ranked search over one project's turns, rows, notes and profile.
    "search_project_memory": SearchProject => InProject<FileHits>, Read, [Engineering];
    /// List the known projects, the one seen last first.
    "list_memory_projects": ListMemoryProjects => Answer<MemoryProjects>, Read, [Engineering];
    /// Look for the project's documents in the resource roots. Only paths are stored.
    "refresh_project_resources": RefreshResources => InProject<ResourceScan>, Add, [Engineering];
    /// List the project's schematics, netlists and other shared documents, the best match first.
    "list_project_resources": ListResources => InProject<ResourceList>, Read, [Engineering];
    /// Save a fact under its category and key. Fields left out keep their values.
    "upsert_project_fact": UpsertFact => InProject<SavedFact>, Change, [Engineering];
    /// List the project's facts by category and key.
    "list_project_facts": ListFacts => InProject<FactList>, Read, [Engineering];
    /// Add an entry to the project's progress.
    "update_project_progress": UpdateProgress => InProject<SavedProgress>, Add, [Engineering];
    /// List the project's progress, newest first.
    "list_project_progress": ListProgress => InProject<ProgressList>, Read, [Engineering];
    /// Save the command for an action, one for each device and folder. It is stored, never run.
    "upsert_project_action_config": UpsertActionConfig => InProject<SavedActionConfig>, Change, [Engineering];
    /// List the project's stored commands.
    "list_project_action_configs": ListActionConfigs => InProject<ActionList>, Read, [Engineering];
    /// Save a bus or port under its name. Fields left out keep their values.
    "upsert_project_interface": UpsertInterface => InProject<SavedInterface>, Change, [Engineering];
    /// List the project's buses and ports.
    "list_project_interfaces": ListInterfaces => InProject<InterfaceList>, Read, [Engineering];
    /// Save which pin a signal is on. Warns if another signal is on that pin.
    "upsert_project_pin": UpsertPin => InProject<SavedPin>, Change, [Engineering];
    /// List the project's pins, and any that two signals share.
    "list_project_pin_map": ListPins => InProject<PinList>, Read, [Engineering];
    /// Match a symptom against known faults: the built-in cases and resolved issues.
    "search_troubleshooting_memory": SearchCases => Answer<CaseMatches>, Read, [Engineering];
    /// List the troubleshooting cases. `log_issue` with `keywords` adds one.
    "list_troubleshooting_memory_cases": ListCases => Answer<CaseList>, Read, [Engineering];
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answer<T> {
    /// Always true: a failure is an error, as with every other tool.
    pub ok: bool,
    #[serde(flatten)]
    pub result: T,
}

impl<T> From<T> for Answer<T> {
    fn from(result: T) -> Self {
        Self { ok: true, result }
    }
}

/// An answer about one project.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InProject<T> {
    pub slug: String,
    pub project_root: PathBuf,
    #[serde(flatten)]
    pub answer: Answer<T>,
}

/// What narrows a list of rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RowQuery {
    pub cwd: Option<String>,
    /// Every word must occur.
    #[serde(default)]
    pub query: String,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ContextQuery {
    pub cwd: Option<String>,
    #[schemars(range(min = 1, max = 50_000))]
    pub max_chars: Option<usize>,
}

/// Declares operations whose arguments are those of another struct.
macro_rules! same_arguments {
    ($shared:ty: $($name:ident),+) => {$(
        #[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
        pub struct $name {
            #[serde(flatten)]
            pub query: $shared,
        }
    )+};
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Limit {
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

same_arguments!(RowQuery: ListResources, ListProgress, ListInterfaces, ListPins);
same_arguments!(ContextQuery: GetMemoryContext, GetEngineeringContext);
same_arguments!(Limit: ListFiles, ListMemoryProjects, ListCases);

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchFiles {
    #[schemars(length(min = 1))]
    pub query: String,
    #[schemars(range(min = 1, max = 100))]
    pub max_results: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchProject {
    pub cwd: Option<String>,
    #[serde(flatten)]
    pub search: SearchFiles,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileHits {
    pub hits: Vec<FileHit>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FileHit {
    /// For `read_engineering_memory`.
    pub path: String,
    pub line: usize,
    pub snippet: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Timestamp>,
    /// In a project search, what was found: `turn`, `memory`, `profile`, or a facet such as `fact`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadFile {
    #[schemars(length(min = 1))]
    pub path: String,
    #[schemars(range(min = 1, max = 100_000))]
    pub max_chars: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileText {
    pub path: String,
    pub truncated: bool,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileList {
    pub files: Vec<ListedFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListedFile {
    pub path: String,
    pub size: u64,
    pub modified: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AddNote {
    #[schemars(length(min = 1, max = 160))]
    pub title: String,
    #[schemars(length(min = 1))]
    pub content: String,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AddedNote {
    pub id: RecordId,
    /// For `read_engineering_memory`.
    pub path: String,
    /// The file that holds the note, which is the store's log.
    pub absolute_path: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ContextBlock {
    pub context: String,
    pub truncated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MemoryProjects {
    pub projects: Vec<MemoryProject>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MemoryProject {
    pub slug: String,
    pub project_root: PathBuf,
    pub created_at: Timestamp,
    pub last_seen: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RefreshResources {
    pub cwd: Option<String>,
    /// Scan even if the last scan was recent.
    #[serde(default)]
    pub force: bool,
    #[schemars(range(min = 1, max = 200_000))]
    pub max_files: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResourceScan {
    pub configured_roots: Vec<PathBuf>,
    pub scanned: bool,
    /// How many documents this scan found.
    pub indexed: usize,
    /// Why there was no scan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub scanned_files: usize,
    /// The names that the project was looked for under.
    pub aliases: Vec<String>,
    pub truncated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ResourceList {
    pub resource_roots: Vec<PathBuf>,
    pub resources: Vec<Resource>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedFact {
    pub fact: Row<Fact>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListFacts {
    #[serde(flatten)]
    pub query: RowQuery,
    pub category: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FactList {
    pub facts: Vec<Row<Fact>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedProgress {
    pub progress: Row<Progress>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProgressList {
    pub progress: Vec<Row<Progress>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedActionConfig {
    pub action_config: Row<ActionConfig>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListActionConfigs {
    #[serde(flatten)]
    pub query: RowQuery,
    pub action: Option<Action>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ActionList {
    pub actions: Vec<Row<ActionConfig>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedInterface {
    pub interface: Row<Interface>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InterfaceList {
    pub interfaces: Vec<Row<Interface>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedPin {
    pub pin: Row<Pin>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PinList {
    pub pins: Vec<Row<Pin>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchCases {
    #[schemars(length(min = 1))]
    pub query: String,
    #[schemars(range(min = 1, max = 3))]
    pub max_results: Option<usize>,
}

/// An issue, shown as a troubleshooting case.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseView {
    pub case_id: RecordId,
    pub title: String,
    pub applies_to: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    pub symptom: String,
    pub cause: String,
    pub reminder: String,
    pub checks: Vec<String>,
    pub source: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseMatch {
    #[serde(flatten)]
    pub case: CaseView,
    pub matched_keywords: Vec<String>,
    pub score: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseMatches {
    pub matches: Vec<CaseMatch>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseList {
    pub cases: Vec<CaseView>,
}
