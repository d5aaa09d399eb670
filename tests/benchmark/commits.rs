//! A history for the project's repository.

use std::{io::Write, process::Stdio};

use anyhow::{Context, Result, ensure};

use crate::waymark::{Waymark, succeed};

pub struct Commit {
    /// In seconds since 1970.
    pub at: i64,
    pub message: String,
    /// Each path with its new content.
    pub files: Vec<(String, String)>,
}

impl Commit {
    /// A commit of which only the message and the paths are known.
    pub fn touching(at: i64, message: &str, paths: &[String]) -> Self {
        let files = paths.iter().map(|path| (path.clone(), format!("# {at}\n"))).collect();
        Self { at, message: message.into(), files }
    }
}

/// Adds them to the branch `main`, and checks out the last.
pub fn add(waymark: &Waymark, commits: &[Commit]) -> Result<()> {
    let has_commits = waymark.project().join(".git/refs/heads/main").exists();
    succeed(waymark.git().args(["init", "--quiet", "--initial-branch=main"]))?;
    let mut stream = Vec::new();
    for (number, Commit { at, message, files }) in commits.iter().enumerate() {
        writeln!(stream, "commit refs/heads/main\ncommitter Dev <dev@example.com> {at} +0000")?;
        writeln!(stream, "data {}\n{message}", message.len())?;
        if has_commits && number == 0 {
            writeln!(stream, "from refs/heads/main^0")?;
        }
        for (path, content) in files {
            writeln!(stream, "M 644 inline {path}\ndata {}\n{content}", content.len())?;
        }
    }
    let mut git = waymark.git().args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn()?;
    git.stdin.take().context("no pipe")?.write_all(&stream)?;
    ensure!(git.wait()?.success(), "git did not take the commits");
    succeed(waymark.git().args(["reset", "--quiet", "--hard"])).map(drop)
}
