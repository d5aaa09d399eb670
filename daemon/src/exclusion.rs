//! The one test of which folders are left out of capture, for hooks and for every import. When it
//! cannot tell, it leaves out.

use std::{
    cell::OnceCell,
    fs,
    path::{Path, PathBuf},
};

use waymark_capture::SessionNotes;
use waymark_engine::{
    git::Repository,
    project::{Checkout, Projects},
};
use waymark_protocol::{Error, Result, settings::ExcludedFolders, tags};

use crate::call::Call;

/// How far below the start of an entry its repositories are looked for.
const SEARCH_DEPTH: usize = 3;

pub(crate) struct Exclusion<'a> {
    call: &'a Call,
    folders: ExcludedFolders,
    /// The checkouts in those folders, which only an import has the time to look for.
    checkouts: OnceCell<Vec<Checkout>>,
}

impl<'a> Exclusion<'a> {
    /// An error while a setting cannot be understood, since it may have been meant to exclude more.
    pub(crate) fn of(call: &'a Call) -> Result<Self> {
        if let Some(problem) = call.daemon.config.current().problems.first() {
            let message = format!("cannot tell what is excluded: {}", problem.message);
            return Err(Error::invalid(message).hint(problem.hint.clone().unwrap_or_default()));
        }
        let folders =
            ExcludedFolders::parse(&call.settings.capture_exclude).map_err(Error::invalid)?;
        Ok(Self { call, folders, checkouts: OnceCell::new() })
    }

    /// Whether a hook may save what it reports.
    pub(crate) fn allows_capture(call: &'a Call) -> bool {
        call.settings.capture && Self::of(call).is_ok_and(|exclusion| !exclusion.covers_caller())
    }

    /// Whether a hook has seen this session opt out, or seen it in an excluded folder.
    pub(crate) fn covers_session(&self, session: &str) -> bool {
        let notes = SessionNotes::of(self.call.daemon.store.paths(), session);
        !notes.may_be_imported() || notes.has_been_in(&self.folders)
    }

    pub(crate) fn covers_folder(&self, folder: &Path) -> bool {
        self.folders.contains(folder)
    }

    /// A test, which outlives the call, of whether a folder of the checkout's repository is excluded.
    pub(crate) fn within(self, checkout: &Checkout) -> impl Fn(&str) -> bool + Send + Sync + use<> {
        let folders = self.folders;
        let tops = [checkout.root.clone(), checkout.main.clone()];
        move |folder| {
            !folders.is_empty() && tops.iter().any(|top| folders.contains(&top.join(folder)))
        }
    }

    /// Whether a checkout, which may be gone, is excluded or was a worktree of one that is.
    pub(crate) fn covers(&self, checkout: &Checkout, projects: &Projects) -> bool {
        if self.folders.is_empty() {
            return false;
        }
        if self.covers_folder(&checkout.folder) || self.covers_folder(&checkout.main) {
            return true;
        }
        checkout.is_out_of_reach
            && (projects
                .folders_of(&projects.of_checkout(checkout))
                .any(|known| self.covers_folder(known.as_ref()))
                || self.checkouts().iter().any(|excluded| may_be_worktree(checkout, excluded)))
    }

    /// Whether a record is excluded, for a source that gives only a project's name or the hash of its folder.
    pub(crate) fn covers_tags(&self, tags: &[String]) -> bool {
        let workspace = tags::value(tags, tags::WORKSPACE);
        let name = tags::value(tags, tags::PROJECT);
        let is_meant = |excluded: &Checkout| {
            name == Some(&excluded.name())
                || [excluded.root.clone()]
                    .into_iter()
                    .chain(excluded.worktrees())
                    .any(|folder| workspace == Some(&tags::workspace_hash(&folder)))
        };
        // Of a folder that is gone, Claude Code keeps only the path with dashes for its punctuation.
        let begins_name = |base: PathBuf| {
            let path = base.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            name.is_some_and(|name| name.starts_with(&tags::slug(&path)))
                && self.covers_folder(&base)
        };
        workspace.or(name).is_some()
            && (self.folders.bases().any(begins_name) || self.checkouts().iter().any(is_meant))
    }

    fn covers_caller(&self) -> bool {
        if self.folders.is_empty() {
            return false;
        }
        let caller = &self.call.caller;
        let store = self.call.daemon.store.paths();
        // The call's checkout is the session's, which need not be the one that the caller is in.
        let here = caller.folder.as_deref().and_then(Checkout::find);
        let mains = here.iter().chain(&self.call.checkout).map(|checkout| checkout.main.as_path());
        let folders: Vec<&Path> = caller.folder.as_deref().into_iter().chain(mains).collect();
        let notes = SessionNotes::of(store, caller.session.as_deref().unwrap_or_default());
        let is_excluded = notes.enters(&self.folders, &folders);
        if is_excluded && caller.overrides.iter().any(|(name, _)| name == "capture_exclude") {
            // An import will not have this run's environment.
            let _ = notes.note_private_run();
        }
        is_excluded
    }

    fn checkouts(&self) -> &[Checkout] {
        self.checkouts.get_or_init(|| {
            let mut found = Vec::new();
            self.folders.bases().for_each(|base| collect_folders(base, SEARCH_DEPTH, &mut found));
            let is_top =
                |folder: &Path| !folder.parent().is_some_and(|up| self.folders.contains(up));
            found.retain(|folder| {
                self.folders.contains(folder)
                    && (is_top(folder) || Repository::at(folder).is_some())
            });
            let checkout = |folder: &PathBuf| match Repository::at(folder) {
                Some(_) => Checkout::find(folder),
                // The repository around an excluded subfolder is not excluded.
                None => Some(Checkout::without_git(folder, folder)),
            };
            found.iter().filter_map(checkout).collect()
        })
    }
}

/// Adds the folder and those below it, without entering a repository.
fn collect_folders(folder: PathBuf, depth: usize, found: &mut Vec<PathBuf>) {
    if depth > 0 && (depth == SEARCH_DEPTH || Repository::at(&folder).is_none()) {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_dir() {
                collect_folders(entry.path(), depth - 1, found);
            }
        }
    }
    found.push(folder);
}

/// Git keeps no trace of a worktree that it removed. Where no remote is known, the name has to do:
/// `shop-fix`, `shop.worktrees/fix` or `worktrees/1a2b/shop`.
fn may_be_worktree(gone: &Checkout, excluded: &Checkout) -> bool {
    if let Some(remote) = &gone.remote {
        return excluded.knows_remote(remote);
    }
    let name = excluded.name();
    let is_named_after = |part: &std::ffi::OsStr| {
        let part = tags::slug(&part.to_string_lossy());
        part.strip_prefix(&name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_', '.']))
    };
    excluded.worktrees().iter().any(|worktree| gone.folder.starts_with(worktree))
        || (excluded.is_repository() && gone.folder.iter().rev().take(2).any(is_named_after))
}
