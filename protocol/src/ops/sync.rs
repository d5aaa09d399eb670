//! The daemon's half of `waymark sync`: comparing and merging records. Git is the client's half.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Record, RecordId, RevisionId, Standing,
    json::Object,
    record::{Fold, Order, Revision},
    tags,
};

crate::operation::operations! {
    /// List the revision of each record that a sync carries.
    "sync_list": SyncList => SyncListing, Read, [], store_wide, internal;
    /// Read records as they are sent to other machines: redacted, and with their history.
    "sync_read": SyncRead => SyncRecords, Read, [], store_wide, internal;
    /// Take in other machines' states of records.
    "sync_merge": SyncMerge => SyncMerged, Delete, [], store_wide, internal;
    /// After the last merge, settle what concerns several records and erase purged text from the log.
    "sync_settle": SyncSettle => SyncSettled, Delete, [], store_wide, internal;
}

/// Which records a sync carries.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Carried {
    /// Empty for every record, whatever its namespace.
    pub namespaces: Vec<String>,
    /// Whether captured prompts and answers go too.
    pub sessions: bool,
}

impl Carried {
    pub fn includes(&self, record: &Record) -> bool {
        match record.standing() {
            Standing::Purged => true,
            standing => self.includes_standing(standing) && self.includes_tags(&record.tags),
        }
    }

    pub fn includes_standing(&self, standing: Standing) -> bool {
        standing != Standing::Activity && (self.sessions || standing != Standing::Captured)
    }

    /// Whether a version with these tags lies in a namespace that is carried.
    pub fn includes_tags(&self, tags: &[String]) -> bool {
        let own = tags::value(tags, tags::NAMESPACE);
        self.namespaces.is_empty() || self.namespaces.iter().any(|name| Some(name.as_str()) == own)
    }
}

/// A remote that is to carry only its own project, if it is a project's code remote.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Destination {
    /// Without credentials.
    pub url: String,
    /// Whether its other branches hold code, even if of no project that this store knows.
    pub holds_code: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncList {
    #[serde(flatten)]
    pub carried: Carried,
    /// Without it, every project is listed.
    pub destination: Option<Destination>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SyncListing {
    /// The name of this store's folder on a remote.
    pub machine: String,
    pub records: Vec<ListedRevision>,
    /// For a code remote, the names of the projects that it may carry.
    pub only_projects: Option<Vec<String>>,
}

/// All that a sync needs to know of a state to tell whether two sides are in step.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListedRevision {
    pub id: RecordId,
    /// The revision id.
    pub revision: RevisionId,
    #[schemars(with = "Option<Object>")]
    pub vector: Option<Revision>,
    /// Whether it is the tombstone of a purge.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub purged: bool,
    pub deleted: bool,
    /// Whether it is a state without its words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stub: bool,
    /// Whether it both replaced a record and was replaced, and so links two others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub link: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Object>")]
    pub folded: Vec<Fold>,
}

impl ListedRevision {
    pub fn of(record: &Record) -> Self {
        Self {
            id: record.id.clone(),
            revision: record.revision_id(),
            vector: record.meta.revision.clone(),
            purged: record.is_purge(),
            deleted: record.was_deleted(),
            stub: record.is_stub(),
            link: record.supersedes.is_some() && record.superseded_by.is_some(),
            folded: record.meta.folded.clone(),
        }
    }

    pub fn compare(&self, other: &Self) -> Order {
        Revision::compare(self.vector.as_ref(), other.vector.as_ref())
    }

    /// Whether two states of one revision say the same. The words of a deleted record do not count,
    /// since each machine has only those that reached it.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.deleted == other.deleted
            && (self.deleted || self.stub || other.stub || self.revision == other.revision)
    }

    /// Whether it has a later revision than `other`, or the same one with all its folds.
    pub fn includes(&self, other: &Self) -> bool {
        match self.compare(other) {
            Order::Later => true,
            Order::Same => other.folded.iter().all(|fold| fold.is_among(&self.folded)),
            Order::Earlier | Order::Concurrent => false,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncRead {
    pub ids: Vec<RecordId>,
    #[serde(flatten)]
    pub carried: Carried,
    /// Whether to leave out the versions that a record had in another project.
    #[serde(default)]
    pub is_confined: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncRecords {
    #[schemars(with = "Vec<Object>")]
    pub records: Vec<Record>,
    /// The ids of records that no other machine could take in.
    pub too_large: Vec<RecordId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncMerge {
    #[schemars(with = "Vec<Object>")]
    pub records: Vec<Record>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncMerged {
    /// How many records are new or changed here.
    pub received: usize,
    /// The ids of records that two machines had changed in different ways.
    pub conflicts: Vec<RecordId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncSettle {}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SyncSettled {
    /// The ids of records that took in another one, saved under the same key on another machine.
    pub conflicts: Vec<RecordId>,
    /// How many purges that came from other machines were carried out here.
    pub erased: usize,
}
