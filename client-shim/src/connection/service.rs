//! The service manager that owns a store's daemon. While there is one, no client starts a daemon
//! itself, so the two never compete for the store or its socket.

use std::{fs, path::PathBuf, process::Stdio, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::process::Command;
use waymark_protocol::{Error, Result, StorePaths};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// What `waymark service install` leaves in the store. It holds all that is needed to reach the
/// manager, because harnesses give their servers little of the environment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Service {
    pub manager: Manager,
    /// The path of `systemctl` or `launchctl`.
    pub program: PathBuf,
    /// The units' name without its ending, or launchd's service target.
    pub name: String,
    pub files: Vec<PathBuf>,
    pub store: PathBuf,
    /// Where `systemctl` finds the user's manager.
    pub runtime_dir: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Manager {
    Systemd,
    Launchd,
}

impl Service {
    /// Where the record is kept.
    pub fn record(store: &StorePaths) -> PathBuf {
        store.dir().join("service.json")
    }

    /// A record that was copied along with a store, or whose files were removed, does not count.
    pub fn installed(store: &StorePaths) -> Option<Self> {
        let service: Self = serde_json::from_slice(&fs::read(Self::record(store)).ok()?).ok()?;
        (service.store == store.dir() && service.files.iter().all(|file| file.exists()))
            .then_some(service)
    }

    /// Runs the manager's command.
    pub async fn control(&self, args: &[&str]) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args((self.manager == Manager::Systemd).then_some("--user")).args(args);
        command.envs(self.runtime_dir.iter().map(|dir| ("XDG_RUNTIME_DIR", dir)));
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let finished = async { child?.wait_with_output().await };
        let problem = match tokio::time::timeout(COMMAND_TIMEOUT, finished).await {
            Ok(Ok(output)) if output.status.success() => return Ok(()),
            Ok(Ok(output)) if output.stderr.is_empty() => output.status.to_string(),
            Ok(Ok(output)) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => "it did not finish".to_owned(),
        };
        Err(self.failure(format!(
            "`{} {}` failed: {problem}",
            self.program.display(),
            args.join(" ")
        )))
    }

    /// Asks for the daemon's socket to come up.
    pub async fn start(&self) -> Result<()> {
        match self.manager {
            Manager::Launchd => self.control(&["kickstart", &self.name]).await,
            Manager::Systemd => {
                let (socket, service) = (self.unit("socket"), self.unit("service"));
                // After several failed starts, systemd refuses another until it is told to forget them.
                let _ = self.control(&["reset-failed", &socket, &service]).await;
                self.control(&["restart", &socket]).await
            }
        }
    }

    pub fn unit(&self, ending: &str) -> String {
        format!("{}.{ending}", self.name)
    }

    pub(super) fn failure(&self, message: String) -> Error {
        let logs = match self.manager {
            Manager::Systemd => format!("journalctl --user -u {}", self.name),
            Manager::Launchd => format!("launchctl print {}", self.name),
        };
        Error::unavailable(message).hint(format!(
            "see `{logs}`, or run `waymark service uninstall` to do without the service"
        ))
    }
}
