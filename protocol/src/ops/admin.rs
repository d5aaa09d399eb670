//! The state of the store, its settings, and which folders are one project.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Harness, Settings, Timestamp, record::ProjectStamp};

crate::operation::operations! {
    /// Count the records and report anything wrong with the store.
    "doctor_memory": DoctorMemory => Diagnosis, Read, [Pathmark], store_wide;
    /// All that is wrong: with the store, with capture, and with the machine at its last check.
    "list_problems": ListProblems => Problems, Read, [], store_wide, internal;
    /// The settings in force for this caller. Secrets show only as `set` or `missing`.
    "get_config": GetConfig => Config, Read, [Pathmark];
    /// Make the caller's project part of another, with all its records.
    "link_project": LinkProject => ProjectChanged, Change, [], store_wide;
    /// Make the caller's checkout a project of its own, with the records that were saved in it.
    "split_project": SplitProject => ProjectChanged, Change, [], store_wide;
    /// The project of a past session's turns, and whether they are excluded from capture.
    "place_session": PlaceSession => Placement, Read, [], store_wide, internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DoctorMemory {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub total_records: usize,
    pub active_records: usize,
    pub deleted_records: usize,
    pub expired_records: usize,
    pub exact_duplicate_records: usize,
    pub conclusions: usize,
    pub pending_conclusions: usize,
    pub approved_conclusions: usize,
    pub rejected_conclusions: usize,
    /// Lines of the log that are not records. They are kept as they are.
    pub invalid_record_count: usize,
    pub index_file: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    #[serde(flatten)]
    pub counts: Counts,
    pub memory_file: PathBuf,
    /// How many of the pending conclusions rest on the person's own words, and so hold already.
    pub corrections: usize,
    pub open_checkpoints: usize,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    /// What to do about it.
    pub fix: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    MalformedLines,
    /// Records left the log from outside Waymark.
    SetAside,
    /// A batch was cut short by a crash and never acknowledged.
    UnfinishedWrite,
    /// A line was edited by hand, but a later line of the same record wins.
    ShadowedEdit,
    Settings,
    NetworkDisk,
    /// The embedding model is installed but damaged.
    Model,
    /// The system does not let the daemon read a folder that an agent works in.
    Denied,
    /// A line of a project's `issues.jsonl` cannot be read.
    ProjectFile,
    /// Capture is turned off, or fails.
    Capture,
    /// A harness is not connected as it should be.
    Agent,
    Service,
    Daemon,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind, message: message.into(), fix: fix.into(), file: None }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListProblems {
    /// A new check, which the daemon keeps in place of the last.
    pub machine: Option<MachineCheck>,
}

/// What only a client can find out, since the daemon reads no harness's settings and asks no service.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct MachineCheck {
    /// The harnesses that are found on this machine.
    pub agents: Vec<AgentCheck>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentCheck {
    pub harness: Harness,
    pub registered: bool,
    pub hooks_installed: bool,
    /// The files that list its hooks. Once one of them changes, the check is out of date.
    pub hook_files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problems {
    pub problems: Vec<Problem>,
    /// The harnesses that are on this machine, or have ever captured.
    pub agents: Vec<AgentHealth>,
    /// Captured events that wait to be saved.
    pub spooled: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentHealth {
    pub harness: Harness,
    pub capture: CaptureState,
    pub last_capture: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CaptureState {
    Working,
    NothingYet,
    ToolsOnly,
    NotConnected,
    /// It has captured, but neither its folder nor its program was found.
    NotFound,
    /// One of the problems is about how it is connected.
    NeedsMending,
    /// Its hooks have changed since the last check.
    Unchecked,
    Failing,
    /// The store's settings stop all capture.
    Off,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetConfig {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    pub version: String,
    pub store_dir: PathBuf,
    pub memory_file: PathBuf,
    pub config_file: PathBuf,
    /// The caller's project.
    pub project: Option<ProjectStamp>,
    #[serde(flatten)]
    pub settings: Settings,
    /// Settings in the caller's environment that only `config.toml` can set.
    pub ignored_overrides: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LinkProject {
    /// The other project: its name, its id or a folder in it.
    pub to: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SplitProject {
    /// A name for the new project; its folder's if none is given.
    #[schemars(length(max = 200))]
    pub name: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProjectChanged {
    /// The project that the caller's folder now belongs to.
    pub project: ProjectStamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlaceSession {
    pub session_id: String,
    pub now: SessionFolder,
    /// Where the session got its project so far.
    pub before: Option<SessionFolder>,
    /// The hash in a `workspace:` tag, where that is all that is known of the folder.
    pub workspace: Option<String>,
}

/// What a transcript says about where it was written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SessionFolder {
    pub folder: Option<String>,
    pub remote_url: Option<String>,
    pub commit: Option<String>,
    pub branch: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    pub excluded: bool,
    /// Whether the session stays in the project that it had before.
    pub stays: bool,
    pub project: Option<ProjectStamp>,
    /// The tags that say the same as `project`.
    pub tags: Vec<String>,
}
