//! Whether each harness's capture works.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Harness, Timestamp};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaptureHealth {
    pub harnesses: Vec<HarnessHealth>,
    /// Events that wait for the daemon.
    pub spooled: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HarnessHealth {
    pub harness: Harness,
    pub last_capture: Option<Timestamp>,
    /// Whether nothing has been captured since the last failure.
    pub failing: bool,
    pub failure: Option<Failure>,
}

/// The latest run of failures with no capture between them.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub kind: FailureKind,
    pub since: Timestamp,
    pub at: Timestamp,
    pub count: u32,
    pub cause: String,
    pub fix: String,
    /// Whether a session has told the person of it.
    pub mentioned: bool,
}

/// From the mildest to the worst.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The harness sent something that is not an event.
    Unreadable,
    /// The daemon did not answer in time. The event waits.
    Slow,
    /// The daemon could not be started or could not write. The event waits.
    Refused,
    /// The event could not be kept either.
    Lost,
}
