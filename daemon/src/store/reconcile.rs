//! Keeps the index in step with a log that anyone may edit, replace or restore.

use std::{fs, path::Path, thread, time::Duration};

use waymark_protocol::{Error, ErrorCode, IoContext, Result, paths};

use super::{
    FileStamp, Store,
    index::{self, Index, IndexWriter, Role},
    log::Log,
    recovery, replay,
    writer::Writer,
};

/// How long a changed log must hold still. Editors empty a file before they fill it again.
const SETTLE: Duration = Duration::from_millis(40);

impl Store {
    /// Brings in whatever changed on disk, waiting for the writer if need be.
    pub(crate) fn refresh(&self) -> Result<()> {
        let mut writer = self.exclusive()?;
        if self.index_file().exists() {
            self.reconcile(&mut writer)
        } else {
            self.rebuild_for(&mut writer)
        }
    }

    /// Throws the index away and reads the whole log again.
    pub(crate) fn rebuild(&self) -> Result<()> {
        self.rebuild_for(&mut *self.exclusive()?)
    }

    pub(super) fn load(&self) -> Result<()> {
        let mut writer = self.exclusive()?;
        super::rewrite::remove_stale_draft(&self.paths.log())?;
        index::remove(&index::draft_in(self.paths.dir()))?;
        recovery::restore_encoding(&self.paths)?;
        if self.index_file().exists() {
            match self.open_index(&mut writer) {
                Ok(()) => {}
                Err(error) if error.code == ErrorCode::IndexDamaged => tracing::warn!(%error),
                Err(error) => return Err(error),
            }
        }
        let log = Log::open(&self.paths.log())?;
        let indexed = writer.index.as_ref().map(IndexWriter::extent).unwrap_or_default();
        let is_continued = log.continues(indexed)?;
        let unread_from = if is_continued { indexed.bytes } else { 0 };
        recovery::drop_unfinished_batch(&log, unread_from, &self.paths)?;
        self.follow(&mut writer, &log, is_continued)
    }

    /// A reader need not wait for a busy writer, which looks at the log itself before it appends.
    pub(super) fn refresh_unless_busy(&self) -> Result<()> {
        if self.agrees_with_log() {
            return Ok(());
        }
        match self.writer.try_lock() {
            Some(mut writer) if writer.is_between_groups() => self.reconcile(&mut writer),
            _ => Ok(()),
        }
    }

    pub(super) fn reconcile(&self, writer: &mut Writer) -> Result<()> {
        if writer.index.is_some() && self.agrees_with_log() {
            return Ok(());
        }
        let log = self.settled_log()?;
        let indexed = writer.index.as_ref().map(IndexWriter::extent).unwrap_or_default();
        let is_continued = log.continues(indexed)?;
        self.follow(writer, &log, is_continued)
    }

    pub(super) fn agrees_with_log(&self) -> bool {
        let agreed = *self.agreed.lock();
        agreed.is_some() && agreed == FileStamp::of(&self.paths.log())
    }

    fn rebuild_for(&self, writer: &mut Writer) -> Result<()> {
        self.follow(writer, &self.settled_log()?, false)
    }

    fn settled_log(&self) -> Result<Log> {
        let path = self.paths.log();
        for _ in 0..50 {
            let before = FileStamp::of(&path);
            thread::sleep(SETTLE);
            if before == FileStamp::of(&path) {
                break;
            }
        }
        if self.is_deleted() {
            return Err(Error::unavailable("the store was deleted").hint("try again"));
        }
        recovery::restore_encoding(&self.paths)?;
        Log::open(&path)
    }

    /// Makes the index say what `log` says: by reading on if the log only grew, else from the start.
    fn follow(&self, writer: &mut Writer, log: &Log, is_continued: bool) -> Result<()> {
        let stamp = log.stamp()?;
        let caught_up = match writer.index.as_mut().filter(|_| is_continued) {
            // With nothing to read, nothing is written, so a full disk does not stop readers.
            Some(index_writer) if index_writer.extent().bytes == stamp.size() => true,
            Some(index_writer) => match replay::catch_up(log, &*self.index()?, index_writer) {
                Err(error) if error.code == ErrorCode::IndexDamaged => false,
                result => result.map(|()| true)?,
            },
            None => false,
        };
        if !caught_up {
            let draft = self.build_index(log)?;
            self.set_aside_vanished(&draft.index)?;
            self.swap_index(writer, draft, || Ok(()))?;
        }
        *self.agreed.lock() = Some(stamp);
        self.announce_change();
        Ok(())
    }

    /// Builds an index beside the one in use, which goes on serving readers.
    pub(super) fn build_index(&self, log: &Log) -> Result<DraftIndex> {
        let file = index::draft_in(self.paths.dir());
        index::remove(&file)?;
        let started = std::time::Instant::now();
        let built = Index::open(&file, Role::Draft).and_then(|(index, mut writer)| {
            replay::catch_up(log, &index, &mut writer)?;
            writer.save_keys()?;
            Ok(DraftIndex { index, writer })
        });
        tracing::info!(elapsed = ?started.elapsed(), ok = built.is_ok(), "read the whole log");
        built.inspect_err(|_| drop(index::remove(&file)))
    }

    /// Puts `draft` in the place of the index. `between` runs while there is no index on disk, so that
    /// a crash can never leave an old index beside a log that `between` replaced.
    pub(super) fn swap_index(
        &self,
        writer: &mut Writer,
        draft: DraftIndex,
        between: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (from, to) = (index::draft_in(self.paths.dir()), self.index_file());
        drop(draft.index);
        draft.writer.close_draft(&from)?;
        // Queueing for the lock would hold up new readers behind a slow one, so first wait for a gap.
        let gap = (0..2000).find_map(|_| {
            self.index.try_write().or_else(|| {
                thread::sleep(Duration::from_millis(1));
                None
            })
        });
        let mut slot = gap.unwrap_or_else(|| self.index.write());
        (*slot, writer.index, *self.agreed.lock()) = (None, None, None);
        index::remove_all_in(self.paths.dir())?;
        between()?;
        rename(&from, &to)?;
        let (index, index_writer) = Index::open(&to, Role::InUse)?;
        (*slot, writer.index) = (Some(index), Some(index_writer));
        drop(slot);
        crate::allocator::return_free_memory();
        Ok(())
    }

    fn open_index(&self, writer: &mut Writer) -> Result<()> {
        let (index, index_writer) = Index::open(&self.index_file(), Role::InUse)?;
        *self.index.write() = Some(index);
        writer.index = Some(index_writer);
        Ok(())
    }
}

pub(super) struct DraftIndex {
    index: Index,
    writer: IndexWriter,
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    paths::replace_patiently(|| fs::rename(from, to)).cannot("replace", to)?;
    super::log::sync_parent(to)
}
