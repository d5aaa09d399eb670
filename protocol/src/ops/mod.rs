//! Everything that can be asked of the daemon: each operation's arguments and result, by area.

pub mod activity;
pub mod admin;
pub mod answers;
pub mod beliefs;
pub mod checkpoints;
pub mod conclusions;
pub mod consolidation;
pub mod daily;
pub mod engineering;
pub mod files;
pub mod hooks;
pub mod imports;
pub mod inspector;
pub mod issues;
pub mod memory;
pub mod notes;
pub mod review;
pub mod search;
pub mod sync;
pub mod transfer;
pub mod upkeep;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::{MakeSchema, Spec};

macro_rules! areas {
    ($($area:ident),*) => {
        pub(crate) const AREAS: &[&[Spec]] = &[$($area::OPERATIONS),*];
        /// The schemas of their results, in the same order. Kept apart, they are not linked into the shim.
        pub(crate) const OUTPUTS: &[&[MakeSchema]] = &[$($area::OUTPUTS),*];
    };
}

areas! {
    memory, search, conclusions, consolidation, answers, activity, issues, files, checkpoints, beliefs,
    review, notes, engineering, upkeep, transfer, imports, sync, hooks, inspector, admin, daily
}

/// On a read, tags that must all match and the namespace to look in. On a write, those to give.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl Scope {
    /// Whether it names a tag or a namespace.
    pub fn is_given(&self) -> bool {
        self.tags.iter().flatten().chain(&self.namespace).any(|name| !name.trim().is_empty())
    }
}
