//! Search by meaning: the embedding model, and vectors for each record that a search may return.
//!
//! All of it is optional and none of it is waited for by a write. Without the model, or before a
//! record has its vector, ranking goes by keywords.

mod background;
mod cache;
mod embedder;
mod nearest;
mod parts;
mod table;
mod vector;

use std::{
    cell::OnceCell,
    path::PathBuf,
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use waymark_protocol::{model, text::first_chars};

use self::{
    embedder::{Embedder, Lane, MAX_CHARS},
    table::Table,
    vector::Vector,
};
use crate::store::{DocNumber, FileStamp, Snapshot, Store};

pub use self::background::fill_with_synthetic_vectors;
pub use self::nearest::Similarity;

/// How many threads for embedding queries are kept between searches.
const IDLE_LANES: usize = 4;
/// How long a report on the model waits for it to load.
const STATUS_TIMEOUT: Duration = Duration::from_secs(1);

/// A daemon serves one store, so it has one of these.
static SEMANTIC: OnceLock<Semantic> = OnceLock::new();

struct Semantic {
    model_dir: PathBuf,
    state: Mutex<State>,
    state_changed: Condvar,
    /// Holds at most one call to the background thread.
    wake: mpsc::SyncSender<()>,
}

/// The model's files, as far as is needed to notice that they changed.
type Stamps = Option<[FileStamp; 2]>;

#[derive(Default)]
struct State {
    /// What `outcome` came from.
    stamps: Stamps,
    /// Absent while no model is installed. The error says why the model cannot be used.
    outcome: Option<Result<Arc<Loaded>, String>>,
}

struct Loaded {
    embedder: Embedder,
    table: RwLock<Table>,
    lanes: Mutex<Vec<Lane>>,
}

/// A query on its way to becoming a vector.
pub struct Embedding {
    loaded: Arc<Loaded>,
    arriving: mpsc::Receiver<Vector>,
    deadline: Instant,
    vector: OnceCell<Option<Vector>>,
}

/// Starts the background work, which loads the model whenever one is installed.
pub fn start(store: &Arc<Store>) {
    let (wake, woken) = mpsc::sync_channel(1);
    let semantic = SEMANTIC.get_or_init(|| Semantic {
        model_dir: model::folder(store.paths()),
        state: Mutex::default(),
        state_changed: Condvar::new(),
        wake,
    });
    store.on_change(|| semantic.wake());
    let store = Arc::clone(store);
    let run = move || background::run(&store, semantic, &woken);
    if let Err(error) = thread::Builder::new().name("embed".into()).spawn(run) {
        tracing::error!(%error, "cannot start embedding");
    }
}

/// Starts to embed a query, unless there is no model or this is a write. It is given up after `timeout`.
pub fn embed(snapshot: &Snapshot<'_>, text: &str, timeout: Duration) -> Option<Embedding> {
    let deadline = Instant::now() + timeout;
    if snapshot.is_staged() {
        return None;
    }
    let loaded = SEMANTIC.get()?.outcome(deadline)?.ok()?;
    let (send, arriving) = mpsc::sync_channel(1);
    let model = Arc::clone(&loaded);
    let text = first_chars(text, MAX_CHARS).to_owned();
    let work = move || {
        let lane = model.lanes.lock().pop().unwrap_or_else(Lane::new);
        let embedded = model.embedder.embed(&text, &lane);
        let mut lanes = model.lanes.lock();
        lanes.push(lane);
        lanes.truncate(IDLE_LANES);
        match embedded {
            // The search may have gone on without it.
            Ok(vector) => _ = send.send(vector),
            Err(error) => tracing::warn!(%error, "cannot embed a query"),
        }
    };
    thread::Builder::new().name("embed-query".into()).spawn(work).ok()?;
    Some(Embedding { loaded, arriving, deadline, vector: OnceCell::new() })
}

/// How many records wait for a vector; 0 without a working model.
pub fn pending(snapshot: &Snapshot<'_>) -> usize {
    let Some(semantic) = SEMANTIC.get() else { return 0 };
    match semantic.outcome(Instant::now() + STATUS_TIMEOUT) {
        Some(Ok(loaded)) => loaded.table_for(snapshot).pending(&snapshot.docs()),
        Some(Err(_)) => 0,
        None if semantic.stamps().is_some() => table::searched(&snapshot.docs()).count(),
        None => 0,
    }
}

/// Why the installed model cannot be used, if it cannot.
pub fn fault() -> Option<String> {
    SEMANTIC.get()?.outcome(Instant::now() + STATUS_TIMEOUT)?.err()
}

impl Semantic {
    /// What came of loading the model that is installed now, if that is known by `deadline`.
    fn outcome(&self, deadline: Instant) -> Option<Result<Arc<Loaded>, String>> {
        let mut state = self.state.lock();
        loop {
            let stamps = self.stamps();
            if state.stamps == stamps {
                return state.outcome.clone();
            }
            self.wake();
            if stamps.is_none() || self.state_changed.wait_until(&mut state, deadline).timed_out() {
                return None;
            }
        }
    }

    fn stamps(&self) -> Stamps {
        let stamp = |file: &model::ModelFile| FileStamp::of(&self.model_dir.join(file.name));
        Some([stamp(&model::WEIGHTS)?, stamp(&model::TOKENIZER)?])
    }

    fn wake(&self) {
        // A full channel means that a call is waiting already.
        let _ = self.wake.try_send(());
    }
}

impl Loaded {
    /// The table, knowing every doc of the snapshot. Take it before the docs, never after.
    fn table_for(&self, snapshot: &Snapshot<'_>) -> RwLockReadGuard<'_, Table> {
        let table = self.table.read();
        if table.covers(snapshot.generation(), snapshot.horizon()) {
            return table;
        }
        drop(table);
        RwLockWriteGuard::downgrade(self.table_mut_for(snapshot))
    }

    fn table_mut_for(&self, snapshot: &Snapshot<'_>) -> RwLockWriteGuard<'_, Table> {
        let mut table = self.table.write();
        table.link(snapshot.generation(), &snapshot.docs());
        table
    }
}

impl Embedding {
    /// The `count` nearest docs of `in_scope` and those of `also`; `None` if the model was too slow.
    pub fn compare(
        &self,
        snapshot: &Snapshot<'_>,
        in_scope: &[DocNumber],
        also: &[DocNumber],
        count: usize,
    ) -> Option<HashMap<DocNumber, Similarity>> {
        let arrive = || {
            self.arriving.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).ok()
        };
        let vector = self.vector.get_or_init(arrive).as_ref()?;
        // Numbers past the horizon are of records outside the log, whatever the table has there.
        let logged = &in_scope[..in_scope.partition_point(|doc| *doc < snapshot.horizon())];
        let also: Vec<_> = also.iter().copied().filter(|doc| *doc < snapshot.horizon()).collect();
        Some(nearest::find(&self.loaded.table_for(snapshot), vector, logged, &also, count))
    }
}
