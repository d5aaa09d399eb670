//! Finds and cuts out the copies of a removed text.
//!
//! A copy is the whole text, in any case and with any spacing, quoting or escaping. A preview that
//! breaks off in the middle of the text counts too.

use std::ops::Range;

use foldhash::HashMap;
use serde_json::Value;
use waymark_engine::store::{Filter, Place, Stamping};
use waymark_protocol::{
    Record, Result, Standing,
    ops::checkpoints::Checkpoint,
    record::{Activity, Facet},
};

use crate::gate::Changes;

/// A shorter text may stand inside another by chance, so it is cut only where it stands alone.
const SHORTEST_QUOTE: usize = 20;
/// Texts are looked up by so many of their first bytes. Shorter ones are not looked for inside others.
const ANCHOR_BYTES: usize = 8;

pub(crate) struct Quotes {
    placeholder: &'static str,
    /// The folded texts, by their first bytes. A text that is shorter is its own key.
    texts: HashMap<Vec<u8>, Vec<String>>,
    exact: Vec<String>,
}

impl Default for Quotes {
    fn default() -> Self {
        Self { placeholder: "[purged]", texts: HashMap::default(), exact: Vec::new() }
    }
}

/// Takes the text of a forgotten record out of the open checkpoints that quote it, so that it does not
/// come back at the next session's start. Gives their tasks.
pub(crate) fn cut_from_checkpoints(
    changes: &mut Changes<'_, '_>,
    forgotten: &Record,
) -> Result<Vec<String>> {
    if !forgotten.standing().is_recallable() {
        return Ok(Vec::new());
    }
    let quotes = Quotes::of_forgotten(forgotten);
    let mut tasks = Vec::new();
    for mut record in changes.matching(&checkpoints_beside(changes, forgotten)?)? {
        if quotes.cut_from_present(&mut record) {
            tasks.extend(Checkpoint::of(&record).map(|checkpoint| checkpoint.task));
            // The work has not moved on, so the checkpoint must not look newer.
            changes.put_foreign(record, Stamping::KeepTimes)?;
        }
    }
    Ok(tasks)
}

/// Puts the text of a restored record back into the checkpoints whose last change was to lose it.
pub(crate) fn restore_in_checkpoints(
    changes: &mut Changes<'_, '_>,
    restored: &Record,
) -> Result<()> {
    let quotes = Quotes::of_forgotten(restored);
    for doc in changes.select(&checkpoints_beside(changes, restored)?)? {
        let mut present = changes.with_history(doc)?;
        let Some(version) = present.history.pop() else { continue };
        let mut before = Record { text: version.text, ..present.clone() };
        before.meta.facet = version.facet;
        let mut cut = before.clone();
        if quotes.cut_from_present(&mut cut) && cut == present {
            changes.put_back(before)?;
        }
    }
    Ok(())
}

fn checkpoints_beside(changes: &Changes<'_, '_>, record: &Record) -> Result<Filter> {
    let mut filter = changes.beside(record)?.of_facet::<Checkpoint>();
    if matches!(filter.place, Place::Global) {
        filter.place = Place::Anywhere;
    }
    Ok(filter)
}

impl Quotes {
    /// Finds these words exactly as they are written, however short, and inside other words too.
    pub(crate) fn of_words(words: &str) -> Self {
        let mut quotes = Self::default();
        quotes.add_text(words);
        // A tool's arguments are kept as JSON.
        let as_json = Value::from(words).to_string();
        quotes.exact = vec![as_json[1..as_json.len() - 1].to_owned(), words.to_owned()];
        quotes
    }

    fn of_forgotten(record: &Record) -> Self {
        let mut quotes = Self { placeholder: "[forgotten]", ..Self::default() };
        quotes.add_text(&record.text);
        quotes
    }

    /// Adds what the record says and what it said before. Says whether any of that is new.
    pub(crate) fn add(&mut self, record: &Record) -> bool {
        // Tombstones and activity are worded by Waymark, the same for many records.
        if matches!(record.standing(), Standing::Purged | Standing::Activity) {
            return false;
        }
        let texts = record.history.iter().map(|entry| &entry.text).chain([&record.text]);
        texts.fold(false, |has_new, text| has_new | self.add_text(text))
    }

