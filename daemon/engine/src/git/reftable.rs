//! A repository that keeps its references and reflogs in binary tables. Only git reads those.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

use super::{Repository, read_small};

const MAX_ENTRIES: &str = "--max-count=5000";

/// By git folder. Every request wants the branch, so git is asked only when the tables have changed.
static BRANCHES: Mutex<BTreeMap<PathBuf, Seen>> = Mutex::new(BTreeMap::new());

struct Seen {
    tables: String,
    branch: Option<String>,
}

impl Repository {
    pub(super) fn branch_in_reftable(&self) -> Option<String> {
        let tables = tables(&self.own)?;
        if let Some(seen) = BRANCHES.lock().get(&self.own).filter(|seen| seen.tables == tables) {
            return seen.branch.clone();
        }
        let head = self.run(&["symbolic-ref", "HEAD"], "").unwrap_or_default();
        let branch = head.trim().strip_prefix("refs/heads/").map(str::to_owned);
        BRANCHES.lock().insert(self.own.clone(), Seen { tables, branch: branch.clone() });
        branch
    }

    /// The end of the reflog of `HEAD` in a worktree's git folder, as a reflog's file would have it.
    pub(super) fn log_in_reftable(&self, git: &Path) -> Option<String> {
        tables(git)?;
        let worktree = Self { own: git.to_path_buf(), ..self.clone() };
        let walk = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", MAX_ENTRIES];
        let printed =
            worktree.run(&[&walk[..], &["--format=%H %gd %gs", "HEAD", "--"]].concat(), "");
        let mut log = String::new();
        let mut old = "0";
        for line in printed.as_ref().ok()?.lines().rev() {
            let (new, rest) = line.split_once(" HEAD@{")?;
            let (seconds, message) = rest.split_once("} ")?;
            log.push_str(&format!("{old} {new} <> {seconds} +0000\t{message}\n"));
            old = new;
        }
        Some(log)
    }
}

/// The names of the tables, of which each change adds or replaces one.
fn tables(git: &Path) -> Option<String> {
    read_small(&git.join("reftable/tables.list"))
}
