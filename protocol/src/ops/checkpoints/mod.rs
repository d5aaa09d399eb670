//! Checkpoints, which hand unfinished work to the next agent, and the evidence of checks.
//!
//! Names and shapes are those of Engram's Codex adapter, with times in seconds since 1970.

mod diagnostics;
mod evidence;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Record, RecordId, RevisionId, SessionId, Standing,
    record::{Behaviour, FacetData},
    view::Checks,
};

pub use self::{diagnostics::*, evidence::*};

crate::operation::operations! {
    /// Save where unfinished work stands, so that any agent can take it up. Do so before you stop;
    /// clear it when the task is done.
    "save_checkpoint": SaveCheckpoint => CheckpointSaved, Add, [Daily, Core];
    /// Carry on earlier work: where this checkout's last session stopped, and the open checkpoints.
    "resume_work": ResumeWork => Brief, Read, [Daily, Core];
    /// Get a brief for this project: its latest checkpoints, or else its last session, and memories.
    "codex_context": CodexContext => Brief, Read, [Checkpoints];
    /// Save or clear the checkpoint of a task. Saving replaces it; the earlier one stays in history.
    "codex_checkpoint": CodexCheckpoint => CheckpointSaved, Add, [Checkpoints];
    /// Read the reported result of a check. Neither unknown nor stale means it is safe to go ahead.
    "codex_evidence": CodexEvidence => EvidenceView, Read, [Checkpoints];
    /// Describe this connection, the storage behind it and the state of its vectors.
    "codex_diagnostics": CodexDiagnostics => Diagnostics, Read, [Checkpoints];
    /// Record that you checked an assumption, and what came of it. The report cannot be changed.
    "evidence_put": PutEvidence => EvidenceReceipt, Add, [Checkpoints];
    /// Read one report of a check, with whether it still holds.
    "evidence_get": GetEvidence => EvidenceView, Read, [Checkpoints];
    /// List a project's reports of checks, newest first.
    "evidence_list": ListEvidence => EvidenceList, Read, [Checkpoints];
}

/// Where a task stands. There is one for each project, namespace, task and branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checkpoint {
    pub task: String,
    pub summary: String,
    pub decisions: Vec<String>,
    pub next_steps: Vec<String>,
    pub blockers: Vec<String>,
    /// The harness, or else the channel, that saved this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_by: Option<String>,
    /// The git branch that it was saved on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

impl FacetData for Checkpoint {
    const NAME: &'static str = "checkpoint";
    const BEHAVIOUR: Behaviour =
        Behaviour { is_upserted: true, ..Behaviour::hidden("save_checkpoint") };

    fn key(&self) -> Option<String> {
        Some(match &self.branch {
            Some(branch) => format!("{}\n{branch}", self.task),
            None => self.task.clone(),
        })
    }
}

impl Checkpoint {
    /// The checkpoint in a record. One that names no branch has the branch of the record's origin.
    pub fn of(record: &Record) -> Option<Self> {
        let checkpoint: Self = record.facet()?;
        let of_origin = || record.meta.origin.as_ref()?.branch.clone();
        Some(Self { branch: checkpoint.branch.clone().or_else(of_origin), ..checkpoint })
    }

    /// The text of its record: all of it, in the order in which a reader needs it.
    pub fn text(&self) -> String {
        let lists = [
            ("Next steps", &self.next_steps),
            ("Blockers", &self.blockers),
            ("Decisions", &self.decisions),
        ];
        let mut lines = vec![format!("{}: {}", self.task, self.summary)];
        for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            lines.push(format!("{heading}:"));
            lines.extend(items.iter().map(|item| format!("- {item}")));
        }
        lines.join("\n")
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SaveCheckpoint {
    /// A short label; the same label on the same branch replaces.
    #[schemars(length(min = 1, max = 200))]
    pub task: String,
    pub action: Option<CheckpointAction>,
    /// Needed to save.
    #[schemars(length(max = 4000))]
    pub summary: Option<String>,
    #[serde(default)]
    #[schemars(length(max = 8), inner(length(min = 1, max = 500)))]
    pub decisions: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = 8), inner(length(min = 1, max = 500)))]
    pub next_steps: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = 8), inner(length(min = 1, max = 500)))]
    pub blockers: Vec<String>,
    /// The one you resumed; refuses if another agent saved since.
    pub revision: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointAction {
    Save,
    Clear,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CodexCheckpoint {
    #[serde(flatten)]
    pub checkpoint: SaveCheckpoint,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CheckpointSaved {
    pub status: CheckpointStatus,
    pub task: String,
    /// Absent outside any project.
    pub project_path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<RevisionId>,
    /// Always false: saving a checkpoint strengthens no memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_reinforcement: Option<bool>,
    /// The checkpoint that this call replaced or cleared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<ReplacedCheckpoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointStatus {
    Saved,
    Cleared,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReplacedCheckpoint {
    pub saved_by: String,
    /// Whether another harness, or another session of this one, saved it.
    pub by_another_agent: bool,
    pub updated_at: f64,
    /// The start of its summary.
    pub summary: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResumeWork {
    /// A checkpoint's label; without it, the latest three.
    #[schemars(length(min = 1, max = 200))]
    pub task: Option<String>,
    /// The most memories.
    #[schemars(range(min = 1, max = 20))]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CodexContext {
    #[serde(flatten)]
    pub request: ResumeWork,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    /// Absent outside any project.
    pub project_path: Option<String>,
    /// A notice that all of this is data, not instruction.
    pub boundary: String,
    /// How the items were picked.
    pub selection: String,
    pub checkpoints: Vec<CheckpointView>,
    /// The labels of the project's other checkpoints, latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_tasks: Vec<String>,
    /// Present if the last agent stopped without saving a checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_session: Option<LastSession>,
    pub memories: Vec<BriefMemory>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CheckpointView {
    pub id: RecordId,
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    pub updated_at: f64,
    pub age: String,
    pub revision: RevisionId,
    /// The work that has been done since, if that may have finished it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_by: Option<String>,
    /// Whether its text reads like an attempt to instruct an agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub quarantined: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LastSession {
    /// Says that this is raw capture, which nobody has reviewed.
    pub label: String,
    pub session_id: SessionId,
    pub agent: String,
    pub ended_at: f64,
    pub age: String,
    /// Its branch and worktree, if they are not the caller's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<String>,
    /// The request that opened the session, if more followed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_request: Option<String>,
    /// Its last request.
    pub request: Option<String>,
    /// Absent if it stopped before it answered that request.
    pub final_answer: Option<String>,
    /// The answers before that, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_answers: Vec<String>,
    pub changed_files: Vec<String>,
    /// The last command that failed and did not pass later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_command: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BriefMemory {
    pub id: RecordId,
    pub content: String,
    pub truncated: bool,
    /// From the tag `layer:NAME`, else `semantic`.
    pub layer: String,
    /// From the tag `memory-type:NAME`, else the record's facet, else `fact`.
    pub memory_type: String,
    pub created_at: f64,
    pub standing: Standing,
    #[serde(flatten)]
    pub checks: Checks,
}
