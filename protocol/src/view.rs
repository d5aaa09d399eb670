//! A record as results show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use crate::{
    Kind, Record, RecordId, RevisionId, Standing, Timestamp,
    json::Object,
    record::{Activity, Approval, Facet, HistoryEntry, Origin},
    text,
};

/// Pathmark's fields, and those of ours that a reader needs in order to judge the record.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordView {
    pub id: RecordId,
    pub kind: Kind,
    pub text: String,
    pub tags: Vec<String>,
    pub source: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub standing: Standing,
    /// The name of its project; absent if it is global.
    pub project: Option<String>,
    pub origin: Option<Origin>,
    /// Names this state of the record, so that a decision can apply to exactly what was shown.
    pub revision: Option<RevisionId>,
    pub deleted_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub supersedes: Option<RecordId>,
    pub superseded_by: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryEntry>,
    pub occurrences: Option<u64>,
    pub approval: Option<Approval>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence_ids: Vec<RecordId>,
    pub activity: Option<Activity>,
    pub facet: Option<Facet>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<RecordId>,
    #[serde(flatten)]
    pub checks: Checks,
    /// Stored fields that this release does not know.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub other_fields: Object,
}

/// What was found out about a record at the moment it was recalled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Checks {
    /// The worst state among its citations; absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeState>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<CheckedCitation>,
    /// Other reasons to doubt it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// The branch that it comes from, if this checkout is not known to hold that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_branch: Option<OtherBranch>,
    /// For a rule: what the person has said against it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disputed: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OtherBranch {
    pub name: String,
    /// True if it is not merged here, and false if git cannot tell.
    pub unmerged: bool,
}

/// How cited code compares with what is in the checkout, from best to worst.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum CodeState {
    Current,
    /// It could not be checked, as from another project's folder.
    Unknown,
    Changed,
    Missing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckedCitation {
    /// As `files` takes it. Lines that have moved are given where they are now.
    pub file: String,
    pub state: CodeState,
    /// Whether the path was only named in the text, so that only its existence was checked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentioned: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    /// A belief whose freshness is below 0.4.
    Stale,
    /// A belief whose freshness is below 0.7.
    Fading,
    /// A belief that was never confirmed.
    SingleEvidence,
    /// A belief that was corrected more than once.
    Unstable,
    /// A belief that was distilled or inferred.
    LowTrust,
    /// The only belief of its category, among five or more.
    Gap,
    /// A check that was reported with `evidence_put` contradicts the record.
    Contradicted,
}

crate::json::named_as_in_json!(CodeState, Flag);

impl Checks {
    /// Those of its [phrases](Self::phrases) that speak against the record.
    pub fn doubts(&self) -> Vec<String> {
        let code = self.code.filter(|code| *code >= CodeState::Changed);
        Self { code, ..self.clone() }.phrases()
    }

    /// The findings in words, such as `code changed: src/rate.rs:10-24` and `stale`.
    pub fn phrases(&self) -> Vec<String> {
        let code = self.code.map(|code| {
            let worst = self.citations.iter().find(|citation| citation.state == code);
            match worst {
                Some(worst) if code >= CodeState::Changed => {
                    format!("code {}: {}", code.name(), text::shorten(&worst.file, 80))
                }
                _ => format!("code {}", code.name()),
            }
        });
        let branch = self.other_branch.iter().map(|OtherBranch { name, unmerged }| {
            let state = if *unmerged { "not merged here" } else { "perhaps merged" };
            format!("from the branch {} ({state})", text::shorten(name, 60))
        });
        let flags = self.flags.iter().map(|flag| flag.name().to_owned());
        let disputed = self.disputed.iter().map(|_| "disputed".to_owned());
        branch.chain(code).chain(flags).chain(disputed).collect()
    }
}

impl From<Record> for RecordView {
    fn from(record: Record) -> Self {
        Self {
            standing: record.standing(),
            project: record.project_name().map(str::to_owned),
            revision: Some(record.revision_id()),
            id: record.id,
            kind: record.kind,
            text: record.text,
            tags: record.tags,
            source: record.source,
            created_at: record.created_at,
            updated_at: record.updated_at,
            origin: record.meta.origin.map(|origin| Origin { commit: None, ..origin }),
            deleted_at: record.deleted_at,
            expires_at: record.expires_at,
            supersedes: record.supersedes,
            superseded_by: record.superseded_by,
            history: record.history,
            occurrences: record.occurrences,
            approval: record.approval,
            evidence_ids: record.evidence_ids,
            activity: record.activity,
            facet: record.meta.facet,
            aliases: record.meta.aliases,
            checks: Checks::default(),
            other_fields: record.unknown,
        }
    }
}

impl RecordView {
    /// Who said it: the harness if one is known, else the record's source.
    pub fn author(&self) -> &str {
        self.origin.as_ref().and_then(|origin| origin.harness.as_deref()).unwrap_or(&self.source)
    }

    /// Standing, age, author, project and any doubts, as they are shown beside the text.
    pub fn label(&self, now: Timestamp) -> String {
        let mut parts = vec![self.standing.name().to_owned()];
        parts.extend(self.facet.as_ref().map(|facet| facet.name.clone()));
        parts.push(self.updated_at.age(now));
        parts.push(format!("from {}", self.author()));
        parts.push(self.project.as_ref().map_or("global".into(), |name| format!("in {name}")));
        if self.tags.iter().any(|tag| tag == crate::tags::QUARANTINED) {
            parts.push("quarantined".into());
        }
        parts.extend(self.checks.phrases());
        parts.join(", ")
    }
}
