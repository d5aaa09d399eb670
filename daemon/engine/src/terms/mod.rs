//! Turns text into the terms that it is found by. A query is only ever words, never syntax.

mod english;
mod languages;
mod names;
mod stem_cache;
mod words;

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_protocol::{Record, tags, text::first_chars};

use self::{
    stem_cache::StemCache,
    words::{Purpose, each_word},
};

pub use self::{
    english::is_routine,
    names::{Name, names_in, of_symbol},
};

/// How many times a word counts in the opening line of a record, and in that of a query. That line
/// is a title or the point; what follows is detail.
const RECORD_OPENING_WEIGHT: u32 = 3;
const QUERY_OPENING_WEIGHT: f32 = 2.0;
/// The opening ends here even if the line goes on.
const OPENING_BYTES: usize = 400;
/// A term that a query repeats counts for up to this much more (BM25's k3).
const REPEAT_GAIN: f32 = 2.0;

/// A pasted log is searched by the first so many distinct terms of its first so many characters.
const MAX_QUERY_TERMS: usize = 256;
const MAX_QUERY_CHARS: usize = 32_768;

static STEMS: LazyLock<Mutex<StemCache>> = LazyLock::new(|| Mutex::new(StemCache::new()));

/// The terms of one record, each with its weight. A term may be listed more than once.
#[derive(Default)]
pub struct TermCounts {
    /// The terms, end to end.
    text: String,
    counts: Vec<(Range<usize>, u32)>,
    length: usize,
}

impl TermCounts {
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.counts.iter().map(|(term, count)| (&self.text[term.clone()], *count))
    }

    /// The weights of all but the stop words, added up.
    pub fn length(&self) -> usize {
        self.length
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct QueryTerm {
    pub term: String,
    /// The word as the query had it, in lower case.
    pub word: String,
    /// 1 for a plain mention; more if it is repeated or in the opening line.
    pub weight: f32,
    /// Whether prompts on any subject use it, as they do "run" and "thanks".
    pub is_routine: bool,
}

/// A record is found by its text and by the tags that a person or an agent chose.
pub fn of_record(record: &Record) -> TermCounts {
    let mut terms = TermCounts::default();
    let mut stems = STEMS.lock();
    let mut add = |text: &str, weight: u32| {
        each_word(text, Purpose::Indexing, &mut |word| {
            let start = terms.text.len();
            let is_stop_word = stems.append(word, &mut terms.text);
            terms.counts.push((start..terms.text.len(), weight));
            terms.length += if is_stop_word { 0 } else { weight as usize };
        });
    };
    let (opening, rest) = split_opening(&record.text);
    add(opening, RECORD_OPENING_WEIGHT);
    add(rest, 1);
    let is_chosen =
        |tag: &&String| !tag.contains(':') && !tag.starts_with("role-") && !tags::is_reserved(tag);
    record.tags.iter().filter(is_chosen).for_each(|tag| add(tag, RECORD_OPENING_WEIGHT));

    if let Some((subject, _)) = opening.split_once(": ").filter(|(word, _)| !word.contains(' ')) {
        each_word(subject, Purpose::Querying, &mut |word| {
            let start = terms.text.len();
            terms.text.push_str(&subject_term(&english::stem(word)));
            terms.counts.push((start..terms.text.len(), 1));
        });
    }
    terms
}

/// The term held by the records that name `term` as their subject or speaker, as in "auth: tokens
/// last an hour". No word starts with `^`.
pub(crate) fn subject_term(term: &str) -> String {
    format!("^{term}")
}

/// The terms under which a path is indexed: one for each word of it. No word starts with `/`.
pub fn of_path(path: &str) -> impl Iterator<Item = String> {
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("/{}", word.to_lowercase()))
}

/// Whether `text` holds `word`, and not merely inside a longer one. A plural counts.
pub fn holds_word(text: &str, word: &str) -> bool {
    let joins = |edge: Option<char>, neighbour: Option<char>| {
        edge.zip(neighbour).is_some_and(|(edge, neighbour)| {
            edge.is_ascii_alphabetic() && neighbour.is_ascii_alphabetic()
        })
    };
    !word.is_empty()
        && text.match_indices(word).any(|(start, _)| {
            let after = &text[start + word.len()..];
            !joins(word.chars().next(), text[..start].chars().next_back())
                && !joins(
                    word.chars().next_back(),
                    after.strip_prefix('s').unwrap_or(after).chars().next(),
                )
        })
}

