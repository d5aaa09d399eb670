//! A person's text file, edited a line at a time so that every other byte stays as it was.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use waymark_protocol::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextFile {
    /// The encoding that its byte order mark names. Without one it is UTF-8.
    marked: Option<&'static Encoding>,
    lines: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Line {
    text: String,
    /// Empty only for a last line without a line break.
    ending: &'static str,
}

impl TextFile {
    /// Reads UTF-8, or UTF-16 with a byte order mark. Anything else could not be written back unharmed.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_damaged) = UTF_8.decode(bytes);
        // UTF-16 without a mark can pass for UTF-8, but is full of NULs.
        if let Some(at) = text.find(if is_damaged { char::REPLACEMENT_CHARACTER } else { '\0' }) {
            let line = text[..at].matches('\n').count() + 1;
            return Err(Error::invalid(format!("line {line} is not UTF-8 text"))
                .hint("save the file as UTF-8, then try again"));
        }
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Ok(Self { marked, lines: split(&text) })
    }

    /// NULs that an edit brought in are left out, so that the file can be parsed again.
    pub fn to_bytes(&self) -> Vec<u8> {
        let parts = self.lines.iter().flat_map(|line| [&line.text, line.ending]);
        let text = parts.collect::<String>().replace('\0', "");
        let Some(encoding) = self.marked else { return text.into() };
        let text = format!("\u{FEFF}{text}");
        if encoding == UTF_8 {
            return text.into();
        }
        let pair = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        text.encode_utf16().flat_map(pair).collect()
    }

    /// The lines, without their endings.
    pub fn lines(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// The whole text, each line ending in `\n`.
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }

    /// Puts `new` in the place of the lines in `range`. New lines end as their neighbour does, and a
    /// file without a final line break still has none.
    pub fn splice<S: Into<String>>(
        &mut self,
        range: Range<usize>,
        new: impl IntoIterator<Item = S>,
    ) {
        let ends_open = self.lines.last().is_some_and(|last| last.ending.is_empty());
        let ending = self.ending_near(range.start);
        self.end_last_line();
        self.lines.splice(range, new.into_iter().map(|text| Line { text: text.into(), ending }));
        if ends_open && let Some(last) = self.lines.last_mut() {
            last.ending = "";
        }
    }

    pub fn replace(&mut self, index: usize, text: String) {
        self.lines[index].text = text;
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.splice::<String>(range, []);
    }

    /// Adds a last line, with a line break.
    pub fn push(&mut self, text: impl Into<String>) {
        self.end_last_line();
        let ending = self.ending_near(self.lines.len());
        self.lines.push(Line { text: text.into(), ending });
    }

    fn end_last_line(&mut self) {
        let ending = self.ending_near(self.lines.len());
        if let Some(last) = self.lines.last_mut() {
            last.ending = ending;
        }
    }

    fn ending_near(&self, index: usize) -> &'static str {
        let (before, after) = self.lines.split_at(index);
        let mut endings = before.iter().rev().chain(after).map(|line| line.ending);
        endings.find(|ending| !ending.is_empty()).unwrap_or("\n")
    }
}

impl From<&str> for TextFile {
    fn from(text: &str) -> Self {
        Self { marked: None, lines: split(text) }
    }
}

fn split(mut text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (content, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending));
        let ending = ending.unwrap_or_default();
        lines.push(Line { text: content.into(), ending });
        text = &rest[ending.len()..];
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_line_put_in_and_taken_out_leaves_every_byte(
            text in "\u{FEFF}?[a#\r\né]{0,24}",
            at in 0..24_usize,
        ) {
            let mut file = TextFile::parse(text.as_bytes()).unwrap();
            let at = at.min(file.lines().len());
            file.splice(at..at, ["new"]);
            prop_assert_eq!(file.lines()[at], "new");
            file.remove(at..at + 1);
            prop_assert_eq!(file.to_bytes(), text.as_bytes());
        }
    }

    #[test]
    fn new_lines_end_as_their_neighbours_do() {
        let mut file = TextFile::parse(b"a\r\nb").unwrap();
        file.splice(2..2, ["c"]);
        assert_eq!(file.to_bytes(), b"a\r\nb\r\nc");
        file.push("d");
        assert_eq!(file.to_bytes(), b"a\r\nb\r\nc\r\nd\r\n");
    }
}
