//! A source file, reduced to what an edit would change.

use std::{fs::File, io::Read, path::Path};

use waymark_protocol::text;
use xxhash_rust::xxh3::xxh3_64;

/// Larger files are generated or data. Only their existence is checked.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 20;
const TAB_WIDTH: usize = 8;

/// The lines of a file that are not blank.
pub(super) struct Source {
    pub(super) lines: Vec<Line>,
    pub(super) bytes: usize,
}

pub(super) struct Line {
    /// Its number in the file, from 1.
    pub(super) number: u32,
    pub(super) indent: usize,
    /// Without indentation, and with each run of white space as one space.
    pub(super) text: String,
    pub(super) hash: u64,
}

impl Source {
    /// `None` for what is unreadable, too large or not a regular file.
    pub(super) fn read(path: &Path) -> Option<Self> {
        // Opening a named pipe would wait for its writer.
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(Self::parse(&text::decode(&bytes)))
    }

    pub(super) fn parse(content: &str) -> Self {
        let line_end = if content.contains('\n') { '\n' } else { '\r' };
        let line = |(number, raw): (u32, &str)| {
            let body = raw.trim();
            let margin = &raw[..raw.len() - raw.trim_start().len()];
            let is_plain = !body.contains("  ") && !body.contains('\t');
            let text = if is_plain { body.to_owned() } else { text::one_line(body) };
            (!text.is_empty()).then(|| Line {
                number,
                indent: margin.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum(),
                hash: xxh3_64(text.as_bytes()),
                text,
            })
        };
        let lines = (1..).zip(content.split(line_end)).filter_map(line).collect();
        Self { lines, bytes: content.len() }
    }
}