    /// Whether `text` holds one of the texts, even one that is too short to be cut out of it.
    pub(crate) fn are_in(&self, text: &str) -> bool {
        self.exact.iter().any(|words| text.contains(words))
            || !self.find(text, ANCHOR_BYTES).is_empty()
    }

    pub(crate) fn are_in_record(&self, record: &Record) -> bool {
        let mut texts = record.history.iter().map(|entry| &entry.text).chain([&record.text]);
        texts.any(|text| self.are_in(text) || self.is_one(text))
    }

    /// Cuts them out of a text, and says whether it held any.
    pub(crate) fn cut(&self, text: &mut String) -> bool {
        let found = self.find(text, SHORTEST_QUOTE);
        for range in found.iter().rev() {
            text.replace_range(range.clone(), self.placeholder);
        }
        let mut held_any = !found.is_empty();
        for words in &self.exact {
            if text.contains(words) {
                *text = text.replace(words, self.placeholder);
                held_any = true;
            }
        }
        held_any
    }

    /// Cuts them out of a line that is no record, such as a spooled event or a write that was torn.
    /// `None` if it holds none.
    pub(crate) fn cut_from_line(&self, line: &[u8]) -> Option<String> {
        let mut broken_off = format!("{}…", String::from_utf8_lossy(line));
        let mut found = self.cut(&mut broken_off);
        let line = broken_off.strip_suffix('…').unwrap_or(&broken_off);
        let parts: Vec<&str> = line.split('"').collect();
        let cleaned = parts.iter().enumerate().map(|(at, part)| {
            let is_whole_text = at >= 2 && parts[at - 2] == "text" && self.is_one(part);
            found |= is_whole_text;
            if is_whole_text { self.placeholder } else { part }
        });
        let cleaned = cleaned.collect::<Vec<_>>().join("\"");
        found.then_some(cleaned)
    }

    /// Cuts them out of all that the record says now, and says whether it held any.
    pub(crate) fn cut_from_present(&self, record: &mut Record) -> bool {
        let mut found = self.cut(&mut record.text) | self.cut_from_facet(&mut record.meta.facet);
        for value in record.unknown.values_mut() {
            found |= self.cut_from_json(value, |_| false);
        }
        let note = record.approval.iter_mut().flat_map(|approval| &mut approval.note);
        let work = record.meta.work.iter_mut().flat_map(|work| work.texts_mut());
        for text in record.activity.iter_mut().flat_map(Activity::texts_mut).chain(note).chain(work)
        {
            found |= self.cut(text);
        }
        found
    }

    /// Cuts them out of the record's earlier versions, and says whether those held any.
    pub(crate) fn cut_from_history(&self, record: &mut Record) -> bool {
        record.history.iter_mut().fold(false, |found, entry| {
            found | self.cut(&mut entry.text) | self.cut_from_facet(&mut entry.facet)
        })
    }

    fn cut_from_facet(&self, facet: &mut Option<Facet>) -> bool {
        let Some(facet) = facet else { return false };
        let mut found = facet.key.as_mut().is_some_and(|key| self.cut(key));
        for (name, mut value) in facet.data.clone() {
            let mut cut = value.clone();
            if !self.cut_from_json(&mut cut, |_| false) {
                continue;
            }
            let was_readable = facet.is_readable();
            facet.data.insert(name.clone(), cut);
            if was_readable && !facet.is_readable() && !self.exact.is_empty() {
                // The words are in one of the field's few allowed values, such as "resolved".
                found |= self.cut_from_json(&mut value, is_keyword);
                facet.data.insert(name, value);
            } else {
                found = true;
            }
        }
        found
    }

