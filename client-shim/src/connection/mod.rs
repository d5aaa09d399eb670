//! The way to the daemon: finds it, starts it, replaces an older one, and rides through a restart.

mod launch;
pub(crate) mod service;
mod transport;
#[cfg(windows)]
mod windows;

use std::time::{Duration, Instant};

use http::{HeaderMap, HeaderValue, Method};
use hyper::body::Bytes;
use waymark_protocol::{
    Caller, Error, ErrorCode, Operation, Result, StorePaths, VERSION,
    control::{self, DaemonStatus},
    ids, json, limits, paths,
};

use self::{
    launch::Starter,
    transport::{Failure, Transport},
};

/// How long a request keeps trying while there is no daemon to take it. A large store's first start
/// reads the whole log.
const REACH_TIMEOUT: Duration = Duration::from_secs(180);
/// How often one request may lose its daemon. More often, and the request is probably the cause.
const MAX_RESENDS: u32 = 12;
/// How often a request may lose its daemon before the client starts one, and so learns why it fails.
const MANAGER_LOSSES: u32 = 3;
/// How long a service manager gets to bring up a daemon, before the client does.
const MANAGER_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a daemon may take to say how it is, before it counts as unresponsive.
const STATUS_TIMEOUT: Duration = Duration::from_secs(10);
const STOP_TIMEOUT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

pub struct Client {
    paths: StorePaths,
    transport: Transport,
}

impl Client {
    pub fn new(paths: StorePaths) -> Self {
        Self { transport: Transport::new(&paths), paths }
    }

    pub fn paths(&self) -> &StorePaths {
        &self.paths
    }

    pub async fn call<O: Operation>(&self, caller: &Caller, arguments: &O) -> Result<O::Output> {
        let reply =
            self.call_json(caller, O::SPEC.name, json::to_string(arguments)?.into()).await?;
        serde_json::from_str(&reply).map_err(|cause| {
            Error::internal(format!("cannot read the answer to {}: {cause}", O::SPEC.name))
        })
    }

    /// Runs an operation on JSON arguments that the daemon will check. However often the request has
    /// to be sent, it is saved once.
    pub async fn call_json(
        &self,
        caller: &Caller,
        operation: &str,
        arguments: Vec<u8>,
    ) -> Result<String> {
        if arguments.len() > limits::REQUEST_BYTES {
            return Err(limits::request_too_large());
        }
        let mut headers = version_header();
        caller.write_headers(&mut headers);
        let id = HeaderValue::try_from(ids::random_hex(16)?).map_err(Error::internal)?;
        headers.insert(control::REQUEST_ID_HEADER, id);
        let name =
            percent_encoding::utf8_percent_encode(operation, percent_encoding::NON_ALPHANUMERIC);
        let route = format!("{}{name}", control::OPS_ROUTE);
        let body = Bytes::from(arguments);
        let send = || self.deliver(Method::POST, &route, &headers, &body);
        match send().await {
            Err(error) if error.code == ErrorCode::Outdated => {
                self.replace_older_daemon().await?;
                send().await
            }
            answer => answer,
        }
    }

    /// The status of this store while no daemon runs.
    pub fn stopped_status(&self) -> DaemonStatus {
        DaemonStatus {
            endpoint: self.paths.endpoint().display().to_string(),
            store: self.paths.dir().display().to_string(),
            ..DaemonStatus::default()
        }
    }

    /// The status that the daemon reports. This starts no daemon.
    pub async fn status(&self) -> Result<DaemonStatus> {
        let not_running = self.stopped_status();
        // Under socket activation, connecting would be enough to start one.
        if !paths::may_be_locked(&self.paths.daemon_lock()) {
            return Ok(not_running);
        }
        if self.is_starting() {
            return Ok(DaemonStatus { starting: true, ..not_running });
        }
        let headers = HeaderMap::new();
        let request =
            self.transport.send(Method::GET, control::STATUS_ROUTE, &headers, Bytes::new());
        match tokio::time::timeout(STATUS_TIMEOUT, request).await {
            Ok(Ok(reply)) => json::parse(reply.as_bytes()),
            Ok(Err(Failure::Absent | Failure::Lost)) => Ok(not_running),
            Ok(Err(Failure::Refused(error))) => Err(error),
            Err(_) if self.is_starting() => Ok(DaemonStatus { starting: true, ..not_running }),
            Err(_) => Err(self.unresponsive()),
        }
    }

    /// Starts the daemon unless one of this release or a later one runs.
    pub async fn start(&self) -> Result<DaemonStatus> {
        let version = self.status().await?.version;
        if version.is_some_and(|version| control::is_newer(VERSION, &version)) {
            self.replace_older_daemon().await?;
        }
        self.reach().await
    }

    /// Stops the daemon and waits until it has ended. False if none was running.
    pub async fn stop(&self) -> Result<bool> {
        self.shut_down(HeaderMap::new()).await
    }

    /// Fails if the daemon that follows is older than this program too.
    async fn replace_older_daemon(&self) -> Result<()> {
        self.shut_down(version_header()).await?;
        match self.reach().await?.version {
            Some(version) if control::is_newer(VERSION, &version) => Err(Error::new(
                ErrorCode::Outdated,
                format!("the installed daemon is version {version}, older than this program"),
            )
            .hint(
                "install waymark, waymarkd and waymark-shim together, then run `waymark install`",
            )),
            _ => Ok(()),
        }
    }

