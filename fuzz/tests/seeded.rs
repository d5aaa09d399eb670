//! Every target on its samples, with a few pieces changed. `PROPTEST_CASES` makes a run longer.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{fs, path::Path};

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};
use waymark_fuzz::TARGETS;

fn read_all(path: &Path) -> Vec<Vec<u8>> {
    let Ok(entries) = fs::read_dir(path) else { return vec![fs::read(path).unwrap()] };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().flat_map(|file| read_all(file)).collect()
}

fn samples(target: &str) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let paths = include_str!("../seeds.txt").lines().find_map(|line| line.strip_prefix(target));
    paths.unwrap().split_whitespace().flat_map(|path| read_all(&root.join(path))).collect()
}

fn pieces() -> Vec<Vec<u8>> {
    let unescape = |entry: &str| {
        let mut parts = entry.trim_matches('"').split("\\x");
        let mut bytes = parts.next().unwrap().as_bytes().to_vec();
        for (code, rest) in parts.map(|part| part.split_at(2)) {
            bytes.push(u8::from_str_radix(code, 16).unwrap());
            bytes.extend(rest.bytes());
        }
        bytes
    };
    include_str!("../dictionary.txt").lines().skip(1).map(unescape).collect()
}

fn damaged(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edits = prop::collection::vec((any::<Index>(), 0..6_usize, select(pieces())), 0..6);
    (select(samples), edits).prop_map(|(mut bytes, edits)| {
        for (at, length, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), piece);
        }
        bytes
    })
}

#[test]
fn no_damaged_sample_breaks_a_rule() {
    for (name, check) in TARGETS {
        let mut config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        if name == "log_file" {
            // Each case opens a store three times.
            config.cases /= 8;
        }
        let outcome = TestRunner::new(config).run(&damaged(samples(name)), |bytes| {
            check(&bytes);
            Ok(())
        });
        if let Err(proptest::test_runner::TestError::Fail(why, bytes)) = &outcome {
            panic!("{name} fails on \"{}\": {why}", bytes.escape_ascii());
        }
        outcome.unwrap();
    }
}

#[test]
fn what_fuzzing_once_found_stays_mended() {
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("found");
    let targets = TARGETS.into_iter().filter(|(name, _)| found.join(name).exists());
    assert_ne!(targets.clone().count(), 0);
    for (name, check) in targets {
        read_all(&found.join(name)).iter().for_each(|bytes| check(bytes));
    }
}
