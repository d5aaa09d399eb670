//! What other rules made of a text, so that an import knows the turns that were stored under them.

pub mod release_0_1;

use crate::{PLACEHOLDER, replace, secrets};

/// The forms that rules which found fewer secrets gave a cleaned text, itself among them.
pub fn with_fewer_secrets_found(cleaned: &str) -> Vec<String> {
    /// Every choice among more secrets than this would be too many.
    const MOST_COMBINED: usize = 5;
    let secrets = secrets(cleaned);
    let choices = if secrets.len() <= MOST_COMBINED { 1_usize << secrets.len() } else { 1 };
    let form = |choice: usize| {
        let numbered = secrets.iter().take(MOST_COMBINED).enumerate();
        let chosen: Vec<_> = numbered
            .filter(|(index, _)| choice & (1 << index) != 0)
            .map(|(_, span)| span.clone())
            .collect();
        replace(cleaned, &chosen, PLACEHOLDER).unwrap_or_else(|| cleaned.to_owned())
    };
    (0..choices).map(form).collect()
}

/// Whether `stored` is `text` with more of its words taken for secrets.
pub fn has_more_redacted(stored: &str, text: &str) -> bool {
    let stored = crate::redact(stored);
    let stands_for = |(stored, word): (&str, &str)| match stored.split_once(PLACEHOLDER) {
        Some((start, _)) => word.starts_with(start),
        None => stored == word,
    };
    let (stored, text) = (stored.split_whitespace(), text.split_whitespace());
    stored.clone().ne(text.clone())
        && stored.clone().count() == text.clone().count()
        && stored.zip(text).all(stands_for)
}