    /// The status of the daemon, which is started if none runs.
    async fn reach(&self) -> Result<DaemonStatus> {
        let (headers, body) = (HeaderMap::new(), Bytes::new());
        json::parse(
            self.deliver(Method::GET, control::STATUS_ROUTE, &headers, &body).await?.as_bytes(),
        )
    }

    /// With a version among the headers, only a daemon older than that one stops.
    async fn shut_down(&self, headers: HeaderMap) -> Result<bool> {
        let holder = || {
            let is_held = paths::may_be_locked(&self.paths.daemon_lock());
            is_held.then(|| std::fs::read_to_string(self.paths.daemon_pid()).unwrap_or_default())
        };
        let Some(pid) = holder() else { return Ok(false) };
        let stop = async {
            // The wait is over when the lock is free, or when another daemon has followed already.
            let mut was_asked = false;
            while holder().as_ref() == Some(&pid) {
                if !was_asked {
                    let request = self.transport.send(
                        Method::POST,
                        control::SHUTDOWN_ROUTE,
                        &headers,
                        Bytes::new(),
                    );
                    match request.await {
                        Ok(reply) if reply == "false" => return Ok(false),
                        Ok(_) => was_asked = true,
                        Err(Failure::Refused(error)) => return Err(error),
                        // It is still starting, or is ending by itself.
                        Err(Failure::Absent | Failure::Lost) => {}
                    }
                }
                tokio::time::sleep(PAUSE).await;
            }
            Ok(true)
        };
        tokio::time::timeout(STOP_TIMEOUT, stop).await.unwrap_or_else(|_| {
            Err(Error::unavailable("the daemon was asked to stop and is still running")
                .hint(format!("end process {pid}; nothing that it acknowledged is lost")))
        })
    }

    /// Sends until a daemon answers, starting one whenever there is none.
    async fn deliver(
        &self,
        method: Method,
        route: &str,
        headers: &HeaderMap,
        body: &Bytes,
    ) -> Result<String> {
        let started = Instant::now();
        let mut resends = 0;
        let mut starter = Starter::Manager;
        loop {
            let sent = tokio::select! {
                biased;
                sent = self.transport.send(method.clone(), route, headers, body.clone()) => sent,
                unserved = self.watchdog(started) => {
                    unserved?;
                    starter = Starter::Client;
                    Err(Failure::Absent)
                }
            };
            match sent {
                Ok(reply) => return Ok(reply),
                // A daemon says this when its store was deleted. It is ending, and another can follow.
                Err(Failure::Refused(error))
                    if error.code == ErrorCode::Unavailable && resends < MAX_RESENDS =>
                {
                    resends += 1;
                    self.transport.disconnect();
                    tokio::time::sleep(PAUSE * 5).await;
                }
                Err(Failure::Refused(error)) => return Err(error),
                Err(Failure::Lost) if resends < MAX_RESENDS => {
                    resends += 1;
                    if resends >= MANAGER_LOSSES {
                        starter = self.launch(Starter::Client, started).await?;
                    }
                }
                Err(Failure::Lost) => {
                    return Err(Error::unavailable(
                        "the daemon keeps ending before it answers this request",
                    )
                    .hint("see `waymark daemon logs`; search before you save it again"));
                }
                Err(Failure::Absent) => starter = self.launch(starter, started).await?,
            }
        }
    }

    async fn launch(&self, starter: Starter, started: Instant) -> Result<Starter> {
        let left = REACH_TIMEOUT.saturating_sub(started.elapsed());
        let launch = launch::launch(&self.paths, &self.transport, starter);
        match tokio::time::timeout(left, launch).await {
            Ok(launched) if !left.is_zero() => launched,
            _ if self.is_starting() => Err(still_starting()),
            _ => Err(Error::unavailable("a daemon holds the store but does not take requests")
                .hint("see `waymark daemon logs`, or end the waymarkd process")),
        }
    }

    /// Returns if a manager's socket took the request and no daemon came for it, and fails once the
    /// daemon stops answering probes. A request has no deadline, as some take minutes.
    async fn watchdog(&self, started: Instant) -> Result<()> {
        loop {
            tokio::time::sleep(MANAGER_TIMEOUT).await;
            if !paths::may_be_locked(&self.paths.daemon_lock()) {
                return Ok(());
            }
            if self.is_starting() {
                if started.elapsed() > REACH_TIMEOUT {
                    return Err(still_starting());
                }
                continue;
            }
            let headers = HeaderMap::new();
            let probe = self.transport.send(Method::GET, "/", &headers, Bytes::new());
            if tokio::time::timeout(STATUS_TIMEOUT, probe).await.is_err() && !self.is_starting() {
                return Err(self.unresponsive());
            }
        }
    }

    fn is_starting(&self) -> bool {
        self.paths.daemon_starting().exists() && paths::may_be_locked(&self.paths.daemon_lock())
    }

    fn unresponsive(&self) -> Error {
        Error::unavailable(format!(
            "the daemon at {} does not answer",
            self.paths.endpoint().display()
        ))
        .hint("it may be suspended: continue or end the waymarkd process, and try again")
    }
}

fn still_starting() -> Error {
    Error::unavailable("the daemon is still starting").hint(
        "it reads the whole log once; try again when `waymark daemon status` says that it runs",
    )
}

fn version_header() -> HeaderMap {
    HeaderMap::from_iter([(
        http::HeaderName::from_static(control::VERSION_HEADER),
        HeaderValue::from_static(VERSION),
    )])
}
