//! Replaces the whole log in one step, for compaction and purging.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use waymark_protocol::{
    Error, IoContext, Record, Result, json,
    paths::{private_file, real_path, remove_if_present},
};

use super::{Snapshot, Store, Viewer, log::Log};

/// A log, or a copy of one, being written beside the file it is to be. Dropping it changes nothing.
pub struct FileDraft {
    pub(super) path: PathBuf,
    target: PathBuf,
    out: BufWriter<File>,
}

impl Store {
    /// Replaces the log with what `fill` puts into the draft. Readers are served from the old store
    /// meanwhile and writers wait. A crash leaves the old log or the new one.
    pub fn rewrite<T>(
        &self,
        viewer: &Viewer,
        fill: impl FnOnce(&Snapshot<'_>, &mut FileDraft) -> Result<T>,
    ) -> Result<T> {
        let _upkeep = self.begin_upkeep();
        let mut writer = self.exclusive()?;
        self.reconcile(&mut writer)?;
        let mut draft = FileDraft::beside(&self.paths.log())?;
        // Whoever asks, the new log is made from all records as they are stored.
        let viewer = Viewer::unbound(viewer.now);
        let filled = self.read_committed(&viewer, |snapshot| fill(snapshot, &mut draft))?;
        draft.sync()?;
        let index = self.build_index(&Log::open(&draft.path)?)?;
        if !self.agrees_with_log() {
            drop(index);
            super::index::remove(&super::index::draft_in(self.paths.dir()))?;
            return Err(edited_meanwhile());
        }
        self.swap_index(&mut writer, index, || draft.replace_target())?;
        *self.agreed.lock() = super::FileStamp::of(&self.paths.log());
        self.announce_change();
        Ok(filled)
    }

    /// Runs `work` while writers wait, so that the log holds whole batches and stays as it is.
    pub fn with_writes_paused<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _upkeep = self.begin_upkeep();
        let mut writer = self.exclusive()?;
        self.reconcile(&mut writer)?;
        work()
    }
}

impl FileDraft {
    pub fn path_for(file: &Path) -> PathBuf {
        file.with_added_extension("draft")
    }

    pub fn beside(target: &Path) -> Result<Self> {
        // If the target is a link, the file it leads to is replaced and the link stays.
        let target = real_path(target)?;
        let path = Self::path_for(&target);
        let file = private_file().create(true).write(true).truncate(true).open(&path);
        Ok(Self {
            out: BufWriter::with_capacity(256 << 10, file.cannot("create", &path)?),
            path,
            target,
        })
    }

    pub fn keep(&mut self, record: &Record) -> Result<()> {
        self.keep_line(json::to_string(record)?.as_bytes())
    }

    pub fn keep_line(&mut self, line: &[u8]) -> Result<()> {
        self.out
            .write_all(line)
            .and_then(|()| self.out.write_all(b"\n"))
            .cannot("write", &self.path)
    }

    /// Keeps all the lines of a file, and ends the last one if it is open.
    pub fn keep_file(&mut self, path: &Path) -> Result<()> {
        let mut file = File::open(path).cannot("read", path)?;
        if io::copy(&mut file, &mut self.out).cannot("write", &self.path)? == 0 {
            return Ok(());
        }
        let mut last = [0];
        file.seek(SeekFrom::End(-1))
            .and_then(|_| file.read_exact(&mut last))
            .cannot("read", path)?;
        if last == *b"\n" { Ok(()) } else { self.keep_line(b"") }
    }

    /// Syncs the draft and puts it in its place.
    pub fn finish(mut self) -> Result<()> {
        self.sync()?;
        self.replace_target()
    }

    pub(super) fn sync(&mut self) -> Result<()> {
        self.out.flush().and_then(|()| self.out.get_ref().sync_all()).cannot("write", &self.path)
    }

    fn replace_target(self) -> Result<()> {
        super::swap::rename(&self.path, &self.target)
    }
}

impl Drop for FileDraft {
    fn drop(&mut self) {
        let _ = remove_if_present(&self.path);
    }
}

pub(super) fn edited_meanwhile() -> Error {
    Error::conflict("memory.jsonl was edited meanwhile, so nothing was changed")
        .hint("run the command again")
}

/// Removes what a crash during a rewrite left behind.
pub(super) fn remove_stale_draft(log: &Path) -> Result<()> {
    remove_if_present(&FileDraft::path_for(&real_path(log)?))
}
