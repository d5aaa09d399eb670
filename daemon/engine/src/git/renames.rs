//! Which files were moved or deleted, in a checkout's history and in its work that is not committed.

use std::{io, path::Path, sync::Arc, time::SystemTime};

use foldhash::HashMap;

use super::Repository;

/// How far back moves are followed.
const MAX_COMMITS: usize = 5_000;
const COMMITS_PER_RUN: usize = 500;
/// So many new files are compared with the deleted ones by their content.
const MAX_HASHED: usize = 200;
const MAX_HASHED_BYTES: u64 = 1 << 20;

/// What happened to the paths of one checkout.
#[derive(Default)]
pub struct Renames {
    uncommitted: Vec<Change>,
    /// The [mark](Repository::head_mark) that `commits` are of.
    head: String,
    /// The newest first.
    commits: Arc<[(String, Vec<Change>)]>,
    /// The changes of all `commits`, end to end.
    committed: Arc<[Change]>,
}

/// A file that left its path.
#[derive(Clone)]
struct Change {
    from: String,
    /// `None` if it was deleted.
    to: Option<String>,
}

pub enum Fate {
    MovedTo(String),
    /// By a commit.
    Deleted,
    /// It was last known to be at this path.
    Unexplained(String),
}

impl Renames {
    /// What became of the file that was last at `path`.
    pub fn fate(&self, path: &str, exists: impl Fn(&str) -> bool) -> Fate {
        let mut path = path;
        let Some(last) = self.changes().position(|change| change.from == path) else {
            return Fate::Unexplained(path.into());
        };
        let later: Vec<_> = self.changes().take(last + 1).enumerate().collect();
        for (age, change) in later.into_iter().rev() {
            match &change.to {
                _ if change.from != path => {}
                Some(to) => path = to,
                // A deletion may have been reverted, and one that is not committed may be half of a move.
                None if exists(path) || age < self.uncommitted.len() => {}
                None => return Fate::Deleted,
            }
        }
        if exists(path) { Fate::MovedTo(path.into()) } else { Fate::Unexplained(path.into()) }
    }

    /// The paths that the file at `path` had before, the latest first.
    pub fn former_paths(&self, path: &str) -> Vec<String> {
        let mut former = Vec::new();
        let mut name = path;
        for change in self.changes() {
            if change.to.as_deref() == Some(name) {
                name = &change.from;
                former.extend((name != path).then(|| name.to_owned()));
            }
        }
        former
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        128 * self.commits.len() + 384 * self.committed.len()
    }

    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.uncommitted.iter().chain(&*self.committed)
    }
}

impl Repository {
    /// When git last changed what is checked out or staged. It runs nothing.
    pub fn last_change(&self) -> Option<SystemTime> {
        let written = |name| self.own.join(name).metadata().ok()?.modified().ok();
        ["index", "HEAD"].into_iter().filter_map(written).max()
    }

    /// For the working tree at `root`. Commits that `known` has are not read again, and what git cannot
    /// tell is left out.
    pub fn renames(&self, root: &Path, known: Option<&Renames>) -> Renames {
        let uncommitted = self.uncommitted(root).unwrap_or_default();
        let head = self.head_mark();
        if let Some(known) = known.filter(|known| known.head == head) {
            let (commits, committed) = (known.commits.clone(), known.committed.clone());
            return Renames { uncommitted, head, commits, committed };
        }
        let names = self.commit_names(MAX_COMMITS).unwrap_or_default();
        let names = || names.iter().map(String::as_str);
        let mut read: HashMap<_, _> =
            known.iter().flat_map(|known| known.commits.iter().cloned()).collect();
        let unread: Vec<_> = names().filter(|name| !read.contains_key(*name)).collect();
        unread.chunks(COMMITS_PER_RUN).for_each(|names| read.extend(self.changes_in(names)));
        let with_changes = |name: &str| (name.to_owned(), read.remove(name).unwrap_or_default());
        let commits: Arc<[_]> = names().map(with_changes).collect();
        let committed = commits.iter().flat_map(|(_, changes)| changes).cloned().collect();
        Renames { uncommitted, head, commits, committed }
    }

