//! What a harness writes into its own memory folder.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::{
    hooks::Session,
    inspector::erase_words,
    support::{
        Home,
        repository::{assert_says, repository},
    },
};

const QUESTION: &str = "which port does the staging database for invoices listen on?";

/// Writes a note as Claude Code does, with its line in the list that Claude Code loads.
fn save(home: &Home, port: u32) -> PathBuf {
    let slug = home.folder().to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = home.path().join(".claude/projects").join(slug).join("memory");
    home.write(folder.join("MEMORY.md"), "- [Staging](staging.md)\n");
    let text = format!(
        "The staging database for invoices listens on port {port}, with DB_PASSWORD=made-up-value"
    );
    home.write(
        folder.join("staging.md"),
        format!("---\nname: Staging\ntype: project\n---\n{text}\n"),
    )
}

fn ask(home: &Home, harness: &'static str, session: &str) -> String {
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), harness, session).prompt(QUESTION)
}

fn connect(home: &Home) {
    home.run(&["install", "claude-code", "--no-service", "--no-model"]).ok();
}

#[test]
fn it_reaches_the_other_agents_in_that_project_and_follows_edits_and_deletions() {
    let home = repository();
    connect(&home);
    save(&home, 6543);
    assert_says(&ask(&home, "codex", "a"), &["Claude Code's memory", "6543"], &["made-up-value"]);
    assert_eq!(ask(&home, "claude-code", "b") + &ask(&home.at("other"), "codex", "c"), "");
    let file = save(&home, 17001);
    assert_says(&ask(&home, "codex", "d"), &["17001"], &["6543"]);
    fs::remove_file(file).unwrap();
    assert_eq!(ask(&home, "codex", "e"), "");
}

#[test]
fn it_is_read_only_while_the_harness_is_connected_and_the_folder_is_not_excluded() {
    let home = repository();
    save(&home, 6543);
    assert_eq!(ask(&home, "codex", "a"), "");
    connect(&home);
    assert_eq!(ask(&home.with("WAYMARK_CAPTURE_EXCLUDE", home.folder()), "codex", "b"), "");
    assert_says(&ask(&home, "codex", "c"), &["6543"], &[]);
    home.run(&["uninstall"]).ok();
    assert_eq!(ask(&home, "codex", "d"), "");
}

#[test]
fn an_odd_date_or_a_stray_byte_does_not_cost_a_note() {
    let home = repository();
    connect(&home);
    let note = "---\nmodified: last week\n---\nThe staging database for invoices listens on port 6543.\0\n";
    home.write(save(&home, 1), note);
    assert_says(&ask(&home, "codex", "a"), &["6543"], &[]);
}

#[test]
fn one_with_erased_words_is_named_and_held_back_until_it_changes_and_cannot_be_purged() {
    let home = repository();
    connect(&home);
    save(&home, 654_321);
    let found = home.shim(&[]).call("search_memory", json!({ "query": "staging database" }));
    let purge = json!({ "id": found["results"][0]["id"], "confirm": true });
    assert_says(
        &home.try_call("purge_memory", purge).unwrap_err().to_string(),
        &["only reads"],
        &[],
    );
    let erased = erase_words(&home, "654321", true);
    assert_says(&erased.to_string(), &["staging.md"], &[]);
    assert_eq!(ask(&home, "codex", "a"), "");
    save(&home, 17001);
    assert_says(&ask(&home, "codex", "b"), &["17001"], &[]);
}

#[test]
fn a_task_group_of_several_projects_gives_each_only_its_own() {
    let home = repository();
    let private = home.at(home.path().join("private"));
    home.run(&["install", "codex", "--no-service", "--no-model"]).ok();
    let group = format!(
        "# Task Group: staging\n\n## Task 1: a\n- a.md (cwd={})\n\n## Task 2: b\n- b.md (cwd={})\n\n\
         ## Reusable knowledge\n- The staging database listens on port 1111. [Task 1]\n\
         - The staging database listens on port 2222. [Task 2]\n- The staging database listens on port 3333.\n",
        home.folder().display(),
        private.folder().display(),
    );
    home.write(home.path().join(".codex/memories/MEMORY.md"), group);
    assert_says(&home.search("staging database").concat(), &["1111"], &["2222", "3333"]);
}
