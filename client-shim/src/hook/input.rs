//! Reads a hook's standard input.

use std::io::{self, Read};

use serde::de::DeserializeOwned;
use waymark_protocol::{Error, Result, json, text};

/// More than this could not be parsed in the time that a hook has.
const MAX_BYTES: u64 = 64 << 20;

/// `None` if there was no input.
pub(super) fn read<T: DeserializeOwned>() -> Result<Option<T>> {
    let mut stdin = io::stdin().lock();
    let mut bytes = Vec::new();
    stdin
        .by_ref()
        .take(MAX_BYTES)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(&cause.to_string()))?;
    // Reading to the end spares the harness a broken pipe.
    if io::copy(&mut stdin, &mut io::sink()).is_ok_and(|excess| excess > 0) {
        return Err(unreadable("it is over the limit of 64 MiB"));
    }
    parse(&bytes)
}

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>> {
    if bytes.trim_ascii().is_empty() {
        return Ok(None);
    }
    // The parser's own message is left out, because it may quote the input.
    serde_json::from_slice(bytes)
        .or_else(|_| json::parse(text::decode(bytes).as_bytes()))
        .map_err(|_| unreadable("it is not the JSON of a hook event"))
}

fn unreadable(cause: &str) -> Error {
    Error::invalid(format!("cannot read the hook's input: {cause}"))
        .hint("update Waymark, then run `waymark install` again")
}
