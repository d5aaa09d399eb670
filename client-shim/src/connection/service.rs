//! The service manager that runs a store's daemon. A client asks it before starting one itself.

use std::{fs, path::PathBuf, process::Stdio, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::process::Command;
use waymark_protocol::{Error, Result, StorePaths};

/// Longer than systemd itself waits for a unit to start.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(100);
/// `bootout` returns before the agent is gone, and until then `bootstrap` fails.
const BOOTSTRAP_RETRIES: u32 = 150;
const BOOTSTRAP_PAUSE: Duration = Duration::from_millis(100);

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

    /// Runs the manager's command, and gives what it prints.
    pub async fn control(&self, args: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.program);
        command.args((self.manager == Manager::Systemd).then_some("--user")).args(args);
        command.envs(self.runtime_dir.iter().map(|dir| ("XDG_RUNTIME_DIR", dir)));
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let finished = async { child?.wait_with_output().await };
        let problem = match tokio::time::timeout(COMMAND_TIMEOUT, finished).await {
            Ok(Ok(output)) if output.status.success() => {
                return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
            }
            Ok(Ok(output)) if output.stderr.is_empty() => output.status.to_string(),
            Ok(Ok(output)) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => "it did not finish".to_owned(),
        };
        let command = format!("{} {}", self.program.display(), args.join(" "));
        Err(Error::unavailable(format!("`{command}` failed: {problem}")))
    }

    /// Asks for the daemon's socket to come up. It ends a daemon that the manager runs.
    pub async fn start(&self) -> Result<()> {
        match self.manager {
            Manager::Launchd => self.load_agent().await,
            Manager::Systemd => {
                let (socket, service) = (self.unit("socket"), self.unit("service"));
                // After several failed starts, systemd refuses another until it is told to forget them.
                let _ = self.control(&["reset-failed", &socket, &service]).await;
                self.control(&["restart", &socket]).await.map(drop)
            }
        }
    }

    pub fn unit(&self, ending: &str) -> String {
        format!("{}.{ending}", self.name)
    }

    /// The launchd domain that the agent belongs to.
    pub fn domain(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(domain, _)| domain)
    }

    /// launchd remembers the program that it loaded, and kills one that an upgrade put in its place.
    /// So the agent is loaded anew for each start.
    async fn load_agent(&self) -> Result<()> {
        let was_loaded = self.control(&["bootout", &self.name]).await.is_ok();
        let agent = self.files.first().map(|file| file.to_string_lossy()).unwrap_or_default();
        let mut retries = if was_loaded { BOOTSTRAP_RETRIES } else { 0 };
        while let Err(error) = self.control(&["bootstrap", self.domain(), &agent]).await {
            retries = retries.checked_sub(1).ok_or(error)?;
            tokio::time::sleep(BOOTSTRAP_PAUSE).await;
        }
        // launchd may put off `RunAtLoad` for good.
        self.control(&["kickstart", &self.name]).await.map(drop)
    }
}
