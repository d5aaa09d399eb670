//! The files on the remote.
//!
//! Each machine has a folder, `machines/<machine>/`, with `format.json` and files of states, one to a
//! line. A sync adds a file and changes none, so even a remote that git cannot compress grows only by
//! what is new. Layout 1 had the same lines in files with other names, and is read as it is.
//!
//! `purged.jsonl` is written only where the branch starts again. So no commit holds the text of the
//! purges in it, while one in a machine's folder has yet to be erased from the history.
//!
//! In an encrypted remote each file is an envelope, with `.enc` after its name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use waymark_protocol::{Error, Record, Result, ids, json, limits, record::FORMAT};

use super::{
    cipher::Cipher,
    git::{Commit, Objects, Tip},
    remotes::Remote,
};

/// A release that finds a later layout on a remote stops, and asks to be upgraded.
const LAYOUT: u32 = 2;

const MACHINES: &str = "machines/";
const FORMAT_FILE: &str = "format.json";
const PURGED_FILE: &str = "purged.jsonl";
const SEALED: &str = ".enc";

/// A file is ended once it has this many bytes.
const FILE_BYTES: usize = 1 << 20;
/// A machine joins its small files into one when it has this many.
const SMALL_FILES: usize = 128;
const SMALL_BYTES: usize = 32 << 10;

#[derive(Serialize, Deserialize)]
struct Format {
    format: u32,
}

/// The machines' files at one commit.
pub(super) struct Files<'a> {
    tip: &'a Tip,
    objects: Objects,
    cipher: Option<&'a mut Cipher>,
    /// The machines that say they write this layout.
    introduced: BTreeSet<&'a str>,
    /// What was passed over, and why.
    pub(super) damage: BTreeSet<String>,
}

/// Lines on their way into new files of one machine.
pub(super) struct NewFiles<'a> {
    machine: &'a str,
    lines: Vec<u8>,
}

impl<'a> NewFiles<'a> {
    pub(super) fn of(machine: &'a str) -> Self {
        Self { machine, lines: Vec::new() }
    }
}

/// Whether no commit holds the text of the purges in this file.
pub(super) fn lists_erased(path: &str) -> bool {
    path.starts_with(PURGED_FILE)
}

impl<'a> Files<'a> {
    /// Refuses a remote that other machines encrypt differently or write in a later format.
    pub(super) fn open(
        remote: &Remote,
        tip: &'a Tip,
        objects: Objects,
        cipher: Option<&'a mut Cipher>,
    ) -> Result<Self> {
        let mut paths = tip.files.keys().filter(|path| path.starts_with(MACHINES));
        let name = remote.name();
        match paths
            .find(|path| path.ends_with(SEALED) != cipher.is_some() && path.contains(".json"))
        {
            None => {}
            Some(_) if cipher.is_some() => {
                return Err(Error::conflict(format!(
                    "{name} already holds memory that is not encrypted"
                ))
                .hint("use a new, empty repository for an encrypted sync"));
            }
            Some(_) => {
                return Err(Error::conflict(format!("{name} is encrypted"))
                    .hint("set WAYMARK_EXPORT_KEY, and run `waymark sync init` with --encrypted"));
            }
        }
        let mut files =
            Self { tip, objects, cipher, introduced: BTreeSet::new(), damage: BTreeSet::new() };
        for machine in files.machines() {
            let content = files.read(&files.path(machine, FORMAT_FILE))?;
            match json::parse(&content) {
                Ok(Format { format: LAYOUT }) => drop(files.introduced.insert(machine)),
                Ok(Format { format }) if format > LAYOUT => {
                    return Err(Error::conflict(format!(
                        "the machine {machine} syncs in a later format than this release reads"
                    ))
                    .hint("install the newer Waymark here too"));
                }
                _ => {}
            }
        }
        Ok(files)
    }

