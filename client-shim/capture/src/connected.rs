//! Where the connected harnesses keep their files. The installer notes it, because the daemon has
//! none of the variables that move those folders.

use std::{fs, path::PathBuf};

use waymark_protocol::{Harness, Result, StorePaths, json, paths};

use crate::{state_dir, write_whole};

pub fn add(store: &StorePaths, harness: Harness) -> Result<()> {
    write_whole(&file(store, harness), json::to_string(&harness.folder()?)?.as_bytes())
}

pub fn remove(store: &StorePaths, harness: Harness) -> Result<()> {
    paths::remove_if_present(&file(store, harness))
}

/// The harness's folder, if it is connected.
pub fn folder(store: &StorePaths, harness: Harness) -> Option<PathBuf> {
    json::parse(&fs::read(file(store, harness)).ok()?).ok()
}

fn file(store: &StorePaths, harness: Harness) -> PathBuf {
    state_dir(store).join(format!("{}.connected", harness.name()))
}
