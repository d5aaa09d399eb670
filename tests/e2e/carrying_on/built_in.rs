//! What a harness writes into its own memory folder.

use std::{fs, path::PathBuf};

use crate::{
    hooks::Session,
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
