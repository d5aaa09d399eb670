//! Beliefs: claims with a source, a certainty and evidence, whose freshness fades.
//!
//! Names and shapes are those of Ghostpaw Codex, with times in milliseconds since 1970.

mod facet;
mod overview;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use super::{
    Scope,
    memory::{Advice, Relation},
};
use crate::{RecordId, view::Checks};

pub use self::{facet::*, overview::*};

crate::operation::operations! {
    /// Save a one-sentence claim with how it came to be known. Lists beliefs close to it.
    "remember_belief": RememberBelief => Envelope<RememberedBelief>, Add, [Beliefs];
    /// Find beliefs by their words, the best trusted first, each with its reasons for doubt.
    "search_codex": SearchBeliefs => Envelope<FoundBeliefs>, Read, [Beliefs];
    /// One belief, active or not, with its lineage and the beliefs close to it.
    "inspect_codex_item": InspectBelief => Envelope<InspectedBelief>, Read, [Beliefs];
    /// See which beliefs need attention (flags), or the totals (status), history (log) or trends.
    "review_codex": ReviewBeliefs => Envelope<BeliefReview>, Read, [Beliefs];
    /// Confirm, correct, merge, forget or defer beliefs. Confirm only what you have checked again.
    "revise_belief": ReviseBelief => Envelope<RevisedBelief>, Change, [Beliefs];
    /// Erase a belief and its whole lineage for good. Only when the person asks; preview it first.
    "retire_belief": RetireBelief => Envelope<RetiredBeliefs>, Delete, [Beliefs];
    /// Say that two similar beliefs are rightly apart, which hides the pair for a while.
    "dismiss_proximity": DismissProximity => Envelope<DismissedProximity>, Add, [Beliefs];
}

/// What every belief tool answers with.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Envelope<T> {
    pub ok: bool,
    pub outcome: Outcome,
    pub summary: String,
    pub entities: Vec<Entity>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<NextStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<T>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clarification: Option<Clarification>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Success,
    NoOp,
    NeedsClarification,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    pub kind: String,
    pub id: RecordId,
    pub title: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WarningCode {
    PartialMatch,
    EmptyResult,
    Contradiction,
    RepeatedConfirmation,
    /// Something was wrong with `files`.
    Citation,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NextStep {
    pub kind: String,
    pub message: String,
    pub tool: String,
    pub suggested_input: ReviseBelief,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Clarification {
    pub code: String,
    pub question: String,
    /// The arguments that the action needs.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BeliefView {
    pub id: RecordId,
    pub claim: String,
    pub claim_normalized: String,
    pub certainty: f64,
    pub evidence: u32,
    pub source: BeliefSource,
    pub category: BeliefCategory,
    pub created_at: i64,
    pub verified_at: i64,
    pub superseded_by: Option<RecordId>,
    pub provenance: Option<String>,
    pub deferred_until: Option<i64>,
    pub freshness: f64,
    pub strength: Strength,
    pub is_active: bool,
    pub last_changed_at: i64,
    /// The name of its project; absent if it is global.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<RecordId>,
    #[serde(flatten)]
    pub checks: Checks,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CloseBelief {
    #[serde(flatten)]
    pub belief: BeliefView,
    pub similarity: f64,
    pub relation: Relation,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RememberBelief {
    #[schemars(length(min = 1))]
    pub claim: String,
    /// explicit: the person said it. observed: you saw it. distilled or inferred: you worked it out.
    pub source: BeliefSource,
    pub category: BeliefCategory,
    /// 0.1 to 0.99; by default it follows from the source.
    pub certainty: Option<f64>,
    /// Where it was learnt.
    #[schemars(length(max = 4000))]
    pub provenance: Option<String>,
    /// Code it is about, checked at each recall: "src/a.rs", "src/a.rs:10-24" or "src/a.rs#Name".
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RememberedBelief {
    pub belief: BeliefInContext,
    /// Its neighbours are the close records that `proximity` does not list.
    #[serde(flatten)]
    pub advice: Advice,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BeliefInContext {
    #[serde(flatten)]
    pub belief: BeliefView,
    pub proximity: Vec<CloseBelief>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchBeliefs {
    #[schemars(length(min = 1))]
    pub query: String,
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    pub min_score: Option<f64>,
    pub category: Option<BeliefCategory>,
    pub source: Option<BeliefSource>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FoundBeliefs {
    pub results: Vec<ScoredBelief>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScoredBelief {
    #[serde(flatten)]
    pub belief: BeliefView,
    pub recall_score: f64,
    pub score_parts: ScoreParts,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScoreParts {
    pub lexical_rank: usize,
    pub semantic_rank: usize,
    pub lexical_rrf: f64,
    pub semantic_rrf: f64,
    pub semantic_similarity: f64,
    pub recall_weight: f64,
    pub final_score: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectBelief {
    pub belief_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InspectedBelief {
    pub detail: BeliefDetail,
    /// Oldest first.
    pub lineage: Vec<BeliefView>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BeliefDetail {
    #[serde(flatten)]
    pub belief: BeliefView,
    pub lineage_depth: usize,
    pub proximity: Vec<CloseBelief>,
    /// The claim that it replaced, and its own.
    pub version_diff: Option<VersionDiff>,
    pub events: Vec<BeliefEvent>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct VersionDiff {
    pub before: String,
    pub after: String,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviseBelief {
    pub action: BeliefAction,
    pub belief_id: Option<String>,
    /// The beliefs to merge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub belief_ids: Vec<String>,
    /// The corrected or merged wording.
    pub claim: Option<String>,
    /// An active belief that takes the place of those merged or forgotten.
    pub successor_id: Option<String>,
    /// Milliseconds since 1970.
    pub deferred_until: Option<i64>,
    pub source: Option<BeliefSource>,
    pub category: Option<BeliefCategory>,
    pub certainty: Option<f64>,
    /// Code to cite in place of what it cited.
    pub files: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BeliefAction {
    #[default]
    Confirm,
    Correct,
    Merge,
    Forget,
    Defer,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevisedBelief {
    pub belief: BeliefView,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_id: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proximity: Option<Vec<CloseBelief>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged_ids: Vec<RecordId>,
    /// For a new wording, the close records that `proximity` does not list.
    #[serde(flatten)]
    pub advice: Advice,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetireBelief {
    pub belief_id: String,
    /// Only list what would be erased.
    #[serde(default)]
    pub preview: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetiredBeliefs {
    /// Oldest first.
    pub deleted_ids: Vec<RecordId>,
    /// In a preview, what would be erased.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lineage: Vec<BeliefView>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DismissProximity {
    pub belief_a: String,
    pub belief_b: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DismissedProximity {
    pub dismissal: DismissalView,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DismissalView {
    /// The older of the two.
    pub belief_a: RecordId,
    pub belief_b: RecordId,
    pub dismiss_count: u32,
    pub resurface_after: i64,
}
