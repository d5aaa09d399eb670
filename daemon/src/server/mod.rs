//! The daemon as a process: how it starts, listens and ends.

mod detach;
mod listener;
mod logging;

use std::{path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use clap::Parser;
use waymark_engine::store::{self, Store};
use waymark_protocol::{Error, Result, StorePaths, VERSION, control::StartReport, paths};

use crate::{
    daemon::{Daemon, WRITING_THREADS},
    features, inspector,
    operations::Operations,
    routes,
};

/// How long the requests under way get to finish.
const DRAIN: Duration = Duration::from_secs(10);
/// Operations block on the disk, so each takes a thread. This many are always left for reads and hooks.
const READING_THREADS: usize = 64;

/// Waymark's daemon. Clients start it when they need it; run it yourself to watch it.
#[derive(Debug, Parser)]
#[command(name = "waymarkd", version)]
pub struct Options {
    /// The store's folder [default: $WAYMARK_STORE_DIR, else ~/.waymark]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Go on in the background, end when idle, and print one line on how the start went
    #[arg(long)]
    detach: bool,
    /// The second half of --detach.
    #[arg(long, hide = true)]
    detached: bool,
    /// Lets tests stand in for another release.
    #[arg(long, hide = true, default_value = VERSION)]
    pretend_version: String,
}

pub fn main() -> ExitCode {
    waymark_engine::allocator::use_one_heap();
    let options = Options::parse();
    let report = |report: StartReport| {
        if options.detach || options.detached {
            detach::report(&report);
        } else if let StartReport::Failed(error) = report {
            eprintln!("error: {error}");
            error.hint.iter().for_each(|hint| eprintln!("hint: {hint}"));
        } else if let StartReport::Busy = report {
            eprintln!(
                "error: another daemon holds this store\nhint: stop it with `waymark daemon stop`"
            );
        }
    };
    let outcome =
        StorePaths::resolve(options.store.as_deref()).and_then(|paths| match options.detach {
            true => detach::respawn(&paths).map(|()| true),
            false => run(&options, &paths, || report(StartReport::Ready)),
        });
    match outcome {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => report(StartReport::Busy),
        Err(error) => {
            tracing::error!(%error, "cannot start");
            report(StartReport::Failed(error));
        }
    }
    ExitCode::FAILURE
}

/// Serves until told to stop. False if another daemon holds the store.
fn run(options: &Options, paths: &StorePaths, on_ready: impl FnOnce()) -> Result<bool> {
    let inherited = listener::Inherited::take()?;
    let outcome = run_on(&inherited, options, paths, on_ready);
    if outcome != Ok(true) {
        inherited.turn_clients_away();
    }
    outcome
}

fn run_on(
    inherited: &listener::Inherited,
    options: &Options,
    paths: &StorePaths,
    on_ready: impl FnOnce(),
) -> Result<bool> {
    // A service manager's daemon waits its turn behind one that is draining; a client tries again itself.
    let timeout = if options.detached { Duration::ZERO } else { inherited.timeout() };
    let Some(lock) = store::Lock::take(paths, timeout)? else { return Ok(false) };
    let starting = Starting::announce(paths);
    logging::start(paths)?;
    #[cfg(unix)]
    allow_many_clients();
    let store = Store::open(paths, lock)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(READING_THREADS + WRITING_THREADS)
        .build()
        .map_err(Error::internal)?;
    let daemon = Daemon::new(store, runtime.handle().clone(), options.pretend_version.clone());
    let mut operations = Operations::default();
    features::register(&mut operations);
    inspector::register(&mut operations);
    operations.install(&daemon)?;
    let on_deleted = {
        let daemon = Arc::clone(&daemon);
        move || daemon.stop("the store was deleted")
    };
    let _watcher = store::watch(&daemon.store, on_deleted);
    runtime.block_on(async {
        let listener = listener::bind(&daemon, inherited)?;
        let signalled = stop_signal()?;
        tracing::info!(version = daemon.version, pid = std::process::id(), "ready");
        drop(starting);
        on_ready();
        features::start(&daemon);
        serve(&daemon, listener, signalled, options.detached).await;
        Ok::<_, Error>(())
    })?;
    runtime.shutdown_timeout(DRAIN);
    daemon.store.close();
    tracing::info!("stopped");
    Ok(true)
}

/// Tells clients that the daemon is slow, not stuck: under a manager they connect before it serves.
struct Starting(PathBuf);

impl Starting {
    fn announce(store: &StorePaths) -> Self {
        // A full disk must not keep the daemon from serving what it has.
        let _ = paths::write_private(&store.daemon_starting(), "");
        Self(store.daemon_starting())
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        let _ = paths::remove_if_present(&self.0);
    }
}

async fn serve(
    daemon: &Arc<Daemon>,
    listener: listener::Listener,
    signalled: impl Future,
    ends_when_idle: bool,
) {
    let stopping = {
        let daemon = Arc::clone(daemon);
        async move { daemon.stopping().await }
    };
    let server = async {
        let _ = axum::serve(listener, routes::local(daemon)).with_graceful_shutdown(stopping).await;
        daemon.writers.finish().await;
    };
    let deadline = async {
        tokio::select! {
            _ = signalled => daemon.stop("a signal"),
            () = idle(daemon), if ends_when_idle => daemon.stop("idle"),
            () = daemon.stopping() => {}
        }
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        () = server => {}
        () = deadline => tracing::warn!("a client did not finish its request"),
    }
}

async fn idle(daemon: &Daemon) {
    /// How soon a change to the setting is noticed, and a deleted store that no watcher reported.
    const LOOK_AGAIN: Duration = Duration::from_secs(600);
    while !daemon.store.is_deleted() {
        let allowed = Duration::from_secs(daemon.config.current().settings.idle_seconds.into());
        let left =
            if allowed.is_zero() { LOOK_AGAIN } else { allowed.saturating_sub(daemon.idle_time()) };
        if left.is_zero() {
            return;
        }
        tokio::time::sleep(left.min(LOOK_AGAIN)).await;
    }
}

/// Each open shim holds a connection, and macOS starts a process with room for only 256.
#[cfg(unix)]
fn allow_many_clients() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    const WANTED: u64 = 4096;
    let mut limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        limit.current = Some(limit.maximum.map_or(WANTED, |most| most.min(WANTED)));
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(Error::internal);
    // With a handler, a write past a file size limit fails like any other instead of ending us.
    drop(listen(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let (mut terminate, mut interrupt) =
        (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future> {
    Ok(async {
        // Without a console there is no Ctrl-C to wait for.
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    })
}
