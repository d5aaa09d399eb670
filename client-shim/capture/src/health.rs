//! Whether each harness's capture works. It is kept in small files beside the log, because the hook
//! that must report a failure is the one that cannot reach the daemon.

use std::{fs, io::Write, path::PathBuf};

use waymark_protocol::{
    Error, Harness, IoContext, Result, StorePaths, Timestamp,
    health::{CaptureHealth, Failure, FailureKind, HarnessHealth},
    json, paths, text,
};

use crate::{spool, state_dir};

const MESSAGE_CHARS: usize = 300;

pub fn read(store: &StorePaths) -> CaptureHealth {
    CaptureHealth {
        harnesses: Harness::with_hooks().map(|harness| of(store, harness)).collect(),
        spooled: spool::waiting(store).len(),
    }
}

pub fn of(store: &StorePaths, harness: Harness) -> HarnessHealth {
    let last_capture: Option<Timestamp> =
        fs::read_to_string(capture_file(store, harness)).ok().and_then(|time| time.parse().ok());
    let failure: Option<Failure> =
        fs::read(failure_file(store, harness)).ok().and_then(|bytes| json::parse(&bytes).ok());
    let failing = failure.as_ref().is_some_and(|failure| Some(failure.at) > last_capture);
    HarnessHealth { harness, last_capture, failing, failure }
}

pub fn note_capture(store: &StorePaths, harness: Harness) -> Result<()> {
    let file = capture_file(store, harness);
    let open = || paths::private_file().create(true).truncate(false).write(true).open(&file);
    let opened = match open() {
        Err(_) => paths::create_private_dir(&state_dir(store)).map(|()| open())?,
        opened => opened,
    };
    // All timestamps have the same length, so the file is overwritten in place, which is fastest.
    let now = Timestamp::now().to_string();
    opened.and_then(|mut opened| opened.write_all(now.as_bytes())).cannot("write", &file)
}

/// `at` is when the hook began, so that an event that was saved late does not count as failing.
pub fn note_failure(
    store: &StorePaths,
    harness: Harness,
    kind: FailureKind,
    error: &Error,
    at: Timestamp,
) -> Result<()> {
    let health = of(store, harness);
    let fix = error.hint.as_deref().unwrap_or("see `waymark daemon logs`");
    let mut failure = Failure {
        kind,
        since: at,
        at,
        count: 1,
        cause: text::preview(&error.message, MESSAGE_CHARS),
        fix: text::preview(fix, MESSAGE_CHARS),
        mentioned: false,
    };
    if health.failing
        && let Some(earlier) = health.failure
    {
        let (since, count) = (earlier.since, earlier.count.saturating_add(1));
        failure = match kind < earlier.kind {
            true => Failure { at, count, ..earlier },
            // That events are now being lost is news, even to someone who knows of the outage.
            false => {
                let is_news = kind == FailureKind::Lost && earlier.kind != kind;
                Failure { since, count, mentioned: earlier.mentioned && !is_news, ..failure }
            }
        };
    }
    save(store, harness, &failure)
}

pub fn note_mentioned(store: &StorePaths, harness: Harness, failure: &Failure) -> Result<()> {
    save(store, harness, &Failure { mentioned: true, ..failure.clone() })
}

fn save(store: &StorePaths, harness: Harness, failure: &Failure) -> Result<()> {
    crate::write_whole(&failure_file(store, harness), json::to_string(failure)?.as_bytes())
}

fn capture_file(store: &StorePaths, harness: Harness) -> PathBuf {
    state_dir(store).join(format!("{}.captured", harness.name()))
}

fn failure_file(store: &StorePaths, harness: Harness) -> PathBuf {
    state_dir(store).join(format!("{}.failure.json", harness.name()))
}
