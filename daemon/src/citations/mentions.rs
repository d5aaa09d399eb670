//! Words in a text that may be the paths of files.

use waymark_protocol::text;

const SCANNED_CHARS: usize = 16_000;
/// Each costs a look at the disk.
const MAX_CANDIDATES: usize = 48;

pub(super) fn candidates(whole: &str) -> Vec<&str> {
    let scanned = text::first_chars(whole, SCANNED_CHARS);
    let is_in_path = |c: char| c.is_alphanumeric() || "_-./\\@+~".contains(c);
    let words = scanned.split_whitespace().filter(|word| !word.contains("://"));
    let runs = words.flat_map(|word| word.split(move |c| !is_in_path(c)));
    // Chinese and Japanese set no space between a path and the words around it.
    let runs = runs.flat_map(|run| std::iter::once(run).chain(run.split(|c: char| !c.is_ascii())));
    // Only a path in backticks can be told from its sentence if it holds spaces or brackets.
    let quoted = scanned.split('`').skip(1).step_by(2).filter(|span| span.len() < 256);
    let mut found = Vec::new();
    for run in runs.chain(quoted).map(|run| run.trim_start_matches('@').trim_end_matches('.')) {
        if looks_like_file(run) && !found.contains(&run) && found.len() < MAX_CANDIDATES {
            found.push(run);
        }
    }
    found
}

/// A plain word such as `test` or `install` is not taken for the script of that name.
fn looks_like_file(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let has_extension =
        name.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
    let is_build_file = name.ends_with("file") && name.starts_with(char::is_uppercase);
    !name.is_empty() && (has_extension || is_build_file || name.len() < word.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_among_punctuation_and_other_scripts() {
        let text =
            "See (src/a.rs:10), \"b.toml\" and the Makefile. Not https://x.dev/c.rs, v1.2 or test.";
        assert_eq!(candidates(text), ["src/a.rs", "b.toml", "Makefile"]);
        assert!(candidates("限流在src/rate.rs里").contains(&"src/rate.rs"));
        assert!(candidates("in `app/[id]/my page.tsx`").contains(&"app/[id]/my page.tsx"));
    }
}
