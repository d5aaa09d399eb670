//! A source file's text, and its lines without their layout.

use std::{fs::File, io::Read, ops::Range, path::Path, sync::OnceLock};

use waymark_protocol::text;
use xxhash_rust::xxh3::xxh3_64;

use super::passage::{Unit, Units};

/// Larger files are generated or data. Only their existence is checked.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 20;
const TAB_WIDTH: usize = 8;
/// The endings of files in which indentation says what belongs to what.
const NESTED_BY_INDENT: &str = "yaml yml py pyi sass styl pug haml slim coffee nim gd fs hs elm";

pub(super) struct Source {
    /// With `\n` at the end of its lines, however the file has them.
    pub(super) text: String,
    pub(super) digest: String,
    lines: OnceLock<(Vec<Line>, Vec<Unit>)>,
}

/// A line that is not blank.
pub(super) struct Line {
    pub(super) indent: usize,
    /// Without indentation, and with each run of white space as one space.
    pub(super) text: String,
}

impl Source {
    /// `None` for what is unreadable, too large or not a regular file.
    pub(super) fn read(path: &Path) -> Option<Self> {
        // Opening a named pipe would wait for its writer.
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(Self::new(&text::decode(&bytes)))
    }

    pub(super) fn new(content: &str) -> Self {
        let text = match content.contains('\r') {
            true if content.contains('\n') => content.replace("\r\n", "\n"),
            true => content.replace('\r', "\n"),
            false => content.to_owned(),
        };
        Self { digest: format!("{:016x}", xxh3_64(text.as_bytes())), text, lines: OnceLock::new() }
    }

    pub(super) fn lines(&self) -> &[Line] {
        &self.lines.get_or_init(|| split(&self.text)).0
    }

    /// A hash of how deep each of these lines is nested, if that has meaning in such a file. The width of
    /// a level makes no difference.
    pub(super) fn nesting(&self, path: &str, lines: Range<usize>) -> Option<String> {
        let ending = Path::new(path).extension()?;
        NESTED_BY_INDENT.split(' ').find(|known| ending.eq_ignore_ascii_case(known))?;
        let (mut open, mut depths) = (Vec::new(), Vec::new());
        let code = self.lines().iter().take(lines.end).enumerate();
        for (at, line) in code.filter(|(_, line)| !line.text.starts_with('#')) {
            // YAML lets a list stand level with its key.
            let indent = line.indent + usize::from(line.text == "-" || line.text.starts_with("- "));
            open.truncate(open.partition_point(|outer| *outer < indent));
            open.push(indent);
            if at >= lines.start {
                depths.push(open.len() as u8);
            }
        }
        Some(format!("{:016x}", xxh3_64(&depths)))
    }

    /// One for each of its [lines](Self::lines).
    pub(super) fn units(&self) -> Units<'_> {
        Units::of_lines(&self.lines.get_or_init(|| split(&self.text)).1)
    }
}

fn split(content: &str) -> (Vec<Line>, Vec<Unit>) {
    let line = |(number, raw): (u32, &str)| {
        let body = raw.trim();
        let margin = &raw[..raw.len() - raw.trim_start().len()];
        let is_plain = !body.contains("  ") && !body.contains('\t');
        let text = if is_plain { body.to_owned() } else { text::one_line(body) };
        (!text.is_empty()).then(|| {
            let indent = margin.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
            let unit = Unit { hash: xxh3_64(text.as_bytes()), line: number };
            (Line { indent, text }, unit)
        })
    };
    (1..).zip(content.split('\n')).filter_map(line).unzip()
}
