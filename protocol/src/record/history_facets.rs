//! What Waymark keeps about the history that it recalls.

use serde::{Deserialize, Serialize};

use super::{Behaviour, FacetData, Wording};
use crate::{RecordId, Timestamp};

/// Stops a commit, or the passage around a turn, from being injected.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mute {
    /// The turn's id, or the commit's.
    pub target: RecordId,
    /// The turn's session and time. They outlast the turn itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<(String, Timestamp)>,
}

impl FacetData for Mute {
    const NAME: &'static str = "mute";
    const BEHAVIOUR: Behaviour =
        Behaviour { is_upserted: true, ..Behaviour::hidden("restore_memory") };

    fn key(&self) -> Option<String> {
        Some(self.target.to_string())
    }
}

/// A command that did the job of one that had failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Remedy {
    /// A hash of the error. The output itself is not kept.
    pub error: String,
    pub failed: String,
    pub worked: String,
}

impl FacetData for Remedy {
    const NAME: &'static str = "remedy";
    const BEHAVIOUR: Behaviour = Behaviour {
        wording: Wording::FromFields { tool: "remember" },
        is_claim: false,
        ..Behaviour::PLAIN
    };
}
