//! Where a call of one of Waymark's tools comes from. Claude Code tells its hooks and not its
//! servers, which stay in the folder that it was started in, so the hook before the call leaves a note.

use std::{fs, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use waymark_protocol::{Result, SessionId, StorePaths, ids, json};

use crate::{state_dir, write_whole};

/// The note of a call that the person refused is never taken.
const LIFETIME: Duration = Duration::from_hours(24);

#[derive(Debug, Serialize, Deserialize)]
pub struct CallOrigin {
    pub session: SessionId,
    pub folder: Option<PathBuf>,
}

pub fn note(store: &StorePaths, call_id: &str, origin: &CallOrigin) -> Result<()> {
    for note in fs::read_dir(dir(store)).into_iter().flatten().flatten() {
        let age = note.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(note.path());
        }
    }
    write_whole(&file(store, call_id), json::to_string(origin)?.as_bytes())
}

pub fn take(store: &StorePaths, call_id: &str) -> Option<CallOrigin> {
    let file = file(store, call_id);
    let bytes = fs::read(&file).ok()?;
    let _ = fs::remove_file(file);
    json::parse(&bytes).ok()
}

fn dir(store: &StorePaths) -> PathBuf {
    state_dir(store).join("calls")
}

fn file(store: &StorePaths, call_id: &str) -> PathBuf {
    dir(store).join(ids::derived_id([call_id]))
}
