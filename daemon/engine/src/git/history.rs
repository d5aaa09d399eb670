//! The commits that a checkout holds, and what they say.

use std::{collections::BTreeSet, fs, io, path::Path};

use waymark_protocol::{Timestamp, text::first_chars};

use super::{Repository, objects::is_object_name, read_small};

const MESSAGE_CHARS: usize = 8_000;
/// A commit that changes more files than this is about none of them.
const MAX_FILES: usize = 64;
const FORMAT: &str = "--format=%H%x00%ct%x00%B%x00";
/// Trailers whose names have no hyphen.
const PLAIN_TRAILERS: [&str; 3] = ["Cc", "Reviewer", "Tested"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Logged {
    pub name: Box<str>,
    pub time: Timestamp,
    /// Without trailers, which name people and tools, and without the line that git writes for a merge.
    pub message: Box<str>,
    /// A line for each file: git's letter for the change, and the path.
    changes: String,
    /// A line for each folder of the files, where those are too many to keep.
    folders: String,
}

impl Logged {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        paths_in(&self.changes)
    }

    /// The folders below the top in which it changed a file, however many files that was.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let parents = self.files().filter_map(|file| Some(file.rsplit_once('/')?.0));
        parents.chain(self.folders.lines())
    }

    /// The files that it changed, unless it deleted any.
    pub fn files_left(&self) -> impl Iterator<Item = &str> {
        let deletes = self.changes.lines().any(|change| change.starts_with('D'));
        paths_in(if deletes { "" } else { &self.changes })
    }

    /// The names and the subject of the commits that it says it reverts.
    pub(crate) fn reverted(&self) -> impl Iterator<Item = &str> {
        let names = self.message.split("This reverts commit ").skip(1);
        let names = names.filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next());
        let quoted =
            self.subject().strip_prefix("Revert \"").and_then(|rest| rest.rsplit_once('"'));
        names.chain(quoted.map(|(subject, _)| subject))
    }
}

impl Repository {
    /// The commit that is checked out, where one short file says so.
    pub fn head_commit(&self) -> Option<String> {
        let head = read_small(&self.own.join("HEAD"))?;
        match head.trim().strip_prefix("ref: ") {
            Some(reference) => self.loose_reference(reference),
            None => object_name_in(&head),
        }
    }

    /// Changes whenever the checkout's history may have. It takes a few short reads.
    pub fn head_mark(&self) -> String {
        let head = self.head_commit().unwrap_or_else(|| {
            let tables = stamp(&self.own.join("reftable/tables.list"));
            format!("{:?} {} {tables}", self.branch(), self.packed_mark())
        });
        head + &stamp(&self.common.join("shallow"))
    }

