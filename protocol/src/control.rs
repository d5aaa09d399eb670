//! How a client finds out about, starts and stops a daemon. Every release must understand these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;

/// `POST` with an operation's name appended; the body is its arguments.
pub const OPS_ROUTE: &str = "/v1/ops/";
/// `GET`; answers [`DaemonStatus`] from the store, so a reply proves that the daemon works.
pub const STATUS_ROUTE: &str = "/v1/status";
/// `POST`; the daemon finishes the requests under way and ends. With a version header it does so only
/// if it is older than that. It answers `true` or `false`.
pub const SHUTDOWN_ROUTE: &str = "/v1/shutdown";

/// The client's version. An older daemon answers `outdated` instead of running the request.
pub const VERSION_HEADER: &str = "waymark-version";
/// Any unique string. A request that is sent again with the same one is saved once.
pub const REQUEST_ID_HEADER: &str = "idempotency-key";

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DaemonStatus {
    pub running: bool,
    /// Whether a daemon is still reading the store, and will answer when it has.
    pub starting: bool,
    pub pid: Option<u32>,
    pub version: Option<String>,
    pub endpoint: String,
    pub store: String,
    /// Records that are neither deleted nor expired.
    pub records: Option<usize>,
    pub pending_embeddings: Option<usize>,
    /// How many runs of git and parses of cited files are queued or under way.
    pub pending_work: Option<usize>,
}

/// The one line that a starting daemon writes to the client that started it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartReport {
    Ready,
    /// Another daemon holds the store.
    Busy,
    Failed(Error),
}

/// The body of every HTTP reply that is not a success, and of every failed tool call.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorBody {
    /// Always false.
    #[serde(default)]
    pub ok: bool,
    pub error: Error,
}

impl From<Error> for ErrorBody {
    fn from(error: Error) -> Self {
        Self { ok: false, error }
    }
}

/// Whether `version` is a later release than `other`. An unreadable version is never later.
pub fn is_newer(version: &str, other: &str) -> bool {
    matches!(
        (semver::Version::parse(version), semver::Version::parse(other)),
        (Ok(version), Ok(other)) if version > other
    )
}
