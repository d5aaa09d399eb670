//! Starts the daemon, and learns why if that fails.

use std::{process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};
use waymark_protocol::{Error, IoContext, Result, StorePaths, control::StartReport, json, paths};

use super::{MANAGER_TIMEOUT, PAUSE, service::Service, transport::Transport};

/// How long to leave a daemon that holds the store but is not listening yet, or no longer.
const BUSY_PAUSE: Duration = Duration::from_millis(50);

/// Who is to start the daemon. A manager gets one chance for each request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Starter {
    Manager,
    Client,
}

/// Returns when it is worth connecting again, with who is to try next if that fails.
pub(super) async fn launch(
    store: &StorePaths,
    transport: &Transport,
    starter: Starter,
) -> Result<Starter> {
    store.create()?;
    // The store's lock decides which daemon runs. This lock only stops many clients from each starting one.
    let Some(_lock) = paths::try_lock(&store.start_lock())? else {
        tokio::time::sleep(PAUSE).await;
        return Ok(starter);
    };
    let is_held = paths::may_be_locked(&store.daemon_lock());
    // The socket of a manager that has had its chance may listen with no daemon behind it.
    if (is_held || starter == Starter::Manager) && transport.is_listening().await {
        return Ok(starter);
    }
    if starter == Starter::Manager
        && !is_held
        && let Some(service) = Service::installed(store)
    {
        // Why it failed is for `waymark status` to find out. This request needs a daemon.
        let _ = tokio::time::timeout(MANAGER_TIMEOUT, ask(&service, store, transport)).await;
        return Ok(Starter::Client);
    }
    match spawn(store).await? {
        StartReport::Ready => {}
        StartReport::Busy => tokio::time::sleep(BUSY_PAUSE).await,
        StartReport::Failed(cause) => {
            let message = format!("cannot start the daemon: {cause}");
            return Err(Error { hint: cause.hint, ..Error::unavailable(message) });
        }
    }
    Ok(starter)
}

async fn ask(service: &Service, store: &StorePaths, transport: &Transport) -> Result<()> {
    service.start().await?;
    // One that holds the store may still be reading a long log.
    while !transport.is_listening().await && !paths::may_be_locked(&store.daemon_lock()) {
        tokio::time::sleep(PAUSE).await;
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
