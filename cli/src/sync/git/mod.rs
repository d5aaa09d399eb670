//! A bare local copy of one remote's `waymark` branch, driven through git's plumbing.
//!
//! With no working tree, the person's hooks, signing and line-ending settings have nothing to act on,
//! and an interrupted run leaves nothing to tidy but a lock file.

mod hash;

use std::{
    cell::Cell,
    collections::BTreeMap,
    fs,
    io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
};

use waymark_protocol::{Error, Result, Timestamp, paths, text};
use waymark_redact::redact;

use self::hash::Hash;
use super::remotes::Remote;

const BRANCH: &str = "refs/heads/waymark";
const FETCHED: &str = "refs/fetched";
const OUTGOING: &str = "refs/outgoing";
/// A file that holds the branch's first commit, while the copy has no object from outside the branch.
const CLEAN_FILE: &str = "clean";
/// The prefixes of the names of files that hosts put into a new repository.
const STARTER_FILES: [&str; 4] = ["readme", "license", ".gitignore", ".gitattributes"];

/// Set when we run inside a git hook, where they would lead git to another repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
];

pub(super) struct Repository<'a> {
    dir: PathBuf,
    remote: &'a Remote,
    /// The content of [`CLEAN_FILE`], as long as no commit has been left unpushed.
    clean_from: Cell<Option<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ancestry {
    Continue,
    /// The commit has no parent, and takes the place of the whole branch.
    Restart,
}

/// The branch as it was fetched.
#[derive(Debug, Default)]
pub(super) struct Tip {
    /// `None` until a machine has pushed.
    pub(super) commit: Option<String>,
    tree: String,
    /// By path.
    pub(super) files: BTreeMap<String, File>,
}

#[derive(Debug)]
pub(super) struct File {
    pub(super) id: String,
    pub(super) bytes: usize,
}

/// A running `git cat-file`.
pub(super) struct Objects(Piped);

/// A commit being written to `git fast-import`. Dropping it leaves no trace on any branch.
pub(super) struct Commit(Piped);

struct Piped(Child);

impl<'a> Repository<'a> {
    /// The caller must hold the store's sync lock.
    pub(super) fn open(dir: PathBuf, remote: &'a Remote) -> Result<Self> {
        let clean_from = Cell::new(fs::read_to_string(dir.join(CLEAN_FILE)).ok());
        let repository = Self { dir, remote, clean_from };
        paths::create_private_dir(&repository.dir)?;
        for name in ["HEAD", "config", "packed-refs", FETCHED, OUTGOING] {
            paths::remove_if_present(&repository.dir.join(format!("{name}.lock")))?;
        }
        // This completes a copy whose making was interrupted. It would break a whole one that uses SHA-256.
        if repository.run(&["rev-parse", "--git-dir"]).is_err() {
            repository.run(&["init", "--quiet", "--bare", "--template="])?;
        }
        Ok(repository)
    }

