//! A caller's report that it checked an assumption. Waymark neither runs nor certifies the check.

use std::{collections::BTreeMap, fmt::Write as _};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    RecordId, ids,
    json::Object,
    record::{Behaviour, FacetData},
};

/// A report as it is stored. Its record's id comes from [`Evidence::id`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub report: Report,
    /// [`Report::digest`] when it was saved. A report that no longer matches it is not served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// A hash of each `memory:` source's text at that time.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<RecordId, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    #[schemars(length(min = 1, max = 200))]
    pub session_id: String,
    #[schemars(length(min = 1, max = 200))]
    pub assumption_id: String,
    /// Your own name for this report, unique in the project.
    #[schemars(length(min = 1, max = 200))]
    pub evidence_id: String,
    pub outcome: CheckOutcome,
    /// Seconds since 1970.
    pub observed_at: f64,
    /// Seconds since 1970, at most 365 days after observed_at.
    pub expires_at: f64,
    /// What was seen, in at most 4096 bytes.
    pub observation: Object,
    /// `producer`, `check_type` and whatever else says how, in at most 2048 bytes.
    pub provenance: Object,
    /// What it rests on or is about. Each `memory:ID` is checked at every read.
    #[serde(default)]
    #[schemars(length(max = 8), inner(length(min = 1, max = 256)))]
    pub source_refs: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckOutcome {
    Supported,
    Contradicted,
    #[default]
    Unknown,
}

impl FacetData for Evidence {
    const NAME: &'static str = "evidence";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("evidence_put");

    fn key(&self) -> Option<String> {
        Some(self.report.evidence_id.clone())
    }
}

impl Evidence {
    /// The id of a report's record. Without a namespace it is the id that Engram gives.
    pub fn id(project_path: &str, evidence_id: &str, namespace: Option<&str>) -> String {
        let parts: Vec<&str> = [project_path, evidence_id].into_iter().chain(namespace).collect();
        format!("evidence-{}", ids::sha256_hex(canonical_json(&json!(parts))))
    }

    /// The text of its record.
    pub fn text(&self) -> String {
        format!("Report {} on {}.", self.report.evidence_id, self.report.assumption_id)
    }
}

impl Report {
    pub fn digest(&self) -> String {
        ids::sha256_hex(canonical_json(&json!(self)))
    }
}

/// Compact JSON with sorted keys and nothing but ASCII: the form that limits and hashes apply to.
pub fn canonical_json(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    let mut ascii = String::new();
    for character in sorted.to_string().chars() {
        if character.is_ascii() {
            ascii.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(ascii, "\\u{unit:04x}");
            }
        }
    }
    ascii
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PutEvidence {
    /// The project's absolute folder; by default the current one.
    #[schemars(length(max = 4096))]
    pub project_id: Option<String>,
    #[serde(flatten)]
    pub report: Report,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CodexEvidence {
    /// The stored `evidence-…` id, or the evidence_id that it was put with.
    #[schemars(length(min = 1, max = 200))]
    pub id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetEvidence {
    /// The project's absolute folder; by default the current one.
    #[schemars(length(max = 4096))]
    pub project_id: Option<String>,
    #[serde(flatten)]
    pub which: CodexEvidence,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListEvidence {
    /// The project's absolute folder; by default the current one.
    #[schemars(length(max = 4096))]
    pub project_id: Option<String>,
    pub session_id: Option<String>,
    pub assumption_id: Option<String>,
    #[schemars(range(min = 1, max = 50))]
    pub limit: Option<usize>,
}

/// Whether a report holds now.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub state: EvidenceState,
    /// As reported if it is eligible, else `unknown`.
    pub outcome: CheckOutcome,
    pub eligible: bool,
    pub reason: Option<Ineligible>,
    /// Always false.
    pub verified_by_engram: bool,
    pub boundary: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceState {
    Supported,
    Contradicted,
    Unknown,
    Stale,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ineligible {
    NotFound,
    Forgotten,
    Inactive,
    SourceMissing,
    SourceForgotten,
    SourceUnavailable,
    SourceInactive,
    SourceStale,
    /// A source's text has been edited since.
    SourceChanged,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EvidenceReceipt {
    pub id: RecordId,
    pub evidence_id: String,
    pub stored_at: f64,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EvidenceView {
    /// `null` if there is no such report.
    pub id: Option<RecordId>,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Withheld if there is a `reason`.
    #[serde(flatten)]
    pub payload: Option<EvidencePayload>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EvidencePayload {
    pub stored_at: f64,
    pub project_id: Option<String>,
    pub session_id: String,
    pub assumption_id: String,
    pub evidence_id: String,
    pub reported_outcome: CheckOutcome,
    pub observed_at: f64,
    pub expires_at: f64,
    pub observation: Object,
    pub provenance: Object,
    /// Always `caller_supplied`.
    pub provenance_status: String,
    pub source_refs: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EvidenceList {
    pub evidence: Vec<EvidenceView>,
}
