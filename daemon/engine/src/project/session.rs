//! The project of a session, which moves between folders and may be older than they are.

use std::path::Path;

use waymark_protocol::{ops::admin::SessionFolder, paths, tags};

use super::{Checkout, Projects};
use crate::git::{Remote, Repository, remote};

impl Projects {
    /// Whether a session that was in `from` is still in that project after a step to `to`. It leaves
    /// only for another project, and a scratch folder is none.
    pub fn keeps_session(&self, from: &Checkout, to: Option<&Checkout>) -> bool {
        let Some(to) = to else { return true };
        if to.main == from.main {
            return false;
        }
        let is_known = || self.is_known(&self.of_checkout(to));
        if to.is_repository() || to.remote.is_some() {
            is_temporary(&to.main) && !is_temporary(&from.main) && !is_known()
        } else {
            let is_on_the_way = to.root.starts_with(&from.root) || from.root.starts_with(&to.root);
            is_on_the_way || is_temporary(&to.root) || !is_known()
        }
    }

    /// The checkout that a transcript was written in, as far as it can still be told.
    pub fn checkout_of(&self, recorded: &SessionFolder) -> Option<Checkout> {
        let folder = Path::new(recorded.folder.as_ref()?);
        // A path from another system must not be read against the daemon's own folder.
        let present = match folder.is_absolute() {
            true => Checkout::find(folder)?,
            false => Checkout::remembered(folder, None),
        };
        let Some(remote) = recorded.remote_url.as_ref().map(|url| Remote::of_url(url, folder))
        else {
            let is_gone = folder.is_absolute() && !present.root.exists();
            let repository =
                is_gone.then(|| self.with_worktree(&present.root, recorded.branch.as_deref()));
            return Some(match repository.flatten() {
                Some(repository) => Checkout::of_repository(repository, &present.root, folder),
                None => present,
            });
        };
        let is_still_there = present.knows_remote(&remote.name)
            || recorded.commit.as_ref().is_some_and(|commit| present.has_commit(commit))
            || self.had_remote(&present, &remote.name);
        Some(if is_still_there {
            present
        } else {
            Checkout::remembered(&present.folder, Some(remote))
        })
    }

    /// The repository of a worktree that is gone.
    fn with_worktree(&self, folder: &Path, branch: Option<&str>) -> Option<Repository> {
        let name = folder.file_name()?.to_str()?;
        let beside = |end: usize| Repository::at(&folder.with_file_name(&name[..end]));
        let ends = || name.match_indices(['-', '_', '.']).map(|(end, _)| end);
        let known = self.all().filter_map(|project| project.stamp.folder.as_deref());
        let known = known.filter_map(|main| Repository::with_main_folder(main.as_ref()));
        let still_lists_it = |repository: &Repository| {
            repository.worktrees().iter().any(|worktree| folder.starts_with(worktree))
        };
        ends().filter_map(beside).chain(known).find(still_lists_it).or_else(|| {
            // Git keeps no trace of one that it removed, but `shop-refunds` beside `shop`, on the branch
            // `refunds`, is no accident.
            let names = [branch?, remote::last_part(branch?)].map(tags::slug);
            ends().filter(|end| names.contains(&tags::slug(&name[end + 1..]))).find_map(beside)
        })
    }
}

fn is_temporary(folder: &Path) -> bool {
    let lies_in = |dir: &Path| paths::real_path(dir).is_ok_and(|dir| folder.starts_with(dir));
    let usual = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/var/folders".into()];
    usual.iter().any(|dir| lies_in(dir)) && !lies_in("~".as_ref())
}
