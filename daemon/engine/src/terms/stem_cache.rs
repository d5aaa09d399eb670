//! Remembers the stems of recent words, since stemming would be most of the time of a rebuild.

use xxhash_rust::xxh3::xxh3_64;

use super::english;

const SLOTS: usize = 1 << 14;
const STEM_BYTES: usize = 22;

/// Each word has one slot, which holds the stem itself, so a look-up touches memory once.
pub(super) struct StemCache(Box<[Slot]>);

#[derive(Clone, Copy, Default)]
struct Slot {
    word_hash: u64,
    stem: [u8; STEM_BYTES],
    length: u8,
    is_stop_word: bool,
}

impl StemCache {
    pub(super) fn new() -> Self {
        Self(vec![Slot::default(); SLOTS].into())
    }

    /// Appends the word's stem to `stems`, and says whether it is a stop word.
    pub(super) fn append(&mut self, word: &str, stems: &mut String) -> bool {
        let word_hash = xxh3_64(word.as_bytes());
        let slot = &mut self.0[word_hash as usize % SLOTS];
        if slot.word_hash == word_hash
            && let Ok(stem) = str::from_utf8(&slot.stem[..slot.length.into()])
        {
            stems.push_str(stem);
            return slot.is_stop_word;
        }
        let stem = english::stem(word);
        let is_stop_word = english::is_stop_word(word);
        if stem.len() <= STEM_BYTES {
            *slot = Slot { word_hash, length: stem.len() as u8, is_stop_word, ..*slot };
            slot.stem[..stem.len()].copy_from_slice(stem.as_bytes());
        }
        stems.push_str(&stem);
        is_stop_word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_same_stem_the_second_time() {
        let mut cache = StemCache::new();
        for word in ["caching", "the", "кэш", "internationalisationfactories"].repeat(2) {
            let mut stem = String::new();
            assert_eq!(cache.append(word, &mut stem), word == "the");
            assert_eq!(stem, english::stem(word));
        }
    }
}