    /// The names of at most `most` commits that the checkout holds, the newest first.
    pub fn commit_names(&self, most: usize) -> io::Result<Vec<String>> {
        let limit = format!("--max-count={most}");
        let names = self.run(&["rev-list", &limit, "--ignore-missing", "HEAD", "--"], "")?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    pub fn read_commits(&self, names: &[&str]) -> io::Result<Vec<Logged>> {
        let format = ["--encoding=UTF-8", FORMAT];
        let with_files = [&["--root", "--always", "--no-renames"][..], &format].concat();
        // A partial clone may lack the trees, and still has the messages.
        let printed = self.changed_files(names, &with_files).or_else(|_| {
            let list = [&["rev-list", "--no-walk", "--stdin"][..], &format].concat();
            self.run(&list, &(names.join("\n") + "\n"))
        })?;
        Ok(parse(&printed))
    }

    /// The names of the commits that changed these lines of a file as `commit` has it, or without lines
    /// any of it, the newest first. No plumbing command follows lines or renames, so each program that
    /// `log` can be set to run is turned off.
    pub fn commits_behind(
        &self,
        commit: &str,
        path: &str,
        lines: &[[u32; 2]],
    ) -> io::Result<Vec<String>> {
        let ranges: Vec<String> =
            lines.iter().map(|[first, last]| format!("-L{first},{last}:{path}")).collect();
        let mut arguments = vec!["--no-pager", "--literal-pathspecs", "log", "--format=%H"];
        arguments.extend(["--no-patch", "--no-show-signature", "--no-ext-diff", "--no-textconv"]);
        if lines.is_empty() {
            arguments.extend(["--follow", commit, "--", path]);
        } else {
            arguments.extend(ranges.iter().map(String::as_str).chain([commit]));
        }
        let printed = self.run(&arguments, "")?;
        Ok(printed.lines().filter(|line| is_object_name(line)).map(str::to_owned).collect())
    }

    /// A file as a commit has it. `commit` is a whole object name.
    pub fn file_at(&self, commit: &str, path: &str) -> Option<String> {
        if !is_object_name(commit) {
            return None;
        }
        self.run(&["cat-file", "blob", &format!("{commit}:{path}")], "").ok()
    }

    /// Each commit, and then the letter and the paths of each change in it. Fields end in a NUL.
    pub(super) fn changed_files(&self, names: &[&str], options: &[&str]) -> io::Result<String> {
        let diff = ["diff-tree", "--stdin", "-r", "-z", "--name-status"];
        self.run(&[&diff, options].concat(), &(names.join("\n") + "\n"))
    }

    pub(super) fn loose_reference(&self, reference: &str) -> Option<String> {
        if reference.contains("..") {
            return None;
        }
        object_name_in(&read_small(&self.common.join(reference))?)
    }

    /// Changes whenever a reference that has no file of its own may have.
    pub(super) fn packed_mark(&self) -> String {
        ["packed-refs", "reftable/tables.list"].map(|file| stamp(&self.common.join(file))).join(" ")
    }
}

fn paths_in(changes: &str) -> impl Iterator<Item = &str> {
    changes.lines().filter_map(|change| change.get(1..))
}

fn object_name_in(file_text: &str) -> Option<String> {
    let name = file_text.trim();
    is_object_name(name).then(|| name.to_owned())
}

fn stamp(file: &Path) -> String {
    let stamp = fs::metadata(file).map(|file| format!("{} {:?}", file.len(), file.modified().ok()));
    stamp.unwrap_or_default()
}

/// Fields end in a NUL, which neither a message nor a path can hold.
fn parse(printed: &str) -> Vec<Logged> {
    let mut commits = Vec::<Logged>::new();
    let mut fields = printed.split('\0');
    while let Some(field) = fields.next() {
        let Some(word) = field.split_whitespace().next_back() else { continue };
        if is_object_name(word) {
            let seconds = fields.next().and_then(|time| time.parse::<i64>().ok());
            commits.push(Logged {
                name: word.into(),
                time: Timestamp::from_millis(seconds.unwrap_or_default().saturating_mul(1000)),
                message: without_boilerplate(fields.next().unwrap_or_default()).into(),
                ..Logged::default()
            });
        } else if let Some((commit, path)) = commits.last_mut().zip(fields.next()) {
            commit.changes.extend([first_chars(word, 1), &path.replace('\n', " "), "\n"]);
        }
    }
    for commit in &mut commits {
        if commit.changes.lines().count() > MAX_FILES {
            let folders: BTreeSet<&str> = commit.folders().collect();
            commit.folders = folders.into_iter().flat_map(|folder| [folder, "\n"]).collect();
            commit.changes.clear();
        }
        commit.changes.shrink_to_fit();
    }
    commits
}

fn without_boilerplate(message: &str) -> String {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(name, _)| {
            let is_token = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
            let is_named = name.starts_with(char::is_uppercase) || name.ends_with("-by");
            is_token && ((is_named && name.contains('-')) || PLAIN_TRAILERS.contains(&name))
        })
    };
    let is_merge = |line: &str| {
        let kinds = ["branch ", "pull request #", "remote-tracking branch ", "tag '"];
        line.strip_prefix("Merge ")
            .is_some_and(|rest| kinds.iter().any(|kind| rest.starts_with(kind)))
    };
    let mut lines = message.lines();
    let subject = lines.next().filter(|subject| !is_merge(subject));
    let kept: Vec<&str> =
        subject.into_iter().chain(lines.filter(|line| !is_trailer(line))).collect();
    let whole = kept.join("\n");
    // The cut falls between words, since half a secret would pass redaction.
    let start = first_chars(&whole, MESSAGE_CHARS);
    match start.rsplit_once(char::is_whitespace) {
        Some((words, _)) if start.len() < whole.len() => words.trim().to_owned(),
        _ => start.trim().to_owned(),
    }
}
