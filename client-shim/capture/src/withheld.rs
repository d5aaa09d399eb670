//! Which session each prompt belongs to that was kept out of capture.
//!
//! A fork may copy a session's lines without naming it, and outlive its transcript. The prompts' ids
//! are then all that shows whose they were. Nothing of their text is kept. No line is ever removed,
//! because such a fork may be imported at any time.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::PathBuf,
};

use waymark_protocol::{IoContext, Result, StorePaths, json, paths};

use crate::state_dir;

pub fn note(store: &StorePaths, prompt_id: &str, session: &str) -> Result<()> {
    // The line break comes first, so that a write that was cut short spoils no later one.
    let line = format!("\n{}", json::to_string(&(prompt_id, session))?);
    paths::create_private_dir(&state_dir(store))?;
    let path = file(store);
    let opened = paths::private_file().create(true).append(true).open(&path);
    opened.and_then(|mut file| file.write_all(line.as_bytes())).cannot("write", &path)
}

/// The sessions, by the id of the prompt.
pub fn read(store: &StorePaths) -> Result<HashMap<String, String>> {
    let path = file(store);
    let bytes = match fs::read(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.cannot("read", &path)?,
    };
    Ok(bytes.split(|byte| *byte == b'\n').flat_map(json::parse::<(String, String)>).collect())
}

fn file(store: &StorePaths) -> PathBuf {
    state_dir(store).join("withheld-prompts")
}
