//! The store's files other than the log and its index, and taking purged text out of them.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use waymark_engine::store::FileDraft;
use waymark_protocol::{
    Error, IoContext, Record, Result, StorePaths, Timestamp, json, model,
    ops::upkeep::Scrubbed,
    paths::{real_path, remove_if_present},
};

use super::erasure::Erasure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SyncCache {
    Remove,
    /// A sync may be using it, and cleans it when it passes the purge on.
    Keep,
}

/// The files by what can be done with them.
#[derive(Default)]
pub(super) struct StoreFiles {
    texts: Vec<PathBuf>,
    /// What cannot be searched but is made again when needed: Pathmark's index, and git's objects for sync.
    caches: Vec<PathBuf>,
    binaries: Vec<PathBuf>,
    opaque: Vec<PathBuf>,
}

impl StoreFiles {
    pub(super) fn of(paths: &StorePaths, cache: SyncCache) -> Result<Self> {
        let log = real_path(&paths.log())?;
        let own =
            [paths.log(), FileDraft::path_for(&log), log, paths.config(), model::folder(paths)];
        let mut files = Self::default();
        let mut folders = vec![paths.dir().to_path_buf()];
        while let Some(folder) = folders.pop() {
            let Ok(entries) = fs::read_dir(&folder) else {
                files.opaque.push(folder);
                continue;
            };
            for entry in entries {
                let entry = entry.cannot("list", &folder)?;
                let path = entry.path();
                let name = entry.file_name().to_string_lossy().into_owned();
                let Ok(kind) = entry.file_type() else { continue };
                let is_sync_cache = path == paths.dir().join("sync").join("cache");
                if own.contains(&path)
                    || (is_sync_cache && cache == SyncCache::Keep)
                    || name.starts_with("memory.index.w")
                    || name.ends_with(".lock")
                {
                    continue;
                }
                if kind.is_symlink() || name.ends_with(".git") {
                    files.opaque.push(path);
                } else if name.starts_with("memory.index.") || is_sync_cache {
                    files.caches.push(path);
                } else if kind.is_dir() {
                    folders.push(path);
                } else if kind.is_file() && files.classify(path.clone()).is_err() {
                    files.opaque.push(path);
                }
            }
        }
        files.texts.sort();
        Ok(files)
    }

    pub(super) fn each_record(&self, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        self.texts.iter().try_for_each(|file| {
            each_line(file, |line| Record::parse(line).map_or(Ok(()), &mut visit))
        })
    }

    /// Cleans the files, or only finds them. One that cannot be cleaned is named, and stops no other.
    pub(super) fn clean(self, erasure: &Erasure, now: Timestamp, apply: bool, into: &mut Scrubbed) {
        let cleaner = Cleaner { erasure, now };
        let mut report = |file: PathBuf, cleaned: Result<bool>| match cleaned {
            Ok(true) => into.files.push(file),
            Ok(false) => {}
            Err(_) => into.not_scrubbed.push(file),
        };
        for file in self.texts {
            let cleaned = match cleaner.finds_copy(&file) {
                Ok(true) if apply => cleaner.rewrite(&file).map(|()| true),
                found => found,
            };
            report(file, cleaned);
        }
        for cache in self.caches {
            let removed = match (apply, cache.is_dir()) {
                (false, _) => Ok(()),
                (true, true) => fs::remove_dir_all(&cache).cannot("remove", &cache),
                (true, false) => remove_if_present(&cache),
            };
            report(cache, removed.map(|()| true));
        }
        let may_hold_copy = |file: &PathBuf| cleaner.finds_copy(file).unwrap_or(true);
        into.not_scrubbed
            .extend(self.binaries.into_iter().filter(may_hold_copy).chain(self.opaque));
    }

    fn classify(&mut self, path: PathBuf) -> Result<()> {
        let Some(file) = open(&path)? else { return Ok(()) };
        let mut start = Vec::new();
        file.take(1024).read_to_end(&mut start).cannot("read", &path)?;
        let is_encrypted = start.starts_with(br#"{"format":"pathmark-encrypted"#);
        let is_utf16 = matches!(start[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let is_packed = start.starts_with(b"\x1F\x8B") || start.starts_with(b"PK\x03\x04");
        if is_encrypted || is_utf16 || is_packed {
            self.opaque.push(path);
        } else if start.contains(&0) && path.extension().is_none_or(|ending| ending != "jsonl") {
            self.binaries.push(path);
        } else {
            self.texts.push(path);
        }
        Ok(())
    }
}

struct Cleaner<'a> {
    erasure: &'a Erasure,
    now: Timestamp,
}

impl Cleaner<'_> {
    fn finds_copy(&self, file: &Path) -> Result<bool> {
        let mut found = false;
        each_line(file, |line| {
            found = found || self.replacement(line)?.is_some();
            Ok(())
        })?;
        Ok(found)
    }

    fn rewrite(&self, file: &Path) -> Result<()> {
        let mut draft = FileDraft::beside(file)?;
        each_line(file, |line| {
            draft.keep_line(self.replacement(line)?.as_ref().map_or(line, String::as_bytes))
        })?;
        draft.finish()
    }

    /// `None` if the line may stay as it is.
    fn replacement(&self, line: &[u8]) -> Result<Option<String>> {
        let Ok(mut record) = Record::parse(line) else {
            return Ok(self.erasure.quotes.cut_from_line(line));
        };
        if record.meta.purged {
            Ok(None)
        } else if self.erasure.is_purged(&record.id) {
            json::to_string(&record.tombstone(self.now)).map(Some)
        } else {
            self.erasure.clean(&mut record).then(|| json::to_string(&record)).transpose()
        }
    }
}

fn each_line(path: &Path, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let Some(file) = open(path)? else { return Ok(()) };
    BufReader::new(file).split(b'\n').try_for_each(|line| visit(&line.cannot("read", path)?))
}

/// `None` if the file has gone since it was listed, as a spooled event does.
fn open(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause)),
    }
}
