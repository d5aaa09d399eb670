//! Ids as a person reads and types them: by their first characters.

use std::io::{IsTerminal, stdout};

use waymark_protocol::{
    ErrorCode, RecordView, Result,
    ops::{
        daily::{ResolveId, ResolvedId},
        memory::ShowMemory,
    },
};

use crate::{context::Context, output};

const SHORT_CHARS: usize = 8;

/// The start of a random id, and all of any other, ready to be pasted into a shell. A program that reads
/// the output may keep an id, so it gets all of each.
pub(super) fn short(id: &str) -> String {
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_random = match id.split('-').collect::<Vec<_>>()[..] {
        [hash] => hash.len() >= 32 && is_hex(hash),
        // UUIDs of the other versions begin with the time.
        [start, _, version, _, _] => id.len() == 36 && is_hex(start) && version.starts_with('4'),
        _ => false,
    };
    let is_cut = is_random && stdout().is_terminal();
    output::pasteable(if is_cut { id.get(..SHORT_CHARS).unwrap_or(id) } else { id })
}

pub(super) fn resolve(context: &Context, given: &str) -> Result<ResolvedId> {
    context.call(&ResolveId { id: given.to_owned() })
}

/// The whole id. One that is not known stays as it is, for the operation to say what that means.
pub(super) fn expand(context: &Context, given: String) -> Result<String> {
    match resolve(context, &given) {
        Ok(resolved) => Ok(resolved.id.into()),
        Err(error) if error.code == ErrorCode::NotFound => Ok(given),
        Err(error) => Err(error),
    }
}

pub(super) fn record(context: &Context, resolved: &ResolvedId) -> Result<RecordView> {
    Ok(context.call(&ShowMemory { id: resolved.id.to_string() })?.record)
}
