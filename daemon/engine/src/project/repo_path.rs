//! A path in a repository, which is the same in every checkout and on every system.

use std::path::{Path, PathBuf};

use waymark_protocol::paths;

use super::Checkout;
use crate::git::Repository;

/// From the top of the checkout, with `/` between its parts and every link resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoPath(String);

/// What a path that a caller gave turns out to be.
pub enum Resolved {
    Found(RepoPath),
    /// Found in another worktree of the same repository, which has this top.
    InWorktree(RepoPath, PathBuf),
    Absent(RepoPath),
    Outside,
}

impl RepoPath {
    /// A relative path is tried from `folder`, and then from `root`.
    pub fn resolve(root: &Path, folder: &Path, given: &str) -> Resolved {
        let given = given.replace('\\', "/");
        let within = |base: &Path| {
            let path =
                if given.starts_with("~/") { given.clone().into() } else { base.join(&given) };
            let real = paths::real_path(&path).ok()?;
            let worktree = worktree_holding(&real, root);
            let inside = real.strip_prefix(worktree.unwrap_or(root)).ok()?;
            let parts: Option<Vec<&str>> = inside.iter().map(|part| part.to_str()).collect();
            let relative = Some(parts?.join("/")).filter(|path| !path.is_empty()).map(Self)?;
            Some(match worktree {
                _ if !real.exists() => Resolved::Absent(relative),
                Some(worktree) => Resolved::InWorktree(relative, worktree.to_owned()),
                None => Resolved::Found(relative),
            })
        };
        let near = within(folder);
        let may_be_at_root = folder != root && matches!(near, None | Some(Resolved::Absent(_)));
        let far = if may_be_at_root { within(root) } else { None };
        far.or(near).unwrap_or(Resolved::Outside)
    }

    /// The path as a record stores it. One that lies outside the checkout stays as it was given.
    pub fn stored(checkout: Option<&Checkout>, given: &str) -> String {
        match checkout.map(|checkout| Self::resolve(&checkout.root, &checkout.folder, given)) {
            Some(
                Resolved::Found(path) | Resolved::InWorktree(path, _) | Resolved::Absent(path),
            ) => path.into(),
            Some(Resolved::Outside) | None => given.replace('\\', "/"),
        }
    }
}

/// The top of the innermost checkout around `path`, if that is another worktree of the one at `root`.
fn worktree_holding<'a>(path: &'a Path, root: &Path) -> Option<&'a Path> {
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
    let (top, repository) = folders.find_map(|folder| Some((folder, Repository::at(folder)?)))?;
    (repository.common_folder() == Repository::at(root)?.common_folder()).then_some(top)
}

impl AsRef<Path> for RepoPath {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl From<RepoPath> for String {
    fn from(path: RepoPath) -> Self {
        path.0
    }
}
