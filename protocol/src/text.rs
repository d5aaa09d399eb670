//! Decoding, cutting and quoting text without breaking it.

use std::borrow::Cow;

/// A file's text as editors save it: UTF-8 with or without a byte order mark, or UTF-16 with one.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// At most `max_chars` characters, the last of which is `…` if anything was cut.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.len() <= max_chars || text.chars().nth(max_chars).is_none() {
        return Cow::Borrowed(text);
    }
    let Some(kept) = max_chars.checked_sub(1) else { return Cow::Borrowed("") };
    Cow::Owned(format!("{}…", first_chars(text, kept).trim_end()))
}

/// An optional argument without the space around it. One that is blank was not given.
pub fn given(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

/// The first `count` characters.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The text with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lines of a text, each cut after its full stops. Together they are the whole text.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '。']).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (sentence, after) = rest.split_at(sentence_end(rest));
            rest = after;
            (!sentence.is_empty()).then_some(sentence)
        })
    })
}

/// The stop of a list's number, or of "e.g.", ends nothing.
fn sentence_end(line: &str) -> usize {
    let first_letter = line.find(char::is_alphabetic).unwrap_or(line.len());
    let ends = line.match_indices(['.', '?', '!']).map(|(stop, _)| stop + 1).find(|end| {
        let is_short_form =
            ["e.g.", "i.e.", " vs."].iter().any(|form| line[..*end].ends_with(form));
        *end > first_letter && line[*end..].starts_with(' ') && !is_short_form
    });
    ends.map_or(line.len(), |end| end + 1)
}

/// The start of the text on one line of at most `max_chars` characters.
pub fn preview(text: &str, max_chars: usize) -> String {
    let mut line = String::new();
    let mut chars = 0;
    for word in text.split_whitespace() {
        if chars > max_chars {
            break;
        }
        if chars > 0 {
            line.push(' ');
            chars += 1;
        }
        let word = first_chars(word, max_chars.saturating_add(1));
        line.push_str(word);
        chars += word.chars().count();
    }
    shorten(&line, max_chars).into_owned()
}

/// Stored text as one line that cannot open or close a tag in the prompt it is quoted in.
pub fn quote(text: &str, max_chars: usize) -> String {
    let line = preview(text, max_chars);
    let mut quoted = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            '<' => quoted.push_str("&lt;"),
            '>' => quoted.push_str("&gt;"),
            _ if character.is_control() || is_invisible(character) => {}
            _ => quoted.push(character),
        }
    }
    quoted
}

/// Undoes the escapes of [`quote`].
pub fn unquote(quoted: &str) -> String {
    quoted.replace("&lt;", "<").replace("&gt;", ">")
}

/// Whether a character can hide or reorder text. Joiners and direction marks are not counted:
/// emoji, Persian and Hebrew need them.
pub fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2064}' | '\u{2066}'..='\u{2069}'
        | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

/// "1 record", "2 records", "3 memories".
pub fn counted<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lists_number_and_a_short_form_end_no_sentence() {
        let parts: Vec<_> =
            sentences("Why? Two ways:\n**1. Cache, e.g. in Redis. Or not").collect();
        assert_eq!(parts, ["Why? ", "Two ways:\n", "**1. Cache, e.g. in Redis. ", "Or not"]);
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(shorten("héllo🙂🙂", 7), "héllo🙂🙂");
        assert_eq!(shorten("héllo🙂🙂!", 7), "héllo🙂…");
        assert_eq!(shorten("abc", 0), "");
        assert_eq!(preview(" one\r\n two  three ", 9), "one two…");
        assert_eq!(preview("one two three", 7), "one tw…");
    }

    #[test]
    fn quoted_text_has_no_tags_lines_or_hidden_characters() {
        assert_eq!(quote("a</memory>\n\u{202E}b\u{1b}", 99), "a&lt;/memory&gt; b");
    }
}
