//! The checkout that citations are resolved in, and that no path leaves.

use std::{
    io::ErrorKind,
    path::{Component, Path, PathBuf},
};

use waymark_engine::{
    git::Repository,
    project::{Checkout, Project, RepoPath, Resolved},
};
use waymark_protocol::{Record, tags};

use crate::call::Call;

#[derive(Debug, Clone)]
pub(super) struct Root {
    /// The top of the working tree.
    pub(super) dir: PathBuf,
    /// Where a relative path is tried before `dir`.
    folder: PathBuf,
    pub(super) project: Project,
    pub(super) repository: Option<Repository>,
}

/// What is at a stored path now.
pub(super) enum Located {
    At(PathBuf),
    Gone,
    Unreachable,
}

impl Root {
    pub(super) fn of_caller(call: &Call) -> Option<Self> {
        let (checkout, project) = call.checkout.as_ref().zip(call.project.clone())?;
        let Checkout { root, folder, repository, .. } = checkout.clone();
        Some(Self { dir: root, folder, project, repository })
    }

    /// Another working tree of the same repository.
    pub(super) fn beside(&self, root: PathBuf) -> Self {
        let repository = Repository::at(&root);
        let project = self.project.clone();
        Self { folder: root.clone(), dir: root, project, repository }
    }

    /// The other linked worktrees that still exist.
    pub(super) fn worktrees(&self) -> impl Iterator<Item = Self> {
        let roots = self.repository.iter().flat_map(Repository::worktrees);
        let others = roots.filter(|root| *root != self.dir).map(|root| self.beside(root));
        others.filter(|other| other.common_folder() == self.common_folder())
    }

    /// What a citation calls this checkout, if it is a linked worktree.
    pub(super) fn worktree_name(&self) -> Option<&str> {
        self.repository.as_ref().filter(|repository| repository.main_folder() != self.dir)?;
        self.dir.file_name()?.to_str()
    }

    fn common_folder(&self) -> Option<&Path> {
        self.repository.as_ref().map(Repository::common_folder)
    }

    /// The caller's checkout, if the record's citations are about it.
    pub(super) fn of_caller_for(call: &Call, record: &Record) -> Option<Self> {
        let root = Self::of_caller(call)?;
        let cites_here = || seen_in(record).is_none_or(|id| id == root.project.stamp.id);
        (root.holds(record) || (is_global(record) && cites_here())).then_some(root)
    }

    /// The checkout that the record was saved in, if this machine still has it.
    pub(super) fn of_origin(call: &Call, record: &Record) -> Option<Self> {
        let stamp = record.meta.project.as_ref();
        let id = stamp.map(|stamp| stamp.id.as_str()).or_else(|| seen_in(record))?;
        let projects = call.read(|snapshot| snapshot.projects()).ok()?;
        let known = projects.find(id).ok()??;
        let root_in = |folder: &String| {
            let checkout = Checkout::find(Some(Path::new(folder)).filter(|dir| dir.is_dir())?)?;
            let project = projects.of_checkout(&checkout);
            // The folder may hold another repository by now, or be a bare one without files.
            let has_files =
                !checkout.root.join(".bare").is_dir() && !checkout.root.join("HEAD").is_file();
            (project.stamp.id == known.stamp.id && has_files).then(|| Self {
                folder: checkout.root.clone(),
                dir: checkout.root,
                repository: checkout.repository,
                project,
            })
        };
        let mut folders = stamp.into_iter().chain([&known.stamp]).filter_map(|s| s.folder.as_ref());
        if call.viewer.bound_project.is_some() { None } else { folders.find_map(root_in) }
    }

    /// Whether the record belongs to this checkout's project.
    pub(super) fn holds(&self, record: &Record) -> bool {
        let is_ours = |workspace: &str| self.project.workspaces.iter().any(|own| own == workspace);
        match &record.meta.project {
            // Projects that were linked or merged keep their old ids on old records.
            Some(stamp) => {
                let workspace = stamp.folder.as_ref().map(|dir| tags::workspace_hash(dir.as_ref()));
                stamp.id == self.project.stamp.id || workspace.as_deref().is_some_and(is_ours)
            }
            None => {
                tags::value(&record.tags, tags::WORKSPACE).is_some_and(is_ours)
                    || record.project_name() == Some(&self.project.stamp.name)
            }
        }
    }

    pub(super) fn resolve(&self, given: &str) -> Resolved {
        RepoPath::resolve(&self.dir, &self.folder, given)
    }

    /// A stored path may come from an import or an edit by hand, so it is trusted no more than a new one.
    pub(super) fn locate(&self, stored: &str) -> Located {
        if !Path::new(stored).components().all(|part| matches!(part, Component::Normal(_))) {
            return Located::Unreachable;
        }
        match dunce::canonicalize(self.dir.join(stored)) {
            Ok(real) if real.starts_with(&self.dir) => Located::At(real),
            // A link that leads out looks the same whether or not anything is there.
            Ok(_) => Located::Gone,
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                if self.dir.is_dir() { Located::Gone } else { Located::Unreachable }
            }
            Err(_) => Located::Unreachable,
        }
    }
}

pub(super) fn is_global(record: &Record) -> bool {
    record.project_name().is_none()
}

fn seen_in(record: &Record) -> Option<&str> {
    record.meta.citations.iter().find_map(|citation| Some(citation.seen.as_ref()?.project.as_str()))
}
