//! Notices changes to the store's folder while no request is looking.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::{FileStamp, Store};

/// Lets a burst of changes finish, above all an `rm -r` of the store, which a refresh would undo.
const QUIET: Duration = Duration::from_millis(250);

/// Watches until the result is dropped. Without a watcher each request still checks the log itself.
pub fn watch(
    store: &Arc<Store>,
    on_deleted: impl FnOnce() + Send + 'static,
) -> Option<RecommendedWatcher> {
    let (changed, changes) = mpsc::sync_channel(1);
    let dir = store.paths.dir().to_path_buf();
    let index = store.index_file();
    let watched = [store.paths.log(), store.paths.daemon_lock(), dir.clone()];
    let on_event = move |event: notify::Result<Event>| {
        let matters = event.map_or(true, |event| match event.kind {
            EventKind::Remove(_) if event.paths.contains(&index) => true,
            _ => event.need_rescan() || event.paths.iter().any(|path| watched.contains(path)),
        });
        if matters {
            let _ = changed.try_send(());
        }
    };
    let watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(kinds()))
        .and_then(|mut watcher| watcher.watch(&dir, RecursiveMode::NonRecursive).map(|()| watcher))
        .inspect_err(|error| tracing::warn!(%error, "cannot watch the store"))
        .ok()?;

    let store = Arc::downgrade(store);
    thread::spawn(move || {
        let mut refused = None;
        while changes.recv().is_ok() {
            thread::sleep(QUIET);
            let Some(store) = store.upgrade() else { return };
            if store.is_deleted() {
                return on_deleted();
            }
            // Trying closes the log, which is an event too, so a log that failed is not tried again.
            let stamp = FileStamp::of(&store.paths.log());
            if refused != Some(stamp)
                && let Err(error) = store.refresh()
            {
                refused = Some(stamp);
                tracing::warn!(%error, "cannot follow a change to the store");
            }
        }
    });
    Some(watcher)
}

/// Reads are not watched, because the daemon's own would wake it.
fn kinds() -> EventKindMask {
    if cfg!(target_os = "linux") {
        // Linux tells when a writer closes a file, so each page written to the index need not wake us.
        EventKindMask::CORE.difference(EventKindMask::MODIFY_DATA) | EventKindMask::ACCESS_CLOSE
    } else {
        EventKindMask::CORE
    }
}