/// A query's distinct terms, without stop words unless it has nothing else.
pub fn of_query(query: &str) -> Vec<QueryTerm> {
    let (mut telling, mut stop_words) = (Tally::default(), Tally::default());
    let (opening, rest) = split_opening(first_chars(query.trim_start(), MAX_QUERY_CHARS));
    let mut stems = STEMS.try_lock();
    let mut term = String::new();
    for (text, weight) in [(opening, QUERY_OPENING_WEIGHT), (rest, 1.0)] {
        each_word(text, Purpose::Querying, &mut |word| {
            term.clear();
            let is_stop_word = append_stem(stems.as_deref_mut(), word, &mut term);
            if is_stop_word { &mut stop_words } else { &mut telling }.add(&term, word, weight);
        });
    }
    languages::mark_routine(&mut telling.terms, stop_words.terms.len());
    let Tally { terms, .. } = if telling.terms.is_empty() { stop_words } else { telling };
    let weigh = |(mut term, mentions): (QueryTerm, f32)| {
        term.weight *= mentions * (REPEAT_GAIN + 1.0) / (mentions + REPEAT_GAIN);
        term
    };
    terms.into_iter().map(weigh).collect()
}

/// How often a text has each term that is no stop word.
pub fn counted(text: &str) -> HashMap<String, u32> {
    let mut counts = HashMap::<String, u32>::default();
    let mut stems = STEMS.try_lock();
    each_word(first_chars(text, MAX_QUERY_CHARS), Purpose::Querying, &mut |word| {
        let mut term = String::new();
        if !append_stem(stems.as_deref_mut(), word, &mut term) {
            *counts.entry(term).or_default() += 1;
        }
    });
    counts
}

/// Appends the word's stem, and says whether it is a stop word. A reader does not wait for the cache, which a large record
/// can hold for long.
fn append_stem(cache: Option<&mut StemCache>, word: &str, term: &mut String) -> bool {
    if let Some(cache) = cache {
        return cache.append(word, term);
    }
    term.push_str(&english::stem(word));
    english::is_stop_word(word)
}

/// Terms in the order of their first mention, each with its number of mentions.
#[derive(Default)]
struct Tally {
    terms: Vec<(QueryTerm, f32)>,
    places: HashMap<String, usize>,
}

impl Tally {
    fn add(&mut self, term: &str, word: &str, weight: f32) {
        if let Some(place) = self.places.get(term) {
            self.terms[*place].1 += 1.0;
        } else if self.terms.len() < MAX_QUERY_TERMS {
            self.places.insert(term.to_string(), self.terms.len());
            let is_routine = english::is_routine(term) || english::is_stop_word(word);
            let term = QueryTerm { term: term.into(), word: word.to_owned(), weight, is_routine };
            self.terms.push((term, 1.0));
        }
    }
}

/// The opening line and the rest, divided between words.
fn split_opening(text: &str) -> (&str, &str) {
    let is_end = |(at, byte): (usize, u8)| byte == b'\n' || (at >= OPENING_BYTES && byte == b' ');
    text.split_at(text.bytes().enumerate().position(is_end).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(query: &str) -> Vec<(String, f32)> {
        of_query(query).into_iter().map(|term| (term.term, term.weight)).collect()
    }

    #[test]
    fn the_opening_line_and_repeats_weigh_more() {
        let expected = [("cach", 3.0), ("break", 2.0), ("upload", 1.0)];
        assert_eq!(
            weights("the cache broke\r\ncaching uploads"),
            expected.map(|(t, w)| (t.into(), w))
        );
    }

    #[test]
    fn a_query_has_the_same_terms_while_the_cache_is_taken() {
        let query = "the caches broke, and caching was broken";
        let cached = of_query(query);
        let _taken = STEMS.lock();
        assert_eq!(of_query(query), cached);
    }

    #[test]
    fn stop_words_count_when_there_is_nothing_else() {
        assert_eq!(weights("NOT"), [("not".into(), 2.0)]);
    }

    #[test]
    fn a_pasted_log_has_a_bounded_number_of_terms() {
        let log: String = (0..5000).map(|line| format!("frame{line}\n")).collect();
        assert_eq!(of_query(&log).len(), MAX_QUERY_TERMS);
    }
}
