//! Where a store's files and its daemon's endpoint are.

use std::{
    env, fs, io,
    path::{Component, Path, PathBuf},
    thread,
    time::Duration,
};

use crate::{Error, IoContext, Result};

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

pub fn home() -> Result<PathBuf> {
    env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
        Error::invalid("cannot tell where the home folder is")
            .hint("set HOME, or name the store with --store")
    })
}

/// The absolute path that an environment variable names.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(expand_home(env::var_os(name)?.as_ref()).ok()?).ok()
}

/// The path that an environment variable names, or else `default` in the home folder.
pub fn variable_or(name: &str, default: &str) -> Result<PathBuf> {
    variable(name).map_or_else(|| Ok(home()?.join(default)), Ok)
}

/// The path with a leading `~` replaced by the home folder.
pub fn expand_home(path: &Path) -> Result<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Ok(home()?.join(rest)),
        Err(_) => Ok(path.to_path_buf()),
    }
}

/// The absolute path with `~`, `..` and symbolic links resolved, whether or not it exists yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(expand_home(path)?).cannot("resolve", path)?;
    let mut real = PathBuf::new();
    let mut rest = absolute.as_path();
    // All that exists is resolved at once, and only the rest name by name.
    if let Some(existing) = absolute.ancestors().find(|ancestor| ancestor.exists())
        && let (Ok(resolved), Ok(missing)) =
            (dunce::canonicalize(existing), absolute.strip_prefix(existing))
    {
        (real, rest) = (resolved, missing);
    }
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => {
                real.push(name);
                if real.exists() {
                    real = dunce::canonicalize(&real).unwrap_or(real);
                }
            }
            root => real.push(root),
        }
    }
    Ok(real)
}

/// Another of the three programs, which are installed side by side.
pub fn sibling_program(name: &str) -> Result<PathBuf> {
    let this = env::current_exe().cannot("locate", Path::new("this program"))?;
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let beside = dunce::canonicalize(&this).unwrap_or(this).with_file_name(&file);
    // A package manager's upgrade removes the folder of a running program, and keeps the link to it.
    let linked = env::args_os().next().map(|link| Path::new(&link).with_file_name(&file));
    let linked = linked.filter(|link| !beside.exists() && link.is_absolute() && link.exists());
    Ok(linked.unwrap_or(beside))
}

/// Makes a folder and its parents, closed to other users.
pub fn create_private_dir(dir: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(dir).cannot("create", dir)
}

/// Options under which a file that is created is closed to other users.
pub fn private_file() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Whether `dir` is a real folder that belongs to this user and admits nobody else.
#[cfg(unix)]
pub fn is_private_dir(dir: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::symlink_metadata(dir).is_ok_and(|found| {
        found.is_dir()
            && found.uid() == rustix::process::geteuid().as_raw()
            && found.mode() & 0o077 == 0
    })
}

/// Opens a lock file and takes it, or gives `None` if another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<fs::File>> {
    let file =
        private_file().create(true).truncate(false).write(true).open(path).cannot("open", path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
    }
}

/// Whether a lock file may be held: false only if it is certainly not.
pub fn may_be_locked(path: &Path) -> bool {
    match fs::File::open(path) {
        Ok(file) => file.try_lock_shared().is_err(),
        Err(cause) => {
            !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        }
    }
}

/// Writes a small file that is closed to other users.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    let file = private_file().create(true).write(true).truncate(true).open(path);
    file.and_then(|mut file| io::Write::write_all(&mut file, content.as_bytes()))
        .cannot("write", path)
}

/// Runs a step that replaces a file. Windows refuses that while another program, such as a virus
/// scanner, has the file open, so there it is tried again for two seconds.
pub fn replace_patiently<T>(mut replace: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let retries = if cfg!(windows) { 200 } else { 0 };
    for _ in 0..retries {
        match replace() {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    replace()
}

/// Removes a file that may not exist.
pub fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", path, &cause))
        }
        _ => Ok(()),
    }
}
