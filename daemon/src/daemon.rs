//! What all requests share.

mod writers;

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::watch};
use waymark_engine::store::Store;

use self::writers::Writers;
use crate::{clock::Clock, config::Config};

pub(crate) use self::writers::{WRITING_THREADS, blocking};

pub(crate) struct Daemon {
    pub(crate) store: Arc<Store>,
    pub(crate) writers: Writers,
    pub(crate) config: Config,
    pub(crate) clock: Clock,
    pub(crate) version: String,
    feature_state: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    last_request: Mutex<Instant>,
    stopping: watch::Sender<bool>,
}

impl Daemon {
    pub(crate) fn new(store: Arc<Store>, runtime: Handle, version: String) -> Arc<Self> {
        Arc::new(Self {
            config: Config::new(store.paths().config()),
            store,
            writers: Writers::new(runtime),
            clock: Clock::from_env(),
            version,
            feature_state: Mutex::default(),
            last_request: Mutex::new(Instant::now()),
            stopping: watch::Sender::new(false),
        })
    }

    /// A feature's own state in memory: one value of each type, made at first use.
    pub(crate) fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut all = self.feature_state.lock();
        let state = all.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        Arc::clone(state).downcast().expect("each value is filed under its own type")
    }

    pub(crate) fn note_request(&self) {
        *self.last_request.lock() = Instant::now();
    }

    pub(crate) fn idle_time(&self) -> Duration {
        self.last_request.lock().elapsed()
    }

    /// Asks the daemon to finish the requests under way and end.
    pub(crate) fn stop(&self, reason: &str) {
        if !self.stopping.send_replace(true) {
            tracing::info!(reason, "stopping");
        }
    }

    pub(crate) async fn stopping(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }
}
