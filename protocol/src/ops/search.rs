//! Finding records.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use super::Scope;
use crate::{Kind, RecordId, RecordView, Timestamp, view::Checks};

crate::operation::operations! {
    /// Recall what earlier sessions and other agents learned about a topic or an error. Use it
    /// before debugging or deciding. Weak matches are left out.
    "recall_memory": RecallMemory => Recalled, Read, [Core, Pathmark], client_step(Rerank);
    /// Search saved memories, and this project's past sessions and commits, by words or by date. Use
    /// it before debugging or deciding. An empty query lists the newest.
    "search_memory": SearchMemory => SearchResults, Read, [Daily, Core, Pathmark, Projects], client_step(Rerank);
    /// The memories that match a query, as a digest to read and as whole records.
    "get_context": GetContext => Context, Read, [Pathmark], client_step(Rerank);
}

/// Which records a search looks through.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Within {
    #[serde(flatten)]
    pub scope: Scope,
    pub kind: Option<Kind>,
    /// Whose past sessions to include: a project's name, or "all". By default this project's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The first day, as YYYY-MM-DD, or a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// The last day, or a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchMemory {
    #[serde(default)]
    pub query: String,
    #[schemars(range(min = 1, max = 50))]
    pub limit: Option<usize>,
    /// Open this record instead. A turn comes with those around it.
    pub id: Option<String>,
    /// With `id`: the characters to skip.
    pub offset: Option<usize>,
    #[serde(flatten)]
    pub within: Within,
    /// Explain each score.
    #[serde(default)]
    pub explain: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchResults {
    pub results: Vec<Hit>,
    /// One line: how many were found.
    pub summary: String,
    pub used_memories: Vec<UsedMemory>,
    /// By id, if they were asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub explanations: BTreeMap<RecordId, Explanation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched_elsewhere: Option<MatchedElsewhere>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    #[serde(flatten)]
    pub record: RecordView,
    pub score: f64,
    pub matched_terms: Vec<String>,
}

/// What `search_memory` gives in the default tool set.
#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactResults {
    pub results: Vec<CompactHit>,
    pub summary: String,
    pub matched_elsewhere: Option<MatchedElsewhere>,
    pub left_out: Option<String>,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompactHit {
    pub id: RecordId,
    /// Whose word it is, its day, and any doubt about it.
    pub about: String,
    pub text: String,
    /// The `offset` at which the text goes on, if it was cut.
    pub next_offset: Option<usize>,
    pub disputed: Option<String>,
    pub explanation: Option<String>,
}

/// Turns of other projects' sessions that match, and were not asked for.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct MatchedElsewhere {
    pub count: usize,
    pub hint: String,
}

/// Names a record that a result drew on.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsedMemory {
    pub index: usize,
    pub id: RecordId,
    pub kind: Kind,
    pub created_at: Timestamp,
    pub source: String,
    pub score: f64,
    pub matched_terms: Vec<String>,
    pub tags: Vec<String>,
    pub preview: String,
    #[serde(flatten)]
    pub checks: Checks,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecallMemory {
    #[serde(default)]
    pub query: String,
    #[schemars(range(min = 1, max = 30))]
    pub limit: Option<usize>,
    /// Exactly these records, instead of a search.
    #[serde(default)]
    #[schemars(length(max = 30))]
    pub ids: Vec<String>,
    /// With `ids`: the characters to skip.
    pub offset: Option<usize>,
    #[serde(flatten)]
    pub within: Within,
    /// Also return the whole records.
    #[serde(default)]
    pub include_records: bool,
    #[serde(default)]
    pub explain: bool,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recalled {
    /// Always `transparent_recall`.
    pub mode: String,
    pub context: String,
    pub used_memories: Vec<UsedMemory>,
    /// By id, if they were asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub explanations: BTreeMap<RecordId, Explanation>,
    pub records: Option<Vec<RecordView>>,
    pub matched_elsewhere: Option<MatchedElsewhere>,
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetContext {
    #[serde(default)]
    pub query: String,
    #[schemars(range(min = 1, max = 30))]
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub within: Within,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub context: String,
    pub used_memories: Vec<UsedMemory>,
    pub records: Vec<RecordView>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched_elsewhere: Option<MatchedElsewhere>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

/// How a score came about: `keywords` plus the score of `meaning`, times each of the `boosts`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// Its BM25 as a share of the best record's, times the weight of keywords.
    pub keywords: f64,
    /// The words of the query that add most to its BM25.
    pub terms: Vec<TermScore>,
    /// Absent without the model, and until the record is embedded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
    pub boosts: Vec<Boost>,
    pub gate: Gate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TermScore {
    pub term: String,
    /// How many of the records that were searched hold it.
    pub records: usize,
    pub bm25: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Meaning {
    pub score: f64,
    pub cosine: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Boost {
    pub reason: BoostReason,
    pub factor: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BoostReason {
    /// It is of the caller's project.
    Project,
    /// It was saved around a date that the query names.
    Date,
    /// It opens with a word of the query and a colon.
    Subject,
    /// The query is one token, and it holds all of it.
    Exact,
    /// It is a turn, weighed by its length and by the turns around it.
    Conversation,
}

/// Whether the match is strong enough to be injected, were the query a prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub evidence: f64,
    pub needed: f64,
    pub passes: bool,
    /// Why it does not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objection: Option<Objection>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Objection {
    /// The prompt is small talk or a chore.
    Routine,
    /// It is a turn or a commit. Those are judged as passages, which `preview_recall` shows.
    Passage,
    /// The evidence is less than is needed.
    Weak,
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.terms.iter().map(|term| format!("{} {:.1}", term.term, term.bm25));
        write!(formatter, "keywords {:.2}", self.keywords)?;
        if !self.terms.is_empty() {
            write!(formatter, " ({})", terms.collect::<Vec<_>>().join(", "))?;
        }
        if let Some(Meaning { score, cosine }) = self.meaning {
            write!(formatter, " + meaning {score:.2} (cosine {cosine:.2})")?;
        }
        for Boost { reason, factor } in &self.boosts {
            write!(formatter, ", × {factor:.2} for {}", format!("{reason:?}").to_lowercase())?;
        }
        let Gate { evidence, needed, objection, .. } = self.gate;
        let verdict = match objection {
            None => "enough to inject",
            Some(Objection::Passage) => "but history is injected only as a passage",
            Some(Objection::Routine) => "but the prompt is routine",
            Some(Objection::Weak) => "too weak to inject",
        };
        write!(formatter, "; evidence {evidence:.2} of {needed:.2}, {verdict}")
    }
}
