//! The four views of `review_codex`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BeliefCategory, BeliefEvent, BeliefEventKind, BeliefSource, BeliefView, Strength};
use crate::{RecordId, ops::Scope, view::Flag};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReviewBeliefs {
    pub view: OverviewName,
    /// The most entries in the log.
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    /// The time to judge freshness at, in milliseconds since 1970.
    pub now: Option<i64>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OverviewName {
    Flags,
    Status,
    Log,
    Trends,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BeliefReview {
    pub payload: BeliefOverview,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "view", content = "data", rename_all = "lowercase")]
pub enum BeliefOverview {
    Flags(Vec<FlaggedBelief>),
    Status(BeliefStatus),
    Log(Vec<BeliefLogEntry>),
    Trends(BeliefTrends),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FlaggedBelief {
    #[serde(flatten)]
    pub belief: BeliefView,
    pub reason_codes: Vec<Flag>,
    pub lineage_depth: usize,
    pub review_priority: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BeliefStatus {
    pub active_belief_count: usize,
    pub total_belief_count: usize,
    /// The percentage of active beliefs that are strong.
    pub integrity: f64,
    pub strength_counts: BTreeMap<Strength, usize>,
    pub source_counts: BTreeMap<BeliefSource, usize>,
    pub category_counts: BTreeMap<BeliefCategory, usize>,
    pub average_certainty: f64,
    pub average_freshness: f64,
    pub certainty_distribution: CertaintyDistribution,
    pub evidence_distribution: EvidenceDistribution,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CertaintyDistribution {
    pub very_low: usize,
    pub low: usize,
    pub moderate: usize,
    pub high: usize,
    pub very_high: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct EvidenceDistribution {
    pub single: usize,
    pub few: usize,
    pub moderate: usize,
    pub strong: usize,
}

/// One belief: where it stands, and how it got there.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BeliefLogEntry {
    pub id: RecordId,
    #[serde(rename = "type")]
    pub kind: BeliefEventKind,
    pub at: i64,
    pub claim: String,
    pub events: Vec<BeliefEvent>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BeliefTrends {
    pub growing_categories: Vec<CategoryCount>,
    pub revised_high_certainty_count: usize,
    pub calibration_alerts: Vec<String>,
    pub repeatedly_revised_count: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CategoryCount {
    pub category: BeliefCategory,
    pub count: usize,
}
