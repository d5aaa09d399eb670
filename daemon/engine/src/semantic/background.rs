//! The thread that loads the model and gives each record its vector. It sleeps while there is
//! nothing to do.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use foldhash::HashSet;
use parking_lot::{Mutex, RwLock};
use waymark_protocol::{Error, IoContext, Result, StorePaths, Timestamp, model};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Loaded, Semantic, State,
    cache::Cache,
    embedder::{Embedder, Lane},
    parts,
    table::{self, Table},
    vector::Vector,
};
use crate::store::{Lock, Snapshot, Store, Viewer};

/// How many records are embedded before the queue is looked at again.
const BATCH: usize = 8;

pub(super) fn run(store: &Store, semantic: &Semantic, woken: &mpsc::Receiver<()>) {
    let cache = Cache::at(model::vector_cache(store.paths()));
    let mut background = Background { store, semantic, cache, lane: None, pruned: None };
    loop {
        let had_work = background.model().is_some_and(|loaded| {
            let embedded = background.embed_some(&loaded);
            embedded
                .inspect_err(|error| tracing::warn!(%error, "embedding is paused"))
                .unwrap_or(false)
        });
        if !had_work && woken.recv().is_err() {
            return;
        }
    }
}

struct Background<'a> {
    store: &'a Store,
    semantic: &'a Semantic,
    cache: Cache,
    lane: Option<Lane>,
    /// The generation of the index for which unused vectors were last dropped.
    pruned: Option<u64>,
}

impl Background<'_> {
    /// The model, loaded or dropped first if its files have changed.
    fn model(&mut self) -> Option<Arc<Loaded>> {
        let semantic = self.semantic;
        let stamps = semantic.stamps();
        if semantic.state.lock().stamps != stamps {
            let outcome = stamps.map(|_| self.load());
            *semantic.state.lock() = State { stamps, outcome };
            semantic.state_changed.notify_all();
            self.pruned = None;
        }
        semantic.state.lock().outcome.clone()?.ok()
    }

    fn load(&self) -> Result<Arc<Loaded>, String> {
        let mut table = Table::default();
        // The first search waits for both.
        let embedder = thread::scope(|scope| {
            let load =
                || Embedder::load(&self.semantic.model_dir).map_err(|error| error.to_string());
            let loading = thread::Builder::new().spawn_scoped(scope, load);
            self.cache.read(|key, vector| table.insert(key, vector));
            let loaded = loading.map_err(|error| error.to_string())?.join();
            loaded.unwrap_or_else(|_| Err("loading it panicked".into()))
        });
        let embedder = embedder.inspect_err(|error| {
            tracing::warn!(%error, "cannot load the model; searches go by keywords");
        })?;
        Ok(Arc::new(Loaded { embedder, table: RwLock::new(table), lanes: Mutex::default() }))
    }

    /// Embeds one batch, and says whether there was one.
    fn embed_some(&mut self, loaded: &Loaded) -> Result<bool> {
        let (texts, kept_keys) =
            self.store.read(&Viewer::unbound(Timestamp::now()), |snapshot| {
                let mut table = loaded.table_mut_for(snapshot);
                // A purge rebuilds the index, and what it removed must not live on as a vector.
                let is_rebuilt =
                    self.pruned.replace(snapshot.generation()) != Some(snapshot.generation());
                let kept_keys = (is_rebuilt && table.drop_unused())
                    .then(|| table.keys().collect::<HashSet<_>>());
                let numbers = table.take_waiting(&snapshot.docs(), BATCH);
                drop(table);
                let docs = numbers.iter().map(|number| snapshot.doc(*number));
                let texts = snapshot.records(&numbers)?.into_iter().map(|record| record.text);
                Ok((docs.zip(texts).collect::<Vec<_>>(), kept_keys))
            })?;
        if let Some(keys) = kept_keys {
            self.note_failure(self.cache.retain(|key| keys.contains(&key)));
        }
        if texts.is_empty() {
            return Ok(false);
        }

        let lane = self.lane.get_or_insert_with(Lane::yielding);
        let embed = |key: u64, text: &str| {
            let embedded = loaded.embedder.embed(text, lane);
            let embedded =
                embedded.inspect_err(|error| tracing::warn!(%error, "cannot embed a record"));
            // With the zero vector, the record is found by its words alone.
            (key, embedded.unwrap_or_else(|_| bytemuck::Zeroable::zeroed()))
        };
        let in_parts = texts.iter().flat_map(|(doc, text)| {
            parts::of(doc, text).into_iter().map(|part| (parts::key(doc), part))
        });
        let vectors: Vec<_> = in_parts.map(|(key, part)| embed(key, part)).collect();
        // `waymark model remove` takes the cache with it, and must not find it made again.
        if self.semantic.stamps().is_some() {
            self.note_failure(self.cache.append(&vectors));
        }
        let mut table = loaded.table.write();
        vectors.into_iter().for_each(|(key, vector)| table.insert(key, vector));
        Ok(true)
    }

    fn note_failure(&self, written: std::io::Result<()>) {
        if let Err(error) = written {
            tracing::warn!(%error, file = %self.cache.path().display(), "cannot save vectors");
        }
    }
}

/// Gives every record of a store that no daemon holds a vector of noise. This is for the benchmark:
/// searching costs the same as with real vectors, which take a long time to make.
#[doc(hidden)]
pub fn fill_with_synthetic_vectors(paths: &StorePaths) -> Result<()> {
    let lock = Lock::take(paths, Duration::ZERO)?;
    let store =
        Store::open(paths, lock.ok_or_else(|| Error::conflict("a daemon holds the store"))?)?;
    let noise = |key: u64| {
        let value =
            |at: usize| xxh3_64_with_seed(&key.to_le_bytes(), at as u64).cast_signed() as f32;
        (key, Vector::quantise(&std::array::from_fn(value)))
    };
    let vectors = |snapshot: &Snapshot<'_>| {
        Ok(table::searched(&snapshot.docs())
            .map(|(_, doc)| noise(parts::key(doc)))
            .collect::<Vec<_>>())
    };
    let vectors = store.read(&Viewer::unbound(Timestamp::now()), vectors)?;
    let cache = Cache::at(model::vector_cache(paths));
    cache.append(&vectors).cannot("write", cache.path())
}
