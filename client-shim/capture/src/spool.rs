//! Where events wait while the daemon cannot take them: one redacted file each, up to a bound.
//!
//! An event names its own record, so one that is delivered twice is saved once.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use waymark_protocol::{
    Caller, Error, IoContext, Result, Settings, StorePaths, ids, json,
    ops::hooks::{HookEvent, Moment},
    paths,
    settings::Overrides,
};

pub const MAX_EVENTS: usize = 2_000;
pub const MAX_BYTES: u64 = 16 << 20;

/// The caller's other settings have no bearing on capture, and may be keys.
const KEPT_SETTINGS: [&str; 4] =
    ["namespace", "capture", "capture_exclude", "capture_tool_outputs"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spooled {
    pub caller: Caller,
    pub event: HookEvent,
}

pub fn dir(store: &StorePaths) -> PathBuf {
    store.dir().join("spool")
}

/// The files of the events that wait, oldest first.
pub fn waiting(store: &StorePaths) -> Vec<PathBuf> {
    files(store, "json")
}

/// Removes what hooks were still writing when they were ended.
pub fn remove_unfinished(store: &StorePaths) -> Result<()> {
    let is_abandoned = |file: &PathBuf| {
        let age = file.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
        matches!(age, Ok(Ok(age)) if age > Duration::from_secs(60))
    };
    files(store, "tmp")
        .into_iter()
        .filter(is_abandoned)
        .try_for_each(|file| paths::remove_if_present(&file))
}

fn files(store: &StorePaths, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir(store)).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    files
}

impl Spooled {
    pub fn new(caller: &Caller, event: &HookEvent, settings: &Settings) -> Self {
        let mut overrides = Overrides::default();
        for (name, value) in
            caller.overrides.iter().filter(|(name, _)| KEPT_SETTINGS.contains(name))
        {
            overrides.set(name, value);
        }
        let mut event = event.clone();
        waymark_redact::redact_in_place(&mut event.text);
        if let Some(tool) = &mut event.tool {
            crate::reduce(tool, settings.capture_tool_outputs);
        }
        Self { caller: Caller { overrides, ..caller.clone() }, event }
    }

    pub fn read(file: &Path) -> Result<Self> {
        json::parse(&fs::read(file).cannot("read", file)?)
    }

    /// Adds the event to the spool and gives its file.
    pub fn write(&self, store: &StorePaths) -> Result<PathBuf> {
        let json = json::to_string(self)?;
        // Tool calls are many and matter least, so they may fill only half.
        let share = if self.event.moment == Moment::Tool { 2 } else { 1 };
        let others = waiting(store);
        let used: u64 = others.iter().flat_map(fs::metadata).map(|found| found.len()).sum();
        if others.len() >= MAX_EVENTS / share || used + json.len() as u64 > MAX_BYTES / share as u64
        {
            return Err(Error::too_large("the spool is full, so new events are dropped")
                .hint("run `waymark daemon start`, which saves those that wait or says why not"));
        }
        let name = format!("{:015}-{}.json", self.event.at.millis(), ids::random_hex(4)?);
        let file = dir(store).join(name);
        crate::write_whole(&file, json.as_bytes())?;
        Ok(file)
    }
}
