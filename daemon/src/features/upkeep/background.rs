//! Upkeep that nobody has to ask for: old versions are folded, and old activity is dropped.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use waymark_engine::store::{Snapshot, Viewer};
use waymark_protocol::{Result, Settings, ops::upkeep::RemovalReason};

use super::{
    plan::{Plan, earlier_versions},
    retention::Activity,
};
use crate::daemon::Daemon;

/// Fewer old versions than this are not worth a rewrite, however small the store.
const FEWEST_VERSIONS: usize = 256;
/// Stale activity is worth a rewrite once it is one line in this many.
const LINES_PER_STALE: usize = 50;
/// Writers wait during a rewrite, so it waits for a lull: a second, and this much for each line.
const LULL_PER_LINE: Duration = Duration::from_micros(200);
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub(crate) fn start(daemon: &Arc<Daemon>) {
    let (changed, changes) = mpsc::sync_channel(1);
    let signal = move || changed.try_send(()).unwrap_or_default();
    signal();
    daemon.store.on_change(signal);
    let daemon = Arc::clone(daemon);
    let spawned = thread::Builder::new().name("upkeep".into()).spawn(move || {
        super::remove_abandoned(daemon.store.paths());
        while changes.recv().is_ok() {
            if let Err(error) = wait_for_lull(&daemon, &changes).and_then(|()| tidy(&daemon)) {
                tracing::warn!(%error, "the log could not be tidied");
            }
        }
    });
    if let Err(error) = spawned {
        tracing::error!(%error, "upkeep could not start");
    }
}

fn wait_for_lull(daemon: &Daemon, changes: &mpsc::Receiver<()>) -> Result<()> {
    let viewer = Viewer::unbound(daemon.clock.now());
    let lines = daemon.store.read(&viewer, |snapshot| Ok(snapshot.horizon()))?;
    let lull = Duration::from_secs(1) + LULL_PER_LINE * lines;
    let began = Instant::now();
    while began.elapsed() < LONGEST_WAIT && changes.recv_timeout(lull).is_ok() {}
    Ok(())
}

fn tidy(daemon: &Daemon) -> Result<()> {
    let viewer = Viewer::unbound(daemon.clock.now());
    let config = daemon.config.current();
    if !daemon.store.read(&viewer, |snapshot| is_due(snapshot, &config.settings))? {
        return Ok(());
    }
    daemon.store.rewrite(&viewer, |snapshot, draft| {
        let activity = Activity::of(snapshot)?;
        let stale = activity.stale(snapshot, &config.settings, activity.latest(snapshot.now()))?;
        let removed =
            stale.iter().map(|(_, number)| (*number, RemovalReason::OldActivity)).collect();
        tracing::info!(activity = stale.len(), "tidying the log");
        Plan { removed, ..Plan::default() }.write(&daemon.store, snapshot, draft)
    })
}

fn is_due(snapshot: &Snapshot<'_>, settings: &Settings) -> Result<bool> {
    let lines = snapshot.horizon() as usize;
    let versions = earlier_versions(snapshot)?;
    let activity = Activity::of(snapshot)?;
    let latest = activity.latest(snapshot.now());
    let stale = activity.stale(snapshot, settings, latest)?;
    let days = settings.activity_retention_days;
    let is_overdue = |created| days > 0 && created < latest.minus_days(days.saturating_add(1));
    Ok((versions >= FEWEST_VERSIONS && versions > lines - versions)
        || stale.len() > lines / LINES_PER_STALE
        || stale.last().is_some_and(|(created, _)| is_overdue(*created)))
}
