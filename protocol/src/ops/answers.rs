//! Answering questions, and the daemon's halves of the rerank step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::search::{
    Context, GetContext, MatchedElsewhere, RecallMemory, Recalled, SearchMemory, SearchResults,
    UsedMemory, Within,
};
use crate::{Error, Kind, RecordId, RecordView, Timestamp, json::Object, settings::Provider};

crate::operation::operations! {
    /// Ask what was decided. Approved conclusions answer first; it says so if nothing matches. With
    /// `kind` `memory` it also looks in captured turns.
    "ask_memory": AskMemory => Answer, Read, [Core, Pathmark], client_step(Synthesis);
    /// The same as ask_memory.
    "chat": Chat => Answer, Read, [Pathmark], client_step(Synthesis);
    /// What the rerank command is given for a search.
    "list_rerank_candidates": ListRerankCandidates => RerankCandidates, Read, [], internal;
    /// A search's result, with the records in the order that the rerank command chose.
    "apply_ranking": ApplyRanking => Reranked, Read, [], internal;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AskMemory {
    #[schemars(length(min = 1))]
    pub question: String,
    #[schemars(range(min = 1, max = 30))]
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub within: Within,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Chat {
    #[serde(flatten)]
    pub ask: AskMemory,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Null if the caller is to write it from `context`.
    pub answer: Option<String>,
    pub synthesis: Synthesis,
    /// Why the provider gave no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis_error: Option<Error>,
    /// Why the built-in order stands although a rerank command is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerank_error: Option<Error>,
    pub retrieval_mode: RetrievalMode,
    pub context: String,
    pub used_memories: Vec<UsedMemory>,
    pub records: Vec<RecordView>,
    /// For `rate_recall`; null if nothing was recalled.
    pub recall_id: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched_elsewhere: Option<MatchedElsewhere>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

/// Where an answer comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Synthesis {
    /// It is the text of the approved conclusions.
    ApprovedConclusionExtract,
    ClientShouldSynthesize,
    /// Nothing matched, and it says so.
    #[serde(rename = "pathmark_abstention")]
    Abstention,
    #[serde(untagged)]
    Provider(Provider),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RetrievalMode {
    ApprovedConclusions,
    /// No conclusion matched, so these are memories that nobody has approved.
    RawEvidenceFallback,
    /// Only conclusions were asked for.
    Conclusion,
    /// Only memories were asked for.
    Memory,
    NoMatch,
}

/// A search whose results a rerank command may reorder.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "operation", content = "arguments", rename_all = "snake_case")]
pub enum Search {
    SearchMemory(SearchMemory),
    RecallMemory(RecallMemory),
    GetContext(GetContext),
    AskMemory(AskMemory),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListRerankCandidates {
    /// `operation` and its `arguments`.
    #[schemars(with = "Object")]
    pub search: Search,
}

/// The rerank command's input.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RerankCandidates {
    pub query: String,
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub id: RecordId,
    pub kind: Kind,
    pub text: String,
    pub tags: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ApplyRanking {
    /// `operation` and its `arguments`.
    #[schemars(with = "Object")]
    pub search: Search,
    /// Candidates, the best first. The search's own results follow them.
    pub ids: Vec<String>,
}

/// The result of the operation that was reranked.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Reranked {
    Answer(Box<Answer>),
    Results(SearchResults),
    Recalled(Recalled),
    Context(Context),
}
