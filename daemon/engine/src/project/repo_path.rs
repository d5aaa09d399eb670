//! A path in a repository, which is the same in every checkout and on every system.

use std::path::Path;

use waymark_protocol::paths;

use super::Checkout;

/// From the top of the checkout, with `/` between its parts and every link resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoPath(String);

/// What a path that a caller gave turns out to be.
pub enum Resolved {
    Found(RepoPath),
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
            let parts: Option<Vec<&str>> =
                real.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
            let relative = parts?.join("/");
            (!relative.is_empty()).then(|| (Self(relative), real.exists()))
        };
        let near = within(folder);
        let may_be_at_root = folder != root && !matches!(near, Some((_, true)));
        let far = if may_be_at_root { within(root) } else { None };
        match far.or(near) {
            Some((path, true)) => Resolved::Found(path),
            Some((path, false)) => Resolved::Absent(path),
            None => Resolved::Outside,
        }
    }

    /// The path as a record stores it. One that lies outside the checkout stays as it was given.
    pub fn stored(checkout: Option<&Checkout>, given: &str) -> String {
        match checkout.map(|checkout| Self::resolve(&checkout.root, &checkout.folder, given)) {
            Some(Resolved::Found(path) | Resolved::Absent(path)) => path.into(),
            Some(Resolved::Outside) | None => given.replace('\\', "/"),
        }
    }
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
