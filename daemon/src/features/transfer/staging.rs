//! Where an import's parts wait, screened, until all of them are there.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::PathBuf,
};

use foldhash::HashMap;
use serde::Deserialize;
use waymark_protocol::{
    Error, IoContext, Record, Result, StorePaths, json, limits,
    paths::{create_private_dir, private_file},
    record::HistoryEntry,
};
use xxhash_rust::xxh3::xxh3_128;

use crate::features::upkeep::IMPORTS;

pub(super) struct Staging {
    dir: PathBuf,
}

/// Staged parts, read as a log is: the last line of an id wins.
pub(super) struct Parts {
    files: Vec<PathBuf>,
    /// By the hash of the id, which keeps this small for a large import.
    last_lines: HashMap<u128, usize>,
    pub(super) bytes: usize,
    /// Lines that a later line of the same id replaces.
    pub(super) replaced: usize,
}

impl Staging {
    pub(super) fn new(paths: &StorePaths, import: &str) -> Result<Self> {
        if !import.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(
                Error::invalid("`import` must be hex digits").hint("make up 32 random ones")
            );
        }
        Ok(Self { dir: paths.dir().join(IMPORTS).join(import) })
    }

    pub(super) fn save(&self, part: u32, lines: &[u8]) -> Result<()> {
        create_private_dir(&self.dir)?;
        let path = self.file(part);
        let file = private_file().create(true).write(true).truncate(true).open(&path);
        file.and_then(|mut file| std::io::Write::write_all(&mut file, lines)).cannot("write", &path)
    }

    pub(super) fn parts(&self, count: u32) -> Result<Parts> {
        #[derive(Deserialize)]
        struct Identified {
            id: String,
        }
        if !(0..count).all(|part| self.file(part).exists()) {
            return Err(Error::conflict("the import's parts are no longer staged")
                .hint("run it again; what is in the store already is not added twice"));
        }
        let files: Vec<_> = (0..count).map(|part| self.file(part)).collect();
        let mut last_lines = HashMap::default();
        let mut bytes = 0;
        let mut replaced = 0;
        for (number, line) in lines(&files).enumerate() {
            let line = line?;
            let Identified { id } = json::parse(&line)?;
            bytes += line.len();
            replaced += usize::from(last_lines.insert(xxh3_128(id.as_bytes()), number).is_some());
        }
        Ok(Parts { files, last_lines, bytes, replaced })
    }

    pub(super) fn remove(&self) {
        // What stays is removed later, as abandoned.
        let _ = fs::remove_dir_all(&self.dir);
    }

    fn file(&self, part: u32) -> PathBuf {
        self.dir.join(format!("{part}.jsonl"))
    }
}

impl Parts {
    /// Each record once, in its last state, with the earlier ones as its history.
    pub(super) fn records(&self) -> impl Iterator<Item = Result<Record>> {
        let mut histories: HashMap<u128, Vec<HistoryEntry>> = HashMap::default();
        let mut fold = move |number: usize, line: &[u8]| {
            let mut record = Record::parse(line)?;
            let key = xxh3_128(record.id.as_bytes());
            if let Some(mut history) = histories.remove(&key)
                && record.history.is_empty()
                && !record.meta.purged
            {
                history.pop_if(|last| {
                    (&last.text, &last.tags, &last.source, &last.facet)
                        == (&record.text, &record.tags, &record.source, &record.meta.facet)
                });
                record.history = history;
            }
            record.history.drain(..record.history.len().saturating_sub(limits::HISTORY));
            if self.last_lines.get(&key).is_none_or(|last| *last == number) {
                return Ok(Some(record));
            }
            record.history.push(record.as_history());
            histories.insert(key, record.history);
            Ok(None)
        };
        lines(&self.files)
            .enumerate()
            .filter_map(move |(number, line)| line.and_then(|line| fold(number, &line)).transpose())
    }
}

fn lines(files: &[PathBuf]) -> impl Iterator<Item = Result<Vec<u8>>> {
    files.iter().flat_map(|path| {
        let (lines, failure) = match File::open(path) {
            Ok(file) => (Some(BufReader::new(file).split(b'\n')), None),
            Err(cause) => (None, Some(Err(cause))),
        };
        lines.into_iter().flatten().chain(failure).map(move |line| line.cannot("read", path))
    })
}
