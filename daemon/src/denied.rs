//! The folders that callers work in and that the system does not let the daemon read.

use std::{collections::BTreeSet, path::PathBuf};

use parking_lot::Mutex;
use waymark_engine::project::Checkout;

use crate::daemon::Daemon;

#[derive(Default)]
struct Folders(Mutex<BTreeSet<PathBuf>>);

pub(crate) fn note(daemon: &Daemon, checkout: &Checkout) {
    if let Some(path) = checkout.denied()
        && daemon.state::<Folders>().0.lock().insert(checkout.root.clone())
    {
        tracing::warn!(path = %path.display(), "the system denies reading");
    }
}

/// What has been denied since the daemon started, and still is.
pub(crate) fn paths(daemon: &Daemon) -> BTreeSet<PathBuf> {
    let folders = daemon.state::<Folders>().0.lock().clone();
    folders.iter().filter_map(|folder| Checkout::find(folder)?.denied()).collect()
}
