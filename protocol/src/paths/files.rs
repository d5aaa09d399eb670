//! Making, locking, replacing and removing files that are closed to other users.

use std::{fs, io, path::Path, thread, time::Duration};

use crate::{Error, IoContext, Result};

/// Makes a folder and its parents, closed to other users.
pub fn create_private_dir(dir: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(dir).cannot("create", dir)
}

/// Options under which a file that is created is closed to other users.
pub fn private_file() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Whether `dir` is a real folder that belongs to this user and admits nobody else.
#[cfg(unix)]
pub fn is_private_dir(dir: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::symlink_metadata(dir).is_ok_and(|found| {
        found.is_dir()
            && found.uid() == rustix::process::geteuid().as_raw()
            && found.mode() & 0o077 == 0
    })
}

/// Opens a lock file and takes it, or gives `None` if another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<fs::File>> {
    let file =
        private_file().create(true).truncate(false).write(true).open(path).cannot("open", path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
    }
}

/// Whether a lock file may be held: false only if it is certainly not.
pub fn may_be_locked(path: &Path) -> bool {
    match fs::File::open(path) {
        Ok(file) => file.try_lock_shared().is_err(),
        Err(cause) => {
            !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        }
    }
}

/// Writes a small file that is closed to other users.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    let file = private_file().create(true).write(true).truncate(true).open(path);
    file.and_then(|mut file| io::Write::write_all(&mut file, content.as_bytes()))
        .cannot("write", path)
}

/// Runs a step that replaces a file. Windows refuses that while another program, such as a virus
/// scanner, has the file open, so there it is tried again for two seconds.
pub fn replace_patiently<T>(mut replace: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let retries = if cfg!(windows) { 200 } else { 0 };
    for _ in 0..retries {
        match replace() {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    replace()
}

/// Removes a file that may not exist.
pub fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", path, &cause))
        }
        _ => Ok(()),
    }
}
