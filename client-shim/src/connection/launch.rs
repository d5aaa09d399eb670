//! Starts the daemon, and learns why if that fails.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};
use waymark_protocol::{Error, IoContext, Result, StorePaths, control::StartReport, json, paths};

use super::{PAUSE, service::Service, transport::Transport};

/// How long to leave a daemon that holds the store but is not listening yet, or no longer.
const BUSY_PAUSE: Duration = Duration::from_millis(50);

/// Returns when it is worth connecting again.
pub(super) async fn launch(store: &StorePaths, transport: &Transport) -> Result<()> {
    store.create()?;
    // The store's lock decides which daemon runs. This lock only stops many clients from each starting one.
    let Some(_lock) = paths::try_lock(&store.start_lock())? else {
        tokio::time::sleep(PAUSE).await;
        return Ok(());
    };
    if transport.is_listening().await {
        return Ok(());
    }
    if let Some(service) = Service::installed(store) {
        return ask_manager(&service, store, transport).await;
    }
    match spawn(store).await? {
        StartReport::Ready => {}
        StartReport::Busy => tokio::time::sleep(BUSY_PAUSE).await,
        StartReport::Failed(cause) => {
            let message = format!("cannot start the daemon: {cause}");
            return Err(Error { hint: cause.hint, ..Error::unavailable(message) });
        }
    }
    Ok(())
}

async fn ask_manager(service: &Service, store: &StorePaths, transport: &Transport) -> Result<()> {
    /// How long a manager gets to bring up the socket or the daemon.
    const MANAGER_TIMEOUT: Duration = Duration::from_secs(15);
    service.start().await?;
    let asked = Instant::now();
    while !transport.is_listening().await {
        // One that holds the store may still be reading a long log.
        if asked.elapsed() > MANAGER_TIMEOUT && !paths::may_be_locked(&store.daemon_lock()) {
            return Err(service.failure("the service does not start the daemon".into()));
        }
        tokio::time::sleep(BUSY_PAUSE).await;
    }
    Ok(())
}

async fn spawn(store: &StorePaths) -> Result<StartReport> {
    /// A daemon that is killed while it starts says nothing. One that does so every time is broken.
    const SILENT_STARTS: usize = 4;
    let program = paths::sibling_program("waymarkd")?;
    for _ in 0..SILENT_STARTS {
        let mut command = Command::new(&program);
        command.args(["--detach", "--store"]).arg(store.dir());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(windows)]
        super::windows::keep_to_itself(&mut command);
        let mut child = command.spawn().map_err(|cause| {
            Error::unavailable(format!("cannot run {}: {cause}", program.display()))
                .hint("install waymark, waymarkd and waymark-shim in one folder")
        })?;
        let mut line = String::new();
        if let Some(output) = child.stdout.take() {
            BufReader::new(output).read_line(&mut line).await.cannot("read from", &program)?;
        }
        child.wait().await.cannot("wait for", &program)?;
        if !line.is_empty() {
            return json::parse(line.as_bytes());
        }
    }
    Err(Error::unavailable("the daemon ends as soon as it starts, without saying why").hint(
        format!("run `{} --store {}` to see it fail", program.display(), store.dir().display()),
    ))
}