    pub(super) fn machines(&self) -> BTreeSet<&'a str> {
        let machine = |path: &'a String| Some(path.strip_prefix(MACHINES)?.split_once('/')?.0);
        self.tip.files.keys().filter_map(machine).collect()
    }

    pub(super) fn is_introduced(&self, machine: &str) -> bool {
        self.introduced.contains(machine)
    }

    /// The paths of the files of states.
    pub(super) fn of_states(&self) -> Vec<&'a str> {
        let holds_states = |path: &&str| {
            let name = path.strip_suffix(SEALED).unwrap_or(path);
            name == PURGED_FILE || (name.starts_with(MACHINES) && name.ends_with(".jsonl"))
        };
        self.tip.files.keys().map(String::as_str).filter(holds_states).collect()
    }

    pub(super) fn read_states(&mut self, path: &str) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for (number, line) in (1..).zip(self.read(path)?.split(|byte| *byte == b'\n')) {
            if line.trim_ascii().is_empty() {
                continue;
            }
            match parse_state(line) {
                Ok(record) => records.push(record),
                Err(cause) => drop(self.damage.insert(format!("{path}, line {number}: {cause}"))),
            }
        }
        Ok(records)
    }

    /// Adds the file that says in which layout, and under which passphrase, this machine writes.
    pub(super) fn introduce(&mut self, commit: &mut Commit, machine: &str) -> Result<()> {
        if self.is_introduced(machine) {
            return Ok(());
        }
        let content = json::to_string(&Format { format: LAYOUT })? + "\n";
        self.write(commit, &self.path(machine, FORMAT_FILE), content.as_bytes())
    }

    pub(super) fn add_state(
        &mut self,
        commit: &mut Commit,
        new: &mut NewFiles<'_>,
        record: &Record,
    ) -> Result<()> {
        self.add_lines(commit, new, json::to_string(record)?.as_bytes())
    }

    /// Moves the lines of the machine's small files into the new ones, if there are too many.
    pub(super) fn join_small(&mut self, commit: &mut Commit, new: &mut NewFiles<'_>) -> Result<()> {
        let folder = format!("{MACHINES}{}/", new.machine);
        let mut small = self.of_states();
        small.retain(|path| path.starts_with(&folder) && self.tip.files[*path].bytes < SMALL_BYTES);
        if small.len() < SMALL_FILES {
            return Ok(());
        }
        for path in small {
            let lines = self.read(path)?;
            self.add_lines(commit, new, lines.trim_ascii_end())?;
            commit.remove(path)?;
        }
        Ok(())
    }

    /// Writes the lines that have gathered.
    pub(super) fn end_file(&mut self, commit: &mut Commit, new: &mut NewFiles<'_>) -> Result<()> {
        if new.lines.is_empty() {
            return Ok(());
        }
        let path = self.path(new.machine, &format!("{}.jsonl", ids::random_hex(8)?));
        self.write(commit, &path, &std::mem::take(&mut new.lines))
    }

    /// Only for the first commit of a branch.
    pub(super) fn write_erased(&mut self, commit: &mut Commit, purges: &[Record]) -> Result<()> {
        let lines = purges.iter().map(|purge| Ok(json::to_string(purge)? + "\n"));
        let path = format!("{PURGED_FILE}{}", self.suffix());
        self.write(commit, &path, lines.collect::<Result<String>>()?.as_bytes())
    }

    fn add_lines(
        &mut self,
        commit: &mut Commit,
        new: &mut NewFiles<'_>,
        lines: &[u8],
    ) -> Result<()> {
        new.lines.extend(lines);
        new.lines.push(b'\n');
        if new.lines.len() >= FILE_BYTES { self.end_file(commit, new) } else { Ok(()) }
    }

    /// Empty if there is no such file.
    fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let Some(file) = self.tip.files.get(path) else { return Ok(Vec::new()) };
        let stored = self.objects.read(&file.id)?;
        let Some(cipher) = &mut self.cipher else { return Ok(stored) };
        cipher.open(&stored).map_err(|cause| {
            Error::invalid(format!("cannot decrypt {path} on the remote: {cause}"))
                .hint("set WAYMARK_EXPORT_KEY to the passphrase that the other machines use")
        })
    }

    fn write(&mut self, commit: &mut Commit, path: &str, content: &[u8]) -> Result<()> {
        match &mut self.cipher {
            Some(cipher) => commit.write(path, &cipher.seal(content)?),
            None => commit.write(path, content),
        }
    }

    fn path(&self, machine: &str, name: &str) -> String {
        format!("{MACHINES}{machine}/{name}{}", self.suffix())
    }

    fn suffix(&self) -> &'static str {
        if self.cipher.is_some() { SEALED } else { "" }
    }
}

fn parse_state(line: &[u8]) -> Result<Record> {
    let record = Record::parse(line)?;
    limits::check_text(&record.text)?;
    if record.meta.format > FORMAT {
        return Err(Error::invalid("it was written by a later release of Waymark"));
    }
    Ok(record)
}
