//! Splits a file of JSON objects into its objects, however it was saved: one a line, as an array or
//! indented; in UTF-8 or marked UTF-16; with any line endings. A damaged line costs only itself.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;
use regex::bytes::Regex;
use serde::de::DeserializeOwned;
use waymark_protocol::{Error, IoContext, Result, json};

const BUFFER_BYTES: usize = 256 << 10;

pub(crate) struct JsonItems<'a> {
    name: PathBuf,
    input: Box<dyn BufRead + 'a>,
    scanner: Scanner,
}

/// The text of one object, or of a line that should have been one.
pub(crate) struct Item {
    /// Where it begins, from 1.
    pub(crate) line: u64,
    pub(crate) json: Vec<u8>,
}

#[derive(Default)]
struct Scanner {
    line_breaks: u64,
    after_return: bool,
    item: Option<Item>,
    /// 0 inside an item that is not an object, which ends with its line.
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// Whether the items are an array inside an object, the rest of which is of no interest.
    is_wrapped: bool,
    is_done: bool,
}

enum Step {
    Continue,
    EndAfter,
    EndBefore,
}

impl<'a> JsonItems<'a> {
    pub(crate) fn open(path: &Path, progress: Option<&ProgressBar>) -> Result<Self> {
        let file = File::open(path).cannot("read", path)?;
        Ok(match progress {
            Some(bar) => Self::new(bar.wrap_read(file), path),
            None => Self::new(file, path),
        })
    }

    /// `name` is for messages.
    pub(crate) fn new(input: impl Read + 'a, name: &Path) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let input = Box::new(BufReader::with_capacity(BUFFER_BYTES, decoded));
        Self { name: name.to_owned(), input, scanner: Scanner::default() }
    }

    /// If the input opens as `{"messages": [`, the items are those of that array.
    pub(crate) fn inside_messages(mut self) -> Result<Self> {
        static OPENING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^\s*\{\s*"messages"\s*:\s*\["#).expect("the pattern is constant")
        });
        let mut start = first_bytes(&mut self.input, 256).cannot("read", &self.name)?;
        if let Some(end) = OPENING.find(&start).map(|opening| opening.end()) {
            start[..end]
                .iter_mut()
                .filter(|byte| !byte.is_ascii_whitespace())
                .for_each(|byte| *byte = b' ');
            self.scanner.is_wrapped = true;
        }
        Ok(Self { input: Box::new(Cursor::new(start).chain(self.input)), ..self })
    }

    fn read_item(&mut self) -> io::Result<Option<Item>> {
        loop {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() || self.scanner.is_done {
                return Ok(self.scanner.item.take());
            }
            let (used, item) = self.scanner.scan(chunk);
            self.input.consume(used);
            if item.is_some() {
                return Ok(item);
            }
        }
    }
}

impl Iterator for JsonItems<'_> {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_item().cannot("read", &self.name).transpose()
    }
}

impl Item {
    /// On failure, the message says where and why.
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = match std::str::from_utf8(&self.json) {
            Ok(_) => json::parse(&self.json),
            Err(_) => Err(Error::invalid(
                "it is not in UTF-8 or marked UTF-16; save the file in one of them",
            )),
        };
        parsed.map_err(|error| {
            // The parser counts lines from the start of the item.
            let cause = error
                .message
                .rsplit_once(" at line ")
                .map_or(error.message.as_str(), |(cause, _)| cause);
            let field =
                self.wrong_field::<T>().map(|name| format!(" (in `{name}`)")).unwrap_or_default();
            Error::invalid(format!("line {}: {cause}{field}", self.line))
        })
    }

    /// Tracking the path slows parsing, so it is done again only for an item that failed.
    fn wrong_field<T: DeserializeOwned>(&self) -> Option<String> {
        let mut reader = serde_json::Deserializer::from_slice(&self.json);
        let failure = serde_path_to_error::deserialize::<_, T>(&mut reader).err()?;
        (failure.inner().is_data() && failure.path().iter().len() > 0)
            .then(|| failure.path().to_string())
    }
}

