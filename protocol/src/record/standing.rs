//! How far a record is trusted, which decides where it may appear.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ApprovalStatus, Record};
use crate::tags;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// A conclusion that a person approved or typed.
    Approved,
    /// Saved on purpose by an agent.
    Unreviewed,
    /// A prompt or an answer that a hook or an import captured, or a git commit.
    Captured,
    Pending,
    Rejected,
    /// What happened in a session: tool calls, recalls and their ratings.
    Activity,
    /// Read only through its own tools, as checkpoints are.
    Unlisted,
    /// A tombstone.
    Purged,
}

crate::json::named_as_in_json!(Standing);

impl Standing {
    /// What a search or a recall may return, the most trusted first.
    pub const RECALLABLE: [Self; 3] = [Self::Approved, Self::Unreviewed, Self::Captured];

    pub fn is_recallable(self) -> bool {
        Self::RECALLABLE.contains(&self)
    }
}

impl Record {
    pub fn standing(&self) -> Standing {
        const ROLES: [&str; 4] =
            [tags::ROLE_USER, tags::ROLE_ASSISTANT, tags::ROLE_TOOL, tags::ROLE_COMMIT];
        match self.approval_status() {
            _ if self.meta.purged => Standing::Purged,
            Some(ApprovalStatus::Pending) => Standing::Pending,
            Some(ApprovalStatus::Rejected) => Standing::Rejected,
            Some(ApprovalStatus::Approved) => Standing::Approved,
            None if self.activity.is_some() || self.has_tag(tags::ACTIVITY) => Standing::Activity,
            None if self.meta.facet.as_ref().is_some_and(|f| f.unlisted) => Standing::Unlisted,
            None if ROLES.iter().any(|role| self.has_tag(role)) => Standing::Captured,
            None => Standing::Unreviewed,
        }
    }
}