    pub(super) fn fetch(&self) -> Result<Tip> {
        if self.run(&["for-each-ref", FETCHED])?.is_empty() {
            self.use_hash(self.hash_of_remote()?)?;
        }
        // As a pattern, so that a remote without the branch is no error.
        let refspec = format!("+{BRANCH}*:{FETCHED}*");
        self.reach("fetch from", &["fetch", "--quiet", "--prune", "--no-tags"], &refspec)?;
        let found = self.run(&["for-each-ref", "--format=%(objectname) %(tree)", FETCHED])?;
        let Some((commit, tree)) = found.lines().next().and_then(|line| line.split_once(' '))
        else {
            return Ok(Tip::default());
        };
        let entries = self.run(&["ls-tree", "-r", "-l", "-z", commit])?;
        let files = entries.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            let mut about = about.split_whitespace().skip(2);
            let file = File { id: about.next()?.to_owned(), bytes: about.next()?.parse().ok()? };
            Some((path.to_owned(), file))
        });
        Ok(Tip { commit: Some(commit.to_owned()), tree: tree.to_owned(), files: files.collect() })
    }

    /// Whether the other branches hold more than a host puts into a new repository.
    pub(super) fn holds_code(&self) -> Result<bool> {
        let heads = self.remote_heads()?;
        let branches = heads.lines().filter_map(|line| Some(line.split_once('\t')?.1));
        let branch = match branches.filter(|branch| *branch != BRANCH).collect::<Vec<_>>()[..] {
            [] => return Ok(false),
            [branch] => branch,
            _ => return Ok(true),
        };
        let probe = Self::open(self.dir.join("probe"), self.remote)?;
        probe.use_hash(Hash::of_listing(&heads))?;
        let names = probe
            .reach("fetch from", &["fetch", "--quiet", "--no-tags", "--depth=1"], branch)
            .and_then(|_| probe.run(&["ls-tree", "--name-only", "-z", "FETCH_HEAD"]));
        probe.discard()?;
        let is_starter = |name: &str| STARTER_FILES.iter().any(|start| name.starts_with(start));
        Ok(!names?.to_lowercase().split_terminator('\0').all(is_starter))
    }

    pub(super) fn objects(&self) -> Result<Objects> {
        self.spawn(&["cat-file", "--batch"]).map(Objects)
    }

    /// The commit begins with the files of `tip`.
    pub(super) fn begin_commit(
        &self,
        tip: &Tip,
        ancestry: Ancestry,
        machine: &str,
    ) -> Result<Commit> {
        paths::remove_if_present(&self.dir.join(CLEAN_FILE))?;
        let mut commit = Commit(self.spawn(&["fast-import", "--quiet", "--force", "--done"])?);
        let message = format!("Sync from {machine}\n");
        let now = Timestamp::now().millis() / 1000;
        let from = match (&tip.commit, ancestry) {
            (None, _) => String::new(),
            (Some(parent), Ancestry::Continue) => format!("from {parent}\n"),
            (Some(_), Ancestry::Restart) => format!("M 040000 {} \"\"\n", tip.tree),
        };
        let header = format!(
            "reset {OUTGOING}\ncommit {OUTGOING}\ncommitter Waymark <{machine}@waymark.invalid> {now} +0000\n\
             data {}\n{message}{from}",
            message.len()
        );
        commit.0.send(&[header.as_bytes()])?;
        Ok(commit)
    }

    /// Pushes the commit that was finished last. It is refused if the branch is no longer at `tip`.
    pub(super) fn push(&self, tip: &Tip, ancestry: Ancestry) -> Result<()> {
        // Without the lease, a branch that was deleted meanwhile would get its old history back.
        let lease = format!("--force-with-lease={BRANCH}:{}", tip.commit.as_deref().unwrap_or(""));
        let options = ["push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", &lease];
        let pushed = self.reach("push to", &options, &format!("{OUTGOING}:{BRANCH}"));
        if pushed.is_err() || ancestry == Ancestry::Restart {
            self.clean_from.set(None);
        }
        pushed.and_then(|_| self.run(&["update-ref", FETCHED, OUTGOING])).map(drop)
    }

    /// Removes what is no part of the branch, since purged text may be in it: the commits from before
    /// the branch started again, and those that were never pushed.
    pub(super) fn drop_unreachable(&self) -> Result<()> {
        let first = self.run(&["rev-list", "--max-parents=0", "--ignore-missing", FETCHED])?;
        if self.clean_from.take().as_ref() != Some(&first) {
            self.run(&["update-ref", "-d", OUTGOING])?;
            self.run(&["repack", "-a", "-d", "-q", "-n"])?;
            self.run(&["prune", "--expire=now"])?;
        }
        paths::write_private(&self.dir.join(CLEAN_FILE), &first)
    }

    /// Deletes this copy.
    pub(super) fn discard(&self) -> Result<()> {
        crate::files::remove_folder(&self.dir)
    }

    /// A line for each branch: its commit, a tab and its name.
    fn remote_heads(&self) -> Result<String> {
        self.reach("fetch from", &["ls-remote", "--heads"], "refs/heads/*")
    }

    fn reach(&self, action: &str, options: &[&str], refspec: &str) -> Result<String> {
        let output = self.output(&[options, &["--", &self.remote.url, refspec]].concat())?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let name = self.remote.name();
        let said = complaint(&output.stderr).replace(&self.remote.url, &name);
        let hint = if said.contains("algorithm") {
            "the remote has another hash function than its copy here; delete the folder sync/cache in the store, and use git 2.41 or later"
        } else {
            "nothing is lost; check that the repository exists and that git may push to it, then try again"
        };
        Err(Error::external(format!("git cannot {action} {name}: {said}")).hint(hint))
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.output(arguments)?;
        if !output.status.success() {
            return Err(local_failure(&complaint(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn output(&self, arguments: &[&str]) -> Result<Output> {
        git(&self.dir).args(arguments).stdin(Stdio::null()).output().map_err(cannot_start)
    }

    fn spawn(&self, arguments: &[&str]) -> Result<Piped> {
        let mut command = git(&self.dir);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().map(Piped).map_err(cannot_start)
    }
}

impl Objects {
    pub(super) fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        self.0.send(&[id.as_bytes(), b"\n"])?;
        // Git says nothing more until it is asked again, so this buffer swallows nothing.
        let mut reply = BufReader::new(self.0.0.stdout.as_mut().ok_or_else(closed)?);
        let mut header = String::new();
        reply.read_line(&mut header).map_err(|cause| local_failure(&cause))?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut content =
            vec![0; size.ok_or_else(|| local_failure(&format!("no object {id}")))? + 1];
        reply.read_exact(&mut content).map_err(|cause| local_failure(&cause))?;
        content.pop();
        Ok(content)
    }
}

impl Commit {
    pub(super) fn write(&mut self, path: &str, content: &[u8]) -> Result<()> {
        let header = format!("M 100644 inline {path}\ndata {}\n", content.len());
        self.0.send(&[header.as_bytes(), content, b"\n"])
    }

    pub(super) fn remove(&mut self, path: &str) -> Result<()> {
        // Other machines name their own files, so a path is quoted rather than trusted.
        let quoted = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        self.0.send(&[format!("D \"{quoted}\"\n").as_bytes()])
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.0.send(&[b"done\n"])?;
        self.0.wait()
    }
}

impl Piped {
    fn send(&mut self, parts: &[&[u8]]) -> Result<()> {
        let mut input = BufWriter::new(self.0.stdin.as_mut().ok_or_else(closed)?);
        let sent =
            parts.iter().try_for_each(|part| input.write_all(part)).and_then(|()| input.flush());
        drop(input);
        // Git has ended, and its own words say why better than "broken pipe".
        sent.or_else(|cause| self.wait().and(Err(local_failure(&cause))))
    }

    fn wait(&mut self) -> Result<()> {
        drop(self.0.stdin.take());
        let mut said = Vec::new();
        let read = self.0.stderr.take().map_or(Ok(0), |mut errors| errors.read_to_end(&mut said));
        let status = read.and_then(|_| self.0.wait()).map_err(|cause| local_failure(&cause))?;
        if status.success() { Ok(()) } else { Err(local_failure(&complaint(&said))) }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn git(dir: &Path) -> Command {
    let mut command = Command::new("git");
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    // The remote decides the hash function.
    command.env_remove("GIT_DEFAULT_HASH");
    if !io::stdin().is_terminal() {
        command.env("GIT_TERMINAL_PROMPT", "0");
    }
    // Housekeeping must end before we let go of the lock.
    command.env("GIT_DIR", dir).args([
        "-c",
        "gc.autoDetach=false",
        "-c",
        "maintenance.autoDetach=false",
        // A reflog would keep purged text.
        "-c",
        "core.logAllRefUpdates=false",
    ]);
    command
}

fn complaint(stderr: &[u8]) -> String {
    crate::output::plain(&text::preview(&redact(&String::from_utf8_lossy(stderr)), 600))
}

fn cannot_start(cause: io::Error) -> Error {
    Error::external(format!("cannot run git: {cause}")).hint("sync needs git on the PATH")
}

fn local_failure(cause: &dyn std::fmt::Display) -> Error {
    Error::external(format!("git failed on its local copy of the remote: {cause}")).hint(
        "delete the folder sync/cache in the store, which is fetched again, and try once more",
    )
}

fn closed() -> Error {
    Error::internal("a pipe to git is closed")
}