impl Scanner {
    /// Reads up to the end of an item. Gives the bytes used, and the item if it ended.
    fn scan(&mut self, chunk: &[u8]) -> (usize, Option<Item>) {
        for (index, &byte) in chunk.iter().enumerate() {
            let step = self.step(byte);
            if matches!(step, Step::EndBefore) {
                return (index, self.item.take());
            }
            self.line_breaks += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
            if let Some(item) = &mut self.item {
                item.json.push(byte);
            }
            if matches!(step, Step::EndAfter) {
                return (index + 1, self.item.take());
            }
        }
        (chunk.len(), None)
    }

    fn step(&mut self, byte: u8) -> Step {
        let is_break = |byte: u8| matches!(byte, b'\n' | b'\r');
        let Some(item) = &self.item else {
            self.between_items(byte);
            return Step::Continue;
        };
        match byte {
            _ if is_break(byte) && (self.in_string || self.depth == 0) => return Step::EndBefore,
            _ if self.depth == 0 => {}
            _ if self.escaped => self.escaped = false,
            b'\\' if self.in_string => self.escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            // The next object begins a line, so the one line before it was cut short.
            b'{' if item.json.last().is_some_and(|last| is_break(*last))
                && !item.json.trim_ascii_end().iter().any(|byte| is_break(*byte)) =>
            {
                return Step::EndBefore;
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth == 1 => return Step::EndAfter,
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        Step::Continue
    }

    fn between_items(&mut self, byte: u8) {
        self.is_done |= self.is_wrapped && byte == b']';
        // The last three are a byte order mark, which joining two files leaves in the middle.
        let is_filler =
            byte.is_ascii_whitespace() || matches!(byte, b',' | b'[' | b']' | 0xEF | 0xBB | 0xBF);
        if !is_filler && !self.is_done {
            self.item = Some(Item { line: self.line_breaks + 1, json: Vec::new() });
            (self.depth, self.in_string, self.escaped) = (usize::from(byte == b'{'), false, false);
        }
    }
}

fn first_bytes(input: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(count).read_to_end(&mut start)?;
    Ok(start)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(bytes: &[u8]) -> Vec<Result<Value, String>> {
        let items = JsonItems::new(bytes, "test".as_ref()).inside_messages().unwrap();
        items.map(|item| item.unwrap().parse().map_err(|error| error.message)).collect()
    }

    #[test]
    fn every_layout_and_encoding_gives_the_same_items() {
        let items = [json!({"a": "}\"\\ é🙂\n", "b": [{"c": 1}]}), json!({"a": "]"})];
        let lines = format!("{}\n{}", items[0], items[1]);
        let layouts = [
            format!("{lines}\n"),
            format!("\n\n{}\n \n", lines.replace('\n', "\n\n")),
            lines.replace('\n', "\r\n"),
            lines.replace('\n', "\r"),
            lines.replace('\n', "\n\u{FEFF}"),
            lines.replace('\n', ""),
            json!(items).to_string(),
            format!("{:#}", json!(items)),
            format!("{:#}\n{:#}", items[0], items[1]),
            format!("{:#}", json!({"messages": items, "title": {"x": 1}})),
            lines,
        ];
        for layout in layouts {
            let text = format!("\u{FEFF}{layout}");
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [layout.as_bytes(), text.as_bytes(), &little, &big] {
                assert_eq!(read(bytes), items.clone().map(Ok), "{text}");
            }
        }
    }

    #[test]
    fn a_damaged_line_is_named_and_the_next_is_read() {
        for damaged in [
            &b"{\"a\":\"cut"[..],
            b"{\"a\":[1,",
            b"not json",
            b"{\"a\":\"caf\xE9\"}",
            b"{\"a\":\"x\\",
        ] {
            let read = read(&[b"{\"n\":1}\r\n\r\n", damaged, b"\r\n{\"n\":2}"].concat());
            assert_eq!((read.len(), &read[2]), (3, &Ok(json!({"n": 2}))), "{read:?}");
            assert!(read[1].as_ref().unwrap_err().starts_with("line 3: "), "{read:?}");
        }
    }
}
