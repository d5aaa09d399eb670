//! Takes one value from the text: what quotes hold, or one word.

use crate::{head, leading};

/// A longer value is judged by its start. That bounds the work for each label.
const LONGEST: usize = 256;
const QUOTES: [(&str, &str); 13] = [
    ("\\\"", "\\\""),
    ("\"\"\"", "\"\"\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("„", "“"),
    ("‘", "’"),
    ("«", "»"),
    ("「", "」"),
    ("『", "』"),
    ("&quot;", "&quot;"),
    ("<![CDATA[", "]]>"),
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(crate) text: &'a str,
    /// The opening quote, or nothing.
    pub(crate) quote: &'static str,
    /// What follows the value and its closing quote.
    pub(crate) after: &'a str,
}

impl<'a> Value<'a> {
    pub(crate) fn quoted(text: &'a str) -> Self {
        Self { text, quote: "\"", after: "" }
    }

    /// The value at the start of the text, which may be empty.
    pub(crate) fn at(text: &'a str) -> Self {
        let text =
            ["**", "<b>", "<code>"].iter().find_map(|m| text.strip_prefix(m)).unwrap_or(text);
        // Languages mark raw, byte and format strings with a letter.
        let literal = text.strip_prefix(['b', 'r', 'f', 'u', 'N', '@']).unwrap_or(text);
        let literal = if literal.starts_with(['"', '\'']) { literal } else { text };
        let Some((open, close)) = QUOTES.iter().find(|(open, _)| literal.starts_with(open)) else {
            return Self::word(text);
        };
        let inside = &literal[open.len()..];
        let line = leading(head(inside, LONGEST), |c| c != '\n');
        let is_escaped = |at: usize| close.len() == 1 && line[..at].ends_with('\\');
        match line.match_indices(close).find(|(at, _)| !is_escaped(*at)) {
            Some((end, _)) if !is_between_strings(&line[..end], open) => {
                Self { text: line[..end].trim(), quote: open, after: &inside[end + close.len()..] }
            }
            _ => Self::word(inside),
        }
    }

    fn word(text: &'a str) -> Self {
        let word = leading(head(text, LONGEST), is_in_word);
        // In a query, a connection string or a list of arguments, the next setting ends this one.
        let next_setting = word.match_indices(['&', ';', ',']).find(|(at, _)| {
            let name = leading(&word[at + 1..], |c| c.is_ascii_alphabetic() || "_-".contains(c));
            let rest = &text[at + 1 + name.len()..];
            !name.is_empty()
                && (rest.starts_with(['=', ':'])
                    || word[*at..].starts_with(';') && rest.starts_with(' '))
        });
        let ends =
            [next_setting.map(|(at, _)| at), word.find("</"), word.find("&&"), word.find("](")];
        let mut word = &word[..ends.into_iter().flatten().min().unwrap_or(word.len())];
        loop {
            let is_unopened = |(open, close)| word.ends_with(close) && !word.contains(open);
            let is_punctuation = word.ends_with(['.', ',', ';', ':', '?', '|'])
                || [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')].into_iter().any(is_unopened);
            word = match word.strip_suffix("**").filter(|rest| !rest.ends_with('*')) {
                Some(rest) => rest,
                None if is_punctuation && !word.ends_with("...") => &word[..word.len() - 1],
                None => return Self { text: word, quote: "", after: &text[word.len()..] },
            };
        }
    }

    pub(crate) fn is_quoted(self) -> bool {
        !self.quote.is_empty()
    }

    pub(crate) fn ends_line(self) -> bool {
        let rest = head(self.after, 16).trim_start_matches([' ', '\t', '\r']);
        rest.is_empty() || rest.starts_with(['\n', '#', '|']) || rest.starts_with("\\n")
    }

    /// How much more of a very long value there is.
    pub(crate) fn overflow(self) -> usize {
        if self.is_quoted() || self.text.len() < LONGEST - 8 {
            return 0;
        }
        leading(self.after, is_in_word).len()
    }
}

/// In `"password=" + value + "&"`, the quote after the label closes a string and opens none.
fn is_between_strings(inside: &str, quote: &str) -> bool {
    quote.is_ascii()
        && (inside.starts_with([' ', ',', ')', ';'])
            || inside.starts_with('+') && inside.ends_with('+'))
}

fn is_in_word(character: char) -> bool {
    match character {
        '"' | '\'' | '`' | '\\' => false,
        '…' | '•' | '€' | '£' | '§' => true,
        _ => {
            character.is_ascii_graphic() || (character.is_alphanumeric() && !is_unspaced(character))
        }
    }
}

/// Whether the character is of a script that puts no space between a value and the next word.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{D7AF}' | '\u{FF66}'..='\u{FF9F}')
}

/// The text after any of `marks`, or a few dozen of them.
pub(crate) fn skip<'a>(text: &'a str, marks: &str) -> &'a str {
    &text[leading(head(text, 48), |c| marks.contains(c)).len()..]
}

/// The next line, if nothing but the mark of a block follows on this one.
pub(crate) fn on_next_line(text: &str) -> Option<&str> {
    let below = skip(skip(text, "|>-*\r").strip_prefix('\n')?, " \t\r\n");
    match below.strip_prefix("```") {
        Some(fenced) => skip(&fenced[leading(head(fenced, 12), char::is_alphabetic).len()..], "\r")
            .strip_prefix('\n'),
        None => Some(below).filter(|below| {
            !Value::at(below).text.contains([':', '=']) || Value::at(below).text.ends_with('=')
        }),
    }
}
