//! `memory.jsonl` as a file: appending durably, and telling whether someone else changed it.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use waymark_protocol::{IoContext, Result, paths::private_file};

const READ_BUFFER: usize = 256 << 10;

pub(super) struct Log {
    path: PathBuf,
    file: File,
}

/// A stretch of the log from its start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Extent {
    pub(super) bytes: u64,
    pub(super) lines: u64,
    pub(super) checksum: u32,
    /// Whether its last line has no line break.
    pub(super) ends_open: bool,
}

/// A file's identity, size and times. If none has changed, neither has the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileStamp {
    identity: (u64, u64),
    size: u64,
    modified: Option<SystemTime>,
    /// Unlike `modified`, an editor or `cp -p` cannot set this back.
    changed: (i64, i64),
}

impl Log {
    /// Opens the log, making it if there is none.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let is_new = !path.exists();
        let file =
            private_file().create(true).read(true).append(true).open(path).cannot("open", path)?;
        if is_new {
            sync_parent(path)?;
        }
        #[cfg(unix)]
        if let Err(error) = close_to_others(&file) {
            tracing::warn!(%error, "other users can read the log");
        }
        Ok(Self { path: path.to_path_buf(), file })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn stamp(&self) -> Result<FileStamp> {
        Ok(FileStamp::from(&self.file.metadata().cannot("read", &self.path)?))
    }

    pub(super) fn reader_at(&self, offset: u64) -> Result<BufReader<&File>> {
        let mut reader = BufReader::with_capacity(READ_BUFFER, &self.file);
        reader.seek(SeekFrom::Start(offset)).cannot("read", &self.path)?;
        Ok(reader)
    }

    /// Whether the log still begins with `extent`, and anything after it starts on a new line.
    pub(super) fn continues(&self, extent: Extent) -> Result<bool> {
        let mut reader = self.reader_at(0)?.take(extent.bytes);
        let mut checksum = crc32fast::Hasher::new();
        loop {
            let chunk = reader.fill_buf().cannot("read", &self.path)?;
            if chunk.is_empty() {
                break;
            }
            checksum.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        let is_whole = reader.limit() == 0 && checksum.finalize() == extent.checksum;
        let next = reader.get_mut().fill_buf().cannot("read", &self.path)?.first();
        Ok(is_whole && !(extent.ends_open && next.is_some_and(|byte| *byte != b'\n')))
    }

    /// Appends and syncs. On failure nothing of `bytes` stays in the log.
    pub(super) fn append(&self, bytes: &[u8]) -> Result<()> {
        let before = self.stamp()?.size;
        (&self.file)
            .write_all(bytes)
            .and_then(|()| self.file.sync_data())
            .cannot("save to", &self.path)
            .inspect_err(|_| self.take_back(before))
    }

    /// Removes a write that will not be acknowledged. If even that fails, the next check of the log
    /// finds the lines and reads them like any others.
    pub(super) fn take_back(&self, length: u64) {
        if let Err(error) = self.truncate(length) {
            tracing::error!(%error, "a failed write is still in the log");
        }
    }

    pub(super) fn truncate(&self, length: u64) -> Result<()> {
        // On Windows a handle that appends may not change the length.
        let cut = |file: File| file.set_len(length).and_then(|()| file.sync_data());
        File::options().write(true).open(&self.path).and_then(cut).cannot("shorten", &self.path)
    }
}

impl Extent {
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        let Some(last) = bytes.last() else { return };
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        checksum.update(bytes);
        self.checksum = checksum.finalize();
        self.bytes += bytes.len() as u64;
        self.lines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.ends_open = *last != b'\n';
    }
}

impl FileStamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::from(&metadata))
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn is_same_file(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            ((metadata.dev(), metadata.ino()), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(windows)]
        let (identity, changed) = ((0, 0), (0, 0));
        Self { identity, size: metadata.len(), modified: metadata.modified().ok(), changed }
    }
}

/// A log that was adopted, restored or saved by an editor may be open to other users.
#[cfg(unix)]
fn close_to_others(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match file.metadata()?.permissions().mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => file.set_permissions(fs::Permissions::from_mode(mode & 0o700)),
    }
}

/// Makes a file's creation or renaming survive a power cut.
pub(super) fn sync_parent(path: &Path) -> Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(windows) {
        return Ok(());
    }
    let Some(dir) = path.parent() else { return Ok(()) };
    match File::open(dir).and_then(|dir| dir.sync_all()) {
        // Some network file systems cannot sync a folder.
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) =>
        {
            Ok(())
        }
        result => result.cannot("sync", dir),
    }
}
