//! What happened to a repository on this machine, read from git's reflogs.

use std::{
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use waymark_protocol::Timestamp;

use super::{Repository, objects::is_object_name, open};

/// How much of a reflog's end is read: some thousands of entries.
const TAIL_BYTES: u64 = 1 << 20;
const LINE_BYTES: u64 = 4096;

/// The oldest state that a repository remembers: its first commit, or the one that was cloned. Unlike
/// the root of its history, that takes one short read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Beginning {
    pub commit: String,
    pub time: Timestamp,
    pub cloned_from: Option<String>,
}

pub struct Commit {
    pub name: String,
    pub subject: String,
    time: Timestamp,
}

impl Repository {
    pub(crate) fn beginning(&self) -> Option<Beginning> {
        let mut line = Vec::new();
        let log = open(&self.common.join("logs/HEAD"))?;
        BufReader::new(log.take(LINE_BYTES)).read_until(b'\n', &mut line).ok()?;
        let line = String::from_utf8_lossy(&line);
        let entry = Entry::parse(line.trim_end())?;
        let is_commit = is_object_name(entry.new) && entry.new.bytes().any(|digit| digit != b'0');
        is_commit.then(|| Beginning {
            commit: entry.new.to_owned(),
            time: entry.time,
            cloned_from: entry.message.strip_prefix("clone: from ").map(str::to_owned),
        })
    }

    /// The commits of all worktrees whose time `is_wanted`, oldest first. An amended one counts once.
    pub fn commits_made(&self, is_wanted: impl Fn(Timestamp) -> bool) -> Vec<Commit> {
        let mut commits: Vec<Commit> = Vec::new();
        for log in self.head_logs() {
            for entry in log.lines().filter_map(Entry::parse).filter(|entry| is_wanted(entry.time))
            {
                let (action, subject) = entry.message.split_once(": ").unwrap_or_default();
                match action {
                    "commit (amend)" => commits.retain(|known| known.name != entry.old),
                    "commit" | "commit (initial)" | "cherry-pick" | "revert" => {}
                    _ => continue,
                }
                let (name, subject) = (entry.new.to_owned(), subject.to_owned());
                commits.push(Commit { name, subject, time: entry.time });
            }
        }
        commits.sort_by_key(|commit| commit.time);
        commits
    }

    /// Where a branch was when a worktree last left it, or fast-forwarded to it.
    pub(super) fn last_tip(&self, branch: &str) -> Option<String> {
        let (left, merged) =
            (format!("checkout: moving from {branch} to "), format!("merge {branch}: "));
        let tip_in = |log: String| {
            log.lines().rev().filter_map(Entry::parse).find_map(|entry| {
                let left_at = entry.message.starts_with(&left).then_some(entry.old);
                let tip = left_at.or(entry.message.starts_with(&merged).then_some(entry.new))?;
                Some((entry.time, tip.to_owned()))
            })
        };
        self.head_logs().filter_map(tip_in).max().map(|(_, tip)| tip)
    }

    /// The end of each worktree's reflog.
    fn head_logs(&self) -> impl Iterator<Item = String> {
        let folders = self.worktree_entries().chain([self.common.clone()]);
        folders
            .filter_map(|git| tail(&git.join("logs/HEAD")).or_else(|| self.log_in_reftable(&git)))
    }
}

struct Entry<'a> {
    old: &'a str,
    new: &'a str,
    time: Timestamp,
    message: &'a str,
}

impl<'a> Entry<'a> {
    /// `old new name <email> seconds zone`, and perhaps a tab and a message.
    fn parse(line: &'a str) -> Option<Self> {
        let (head, message) = line.split_once('\t').unwrap_or((line, ""));
        let mut fields = head.split(' ');
        let (old, new) = (fields.next()?, fields.next()?);
        let time =
            Timestamp::from_millis(fields.nth_back(1)?.parse::<i64>().ok()?.saturating_mul(1000));
        Some(Self { old, new, time, message })
    }
}

fn tail(path: &Path) -> Option<String> {
    let mut file = open(path)?;
    let mut bytes = Vec::new();
    let size = file.metadata().ok()?.len();
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
