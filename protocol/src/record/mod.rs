//! The one record model: a Pathmark record, with what is ours under the `waymark` key.

mod activity;
mod citation;
mod facet;
mod history_facets;
mod meta;
mod project_facets;
mod revision;
mod standing;
mod tidied;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_with_macros::skip_serializing_none;

use crate::{Channel, RecordId, RevisionId, Timestamp, ids, json::Object, tags};

pub use self::{
    activity::*, citation::*, facet::*, history_facets::*, meta::*, project_facets::*, revision::*,
    standing::*, tidied::*,
};

/// One state of one record: a line of `memory.jsonl`.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: RecordId,
    pub kind: Kind,
    pub text: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub tags: Vec<String>,
    #[serde(default = "default_source")]
    pub source: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub deleted_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub supersedes: Option<RecordId>,
    pub superseded_by: Option<RecordId>,
    /// Earlier versions, oldest first.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryEntry>,
    /// How many exact duplicates a compaction folded into this record.
    pub occurrences: Option<u64>,
    pub approval: Option<Approval>,
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub evidence_ids: Vec<RecordId>,
    #[serde(default, deserialize_with = "Activity::read")]
    pub activity: Option<Activity>,
    #[serde(default, rename = "waymark")]
    pub meta: Meta,
    /// Fields that this release does not know. They are written back as they came.
    #[serde(flatten)]
    pub unknown: Object,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Memory,
    Conclusion,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub text: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default = "default_source")]
    pub source: String,
    pub updated_at: Timestamp,
    /// The facet as it was, if the record had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facet: Option<Facet>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub status: ApprovalStatus,
    pub proposed_at: Option<Timestamp>,
    pub decided_at: Option<Timestamp>,
    pub decided_by: Option<String>,
    pub note: Option<String>,
    /// The way the decision came in.
    pub channel: Option<Channel>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalStatus {
    #[default]
    Pending,
    Approved,
    Rejected,
}

crate::json::named_as_in_json!(Kind);

impl HistoryEntry {
    /// Whether the two differ in nothing but their time.
    pub fn says_the_same(&self, other: &Self) -> bool {
        (&self.text, &self.tags, &self.source, &self.facet)
            == (&other.text, &other.tags, &other.source, &other.facet)
    }
}

impl ApprovalStatus {
    pub fn tag(self) -> &'static str {
        match self {
            Self::Pending => "approval-pending",
            Self::Approved => "approval-approved",
            Self::Rejected => "approval-rejected",
        }
    }
}

