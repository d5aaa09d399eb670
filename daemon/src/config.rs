//! The store's settings, read again whenever `config.toml` changes.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use waymark_engine::store::FileStamp;
use waymark_protocol::{Error, Settings};

pub(crate) struct Config {
    file: PathBuf,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

pub(crate) struct Loaded {
    pub(crate) settings: Settings,
    pub(crate) problems: Vec<Error>,
    stamp: Option<FileStamp>,
}

impl Config {
    pub(crate) fn new(file: PathBuf) -> Self {
        Self { file, loaded: Mutex::default() }
    }

    pub(crate) fn current(&self) -> Arc<Loaded> {
        let stamp = FileStamp::of(&self.file);
        let mut loaded = self.loaded.lock();
        if let Some(current) = loaded.as_ref().filter(|current| current.stamp == stamp) {
            return Arc::clone(current);
        }
        let (settings, problems) = Settings::read(&self.file).unwrap_or_else(|error| {
            let last_good = loaded.as_ref().map(|last| last.settings.clone());
            (last_good.unwrap_or_else(cautious), vec![error])
        });
        if !problems.is_empty() {
            tracing::warn!("config.toml has faults; `waymark doctor` lists them");
        }
        Arc::clone(loaded.insert(Arc::new(Loaded { settings, problems, stamp })))
    }
}

/// For a file that cannot be read at all: it may have forbidden these, so assume that it did.
fn cautious() -> Settings {
    Settings {
        agent_approval: false,
        capture: false,
        activity_retention_days: 0,
        activity_max_records: 0,
        ..Settings::default()
    }
}
