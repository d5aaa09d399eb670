//! Keeps the index in step with a log that anyone may edit, replace or restore.

use std::{sync::Arc, thread, time::Duration};

use waymark_protocol::{Error, ErrorCode, Result};

use super::{
    FileStamp, Store,
    index::{self, Index, Role},
    log::{Extent, Log},
    recovery, replay,
    writer::Writer,
};

/// How long a changed log must hold still. Editors empty a file before they fill it again.
const SETTLE: Duration = Duration::from_millis(40);

/// So much of a log is indexed in a fraction of a second.
const QUICK_BYTES: u64 = 4 << 20;

impl Store {
    /// Brings in whatever changed on disk, waiting for the writer if need be.
    pub(super) fn refresh(&self) -> Result<()> {
        let mut writer = self.exclusive()?;
        if self.index_file().exists() {
            self.reconcile(&mut writer)
        } else {
            self.rebuild_for(&mut writer)
        }
    }

    /// Throws the index away and reads the whole log again.
    pub fn rebuild(&self) -> Result<()> {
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
        let indexed = writer.indexed();
        let is_continued = log.continues(indexed)?;
        let unread_from = if is_continued { indexed.bytes } else { 0 };
        recovery::drop_unfinished_batch(&log, unread_from, &self.paths)?;
        self.follow(&mut writer, &log, is_continued)
    }

    /// A reader need not wait for a busy writer, which looks at the log itself before it appends. Nor
    /// does it wait for a large change to be read: until then the old index answers.
    pub(super) fn refresh_unless_busy(&self) -> Result<()> {
        if self.agrees_with_log() {
            return Ok(());
        }
        let Some(mut writer) = self.writer.try_lock().filter(|writer| writer.is_between_groups())
        else {
            return Ok(());
        };
        let log = self.settled_log()?;
        let indexed = writer.indexed();
        let stamp = log.stamp()?;
        let is_continued = log.continues(indexed)?;
        // A log that cannot be read is tried again here, so that the caller learns why.
        if indexed.bytes == 0
            || is_quick(indexed, stamp, is_continued)
            || *self.refused.lock() == Some(stamp)
        {
            return self.follow(&mut writer, &log, is_continued);
        }
        let store = self.this.clone();
        let refresh = move || {
            if let Some(Err(error)) = store.upgrade().map(|store| store.refresh()) {
                tracing::warn!(%error, "cannot follow a change to the store");
            }
        };
        thread::Builder::new().name("refresh".into()).spawn(refresh).map_err(Error::internal)?;
        Ok(())
    }

    pub(super) fn reconcile(&self, writer: &mut Writer) -> Result<()> {
        if writer.index.is_some() && self.agrees_with_log() {
            return Ok(());
        }
        let log = self.settled_log()?;
        let is_continued = log.continues(writer.indexed())?;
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
    pub(super) fn follow(&self, writer: &mut Writer, log: &Log, is_continued: bool) -> Result<()> {
        let stamp = log.stamp()?;
        let _upkeep =
            (!is_quick(writer.indexed(), stamp, is_continued)).then(|| self.begin_upkeep());
        self.index_log(writer, log, stamp, is_continued)
            .inspect_err(|_| *self.refused.lock() = Some(stamp))?;
        *self.agreed.lock() = Some(stamp);
        self.announce_change();
        Ok(())
    }

    fn index_log(
        &self,
        writer: &mut Writer,
        log: &Log,
        stamp: FileStamp,
        is_continued: bool,
    ) -> Result<()> {
        let caught_up = match writer.index.as_mut() {
            _ if !is_continued => false,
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
        Ok(())
    }

    fn open_index(&self, writer: &mut Writer) -> Result<()> {
        let (index, index_writer) = Index::open(&self.index_file(), Role::InUse)?;
        *self.index.write() = Some(Arc::new(index));
        writer.index = Some(index_writer);
        Ok(())
    }
}

/// A log that was replaced is compared with all that the index has.
fn is_quick(indexed: Extent, log: FileStamp, is_continued: bool) -> bool {
    if is_continued {
        log.size().saturating_sub(indexed.bytes) <= QUICK_BYTES
    } else {
        log.size().max(indexed.bytes) <= QUICK_BYTES
    }
}
