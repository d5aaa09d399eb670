//! Serialises writes, and lets those that arrive together share one sync.
//!
//! A writer takes the lock, runs its transaction and adds its lines to the open group. If others are
//! queued it leaves the group open for them; the last one appends and syncs for all. Nobody is
//! answered before that, and readers see nothing of the group until then.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock, atomic::Ordering},
};

use parking_lot::MutexGuard;
use waymark_protocol::{Error, Result};

use super::{
    FileStamp, InUse, Store, Transaction, Viewer,
    index::{self, IndexWriter},
    log::{Extent, Log},
};

/// A group is closed at this size even if more writers are queued, so that its first is not kept waiting.
const GROUP_WRITERS: usize = 64;
const GROUP_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Writer {
    pub(super) index: Option<IndexWriter>,
    group: Option<Group>,
}

#[derive(Default)]
struct Group {
    lines: Vec<u8>,
    writers: usize,
    outcome: Arc<OnceLock<Result<()>>>,
}

impl Writer {
    /// How much of the log the index covers.
    pub(super) fn indexed(&self) -> Extent {
        self.index.as_ref().map(IndexWriter::extent).unwrap_or_default()
    }

    pub(super) fn is_between_groups(&self) -> bool {
        self.group.is_none()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.outcome.get_or_init(|| Err(Error::internal("the write was abandoned")));
    }
}

impl Store {
    /// Runs `write` as one all-or-nothing batch and returns once it is on disk.
    ///
    /// If `request` was saved before, nothing is written: `write` runs against the store as it was
    /// then, and so returns what it returned then. It should therefore have no other effects.
    pub fn write<T>(
        &self,
        request: &str,
        viewer: &Viewer,
        write: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        InUse::forbid()?;
        self.queued.fetch_add(1, Ordering::SeqCst);
        let mut writer = self.writer.lock();
        self.queued.fetch_sub(1, Ordering::SeqCst);

        let mut group = match writer.group.take() {
            Some(group) => group,
            None => self.open_group(&mut writer)?,
        };
        let result = self.stage(&mut writer, &mut group, request, viewer, write);
        let outcome = Arc::clone(&group.outcome);
        let is_full = group.writers >= GROUP_WRITERS || group.lines.len() >= GROUP_BYTES;
        if is_full || self.queued.load(Ordering::SeqCst) == 0 {
            self.close_group(&mut writer, group);
        } else {
            writer.group = Some(group);
        }
        drop(writer);
        // Even a write that added nothing waits, because its answer may rest on the group's lines.
        outcome.wait().clone().and(result)
    }

    /// The writer's lock, with nothing staged.
    pub(super) fn exclusive(&self) -> Result<MutexGuard<'_, Writer>> {
        InUse::forbid()?;
        let mut writer = self.writer.lock();
        if let Some(group) = writer.group.take() {
            self.close_group(&mut writer, group);
        }
        Ok(writer)
    }

    fn open_group(&self, writer: &mut Writer) -> Result<Group> {
        self.reconcile(writer)?;
        writer.index.as_mut().ok_or_else(not_open)?.begin()?;
        Ok(Group::default())
    }

    fn stage<T>(
        &self,
        writer: &mut Writer,
        group: &mut Group,
        request: &str,
        viewer: &Viewer,
        write: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        group.writers += 1;
        let index = self.index()?;
        let _in_use = InUse::mark();
        let index_writer = writer.index.as_mut().ok_or_else(not_open)?;
        let savepoint = index_writer.savepoint(&index)?;
        let signer = self.signer();
        let staged = catch_unwind(AssertUnwindSafe(|| {
            let mut transaction =
                Transaction::begin(&index, index_writer, viewer, request, &signer)?;
            let result = write(&mut transaction)?;
            Ok((result, transaction.into_lines()?))
        }));
        match staged.unwrap_or_else(|_| Err(Error::internal("a write panicked"))) {
            Ok((result, lines)) => {
                group.lines.extend(lines);
                Ok(result)
            }
            Err(error) => {
                if let Err(failure) = index_writer.roll_back_to(&index, savepoint) {
                    // SQLite has undone the whole group, as it does when the disk is full.
                    group.outcome.get_or_init(|| {
                        Err(if group.writers == 1 { error.clone() } else { failure })
                    });
                }
                Err(error)
            }
        }
    }

    fn close_group(&self, writer: &mut Writer, mut group: Group) {
        let saved = match (self.index(), &mut writer.index) {
            (Ok(index), Some(index_writer)) => {
                let failed = group.outcome.get().cloned();
                let saved =
                    failed.unwrap_or_else(|| self.save(&index, index_writer, &mut group.lines));
                if saved.is_err() {
                    index_writer.roll_back(&index);
                }
                group.outcome.get_or_init(|| saved.clone());
                saved.and_then(|()| index_writer.seal_if_due(&index))
            }
            _ => group.outcome.get_or_init(|| Err(not_open())).clone(),
        };
        if let Err(error) = saved {
            tracing::error!(%error, "a write failed");
        }
        if !group.lines.is_empty() {
            self.announce_change();
        }
    }

    fn save(
        &self,
        index: &index::Index,
        index_writer: &mut IndexWriter,
        lines: &mut Vec<u8>,
    ) -> Result<()> {
        if lines.is_empty() {
            index_writer.roll_back(index);
            return Ok(());
        }
        let mut extent = index_writer.extent();
        if extent.ends_open {
            lines.insert(0, b'\n');
        }
        // It is open only for this append: Windows lets nobody replace a file that is open.
        let log = Log::open(&self.paths.log())?;
        let before = log.stamp()?;
        let was_untouched = *self.agreed.lock() == Some(before);
        log.append(lines)?;
        extent.extend(lines);
        index_writer.commit(index, extent).inspect_err(|_| log.take_back(before.size()))?;
        // If someone changed the file around this append, leave it for the next check to find.
        let appended =
            log.stamp().ok().filter(|stamp| was_untouched && stamp.size() == extent.bytes);
        *self.agreed.lock() = appended.filter(|stamp| {
            FileStamp::of(log.path()).is_some_and(|on_disk| on_disk.is_same_file(stamp))
        });
        Ok(())
    }
}

pub(super) fn not_open() -> Error {
    index::damaged("it is not open")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use waymark_protocol::{ErrorCode, Record, StorePaths, Timestamp};

    use super::*;
    use crate::store::{Filter, Lock, Stamping};

    #[test]
    fn a_panic_costs_one_request_and_leaves_nothing_of_it() {
        let dir = tempfile::tempdir().unwrap();
        let paths = StorePaths::at(dir.path()).unwrap();
        let store =
            Store::open(&paths, Lock::take(&paths, Duration::ZERO).unwrap().unwrap()).unwrap();
        let viewer = Viewer::unbound(Timestamp::now());
        let save = |text: &str| {
            store.write(text, &viewer, |transaction| {
                transaction.put(
                    Record { id: "one".into(), text: text.into(), ..Record::default() },
                    Stamping::Now,
                )?;
                assert_ne!(text, "doomed");
                Ok(())
            })
        };
        save("first").unwrap();
        assert_eq!(save("doomed").unwrap_err().code, ErrorCode::Internal);
        let texts =
            || store.read(&viewer, |all| all.records(&all.select(&Filter::default())?)).unwrap();
        assert_eq!(texts()[0].text, "first");
        save("second").unwrap();
        assert_eq!(texts()[0].text, "second");
        assert!(!std::fs::read_to_string(paths.log()).unwrap().contains("doomed"));
    }
}
