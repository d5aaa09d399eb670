//! Sizes past which input is refused or output is shortened.

use crate::Error;

/// Bytes of text in one record.
pub const TEXT_BYTES: usize = 1 << 20;
/// Tags that a caller may put on one record.
pub const TAGS: usize = 64;
/// Characters in one tag, namespace or source.
pub const LABEL_CHARS: usize = 256;
/// Bytes in one request.
pub const REQUEST_BYTES: usize = 8 << 20;
/// Bytes in one state of a record as JSON, so that it fits a request when it arrives by sync.
pub const RECORD_BYTES: usize = 7 << 20;
/// Levels of nesting in JSON.
pub(crate) const JSON_DEPTH: usize = 64;
/// Earlier versions that a record keeps.
pub const HISTORY: usize = 50;
/// Bytes of context that a hook injects.
pub const HOOK_CONTEXT_BYTES: usize = 8_000;

pub fn request_too_large() -> Error {
    Error::too_large("the request is larger than the limit of 8 MiB")
        .hint("send less in one call; `waymark import` streams large files")
}

/// Refuses a record's text if it is past [`TEXT_BYTES`].
pub fn check_text(text: &str) -> Result<(), Error> {
    if text.len() <= TEXT_BYTES {
        return Ok(());
    }
    let size = text.len();
    Err(Error::too_large(format!("`text` is {size} bytes, over the limit of 1 MiB a record"))
        .hint("save a summary, or split it into several records"))
}
