//! The one error shape that the command line, HTTP and MCP all report.

use std::{io, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// The next step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidInput,
    TooLarge,
    NotFound,
    /// The record is not in a state that allows the operation.
    Conflict,
    Forbidden,
    /// A file could not be read or written.
    Storage,
    /// The index is unreadable. The daemon rebuilds it and tries again before it reports this.
    IndexDamaged,
    /// The daemon cannot be reached or started.
    Unavailable,
    /// The daemon is older than the client and did not run the request.
    Outdated,
    /// A program or service that a client step relies on failed.
    External,
    /// A fault in Waymark, or a code from a later release.
    #[serde(other)]
    Internal,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::TooLarge, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unavailable, message)
    }

    pub fn external(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::External, message)
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, format!("internal error: {cause}"))
            .hint("this is a bug in Waymark; `waymark daemon logs` may say more")
    }

    /// A failed file operation. `action` completes "cannot …", as in "read".
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => "make room on that disk and try again",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check its owner and permissions, and that the disk is writable"
            }
            _ => "check the path and try again",
        };
        Self::new(ErrorCode::Storage, format!("cannot {action} {}: {cause}", path.display()))
            .hint(hint)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl ErrorCode {
    pub fn http_status(self) -> http::StatusCode {
        use http::StatusCode as Status;
        match self {
            Self::InvalidInput => Status::BAD_REQUEST,
            Self::TooLarge => Status::PAYLOAD_TOO_LARGE,
            Self::NotFound => Status::NOT_FOUND,
            Self::Conflict | Self::Outdated => Status::CONFLICT,
            Self::Forbidden => Status::FORBIDDEN,
            Self::Unavailable => Status::SERVICE_UNAVAILABLE,
            Self::External => Status::BAD_GATEWAY,
            Self::Storage | Self::IndexDamaged | Self::Internal => Status::INTERNAL_SERVER_ERROR,
        }
    }
}

/// Names the file and the action in an I/O error: `fs::read(path).cannot("read", path)`.
pub trait IoContext<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }
}
