//! The working copy around a folder, and what marks it out from others.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use waymark_protocol::{ids, paths, record::CheckoutMarks, tags};

use crate::git::{Beginning, Remote, Repository, remote};

/// One working copy of a project.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checkout {
    /// The top of the working tree; without git, the folder itself.
    pub root: PathBuf,
    /// The folder that was asked about, which may lie below `root`.
    pub folder: PathBuf,
    /// The top of the main working tree, which all worktrees share.
    pub main: PathBuf,
    /// The name of the first of `remotes`, which is the one that counts.
    pub remote: Option<String>,
    pub branch: Option<String>,
    pub repository: Option<Repository>,
    pub(super) remotes: Vec<Remote>,
    /// Whether nothing but its path is known, because it is gone or may not be read.
    pub is_out_of_reach: bool,
    beginning: Option<Beginning>,
    folder_id: Option<String>,
    /// What `folder_id` would be without git.
    main_id: Option<String>,
}

impl Checkout {
    /// `None` for the home folder and the root of a disk, which are no project.
    pub fn find(folder: &Path) -> Option<Self> {
        let folder = paths::real_path(folder).ok()?;
        let home = paths::home().and_then(|home| paths::real_path(&home)).ok();
        let may_be_project = |dir: &&Path| dir.parent().is_some() && Some(*dir) != home.as_deref();
        // Stopping at home keeps a repository of dotfiles from claiming every folder below it.
        let mut candidates = folder.ancestors().take_while(may_be_project).peekable();
        candidates.peek()?;
        Some(match candidates.find_map(|dir| Some((dir, Repository::at(dir)?))) {
            Some((root, repository)) => Self::of_repository(repository, root, &folder),
            None => Self::without_git(&folder, &folder),
        })
    }

    /// `root` as a project of its own, whatever repository lies around it.
    pub fn without_git(root: &Path, folder: &Path) -> Self {
        Self {
            folder: folder.to_path_buf(),
            is_out_of_reach: fs::read_dir(root).is_err() || is_denied(&root.join(".git")),
            folder_id: folder_id(root),
            ..Self::remembered(root, None)
        }
    }

    /// A checkout of which only a transcript tells.
    pub(super) fn remembered(folder: &Path, remote: Option<Remote>) -> Self {
        Self {
            root: folder.to_path_buf(),
            folder: folder.to_path_buf(),
            main: folder.to_path_buf(),
            remote: remote.as_ref().map(|remote| remote.name.clone()),
            remotes: Vec::from_iter(remote),
            is_out_of_reach: true,
            ..Self::default()
        }
    }

    pub(super) fn of_repository(repository: Repository, root: &Path, folder: &Path) -> Self {
        let remotes = repository.remotes();
        Self {
            root: root.to_path_buf(),
            folder: folder.to_path_buf(),
            main: repository.main_folder().to_path_buf(),
            remote: remotes.first().map(|remote| remote.name.clone()),
            branch: repository.branch(),
            remotes,
            is_out_of_reach: fs::read_dir(repository.common_folder()).is_err()
                || is_denied(&repository.config_file()),
            beginning: repository.beginning(),
            folder_id: folder_id(repository.common_folder()),
            main_id: folder_id(repository.main_folder()),
            repository: Some(repository),
        }
    }

    /// The name that a new project gets.
    pub fn name(&self) -> String {
        let folder = self.main.to_string_lossy();
        // A folder that is gone may have been a worktree, named after its task.
        let name = match &self.remote {
            Some(remote) if self.is_out_of_reach => remote::last_part(remote),
            _ => remote::last_part(folder.trim_end_matches(['/', '\\'])),
        };
        let slug = tags::slug(name.strip_suffix(".git").unwrap_or(name));
        if slug.is_empty() { "project".into() } else { slug }
    }

    pub fn is_repository(&self) -> bool {
        self.repository.is_some()
    }

    /// What the system keeps the daemon from reading, if that is why it is out of reach.
    pub fn denied(&self) -> Option<PathBuf> {
        if !self.is_out_of_reach {
            return None;
        }
        let config = self.repository.as_ref().map(Repository::config_file);
        [self.root.clone(), self.root.join(".git")]
            .into_iter()
            .chain(config)
            .find(|path| is_denied(path))
    }

    pub fn worktrees(&self) -> Vec<PathBuf> {
        self.repository.as_ref().map(Repository::worktrees).unwrap_or_default()
    }

    pub(super) fn git_folder(&self) -> Option<&Path> {
        self.repository.as_ref().map(Repository::common_folder)
    }

    pub(super) fn marks(&self) -> CheckoutMarks {
        CheckoutMarks {
            folder_id: self.folder_id.clone(),
            first_commit: self.beginning.as_ref().map(|beginning| beginning.commit.clone()),
            began: self.beginning.as_ref().map(|beginning| beginning.time.millis()),
            worktree: (self.root != self.main).then(|| self.root.to_string_lossy().into_owned()),
            ..CheckoutMarks::default()
        }
    }

    /// Whether the marks were taken from this very checkout, or from one of which it is a whole copy.
    pub(super) fn bears(&self, marks: &CheckoutMarks) -> bool {
        let began_alike = |own: &Beginning| {
            marks.first_commit.as_ref() == Some(&own.commit)
                && marks.began == Some(own.time.millis())
        };
        self.has_folder_id(marks) || self.beginning.as_ref().is_some_and(began_alike)
    }

    pub(super) fn has_folder_id(&self, marks: &CheckoutMarks) -> bool {
        marks.folder_id.is_some() && marks.folder_id == self.folder_id
    }

    /// Whether the marks were taken from its folder before that became a repository.
    pub(super) fn grew_from(&self, marks: &CheckoutMarks) -> bool {
        marks.folder_id.is_some() && marks.folder_id == self.main_id
    }

    pub(super) fn has_commit(&self, commit: &str) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.has_commit(commit))
    }

    /// Whether this is one of its remotes, or the one that it was cloned from.
    pub fn knows_remote(&self, name: &str) -> bool {
        let source = self.beginning.as_ref().and_then(|beginning| beginning.cloned_from.as_ref());
        self.remotes.iter().any(|remote| remote.is(name))
            || source.is_some_and(|url| Remote::of_url(url, &self.main).is(name))
    }
}

/// macOS may let a program see a folder and not what is in it, so only opening it tells.
fn is_denied(path: &Path) -> bool {
    let opened = fs::metadata(path).and_then(|found| match found.is_file() {
        true => fs::File::open(path).map(drop),
        false => fs::read_dir(path).map(drop),
    });
    opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
}

/// What a folder keeps when it is moved, and another folder in its place does not have. An inode
/// alone would not do, since the next folder may get the same.
fn folder_id(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let created = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    let id = ids::sha256_hex(format!("{inode} {}", created.as_nanos()));
    (!created.is_zero()).then(|| id[..16].to_owned())
}
