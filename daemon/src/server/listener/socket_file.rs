//! Notices when the socket's file is deleted or replaced, as by a cleaner of `/tmp`.

use std::{
    fs,
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// How often to look where the system has no watcher to spare.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

pub(super) struct SocketFile {
    path: PathBuf,
    identity: Option<(u64, u64)>,
    touched: Arc<Notify>,
    watcher: Option<RecommendedWatcher>,
}

impl SocketFile {
    pub(super) fn watch(path: &Path) -> Self {
        let identity = identity(path);
        let touched = Arc::new(Notify::new());
        let signal = Arc::clone(&touched);
        let socket = path.to_path_buf();
        let on_event = move |event: notify::Result<Event>| {
            // By name, since macOS reports `/tmp` as `/private/tmp`.
            let is_on_the_way = |path: &PathBuf| socket.iter().any(|name| path.ends_with(name));
            if event
                .map_or(true, |event| event.need_rescan() || event.paths.iter().any(is_on_the_way))
            {
                signal.notify_one();
            }
        };
        let kinds = EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
        let watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(kinds))
            .and_then(|mut watcher| {
                watcher.watch(path.parent().unwrap_or(path), RecursiveMode::NonRecursive)?;
                Ok(watcher)
            });
        Self { path: path.to_path_buf(), identity, touched, watcher: watcher.ok() }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the path still leads to the socket.
    pub(super) fn is_in_place(&self) -> bool {
        self.identity.is_some() && identity(&self.path) == self.identity
    }

    /// Whether the path leads to another socket. While we hold the store, only a manager makes one.
    pub(super) fn is_taken_over(&self) -> bool {
        !self.is_in_place()
            && fs::metadata(&self.path).is_ok_and(|file| file.file_type().is_socket())
    }

    pub(super) async fn lost(&self) {
        while self.is_in_place() {
            match self.watcher {
                Some(_) => self.touched.notified().await,
                None => tokio::time::sleep(LOOK_AGAIN).await,
            }
        }
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}
