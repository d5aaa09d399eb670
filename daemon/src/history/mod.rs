//! What git says of the caller's checkout: its commits, and which branches it holds.
//!
//! Both are read in the background and kept in memory. A request waits for them only as long as its
//! [patience](crate::call::Call::patience) lasts, and then does without.

mod branches;
mod commits;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use crate::daemon::Daemon;

pub(crate) use self::{
    branches::other_branch,
    commits::{commits, follow},
};

#[derive(Default)]
struct Readings(AtomicUsize);

/// Counts as pending until it is dropped.
struct Reading(Arc<Readings>);

impl Drop for Reading {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(crate) fn pending(daemon: &Daemon) -> usize {
    daemon.state::<Readings>().0.load(Ordering::SeqCst)
}

/// Says whether `read` was started.
fn in_background(daemon: &Daemon, read: impl FnOnce() + Send + 'static) -> bool {
    let reading = Reading(daemon.state());
    reading.0.0.fetch_add(1, Ordering::SeqCst);
    let started = thread::Builder::new().name("git".into()).spawn(move || {
        read();
        drop(reading);
    });
    started.inspect_err(|error| tracing::warn!(%error, "cannot start reading git")).is_ok()
}
