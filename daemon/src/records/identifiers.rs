//! The exact names in a text. Two notes that share a rare one are about one thing, whatever else they say.

use std::sync::LazyLock;

use regex::Regex;
use waymark_protocol::text;

const SCANNED_CHARS: usize = 2000;

/// Code in backticks, or a word with any dots, dashes and slashes inside it.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`([^`\n]{3,60})`|(?-u:[A-Za-z_]\w*(?:(?:[./-]|::)\w+)*)")
        .expect("the pattern is constant")
});
/// `max_size`, `maxSize`, `GPIO17`, `app.toml` or `Gate::new`.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\w_\w|^[a-z]+[A-Z][a-z]|[A-Za-z]{2}-?[0-9]|\w\w(?:[./]|::)\w\w")
        .expect("the pattern is constant")
});

pub(crate) struct Names<'a> {
    words: Vec<&'a str>,
    identifiers: Vec<&'a str>,
    /// Words with a capital that no sentence starts with, such as a product's name.
    proper: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub(crate) fn of(whole: &'a str) -> Self {
        let text = text::first_chars(whole, SCANNED_CHARS);
        let mut names = Self { words: Vec::new(), identifiers: Vec::new(), proper: Vec::new() };
        for found in WORD.captures_iter(text) {
            let Some(code) = found.get(1) else {
                let word = found.get_match().as_str();
                let before = &text[..found.get_match().start()];
                let is_inside = before.trim_end_matches(' ').ends_with(char::is_alphanumeric);
                // The `x1F` of `0x1F` is no name.
                if !before.ends_with(|c: char| c.is_ascii_digit()) {
                    names.add(word, is_inside);
                }
                continue;
            };
            names.identifiers.push(code.as_str().trim_end_matches("()"));
            WORD.find_iter(code.as_str()).for_each(|word| names.add(word.as_str(), false));
        }
        names
    }

    /// The identifiers that either has and the other spells the same, and with `proper`, the proper names too.
    pub(crate) fn shared_with(&self, other: &Self, proper: bool) -> Vec<&'a str> {
        let in_both = |one: &Self, other: &Self| {
            let proper_names = if proper { &one.proper[..] } else { &[] };
            let own = one.identifiers.iter().chain(proper_names).copied();
            own.filter(|name| other.words.contains(name) || other.identifiers.contains(name))
                .collect::<Vec<_>>()
        };
        let mut shared = [in_both(self, other), in_both(other, self)].concat();
        shared.sort_unstable();
        shared.dedup();
        shared
    }

    fn add(&mut self, word: &'a str, is_inside_sentence: bool) {
        self.words.push(word);
        if IDENTIFIER.is_match(word) {
            self.identifiers.push(word);
        } else if is_inside_sentence && word.len() > 2 && word.starts_with(char::is_uppercase) {
            self.proper.push(word);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_shared_and_ordinary_words_are_not() {
        let one = Names::of("Modbus is on GPIO17, e.g. at 0x1F. The `refill()` reads max_size.");
        let other = Names::of("The sensor is off Modbus: GPIO17, e.g. 0x1F, refill and max_size.");
        assert_eq!(one.shared_with(&other, false), ["GPIO17", "max_size", "refill"]);
        assert_eq!(one.shared_with(&other, true), ["GPIO17", "Modbus", "max_size", "refill"]);
    }
}
