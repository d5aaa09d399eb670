//! The lock that makes one process a store's only daemon.

use std::{
    fs::File,
    path::PathBuf,
    time::{Duration, Instant},
};

use waymark_protocol::{Result, StorePaths, paths};

use super::FileStamp;

/// The system releases it when the process ends, however that happens.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// `None` if another daemon still holds it after `timeout`.
    pub fn take(store: &StorePaths, timeout: Duration) -> Result<Option<Self>> {
        store.create()?;
        let path = store.daemon_lock();
        let started = Instant::now();
        loop {
            match paths::try_lock(&path)? {
                Some(file) => {
                    // A full disk must not keep the daemon from serving what it has.
                    let _ =
                        paths::write_private(&store.daemon_pid(), &std::process::id().to_string());
                    return Ok(Some(Self { file, path }));
                }
                None if started.elapsed() >= timeout => return Ok(None),
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    /// Whether the file is gone or is another by now, in which case it keeps nobody out.
    pub(super) fn is_orphaned(&self) -> bool {
        let held = self.file.metadata().ok().map(|held| FileStamp::from(&held));
        !held
            .zip(FileStamp::of(&self.path))
            .is_some_and(|(held, on_disk)| held.is_same_file(&on_disk))
    }
}
