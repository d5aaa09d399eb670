//! What was noted or said on another branch.

use serde_json::json;

use crate::{
    hooks::Session,
    support::{
        Home,
        repository::{assert_says, commit, repository, visitor},
    },
};

const QUESTION: &str = "does slugify return str or bytes for the podcast feed?";

/// The checkout is back on `main`, which has moved on.
fn after_an_experiment(say: impl Fn(&Home)) -> Home {
    let home = repository();
    home.git(&["switch", "--create", "try-str"]);
    commit(&home, "slug.py", "def slugify(text):\n    return text\n", "Try");
    say(&home);
    commit(&home, "feed.py", "FEED = 1\n", "Go on");
    home.git(&["switch", "main"]);
    commit(&home, "other.py", "x = 1\n", "Meanwhile");
    home
}

fn note(home: &Home) {
    home.remember("slugify returns str for the podcast feed, never bytes.");
}

fn talk(home: &Home) {
    Session::new(home, "codex", "past").turn(
        "make slugify return str for the podcast feed",
        "It returns str and normalises accents, never bytes.",
    );
}

#[test]
fn what_comes_from_an_unmerged_or_deleted_branch_says_so() {
    for say in [note, talk] {
        let home = after_an_experiment(say);
        assert_says(
            &visitor(&home).prompt(QUESTION),
            &["try-str", "not merged", "never bytes"],
            &[],
        );
        home.git(&["branch", "-D", "try-str"]);
        assert_says(
            &visitor(&home).prompt(QUESTION),
            &["try-str", "not merged", "never bytes"],
            &[],
        );
        let found = home.shim(&[]).call("search_memory", json!({ "query": "never bytes" }));
        assert_says(&found["results"][0]["about"].to_string(), &["try-str"], &[]);
    }
}

#[test]
fn a_merge_a_squash_and_a_rebase_all_count_as_merged() {
    for merge in [
        &["merge", "--no-commit", "try-str"][..],
        &["merge", "--squash", "try-str"],
        &["cherry-pick", "main..try-str"],
    ] {
        let home = after_an_experiment(note);
        home.git(merge);
        home.git(&["commit", "--allow-empty", "--message", "Take it in"]);
        assert_says(&visitor(&home).prompt(QUESTION), &["never bytes"], &["try-str"]);
        home.git(&["branch", "-D", "try-str"]);
        assert_says(&visitor(&home).prompt(QUESTION), &["never bytes"], &["try-str"]);
    }
}

#[test]
fn a_squashed_branch_that_left_no_trace_is_not_called_unmerged() {
    let home = repository();
    home.git(&["worktree", "add", "../tree", "-b", "try-str"]);
    let tree = home.at("tree");
    commit(&tree, "slug.py", "def slugify(text):\n    return text\n", "Try");
    note(&tree);
    commit(&tree, "feed.py", "FEED = 1\n", "Go on");
    home.git(&["merge", "--squash", "try-str"]);
    home.git(&["commit", "--message", "Take it in"]);
    home.git(&["worktree", "remove", "../tree"]);
    home.git(&["branch", "-D", "try-str"]);
    assert_says(&visitor(&home).prompt(QUESTION), &["never bytes"], &["not merged"]);
}

#[test]
fn reading_a_file_brings_no_note_of_an_unmerged_branch() {
    let home = after_an_experiment(|home| {
        home.call("remember", json!({ "text": "It gives str.", "files": ["slug.py"] }));
    });
    commit(&home, "slug.py", "def slugify(text):\n    return text.encode()\n", "Give bytes");
    assert_eq!(visitor(&home).on_file("Read", "slug.py"), "");
    home.git(&["switch", "try-str"]);
    assert_says(&visitor(&home).on_file("Read", "slug.py"), &["It gives str."], &[]);
}