impl Record {
    /// Reads one line of a Pathmark or Waymark file.
    pub fn parse(line: &[u8]) -> crate::Result<Self> {
        let mut record: Self = crate::json::parse(line)?;
        for (field, value) in [("id", record.id.as_str()), ("text", &record.text)] {
            if value.trim().is_empty() {
                return Err(crate::Error::invalid(format!("the record's `{field}` is empty")));
            }
        }
        record.tags = tags::normalise(&record.tags);
        Ok(record)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    pub fn add_tag(&mut self, tag: &str) {
        if !self.has_tag(tag) {
            self.tags.push(tag.to_owned());
        }
    }

    pub fn namespace(&self) -> Option<&str> {
        tags::value(&self.tags, tags::NAMESPACE)
    }

    /// The name of its project, from Waymark's own field or else from Pathmark's tag.
    pub fn project_name(&self) -> Option<&str> {
        let stamped = self.meta.project.as_ref().map(|project| project.name.as_str());
        stamped.or_else(|| tags::value(&self.tags, tags::PROJECT))
    }

    /// The harness that it came from.
    pub fn harness(&self) -> Option<&str> {
        self.meta.origin.as_ref()?.harness.as_deref()
    }

    /// The id of the record that replaced it. A forgotten belief names itself there.
    pub fn successor(&self) -> Option<&str> {
        self.superseded_by.as_deref().filter(|id| *id != self.id)
    }

    /// The files that it cites, or that it tells were changed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let changed = match &self.activity {
            Some(Activity::Tool(tool)) => tool.changed_files.as_slice(),
            _ => &[],
        };
        let changed =
            changed.iter().chain(self.meta.work.iter().flat_map(|work| &work.changed_files));
        self.meta.citations.iter().map(|cited| &cited.path).chain(changed).map(String::as_str)
    }

    /// Neither deleted nor expired.
    pub fn is_active(&self, now: Timestamp) -> bool {
        self.deleted_at.is_none() && self.expires_at.is_none_or(|expiry| expiry > now)
    }

    pub fn is_quarantined(&self) -> bool {
        self.has_tag(tags::QUARANTINED)
    }

    /// `None` for a memory. A conclusion from before approvals existed counts as approved.
    pub fn approval_status(&self) -> Option<ApprovalStatus> {
        use ApprovalStatus::{Approved, Pending, Rejected};
        let tagged = || [Pending, Rejected].into_iter().find(|status| self.has_tag(status.tag()));
        (self.kind == Kind::Conclusion).then(|| {
            self.approval
                .as_ref()
                .map(|approval| approval.status)
                .or_else(tagged)
                .unwrap_or(Approved)
        })
    }

    /// Sets the approval and the tag that mirrors it.
    pub fn set_approval(&mut self, approval: Approval) {
        self.tags.retain(|tag| !(tag.starts_with(tags::APPROVAL) && tags::is_reserved(tag)));
        self.add_tag(approval.status.tag());
        self.approval = Some(approval);
    }

    /// Names this state of the record. It is computed, never stored, so that an edit made by hand is
    /// a different revision too. What goes into it is part of the store's format.
    pub fn revision_id(&self) -> RevisionId {
        let time = |time: Option<Timestamp>| time.map_or(String::new(), |t| t.millis().to_string());
        let revision = self.meta.revision.as_ref();
        let fields = [
            self.id.as_str(),
            self.kind.name(),
            &self.text,
            &self.source,
            &time(Some(self.updated_at)),
            &time(self.deleted_at),
            &time(self.expires_at),
            self.supersedes.as_deref().unwrap_or_default(),
            self.approval_status().map_or("", ApprovalStatus::tag),
            self.meta.project.as_ref().map_or("", |project| &project.id),
            &revision.map_or(0, |revision| revision.number).to_string(),
            revision.and_then(|revision| revision.parent.as_deref()).unwrap_or_default(),
            revision.map_or("", |revision| &revision.machine),
        ];
        ids::hex(&ids::digest(fields.into_iter().chain(self.tags.iter().map(String::as_str)))[..8])
            .into()
    }

    /// This state as an entry in a later state's history.
    pub fn as_history(&self) -> HistoryEntry {
        HistoryEntry {
            text: self.text.clone(),
            tags: self.tags.clone(),
            source: self.source.clone(),
            updated_at: self.updated_at,
            facet: self.meta.facet.clone(),
            unknown: Object::new(),
        }
    }

    /// Whether it says this now, or has it in its history.
    pub fn holds(&self, version: &HistoryEntry) -> bool {
        self.history.iter().any(|own| own.says_the_same(version))
            || (self.text == version.text && self.as_history().says_the_same(version))
    }

    /// Leaves out the oldest versions until it has at most `limit` bytes as JSON. Gives its size, which
    /// is larger if it is too large even without them.
    pub fn shorten_to(&mut self, limit: usize) -> crate::Result<usize> {
        let mut bytes = crate::json::to_string(self)?.len();
        while bytes > limit && !self.history.is_empty() {
            bytes -= crate::json::to_string(&self.history.remove(0))?.len();
        }
        Ok(bytes)
    }

    /// What stays when a record is purged: its ids and nothing that it said. It is still a valid,
    /// deleted Pathmark record.
    pub fn tombstone(&self, now: Timestamp) -> Self {
        Self {
            id: self.id.clone(),
            text: "[purged]".into(),
            source: "waymark".into(),
            created_at: self.created_at,
            updated_at: now,
            deleted_at: Some(now),
            meta: Meta {
                revision: self.meta.revision.clone(),
                folded: self.meta.folded.clone(),
                aliases: self.meta.aliases.clone(),
                purged: true,
                ..Meta::default()
            },
            ..Self::default()
        }
    }
}

fn default_source() -> String {
    "mcp".into()
}

fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
