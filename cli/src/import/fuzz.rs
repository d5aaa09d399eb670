//! What must hold for any file that an importer is given.

use std::path::Path;

use waymark_capture::Turn;
use waymark_project_files::outline;
use waymark_protocol::{Record, Timestamp, json, text};

use super::transcripts;
use crate::transfer::{Item, JsonItems};

/// Items come in the order of their lines, and each turn makes a record that the log can hold.
pub fn transcript(bytes: &[u8]) {
    let items = JsonItems::new(bytes, Path::new("")).collect::<Result<Vec<_>, _>>();
    let items: Vec<Item> = items.expect("bytes in memory can be read");
    assert!(items.is_sorted_by_key(|item| item.line));
    for (role, text) in transcripts::said_in(&items) {
        let turn =
            Turn { harness: "codex", session: "s", role, text: &text, at: Timestamp::default() };
        let Some(record) = turn.record() else { continue };
        let line = json::to_string(&record).expect("a record can be written");
        assert_eq!(Record::parse(line.as_bytes()).expect("a turn is a record").text, record.text);
    }
}

/// Each word of a page is in a block, unless it is in a heading or marks an item.
pub fn memory_page(bytes: &[u8]) {
    let page = text::decode(bytes);
    let (_, body) = outline::front_matter(&page);
    assert!(page.ends_with(body));
    let lines: Vec<&str> = body.lines().collect();
    let kept: String = outline::blocks(&lines).into_iter().map(|block| block.text).collect();
    for line in lines.iter().filter(|line| !line.trim_start().starts_with('#')) {
        for word in line.split(|c: char| !c.is_alphanumeric()) {
            assert!(kept.contains(word), "{word:?} is lost");
        }
    }
}