    fn cut_from_json(&self, value: &mut Value, is_spared: fn(&str) -> bool) -> bool {
        let cut = |found: bool, inner: &mut Value| found | self.cut_from_json(inner, is_spared);
        match value {
            Value::String(text) if is_spared(text) => false,
            Value::String(text) => self.cut(text),
            Value::Array(items) => items.iter_mut().fold(false, cut),
            Value::Object(members) => members.values_mut().fold(false, cut),
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }

    fn add_text(&mut self, text: &str) -> bool {
        let text = folded_whole(text);
        let alike = self.texts.entry(anchor(text.as_bytes()).to_vec()).or_default();
        let is_new = !text.is_empty() && !alike.contains(&text);
        if is_new {
            alike.push(text);
        }
        is_new
    }

    fn is_one(&self, text: &str) -> bool {
        let text = folded_whole(text);
        self.texts.get(anchor(text.as_bytes())).is_some_and(|alike| alike.contains(&text))
    }

    /// Where `text` holds the texts of at least `shortest` bytes, in order and without overlap.
    fn find(&self, text: &str, shortest: usize) -> Vec<Range<usize>> {
        let folded: String = fold(text).map(|(_, character)| character).collect();
        let mut found: Vec<Range<usize>> = Vec::new();
        for (start, _) in folded.char_indices() {
            if found.last().is_some_and(|last| start < last.end) || is_inside_word(&folded, start) {
                continue;
            }
            let rest = &folded[start..];
            let alike = self.texts.get(anchor(rest.as_bytes())).into_iter().flatten();
            let longest = alike.filter_map(|wanted| quoted_length(rest, wanted)).max();
            found.extend(longest.filter(|length| *length >= shortest).map(|n| start..start + n));
        }
        if found.is_empty() {
            return found;
        }
        // For each byte of the folded text, the character that it came from.
        let sources: Vec<Range<usize>> = fold(text)
            .flat_map(|(source, character)| std::iter::repeat_n(source, character.len_utf8()))
            .collect();
        found.iter().map(|range| sources[range.start].start..sources[range.end - 1].end).collect()
    }
}

/// How much of the start of `rest` is `wanted`: all of it, or as much as a preview has before its `…`.
fn quoted_length(rest: &str, wanted: &str) -> Option<usize> {
    if rest.starts_with(wanted) {
        return (!is_inside_word(rest, wanted.len())).then_some(wanted.len());
    }
    let same = rest.bytes().zip(wanted.bytes()).take_while(|(one, other)| one == other).count();
    let same = rest.floor_char_boundary(same);
    (same >= SHORTEST_QUOTE && rest[same..].starts_with('…')).then_some(same)
}

fn is_keyword(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

fn is_inside_word(text: &str, at: usize) -> bool {
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    at > 0 && is_word(at - 1) && is_word(at)
}

fn anchor(text: &[u8]) -> &[u8] {
    &text[..text.len().min(ANCHOR_BYTES)]
}

/// A sentence is often quoted without its full stop.
fn folded_whole(text: &str) -> String {
    let folded: String = fold(text).map(|(_, character)| character).collect();
    folded.trim_start().trim_end_matches([' ', '.', '!', '。']).to_owned()
}

/// The text in lower case, with white space as one space, and without what quoting in JSON, a shell or
/// Markdown adds. Each character comes with the bytes that it stands for.
fn fold(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let (mut is_escaped, mut follows_space) = (false, false);
    text.char_indices().filter_map(move |(at, character)| {
        let was_escaped = std::mem::replace(&mut is_escaped, character == '\\');
        let folded = match character {
            '\\' | '"' | '\'' | '`' | '*' | '‘' | '’' | '“' | '”' => return None,
            'n' | 'r' | 't' if was_escaped => ' ',
            _ if character.is_whitespace() => ' ',
            _ => character.to_lowercase().next().unwrap_or(character),
        };
        let is_repeat = std::mem::replace(&mut follows_space, folded == ' ') && folded == ' ';
        (!is_repeat).then_some((at..at + character.len_utf8(), folded))
    })
}

#[cfg(test)]
mod tests {
    use waymark_protocol::text;

    use super::*;

    const SECRET: &str = "The \"lab\" door's code\nis 4711, Ünal says.";

    fn cut(text: &str) -> String {
        let (mut quotes, mut text) = (Quotes::default(), text.to_owned());
        quotes.add_text(SECRET);
        quotes.add_text("continue");
        quotes.cut(&mut text);
        text
    }

    #[test]
    fn a_copy_is_found_however_it_was_quoted() {
        assert_eq!(cut("So **the lab door’s code is 4711, ünal says**!"), "So **[purged]**!");
        assert_eq!(cut(&serde_json::json!([SECRET, 1]).to_string()), r#"["[purged].",1]"#);
        assert_eq!(cut(&format!("Said: {}", text::preview(SECRET, 32))), "Said: [purged]…");
    }

    #[test]
    fn what_only_begins_alike_stays() {
        for text in
            ["The lab door's code is 4711, Ünal saysx", "The lab door's code is 9", "continue"]
        {
            assert_eq!(cut(text), text);
        }
    }
}
