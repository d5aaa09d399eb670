//! Lists of words that are asked about every word of a text.

/// Words with spaces between them. ASCII case does not count.
pub(crate) struct Words {
    list: &'static str,
    /// For each first letter, the last letters of the words that begin with it. It is worked out
    /// while compiling, and rules out most words in one step.
    endings: [u32; 32],
}

impl Words {
    pub(crate) const fn new(list: &'static str) -> Self {
        let (bytes, mut endings) = (list.as_bytes(), [0; 32]);
        let (mut start, mut end) = (0, 1);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                endings[letter(bytes[start])] |= 1 << letter(bytes[end - 1]);
                start = end + 1;
            }
            end += 1;
        }
        Self { list, endings }
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        let ends = word.bytes().next().zip(word.bytes().next_back());
        ends.is_some_and(|(first, last)| self.endings[letter(first)] & (1 << letter(last)) != 0)
            && is_among(self.list, word)
    }
}

/// Whether a space-separated list holds the word, in any case. A long or busy list is a [`Words`].
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    let mut listed = list.as_bytes().split(|byte| *byte == b' ');
    listed.any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// The bits that a letter's two cases share.
const fn letter(byte: u8) -> usize {
    (byte & 31) as usize
}
