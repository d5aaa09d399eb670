//! Splits text into lower-case words, in any script.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use waymark_protocol::text::first_chars;

/// Longer words are found by their start.
const MAX_WORD_CHARS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Indexing,
    Querying,
}

pub(super) fn each_word(text: &str, purpose: Purpose, emit: &mut impl FnMut(&str)) {
    let text = fold(text);
    let mut lower = String::new();
    let mut rest = &*text;
    while let Some(start) = rest.find(|c| is_spaced(c) || is_unspaced(c)) {
        rest = &rest[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let end = rest.find(|c| if unspaced { !is_unspaced(c) } else { !is_spaced(c) });
        let mut end = end.unwrap_or(rest.len());
        if unspaced {
            each_pair(&rest[..end], purpose, emit);
        } else if let Some(version) = version_at(rest) {
            end = version.len();
            let number = first_chars(version.trim_start_matches(['v', 'V']), MAX_WORD_CHARS);
            emit(number);
            number.split('.').for_each(&mut *emit);
        } else {
            each_part(first_chars(&rest[..end], MAX_WORD_CHARS), &mut lower, emit);
        }
        rest = &rest[end..];
    }
}

/// Compatibility forms made plain, and accents dropped.
fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)).nfc().collect())
}

/// The dotted number, such as `v2.1` or `10.0.0.7`, that the text starts with.
fn version_at(text: &str) -> Option<&str> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let prefix = usize::from(text.starts_with(['v', 'V']));
    let first_end = prefix + digits(&text[prefix..]);
    let mut end = first_end;
    while let Some(count @ 1..) = text[end..].strip_prefix('.').map(digits) {
        end += 1 + count;
    }
    (prefix < first_end && first_end < end).then(|| &text[..end])
}

/// A word, and if it is an identifier such as `parseHTTPHeader` or `max_retry_count`, its parts.
fn each_part(word: &str, lower: &mut String, emit: &mut impl FnMut(&str)) {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return emit(word);
    }
    let mut emit_lower = |part: &str| {
        lower.clear();
        lower.extend(part.chars().filter(|c| *c != '_').flat_map(char::to_lowercase));
        if !lower.is_empty() {
            // Greek writes sigma differently at the end of a word, but has one capital for both.
            emit(&if lower.contains('ς') {
                lower.replace('ς', "σ").into()
            } else {
                Cow::from(&**lower)
            });
        }
    };
    let word = word.trim_matches('_');
    emit_lower(word);
    let mut start = 0;
    let mut chars = word.char_indices().peekable();
    let mut before = chars.next().map_or('_', |(_, first)| first);
    while let Some((at, this)) = chars.next() {
        let lower_follows = chars.peek().is_some_and(|(_, next)| next.is_lowercase());
        // The last letters of `URLs` are a plural, not a part.
        let starts_word = lower_follows && &word[at + this.len_utf8()..] != "s";
        if before == '_' || (this.is_uppercase() && (before.is_lowercase() || starts_word)) {
            emit_lower(&word[start..at]);
            start = at;
        }
        before = this;
    }
    if start > 0 {
        emit_lower(&word[start..]);
    }
}

/// Scripts without spaces are found by pairs of characters, and by single ones for one-character
/// queries.
fn each_pair(run: &str, purpose: Purpose, emit: &mut impl FnMut(&str)) {
    let borders: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    if purpose == Purpose::Indexing || borders.len() == 2 {
        borders.windows(2).for_each(|border| emit(&run[border[0]..border[1]]));
    }
    borders.windows(3).for_each(|border| emit(&run[border[0]..border[2]]));
}

#[inline]
fn is_spaced(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
}

/// Chinese, Japanese, Thai and their like, and Korean, which joins its particles to its words.
#[inline]
pub(super) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
            '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3005}'
            | '\u{3041}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{3400}'..='\u{4DBF}'
            | '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{20000}'..='\u{3134F}')
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn words(text: &str, purpose: Purpose) -> Vec<String> {
        let mut words = Vec::new();
        each_word(text, purpose, &mut |word| words.push(word.to_owned()));
        words
    }

    #[test]
    fn splits_code_versions_and_scripts() {
        for (text, expected) in [
            ("parseHTTPHeader", "parsehttpheader parse http header"),
            ("__max__retry_count", "maxretrycount max retry count"),
            ("URLs", "urls"),
            ("std::fs retry-policy NOT", "std fs retry policy not"),
            ("v2.1, 10.0.0.7. 3.x", "2.1 2 1 10.0.0.7 10 0 0 7 3 x"),
            ("Ｃafé ΟΔΟΣ οδός", "cafe οδοσ οδοσ"),
            ("关闭缓存", "关闭 闭缓 缓存"),
            ("___ 🙂", ""),
        ] {
            assert_eq!(words(text, Purpose::Querying).join(" "), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_text_is_indexed_under_every_word_it_would_ask_for(text in "[a-cA-Cvs0-9_. é缓存İ]{0,30}|\\PC{0,30}") {
            let indexed = words(&text, Purpose::Indexing);
            for word in words(&text, Purpose::Querying) {
                prop_assert!(!word.is_empty() && indexed.contains(&word));
            }
        }
    }
}
