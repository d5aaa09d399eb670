//! Builds a new index beside the one in use, and exchanges them while readers go on.

use std::{
    fs,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::RwLockWriteGuard;
use waymark_protocol::{IoContext, Result, paths};

use super::{
    Store,
    index::{self, Index, IndexWriter, Role},
    log::{self, Log},
    replay,
    writer::Writer,
};

/// How long the readers of an index get to finish. An ordinary one needs much less.
const LAST_READERS: Duration = Duration::from_millis(100);

pub(super) struct DraftIndex {
    pub(super) index: Index,
    writer: IndexWriter,
}

impl Store {
    pub(super) fn build_index(&self, log: &Log) -> Result<DraftIndex> {
        let file = index::draft_in(self.paths.dir());
        index::remove(&file)?;
        let started = Instant::now();
        let built = Index::open(&file, Role::Draft).and_then(|(index, mut writer)| {
            replay::catch_up(log, &index, &mut writer)?;
            writer.save_keys()?;
            Ok(DraftIndex { index, writer })
        });
        tracing::info!(elapsed = ?started.elapsed(), ok = built.is_ok(), "read the whole log");
        built.inspect_err(|_| drop(index::remove(&file)))
    }

    /// Puts `draft` in the place of the index. `between` runs while there is no index on disk, so that
    /// a crash can never leave an old index beside a log that `between` replaced. A read that is under
    /// way finishes on the old index, whose files last as long as they are open.
    pub(super) fn swap_index(
        &self,
        writer: &mut Writer,
        draft: DraftIndex,
        between: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (from, to) = (index::draft_in(self.paths.dir()), self.index_file());
        drop(draft.index);
        draft.writer.close_draft(&from)?;
        let closed = cfg!(windows).then(|| self.close_index());
        writer.index = None;
        *self.agreed.lock() = None;
        let opened = index::remove_all_in(self.paths.dir())
            .and_then(|()| between())
            .and_then(|()| rename(&from, &to))
            .and_then(|()| Index::open(&to, Role::InUse));

        // After a failure the old index goes too, since the log may be another by now.
        let mut slot = closed.unwrap_or_else(|| self.index.write());
        let old = slot.take();
        let (index, index_writer) = opened?;
        *slot = Some(Arc::new(index));
        writer.index = Some(index_writer);
        drop(slot);
        if let Some(old) = old {
            // Closing a large deleted file takes time, which is better spent here than in a reader.
            falls_out_of_use(&old);
        }
        crate::allocator::return_free_memory();
        Ok(())
    }

    /// Windows removes no file that is open. New readers are held back only briefly at a time, so that
    /// they never queue behind a slow one.
    fn close_index(&self) -> RwLockWriteGuard<'_, Option<Arc<Index>>> {
        loop {
            let mut slot = self.index.write();
            if slot.as_ref().is_none_or(falls_out_of_use) {
                *slot = None;
                return slot;
            }
            drop(slot);
            thread::sleep(5 * LAST_READERS);
        }
    }
}

/// Waits a moment for this to be the last reference, and says whether it is.
fn falls_out_of_use(index: &Arc<Index>) -> bool {
    let began = Instant::now();
    while Arc::strong_count(index) > 1 && began.elapsed() < LAST_READERS {
        thread::sleep(Duration::from_millis(1));
    }
    Arc::strong_count(index) == 1
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    paths::replace_patiently(|| fs::rename(from, to)).cannot("replace", to)?;
    log::sync_parent(to)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use waymark_protocol::{Record, StorePaths, Timestamp, json};

    use super::*;
    use crate::store::{Filter, Lock, Snapshot, Stamping, Viewer};

    fn note(text: &str) -> Record {
        Record { id: text.into(), text: text.into(), ..Record::default() }
    }

    fn viewer() -> Viewer {
        Viewer::unbound(Timestamp::now())
    }

    fn open(dir: &Path) -> Arc<Store> {
        let paths = StorePaths::at(dir).unwrap();
        Store::open(&paths, Lock::take(&paths, Duration::ZERO).unwrap().unwrap()).unwrap()
    }

    fn save(store: &Store, text: &str) {
        store.write(text, &viewer(), |changes| changes.put(note(text), Stamping::Now)).unwrap();
    }

    fn texts(snapshot: &Snapshot<'_>) -> Result<Vec<String>> {
        let records = snapshot.records(&snapshot.select(&Filter::default())?)?;
        Ok(records.into_iter().map(|record| record.text).collect())
    }

    #[cfg(unix)]
    #[test]
    fn a_slow_reader_holds_up_nobody_and_leaves_the_next_index_alone() {
        let dir = tempfile::tempdir().unwrap();
        let (store, step) = (open(dir.path()), std::sync::Barrier::new(2));
        save(&store, "old");
        thread::scope(|scope| {
            let slow = scope.spawn(|| {
                store.read(&viewer(), |snapshot| {
                    step.wait();
                    step.wait();
                    texts(snapshot)
                })
            });
            step.wait();
            store.rewrite(&viewer(), |_, draft| draft.keep(&note("new"))).unwrap();
            save(&store, "later");
            let meanwhile = store.read(&viewer(), texts);
            step.wait();
            assert_eq!(meanwhile.unwrap(), ["new", "later"]);
            assert_eq!(slow.join().unwrap().unwrap(), ["old"]);
        });
        assert!(store.index_file().with_extension("sqlite-wal").exists());
        assert_eq!(store.read(&viewer(), texts).unwrap(), ["new", "later"]);
    }

    #[test]
    fn the_reader_that_finds_a_large_log_replaced_leaves_the_rebuild_to_another_thread() {
        let dir = tempfile::tempdir().unwrap();
        let (store, (rebuilt, rebuilder)) = (open(dir.path()), mpsc::channel());
        save(&store, "old");
        store.on_change(move || rebuilt.send(thread::current().id()).unwrap());
        let log = json::to_string(&note("new")).unwrap() + &" ".repeat(5 << 20) + "\n";
        fs::write(store.paths().log(), log).unwrap();
        store.read(&viewer(), texts).unwrap();
        assert_ne!(rebuilder.recv().unwrap(), thread::current().id());
        assert_eq!(store.read(&viewer(), texts).unwrap(), ["new"]);
    }
}
