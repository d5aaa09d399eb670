//! Where a store's files and its daemon's endpoint are.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::{create_private_dir, home, real_path};
use crate::Result;

/// The layout of one store. Every address follows from its folder alone, because harnesses give
/// their servers and their hooks different environments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StorePaths {
    dir: PathBuf,
}

impl StorePaths {
    /// The store named by `--store`, else by the environment, else `~/.waymark`.
    pub fn resolve(flag: Option<&Path>) -> Result<Self> {
        let from_env = || {
            ["WAYMARK_STORE_DIR", "PATHMARK_STORE_DIR"]
                .into_iter()
                .find_map(|name| env::var_os(name).filter(|value| !value.is_empty()))
        };
        match flag.map(Path::to_path_buf).or_else(|| from_env().map(PathBuf::from)) {
            Some(dir) => Self::at(&dir),
            None => Self::default_store(),
        }
    }

    /// `~/.waymark`, whatever the environment says.
    pub fn default_store() -> Result<Self> {
        Self::at(&home()?.join(".waymark"))
    }

    pub fn at(dir: &Path) -> Result<Self> {
        Ok(Self { dir: real_path(dir)? })
    }

    /// Makes the folder, private to this user, unless it exists.
    pub fn create(&self) -> Result<()> {
        create_private_dir(&self.dir)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn log(&self) -> PathBuf {
        self.dir.join("memory.jsonl")
    }

    pub fn config(&self) -> PathBuf {
        self.dir.join("config.toml")
    }

    /// Held by the daemon for its whole life.
    pub fn daemon_lock(&self) -> PathBuf {
        self.dir.join("daemon.lock")
    }

    /// The process id of whoever last took the daemon's lock. Only the lock says whether it still runs.
    pub fn daemon_pid(&self) -> PathBuf {
        self.dir.join("daemon.pid")
    }

    /// Is there while the daemon reads the store. It counts only as long as the daemon's lock is held.
    pub fn daemon_starting(&self) -> PathBuf {
        self.dir.join("daemon.starting")
    }

    /// Held by the one client that is starting the daemon.
    pub fn start_lock(&self) -> PathBuf {
        self.dir.join("start.lock")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.dir.join("logs").join("daemon.log")
    }

    /// Holds what left the log without being deleted through Waymark.
    pub fn set_aside_dir(&self) -> PathBuf {
        self.dir.join("set-aside")
    }

    /// The daemon's socket: in the store, or in a private folder if that path is too long.
    #[cfg(unix)]
    pub fn endpoint(&self) -> PathBuf {
        // macOS allows 104 bytes with the terminator, Linux 108.
        const MAX_SOCKET_PATH: usize = 103;
        let in_store = self.dir.join("daemon.sock");
        if in_store.as_os_str().len() <= MAX_SOCKET_PATH { in_store } else { self.spare_endpoint() }
    }

    /// Where the socket goes when the store cannot hold one.
    #[cfg(unix)]
    pub fn spare_endpoint(&self) -> PathBuf {
        let user = rustix::process::geteuid().as_raw();
        PathBuf::from(format!("/tmp/waymark-{user}-{}/daemon.sock", self.hash()))
    }

    /// The daemon's named pipe.
    #[cfg(windows)]
    pub fn endpoint(&self) -> PathBuf {
        PathBuf::from(format!(r"\\.\pipe\waymark-{}", self.hash()))
    }

    fn hash(&self) -> String {
        crate::ids::sha256_hex(self.dir.as_os_str().as_encoded_bytes())[..16].to_owned()
    }
}
