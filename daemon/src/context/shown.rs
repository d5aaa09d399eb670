//! Works out which words of a record an item shows, so that a session can be seen as it was.

use waymark_protocol::{
    Record, RecordId,
    ops::notes::Note,
    record::{FacetData, Quote},
    text,
};

/// A sentence is looked for by so many of its first characters. One that is shorter may be in the
/// line by chance, so it counts only after one that is shown.
const HEAD_CHARS: usize = 10;

/// The text of a record that an item draws on.
pub(super) struct Original {
    id: RecordId,
    text: String,
    /// If so, the item is worded from its fields too, and does not follow its text.
    has_fields: bool,
}

impl Original {
    pub(super) fn of(record: &Record) -> Self {
        let has_fields = record.facet_name().is_some_and(|name| name != Note::NAME);
        Self { id: record.id.clone(), text: record.text.clone(), has_fields }
    }
}

pub(super) fn quotes(line: &str, originals: &[Original]) -> Vec<Quote> {
    let line = text::unquote(line);
    let quote = |original: &Original| {
        let parts = if original.has_fields { None } else { parts_in(&line, &original.text) };
        Quote { id: original.id.clone(), wording: Quote::wording_of(&original.text), parts }
    };
    let mut quotes: Vec<_> = originals.iter().map(quote).collect();
    quotes.retain(|quote| quote.parts.as_ref().is_none_or(|parts| !parts.is_empty()));
    quotes
}

/// `None` if the line has all of the text.
fn parts_in(line: &str, text: &str) -> Option<Vec<(usize, usize)>> {
    let (mut parts, mut start) = (Vec::<(usize, usize)>::new(), 0);
    for sentence in text::sentences(text) {
        let goes_on = parts.last().map_or(start == 0, |(_, end)| *end == start);
        let shown = shown_of(line, sentence, goes_on);
        match parts.last_mut() {
            Some((_, end)) if goes_on => *end += shown,
            _ if shown > 0 => parts.push((start, start + shown)),
            _ => {}
        }
        start += sentence.len();
    }
    (parts != [(0, text.len())]).then_some(parts)
}

/// How many bytes of the sentence are in the line: all, none, or those before it is cut with `…`.
fn shown_of(line: &str, sentence: &str, goes_on: bool) -> usize {
    let wanted = text::unquote(&text::one_line(sentence));
    let head = text::first_chars(&wanted, HEAD_CHARS);
    if head.len() == wanted.len() {
        return if goes_on && line.contains(head) { sentence.len() } else { 0 };
    }
    let shown_from = |(at, _): (usize, &str)| {
        let rest = &line[at..];
        let same = rest.bytes().zip(wanted.bytes()).take_while(|(one, other)| one == other).count();
        let same = rest.floor_char_boundary(same);
        if same == wanted.len() {
            return Some(sentence.len());
        }
        let letters = rest[..same].chars().filter(|letter| !letter.is_whitespace()).count();
        let mut own = sentence.char_indices().filter(|(_, letter)| !letter.is_whitespace());
        rest[same..].starts_with('…').then(|| own.nth(letters).map_or(sentence.len(), |(at, _)| at))
    };
    line.match_indices(head).filter_map(shown_from).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_cut_and_missing_sentences_are_told_apart() {
        let text =
            "Use Vec<u8> here.\n\nOk. The cache  is warm at noon. Done. Größe zählt   immer mehr.";
        let shown = |line: &str| {
            let parts = parts_in(&text::unquote(line), text)?;
            Some(parts.into_iter().map(|(from, to)| text[from..to].trim()).collect::<Vec<_>>())
        };
        assert_eq!(shown(&text::quote(text, 999)), None);
        assert_eq!(shown("Done. Nothing of it."), Some(vec![]));
        assert_eq!(
            shown("Agent: Use Vec&lt;u8&gt; here. Ok. … Größe zählt imm…"),
            Some(vec!["Use Vec<u8> here.\n\nOk.", "Größe zählt   imm"])
        );
    }
}
