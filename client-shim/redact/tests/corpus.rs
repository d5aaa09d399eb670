//! Measures the rules on a model-labelled corpus. `CONTRIBUTING.md` describes it.

use waymark_redact::{PLACEHOLDER, redact};

const DEVELOPMENT: &str = include_str!("corpus/development.jsonl");
const BLIND: &str = include_str!("corpus/blind.jsonl");

#[derive(Debug, Default)]
struct Score {
    secrets: usize,
    leaked: usize,
    harmless: usize,
    changed: usize,
}

/// The texts, each secret between `⟦` and `⟧`. A `¦` only keeps key scanners from tripping.
fn texts(corpus: &str) -> impl Iterator<Item = String> {
    corpus.lines().map(|line| {
        let entry: serde_json::Value = serde_json::from_str(line).expect("a line is JSON");
        entry["text"].as_str().expect("a line has a text").replace('¦', "")
    })
}

fn secrets(marked: &str) -> impl Iterator<Item = &str> {
    marked.split(['⟦', '⟧']).skip(1).step_by(2)
}

fn score(corpus: &str) -> Score {
    let mut score = Score::default();
    for marked in texts(corpus) {
        let text = marked.replace(['⟦', '⟧'], "");
        let redacted = redact(&text);
        assert_eq!(redact(&redacted), redacted);
        if marked == text {
            score.harmless += 1;
            score.changed += usize::from(redacted != text);
        }
        // A secret has leaked if it, or any six characters of it, are left more often than the
        // text around the secrets has them.
        let around = marked.split(['⟦', '⟧']).step_by(2).collect::<Vec<_>>().join(PLACEHOLDER);
        for secret in secrets(&marked) {
            let characters: Vec<char> = secret.chars().collect();
            let mut pieces = characters.windows(characters.len().min(6)).map(String::from_iter);
            let is_left =
                |piece: String| redacted.matches(&piece).count() > around.matches(&piece).count();
            score.secrets += 1;
            score.leaked += usize::from(pieces.any(is_left));
        }
    }
    score
}

#[test]
fn in_the_development_part_exactly_the_secrets_go() {
    for marked in texts(DEVELOPMENT) {
        let expected = marked.split(['⟦', '⟧']).step_by(2).collect::<Vec<_>>().join(PLACEHOLDER);
        assert_eq!(redact(&marked.replace(['⟦', '⟧'], "")), expected);
        assert_eq!(redact(&expected), expected);
    }
}

#[test]
fn in_the_blind_part_nine_secrets_in_ten_go_and_few_harmless_texts_change() {
    let blind = score(BLIND);
    println!("{blind:?}");
    assert!(blind.leaked * 10 <= blind.secrets, "{blind:?}");
    assert!(blind.changed * 100 <= blind.harmless * 3, "{blind:?}");
}
