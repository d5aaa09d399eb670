//! What happened in sessions, and how well recall did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::{
    RecordId, Timestamp,
    record::{FeedbackActivity, RecallActivity, ToolActivity},
};

crate::operation::operations! {
    /// A session's latest prompts, recalls, tool calls and answers, in order.
    "session_trace": SessionTrace => Trace, Read, [Core, Pathmark];
    /// Say which records of a recall were relevant and which were not.
    "rate_recall": RateRecall => Rated, Add, [Pathmark];
    /// Measure what is stored, how much of it is recalled, and how recalls were rated.
    "audit_memory": AuditMemory => Audit, Read, [Pathmark];
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTrace {
    #[schemars(length(min = 1))]
    pub session_id: String,
    #[schemars(range(min = 1, max = 500))]
    pub limit: Option<usize>,
    pub include_outputs: Option<bool>,
    /// The session's project, or "all", if it is not this one.
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// Always `session_trace`.
    pub mode: String,
    pub session_id: String,
    pub entries: Vec<TraceEntry>,
    /// Whether earlier entries were left out.
    pub truncated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TraceEntry {
    pub record_id: RecordId,
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: TraceEvent,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum TraceEvent {
    User {
        text: String,
    },
    Recall(RecallActivity),
    Tool {
        summary: String,
        #[serde(flatten)]
        call: Box<ToolActivity>,
    },
    Assistant {
        text: String,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateRecall {
    /// The `recallId` of an answer, or the `recordId` of a recall in a trace.
    pub recall_id: String,
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub relevant_ids: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub irrelevant_ids: Vec<String>,
    #[schemars(length(max = 4000))]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rated {
    pub feedback_id: RecordId,
    #[serde(flatten)]
    pub feedback: FeedbackActivity,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AuditMemory {
    /// How far back to look: 30 by default, 0 for no limit.
    pub days: Option<u32>,
    #[serde(flatten)]
    pub scope: Scope,
}

/// A ratio is null where there is nothing to divide by.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub generated_at: Timestamp,
    pub window: Window,
    pub inventory: Inventory,
    pub recall: RecallUse,
    pub synthesis: Coverage,
    pub precision: Precision,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub days: u32,
    pub start: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    pub active_records: usize,
    /// Memories, whether captured or saved on purpose.
    pub raw_evidence_records: usize,
    pub activity_records: usize,
    pub approved_conclusions: usize,
    pub pending_conclusions: usize,
    pub rejected_conclusions: usize,
    pub exact_duplicate_records: usize,
    pub exact_duplicate_rate: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecallUse {
    pub events: usize,
    pub total_references: usize,
    pub unique_recalled_records: usize,
    /// Recallable records made in the window, for each recall.
    pub captures_per_recall_event: Option<f64>,
    pub not_recalled_in_window: usize,
    /// How old records were when they were recalled.
    pub age_days: Ages,
    /// Recalls of captured turns older than the `raw_recall_days` setting, or else than 30 days.
    pub stale_raw_references: usize,
    pub out_of_scope_references: usize,
    /// Recalls of records that are deleted, expired or gone by now.
    pub missing_references: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Ages {
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub p95: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// The share of captured turns that an approved or pending conclusion cites.
    pub raw_evidence_conclusion_coverage: Option<f64>,
    pub unprocessed_raw_evidence_records: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Precision {
    pub status: PrecisionStatus,
    /// The share of rated records that were relevant.
    pub value: Option<f64>,
    pub labeled_references: usize,
    pub relevant_references: usize,
    pub irrelevant_references: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PrecisionStatus {
    Unlabeled,
    Labeled,
}
