//! The log, its one writer, and the index that readers use.
//!
//! Every line of the log is a *doc*, numbered in order. Docs are only ever added, so a reader needs
//! nothing but a count to see the store as it was at one moment: see [`Snapshot`].

mod filter;
mod index;
mod lock;
mod log;
mod machine;
mod reconcile;
mod recovery;
mod replay;
mod revision;
mod rewrite;
pub(crate) mod set_aside;
mod snapshot;
pub(crate) mod tiers;
mod transaction;
mod vanished;
mod watch;
mod writer;

use std::{
    cell::Cell,
    path::PathBuf,
    sync::{Arc, atomic::AtomicUsize},
};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};
use waymark_protocol::{Error, Result, StorePaths};

pub(crate) use self::{
    filter::{Filter, Life, Namespace, Place, Sessions},
    index::{Catalog, Doc, DocNumber, Notice, PostingList, Unlogged},
    lock::Lock,
    log::FileStamp,
    rewrite::Draft as FileDraft,
    snapshot::{Snapshot, Viewer},
    transaction::{Stamping, Transaction},
    watch::watch,
};
use self::{index::Index, writer::Writer};

pub(crate) struct Store {
    paths: StorePaths,
    machine: String,
    lock: Lock,
    /// Empty only before the first load and after a rebuild that failed half-way.
    index: RwLock<Option<Index>>,
    writer: Mutex<Writer>,
    /// Writers waiting for their turn. While there are any, the sync is left to the last of them.
    queued: AtomicUsize,
    /// The log as it was when the index last agreed with it.
    agreed: Mutex<Option<FileStamp>>,
    listeners: RwLock<Vec<Box<dyn Fn() + Send + Sync>>>,
}

impl Store {
    pub(crate) fn open(paths: &StorePaths, lock: Lock) -> Result<Arc<Self>> {
        let store = Self {
            paths: paths.clone(),
            machine: machine::id(paths)?,
            lock,
            index: RwLock::new(None),
            writer: Mutex::default(),
            queued: AtomicUsize::new(0),
            agreed: Mutex::new(None),
            listeners: RwLock::default(),
        };
        store.load()?;
        Ok(Arc::new(store))
    }

    pub(crate) fn paths(&self) -> &StorePaths {
        &self.paths
    }

    /// The name that this store signs its revisions with.
    pub(crate) fn machine(&self) -> &str {
        &self.machine
    }

    pub(crate) fn index_file(&self) -> PathBuf {
        index::file_in(self.paths.dir())
    }

    /// Runs `read` on the store as it is now. It must not write to the store.
    pub(crate) fn read<T>(
        &self,
        viewer: &Viewer,
        read: impl FnOnce(&Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        if !InUse::by_this_thread() {
            self.refresh_unless_busy()?;
        }
        let index = self.index()?;
        let _in_use = InUse::mark();
        read(&Snapshot::committed(&index, viewer))
    }

    /// Calls `listener` after every change. It runs under the writer's lock, so it should only signal.
    pub(crate) fn on_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.listeners.write().push(Box::new(listener));
    }

    /// Whether the folder is gone or is another one by now, so that this daemon must end.
    pub(crate) fn is_deleted(&self) -> bool {
        self.lock.is_orphaned()
    }

    /// Waits for the write under way and lets no other begin, so that the process can end.
    pub(crate) fn close(&self) {
        if let Ok(mut writer) = self.exclusive() {
            if let Some(Err(error)) = writer.index.take().map(|index| index.close()) {
                tracing::warn!(%error, "the index was not folded into one file");
            }
            std::mem::forget(writer);
        }
    }

    fn index(&self) -> Result<MappedRwLockReadGuard<'_, Index>> {
        // A plain read lock inside another would wait behind a pending swap, which waits for the first.
        let slot =
            if InUse::by_this_thread() { self.index.read_recursive() } else { self.index.read() };
        RwLockReadGuard::try_map(slot, Option::as_ref).map_err(|_| index::damaged("it is not open"))
    }

    fn announce_change(&self) {
        self.listeners.read().iter().for_each(|listener| listener());
    }
}

thread_local! {
    static INDEX_USES: Cell<u32> = const { Cell::new(0) };
}

/// Marks this thread as inside a read or a write, where waiting for the writer could wait for itself.
struct InUse;

impl InUse {
    fn mark() -> Self {
        INDEX_USES.set(INDEX_USES.get() + 1);
        Self
    }

    fn by_this_thread() -> bool {
        INDEX_USES.get() > 0
    }

    fn forbid() -> Result<()> {
        if Self::by_this_thread() {
            return Err(Error::internal("a write was started inside another read or write"));
        }
        Ok(())
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        INDEX_USES.set(INDEX_USES.get() - 1);
    }
}