    /// The files with this extension that hold all of the words, unless git ignores them.
    pub fn files_holding(&self, root: &Path, words: &[&str], extension: &str) -> Vec<String> {
        let pattern = format!("*.{extension}");
        // `grep` is not plumbing, so all that a repository could configure for it is switched off.
        let mut grep = vec!["grep", "--no-color", "--no-textconv", "--no-recurse-submodules"];
        grep.extend(["--untracked", "--all-match", "-lzwFI"]);
        grep.extend(words.iter().flat_map(|word| ["-e", word]).chain(["--", &pattern]));
        // It fails when it finds nothing.
        let found = self.run_in(root, &grep, "").unwrap_or_default();
        found.split_terminator('\0').map(str::to_owned).collect()
    }

    fn changes_in(&self, commits: &[&str]) -> HashMap<String, Vec<Change>> {
        let diff = |similarity| self.changed_files(commits, &["--diff-filter=RD", similarity]);
        // A partial clone lacks the content of old files, and can still tell which are the very same.
        let output = diff("-M").or_else(|_| diff("-M100%")).unwrap_or_default();
        let mut fields = output.split('\0');
        let mut commit = "";
        let mut changes: HashMap<String, Vec<Change>> = HashMap::default();
        while let Some(field) = fields.next() {
            match Change::read(field, &mut fields) {
                Some(change) => changes.entry(commit.to_owned()).or_default().push(change),
                None => commit = field.trim(),
            }
        }
        changes
    }

    fn uncommitted(&self, root: &Path) -> io::Result<Vec<Change>> {
        let mut moves = self.unstaged(root)?;
        let staged = ["diff-index", "--cached", "-z", "--name-status", "--diff-filter=RD", "-M"];
        // It fails before the first commit.
        let staged = self.run(&[&staged[..], &["HEAD", "--"]].concat(), "").unwrap_or_default();
        let mut fields = staged.split('\0');
        while let Some(status) = fields.next() {
            moves.extend(Change::read(status, &mut fields));
        }
        Ok(moves)
    }

    /// Pairs the files that are gone with those that git does not know yet: by content, else by name.
    fn unstaged(&self, root: &Path) -> io::Result<Vec<Change>> {
        let gone = self.run_in(root, &["ls-files", "-z", "--deleted"], "")?;
        let gone = listed(&gone);
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        let new = self.run_in(root, &["ls-files", "-z", "--others", "--exclude-standard"], "")?;
        let new = listed(&new);
        let is_small = |path: &&str| {
            let file = root.join(path).symlink_metadata();
            file.is_ok_and(|file| file.is_file() && (1..=MAX_HASHED_BYTES).contains(&file.len()))
        };
        let hashed: Vec<_> = new.iter().copied().filter(is_small).take(MAX_HASHED).collect();
        let hash = ["hash-object", "--no-filters", "--stdin-paths"];
        let objects = self.run_in(root, &hash, &hashed.join("\n")).unwrap_or_default();
        let by_content: HashMap<_, _> = objects.lines().zip(hashed).collect();
        // `:0:path` names the staged content of a path.
        let staged: String = gone.iter().flat_map(|path| [":0:", path, "\n"]).collect();
        let staged = self.run(&["cat-file", "--batch-check=%(objectname)"], &staged)?;
        let mut by_name: HashMap<_, Vec<&str>> = HashMap::default();
        new.iter().for_each(|path| by_name.entry(path.rsplit('/').next()).or_default().push(path));
        let moved = |(object, from): (&str, &str)| {
            let namesake = || closest(from, by_name.get(&from.rsplit('/').next())?);
            let to = by_content.get(object).copied().or_else(namesake);
            Change { from: from.into(), to: to.map(str::to_owned) }
        };
        Ok(staged.lines().zip(gone).map(moved).collect())
    }
}

impl Change {
    /// Takes the paths that follow a status, if `status` is one.
    fn read<'a>(status: &str, paths: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let from = status.starts_with(['R', 'D']).then(|| paths.next())??.to_owned();
        let to = if status == "D" { None } else { Some(paths.next()?.to_owned()) };
        Some(Self { from, to })
    }
}

/// The paths that git printed, without those that could not be given back to it one on a line.
fn listed(paths: &str) -> Vec<&str> {
    paths.split_terminator('\0').filter(|path| !path.contains(['\n', '"'])).collect()
}

/// The one path that ends more like `path` than any other does.
fn closest<'a>(path: &str, others: &[&'a str]) -> Option<&'a str> {
    let alike =
        |other: &&str| path.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count();
    let best = others.iter().map(alike).max()?;
    let mut closest = others.iter().copied().filter(|other| alike(other) == best);
    let first = closest.next()?;
    closest.next().is_none().then_some(first)
}
