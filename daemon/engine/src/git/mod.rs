//! All that the daemon knows of git. What a request needs at once is read from git's files. History
//! is asked of the `git` program, in the background.

mod branches;
mod config;
mod history;
mod objects;
mod program;
mod reflog;
mod reftable;
pub(crate) mod remote;
mod renames;
mod ssh;

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use waymark_protocol::{paths, text};

use self::config::Config;

pub use self::{
    branches::Merge,
    history::Logged,
    renames::{Fate, Renames},
};
pub(crate) use self::{reflog::Beginning, remote::Remote};

/// A repository, as one of its working trees sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// The working tree's own git folder.
    own: PathBuf,
    /// The git folder that all worktrees share.
    common: PathBuf,
    main: PathBuf,
}

impl Repository {
    /// The repository of which `folder` is the top of a working tree.
    pub fn at(folder: &Path) -> Option<Self> {
        let mut own = folder.join(".git");
        if !own.is_dir() {
            let pointer = read_small(&own)?;
            let target = pointer.trim().strip_prefix("gitdir:")?.trim();
            own = paths::real_path(&folder.join(target)).ok()?;
        }
        let shared = read_small(&own.join("commondir"))
            .and_then(|relative| paths::real_path(&own.join(relative.trim())).ok());
        // A worktree outlives its entry in the repository, and still says where that was.
        let around = || {
            let worktrees = own.parent().filter(|dir| dir.ends_with("worktrees") && !own.exists());
            worktrees?.parent().map(Path::to_path_buf)
        };
        Some(match shared.or_else(around) {
            Some(common) => Self { own, main: main_folder_of(&common), common },
            None => Self { common: own.clone(), own, main: folder.to_path_buf() },
        })
    }

    /// The repository whose [main folder](Self::main_folder) this is.
    pub(crate) fn with_main_folder(folder: &Path) -> Option<Self> {
        Self::at(folder).or_else(|| {
            let candidates = [folder.join(".bare"), folder.to_path_buf()];
            let common = candidates.into_iter().find(|git| git.join("HEAD").is_file())?;
            Some(Self { own: common.clone(), main: main_folder_of(&common), common })
        })
    }

    pub fn common_folder(&self) -> &Path {
        &self.common
    }

    /// The top of the main working tree. Where none is known, it is the common folder itself.
    pub fn main_folder(&self) -> &Path {
        &self.main
    }

    pub(crate) fn config_file(&self) -> PathBuf {
        self.common.join("config")
    }

    pub fn branch(&self) -> Option<String> {
        let head = read_small(&self.own.join("HEAD"))?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        // That is what `HEAD` says where the real one is kept in a reftable.
        if branch == ".invalid" { self.branch_in_reftable() } else { Some(branch.to_owned()) }
    }

    /// `origin` first, and the others in the order in which they were added.
    pub(crate) fn remotes(&self) -> Vec<Remote> {
        let config = Config::of(Some(&self.common));
        let mut urls: Vec<_> = config.values("remote", "url").collect();
        urls.retain(|(_, url)| !url.is_empty());
        urls.sort_by_key(|(name, _)| *name != "origin");
        urls.iter().map(|(_, url)| Remote::resolve(url, &config, self.main_folder())).collect()
    }

    /// The folders of the linked worktrees, also those that were deleted without telling git.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let folder = |entry: PathBuf| {
            let dot_git = entry.join(read_small(&entry.join("gitdir"))?.trim());
            paths::real_path(dot_git.parent()?).ok()
        };
        self.worktree_entries().filter_map(folder).collect()
    }

    fn worktree_entries(&self) -> impl Iterator<Item = PathBuf> {
        entries(&self.common.join("worktrees"))
    }
}

fn main_folder_of(common: &Path) -> PathBuf {
    if (common.ends_with(".git") || common.ends_with(".bare"))
        && let Some(parent) = common.parent()
    {
        return parent.to_path_buf();
    }
    // A submodule's git folder says where its files are.
    let config = Config::of(Some(common));
    let worktree = config.values("core", "worktree").last();
    worktree
        .and_then(|(_, folder)| paths::real_path(&common.join(folder)).ok())
        .unwrap_or_else(|| common.to_path_buf())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Opening a named pipe would wait for ever.
fn open(path: &Path) -> Option<File> {
    if path.is_file() { File::open(path).ok() } else { None }
}

fn read_small(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    open(path)?.take(1 << 20).read_to_end(&mut bytes).ok()?;
    Some(text::decode(&bytes).into_owned())
}
