//! Saves the events that wait in the spool.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use notify::{RecursiveMode, Watcher};
use parking_lot::Mutex;
use waymark_capture::spool::{self, Spooled};
use waymark_engine::store::FileStamp;
use waymark_protocol::{Caller, Channel, Error, ErrorCode, Result, json, paths};

use super::event::Event;
use crate::{call::Call, daemon::Daemon};

/// So many events share one write.
const BATCH: usize = 64;
/// How soon to look again while the store takes no writes, or the spool cannot be watched.
const RETRY: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Replay {
    alone: Mutex<()>,
    is_failing: AtomicBool,
    wake: OnceLock<mpsc::SyncSender<()>>,
}

pub(in crate::features) fn start(daemon: &Arc<Daemon>) {
    let daemon = Arc::clone(daemon);
    if let Err(error) = thread::Builder::new().name("spool".into()).spawn(move || follow(&daemon)) {
        tracing::warn!(%error, "cannot follow the spool");
    }
}

pub(super) fn wake(daemon: &Daemon) {
    if let Some(wake) = daemon.state::<Replay>().wake.get() {
        // A full channel means that a call is waiting already.
        let _ = wake.try_send(());
    }
}

/// Whether the last attempt to save the spool failed.
pub(super) fn is_failing(daemon: &Daemon) -> bool {
    daemon.state::<Replay>().is_failing.load(Ordering::SeqCst)
}

fn follow(daemon: &Arc<Daemon>) {
    let (changed, changes) = mpsc::sync_channel(1);
    let signal = daemon.state::<Replay>().wake.get_or_init(|| changed).clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Our own reads would otherwise wake us.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = signal.try_send(());
        }
    });
    let dir = spool::dir(daemon.store.paths());
    while !daemon.store.is_deleted() {
        // Asked for each time, because the folder may have been removed. Its parent is not made again.
        let is_watched = make_private(&dir)
            && watcher
                .as_mut()
                .is_ok_and(|watcher| watcher.watch(&dir, RecursiveMode::NonRecursive).is_ok());
        let drained = save_waiting(daemon)
            .inspect_err(|error| tracing::warn!(code = ?error.code, "cannot save spooled events"));
        if is_watched && drained.is_ok() {
            let _ = changes.recv();
        } else {
            let _ = changes.recv_timeout(RETRY);
        }
        if !dir.is_dir() {
            // The whole store may be on its way out.
            thread::sleep(RETRY);
        }
    }
}

fn make_private(dir: &Path) -> bool {
    dir.is_dir()
        || (dir.parent().is_some_and(Path::is_dir) && paths::create_private_dir(dir).is_ok())
}

/// Saves the events that are in the spool now, oldest first.
pub(in crate::features) fn save_waiting(daemon: &Arc<Daemon>) -> Result<()> {
    let replay = daemon.state::<Replay>();
    let store = &daemon.store;
    let _alone = replay.alone.lock();
    let files = spool::waiting(store.paths());
    let saved = files.chunks(BATCH).try_for_each(|batch| {
        save_batch(daemon, batch).or_else(|error| match error.code {
            ErrorCode::IndexDamaged => store.rebuild().and_then(|()| save_batch(daemon, batch)),
            _ => Err(error),
        })
    });
    replay.is_failing.store(saved.is_err(), Ordering::SeqCst);
    saved.and_then(|()| spool::remove_unfinished(store.paths()))
}

/// A file is removed only after its event is on disk. A crash in between has it read again, which
/// saves nothing more.
fn save_batch(daemon: &Arc<Daemon>, files: &[PathBuf]) -> Result<()> {
    let mut events = Vec::new();
    for file in files {
        let stamp = FileStamp::of(file);
        match read(daemon, file) {
            Ok(event) => events.push((file, stamp, event)),
            // Its hook got an answer after all.
            Err(_) if !file.exists() => {}
            Err(error) => give_up(error).and_then(|()| paths::remove_if_present(file))?,
        }
    }
    if events.is_empty() {
        return Ok(());
    }
    let caller = Caller { channel: Channel::Hook, ..Caller::default() };
    Call::background(daemon, caller)?.write(|changes| {
        // A purge may have changed a file while this write waited. What is left of it is read again.
        events.retain(|(file, stamp, _)| FileStamp::of(file) == *stamp);
        events.iter().try_for_each(|(_, _, event)| event.put(changes).or_else(give_up))
    })?;
    for (file, _, event) in events {
        event.note_captured(daemon.store.paths());
        paths::remove_if_present(file)?;
    }
    Ok(())
}

/// A file holds records if the daemon wrote it, and the bare event if a hook did.
fn read(daemon: &Arc<Daemon>, file: &Path) -> Result<Event> {
    let bytes = std::fs::read(file).unwrap_or_default();
    json::parse(&bytes).or_else(|_| {
        let Spooled { caller, event } = Spooled::read(file)?;
        super::take_late(&Call::background(daemon, caller)?, &event)
    })
}

/// Drops an event, unless the fault is the store's and may pass.
fn give_up(error: Error) -> Result<()> {
    if matches!(error.code, ErrorCode::Storage | ErrorCode::Unavailable | ErrorCode::IndexDamaged) {
        return Err(error);
    }
    tracing::warn!(code = ?error.code, "dropped a spooled event that cannot be saved");
    Ok(())
}
