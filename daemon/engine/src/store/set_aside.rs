//! Files that hold what left the log without being deleted through Waymark.

use std::{
    fs,
    io::{BufWriter, Write},
    path::PathBuf,
};

use waymark_protocol::{
    IoContext, Result, StorePaths, Timestamp,
    paths::{create_private_dir, private_file},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The log was edited or replaced, and these records or their latest states were no longer in it.
    Vanished,
    /// A batch that was cut short.
    Unfinished,
}

impl Reason {
    fn prefix(self) -> &'static str {
        match self {
            Self::Vanished => "vanished-",
            Self::Unfinished => "unfinished-",
        }
    }
}

/// The files set aside for this reason, oldest first.
pub fn list(paths: &StorePaths, reason: Reason) -> Vec<PathBuf> {
    let entries = fs::read_dir(paths.set_aside_dir()).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(reason.prefix()))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
}

/// One such file. It is made when its first line is added.
pub(super) struct File {
    dir: PathBuf,
    path: PathBuf,
    out: Option<BufWriter<fs::File>>,
}

impl File {
    pub(super) fn new(paths: &StorePaths, reason: Reason) -> Self {
        let dir = paths.set_aside_dir();
        let time = Timestamp::now().to_string().replace([':', '-'], "");
        Self { path: dir.join(format!("{}{time}.jsonl", reason.prefix())), dir, out: None }
    }

    pub(super) fn add(&mut self, line: &[u8]) -> Result<()> {
        let out = match &mut self.out {
            Some(out) => out,
            none => {
                create_private_dir(&self.dir)?;
                let file = private_file().create(true).append(true).open(&self.path);
                none.insert(BufWriter::new(file.cannot("create", &self.path)?))
            }
        };
        out.write_all(line).and_then(|()| out.write_all(b"\n")).cannot("write", &self.path)
    }

    pub(super) fn finish(self) -> Result<()> {
        let Some(mut out) = self.out else { return Ok(()) };
        out.flush().and_then(|()| out.get_ref().sync_all()).cannot("write", &self.path)?;
        tracing::warn!(file = %self.path.display(), "set lines aside");
        super::log::sync_parent(&self.path)
    }
}
