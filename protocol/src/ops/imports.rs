//! What an import of transcripts needs to know about the store.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{RecordId, Timestamp};

crate::operation::operations! {
    /// List the prompts and answers of a session that the store has, whoever captured them.
    "list_captured_turns": ListCapturedTurns => CapturedTurns, Read, [], store_wide, internal;
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListCapturedTurns {
    pub session_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CapturedTurns {
    pub turns: Vec<CapturedTurn>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CapturedTurn {
    pub id: RecordId,
    /// The id that Waymark gives these words the first time that they are said in the session.
    pub fingerprint: RecordId,
    pub at: Timestamp,
    pub deleted: bool,
}
