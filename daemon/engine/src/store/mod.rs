//! The log, its one writer, and the index that readers use.
//!
//! Every line of the log is a *doc*, numbered in order. Docs are only ever added, so a reader needs
//! nothing but a count to see the store as it was at one moment: see [`Snapshot`].

mod bulk;
mod filter;
mod index;
mod lock;
mod log;
mod machine;
mod reconcile;
mod recovery;
mod replay;
mod rewrite;
pub mod set_aside;
mod snapshot;
mod swap;
pub mod tiers;
mod transaction;
mod vanished;
mod watch;
mod writer;

use std::{
    cell::Cell,
    path::PathBuf,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering},
    },
};

use parking_lot::{Mutex, RwLock};
use waymark_protocol::{Error, Record, Result, StorePaths, record::Revision};

use self::{index::Index, writer::Writer};

pub use self::{
    filter::{Filter, Life, Namespace, Place, Sessions},
    index::{
        AnalysedCommit, CommitIndex, Commits, Doc, DocNumber, DocTable, Notice, PostingList,
        Unlogged,
    },
    lock::Lock,
    log::FileStamp,
    rewrite::FileDraft,
    snapshot::{Snapshot, Viewer},
    transaction::{Stamping, Transaction},
    watch::watch,
};

/// A write of more docs than this, such as a batch of a sync, keeps others waiting as upkeep does.
const LONG_WRITE_DOCS: u32 = 256;

pub struct Store {
    this: Weak<Self>,
    paths: StorePaths,
    machine: String,
    lock: Lock,
    /// Empty only before the first load and after a rebuild that failed half-way.
    /// A reader takes a reference and lets go of the lock.
    index: RwLock<Option<Arc<Index>>>,
    writer: Mutex<Writer>,
    /// Writers waiting for their turn. While there are any, the sync is left to the last of them.
    queued: AtomicUsize,
    /// How much work is under way that keeps writers waiting for long.
    upkeep: AtomicUsize,
    /// The log as it was when following it last failed.
    refused: Mutex<Option<FileStamp>>,
    /// The log as it was when the index last agreed with it.
    agreed: Mutex<Option<FileStamp>>,
    listeners: RwLock<Vec<Box<dyn Fn() + Send + Sync>>>,
}

impl Store {
    pub fn open(paths: &StorePaths, lock: Lock) -> Result<Arc<Self>> {
        let machine = machine::id(paths)?;
        let store = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            paths: paths.clone(),
            machine,
            lock,
            index: RwLock::new(None),
            writer: Mutex::default(),
            queued: AtomicUsize::new(0),
            upkeep: AtomicUsize::new(0),
            refused: Mutex::new(None),
            agreed: Mutex::new(None),
            listeners: RwLock::default(),
        });
        store.load()?;
        Ok(store)
    }

    pub fn paths(&self) -> &StorePaths {
        &self.paths
    }

    /// The name of this store's folder on a remote.
    pub fn machine(&self) -> &str {
        &self.machine
    }

    /// The name in the revisions that are made now.
    pub fn signer(&self) -> String {
        machine::signer(&self.paths, &self.machine)
    }

    /// The revision of a state that follows `before` and is not stamped by a transaction.
    pub fn revision_after(&self, before: &Record) -> Revision {
        Revision::after(&[before], &self.signer())
    }

    pub fn index_file(&self) -> PathBuf {
        index::file_in(self.paths.dir())
    }

    /// Runs `read` on the store as it is now. It must not write to the store.
    pub fn read<T>(
        &self,
        viewer: &Viewer,
        read: impl FnOnce(&Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        if !InUse::by_this_thread() {
            self.refresh_unless_busy()?;
        }
        self.read_committed(viewer, read)
    }

    /// Whether a write would have to wait for long.
    pub fn is_in_upkeep(&self) -> bool {
        let is_staging_much = |index: Arc<Index>| {
            index.doc_count().saturating_sub(index.committed()) > LONG_WRITE_DOCS
        };
        self.upkeep.load(Ordering::SeqCst) > 0 || self.index().is_ok_and(is_staging_much)
    }

    /// Calls `listener` after every change. It runs under the writer's lock, so it should only signal.
    pub fn on_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.listeners.write().push(Box::new(listener));
    }

    /// Whether the folder is gone or is another one by now, so that this daemon must end.
    pub fn is_deleted(&self) -> bool {
        self.lock.is_orphaned()
    }

    /// Waits for the write under way and lets no other begin, so that the process can end.
    pub fn close(&self) {
        if let Ok(mut writer) = self.exclusive() {
            if let Some(Err(error)) = writer.index.take().map(|index| index.close()) {
                tracing::warn!(%error, "the index was not folded into one file");
            }
            std::mem::forget(writer);
        }
    }

    /// Runs `read` on what the index has, without looking for changes to the log.
    fn read_committed<T>(
        &self,
        viewer: &Viewer,
        read: impl FnOnce(&Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        let index = self.index()?;
        let _in_use = InUse::mark();
        read(&Snapshot::committed(&index, viewer))
    }

    fn index(&self) -> Result<Arc<Index>> {
        self.index.read().clone().ok_or_else(writer::not_open)
    }

    fn begin_upkeep(&self) -> Upkeep<'_> {
        self.upkeep.fetch_add(1, Ordering::SeqCst);
        Upkeep(&self.upkeep)
    }

    fn announce_change(&self) {
        self.listeners.read().iter().for_each(|listener| listener());
    }
}

/// Counts as upkeep until it is dropped.
struct Upkeep<'a>(&'a AtomicUsize);

impl Drop for Upkeep<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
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
