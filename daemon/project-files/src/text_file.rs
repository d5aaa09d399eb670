//! A person's text file, edited a line at a time so that every other byte stays as it was.

use std::ops::Range;

use waymark_protocol::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextFile {
    encoding: Encoding,
    lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16 {
        big_endian: bool,
        has_mark: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Line {
    text: String,
    /// The bytes, if they are not UTF-8.
    raw: Option<Vec<u8>>,
    /// Empty only for a last line without a line break.
    ending: &'static str,
}

impl Encoding {
    /// Told from the first bytes. Also gives what follows the mark.
    fn of(bytes: &[u8]) -> (Self, &[u8]) {
        let utf16 = |big_endian, has_mark| Self::Utf16 { big_endian, has_mark };
        match bytes {
            [0xEF, 0xBB, 0xBF, body @ ..] => (Self::Utf8WithMark, body),
            [0xFF, 0xFE, body @ ..] => (utf16(false, true), body),
            [0xFE, 0xFF, body @ ..] => (utf16(true, true), body),
            [1..=255, 0, ..] => (utf16(false, false), bytes),
            [0, 1..=255, ..] => (utf16(true, false), bytes),
            _ => (Self::Utf8, bytes),
        }
    }
}

impl TextFile {
    /// Reads UTF-8 or UTF-16, with any line endings. A line that is neither is read as Windows-1252.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (encoding, body) = Encoding::of(bytes);
        let Encoding::Utf16 { big_endian, .. } = encoding else {
            return Ok(Self { encoding, lines: split(body) });
        };
        let (pairs, odd) = body.as_chunks();
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        let text = String::from_utf16(&units).ok().filter(|_| odd.is_empty());
        let text = text.ok_or_else(|| {
            Error::invalid("the file is damaged UTF-16").hint("save it again as UTF-8")
        })?;
        Ok(Self { encoding, lines: split(text.as_bytes()) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        if let Encoding::Utf8 | Encoding::Utf16 { has_mark: false, .. } = self.encoding {
            let bytes = self.encoded("");
            // An edit can change the first bytes so that the file would be misread without a mark.
            if bytes.is_empty() || Encoding::of(&bytes).0 == self.encoding {
                return bytes;
            }
        }
        self.encoded("\u{FEFF}")
    }

    fn encoded(&self, mark: &str) -> Vec<u8> {
        let mut bytes = Vec::from(mark);
        for line in &self.lines {
            bytes.extend(line.raw.as_deref().unwrap_or(line.text.as_bytes()));
            bytes.extend(line.ending.as_bytes());
        }
        let Encoding::Utf16 { big_endian, .. } = self.encoding else { return bytes };
        let pair = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(pair).collect()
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
        self.lines.splice(
            range,
            new.into_iter().map(|text| Line { text: text.into(), raw: None, ending }),
        );
        if let Some(last) = self.lines.last_mut().filter(|_| ends_open) {
            last.ending = "";
        }
    }

    pub fn replace(&mut self, index: usize, text: String) {
        if self.lines[index].text != text {
            self.lines[index] = Line { text, raw: None, ..self.lines[index] };
        }
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.splice::<String>(range, []);
    }

    /// Adds a last line, with a line break.
    pub fn push(&mut self, text: impl Into<String>) {
        self.end_last_line();
        let ending = self.ending_near(self.lines.len());
        self.lines.push(Line { text: text.into(), raw: None, ending });
    }

    fn end_last_line(&mut self) {
        let ending = self.ending_near(self.lines.len());
        self.lines.last_mut().into_iter().for_each(|last| last.ending = ending);
    }

    fn ending_near(&self, index: usize) -> &'static str {
        let (before, after) = self.lines.split_at(index);
        let mut endings = before.iter().rev().chain(after).map(|line| line.ending);
        endings.find(|ending| !ending.is_empty()).unwrap_or("\n")
    }
}

impl From<&str> for TextFile {
    fn from(text: &str) -> Self {
        Self { encoding: Encoding::Utf8, lines: split(text.as_bytes()) }
    }
}

fn split(mut bytes: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let end =
            bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(bytes.len());
        let (content, rest) = bytes.split_at(end);
        let ending =
            ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending.as_bytes()));
        let ending = ending.unwrap_or_default();
        lines.push(match str::from_utf8(content) {
            Ok(text) => Line { text: text.into(), raw: None, ending },
            Err(_) => Line {
                text: content.iter().map(windows_1252).collect(),
                raw: Some(content.into()),
                ending,
            },
        });
        bytes = &rest[ending.len()..];
    }
    lines
}

fn windows_1252(byte: &u8) -> char {
    const FROM_0X80: &str = "€\u{FFFD}‚ƒ„…†‡ˆ‰Š‹Œ\u{FFFD}Ž\u{FFFD}\u{FFFD}‘’“”•–—˜™š›œ\u{FFFD}žŸ";
    byte.checked_sub(0x80)
        .and_then(|index| FROM_0X80.chars().nth(index.into()))
        .unwrap_or(char::from(*byte))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_line_put_in_and_taken_out_leaves_every_byte(
            bytes in prop::collection::vec(prop::sample::select(&b"a#\r\n\xE9\xFF\xFE\0"[..]), 0..24),
            at in 0..24_usize,
        ) {
            if let Ok(mut file) = TextFile::parse(&bytes) {
                let at = at.min(file.lines().len());
                file.splice(at..at, ["new"]);
                prop_assert_eq!(file.lines()[at], "new");
                file.remove(at..at + 1);
                prop_assert_eq!(file.to_bytes(), bytes);
            }
        }
    }

    #[test]
    fn an_edit_never_makes_a_file_read_as_another_encoding() {
        for (bytes, at, line) in [(&b"\0"[..], 1, "added"), (b"a\0", 0, "缓存")] {
            let mut file = TextFile::parse(bytes).unwrap();
            file.splice(at..at, [line]);
            assert_eq!(TextFile::parse(&file.to_bytes()).unwrap().lines(), file.lines());
        }
    }

    #[test]
    fn new_lines_end_as_their_neighbours_do() {
        let mut file = TextFile::parse(b"caf\xE9 \x80\r\nb").unwrap();
        assert_eq!(file.lines(), ["café €", "b"]);
        file.splice(2..2, ["c"]);
        assert_eq!(file.to_bytes(), b"caf\xE9 \x80\r\nb\r\nc");
        file.push("d");
        assert_eq!(file.to_bytes(), b"caf\xE9 \x80\r\nb\r\nc\r\nd\r\n");
    }
}
