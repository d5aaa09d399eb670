//! What was purged is gone, and what was forgotten does not come back.

use std::fs;

use serde_json::{Value, json};

use crate::{
    hooks::Session,
    inspector::erase_words,
    support::{Home, agents::id_of, each, files_holding, repository::checkout},
};

const SECRET: &str = "The depot's door code is 4711, says the porter.";

fn purge(home: &Home, id: &str) -> Value {
    home.json(&["purge", "--id", id, "--apply"])
}

fn told(home: &Home, prompt: &str) -> String {
    home.call("preview_recall", json!({ "prompt": prompt }))["context"].as_str().unwrap().into()
}

#[test]
fn a_purge_by_id_leaves_no_copy_and_keeps_what_surrounds_each() {
    let home = Home::new();
    let id = home.remember(SECRET);
    let agent = Session::new(&home, "claude-code", "past");
    agent.prompt(&format!("Note this: {} Then fix the gate.", SECRET.to_uppercase()));
    agent.tool("Bash", json!({ "command": format!("echo \"{SECRET}\"") }), json!({}));
    agent.stop(&format!("Noted: **{}**\nThe gate is fixed.", SECRET.replace(", ", ",\n")));
    home.call(
        "save_checkpoint",
        json!({ "task": "gate", "summary": format!("Half done. {SECRET}") }),
    );
    home.run(&["backup"]).ok();

    let preview = home.json(&["purge", "--id", &id]);
    assert_eq!(preview["scrub"]["quotedBy"].as_array().unwrap().len(), 4, "{preview}");
    assert_eq!(home.search("porter").len(), 3);
    let done = purge(&home, &id);
    assert_eq!(json!([done["backupFile"], done["scrub"]["stillHeldBy"]]), json!([null, []]));
    assert_eq!(files_holding(&home.store(), "porter"), [] as [std::path::PathBuf; 0]);
    assert_eq!(
        home.search("noted").into_iter().find(|text| text.starts_with("Noted")).unwrap(),
        "Noted: **[purged].**\nThe gate is fixed."
    );
    let brief = home.call("resume_work", json!({}));
    assert_eq!(brief["checkpoints"][0]["summary"], "Half done. [purged].");
}

#[test]
fn a_purge_takes_nothing_of_another_record_and_names_those_that_hold_the_text() {
    let home = Home::new();
    let head =
        "Traceback (most recent call last):\n  File \"/srv/app/manage.py\", line 22, in main\n";
    let alike = home.remember(&format!("{head}KeyError: the migration was skipped."));
    home.call("update_memory", json!({ "id": alike, "text": "Migrate before seeding." }));
    let text = format!("{head}ValueError: no such account");
    let (old, twin) = (home.remember("The account is 991."), home.at("other").remember(&text));
    let new = home.call("supersede_memory", json!({ "id": old, "text": text }));

    let mut expected = [old, twin.clone()];
    expected.sort();
    assert_eq!(purge(&home, &id_of(&new["replacement"]))["scrub"]["stillHeldBy"], json!(expected));
    assert_eq!(home.json(&["show", &twin])["text"], text);
    assert!(each(&home.json(&["show", &alike])["history"], "text")[0].starts_with(head));
}

#[test]
fn purging_a_turn_leaves_another_sessions_own_words() {
    let home = Home::new();
    let prompt = "Rebuild the staging database from the nightly dump.";
    Session::new(&home, "claude-code", "one").turn(prompt, &format!("You asked: {prompt} Done."));
    Session::new(&home, "claude-code", "two").turn(prompt, "Rebuilt.");
    let id = |session: &str| {
        home.call("session_trace", json!({ "sessionId": session }))["entries"][0]["recordId"]
            .clone()
    };
    let other = id("two");
    assert_eq!(purge(&home, id("one").as_str().unwrap())["scrub"]["stillHeldBy"], json!([other]));
    assert_eq!(home.search("nightly"), [prompt]);
}

#[test]
fn a_purge_reaches_the_project_files_of_every_worktree() {
    let home = checkout(&Home::new(), "project", None);
    home.run(&["project", "init"]).ok();
    let preference = json!({ "text": "Bill the quokka account at half rate.", "scope": "project" });
    let preference = id_of(&home.call("remember_preference", preference)["proposal"]);
    home.call("approve_conclusion", json!({ "id": preference }));
    let issue = id_of(&home.call("log_issue", json!({ "symptom": "The quokka login fails." })));
    let decision = id_of(&home.call("append_decision", json!({ "text": "Drop the quokka tier." })));
    home.call("append_decision", json!({ "text": "Keep the free tier." }));
    home.call("start_initiative", json!({ "codename": "quokka exit", "plan": "Wind it down." }));
    let plan = each(&home.call("search_memory", json!({ "query": "wind" }))["results"], "id");
    home.git(&["add", "-A"]);
    home.git(&["commit", "-m", "notes"]);
    home.git(&["worktree", "add", "../fix", "-b", "fix"]);

    for id in [&preference, &issue, &decision, &plan[0]] {
        let done = purge(&home, id);
        assert_eq!(done["removedRecords"], 1);
        assert!(done["scrub"]["outOfReach"].to_string().contains("git's history"), "{done}");
    }
    for checkout in [home.folder(), home.at("fix").folder()] {
        let mut holding = files_holding(checkout, "quokka");
        holding.retain(|file| !file.starts_with(checkout.join(".git")));
        assert_eq!(holding, [] as [std::path::PathBuf; 0]);
        assert!(fs::read_to_string(checkout.join("AGENTS.md")).unwrap().contains("free tier"));
    }
}

#[test]
fn a_purge_that_matches_nothing_says_so_and_makes_no_backup() {
    let home = Home::new();
    home.remember(SECRET);
    for selector in ["--id=missing", "--tag=missing"] {
        let done = home.json(&["purge", selector, "--apply"]);
        assert!(done["note"].as_str().unwrap().contains("nothing to purge"), "{done}");
    }
    assert!(!home.store().join("backups").exists());
}

#[test]
fn a_bulk_purge_keeps_its_backup_and_does_what_forgetting_does() {
    let home = Home::new();
    home.call("remember", json!({ "text": SECRET, "tags": ["depot"] }));
    Session::new(&home, "claude-code", "past")
        .turn("What is the depot's door code?", "The porter says the depot door code is 4711.");
    home.call("save_checkpoint", json!({ "task": "gate", "summary": SECRET }));
    let done = home.json(&["purge", "--tag=depot", "--apply"]);
    assert!(fs::read_to_string(done["backupFile"].as_str().unwrap()).unwrap().contains(SECRET));
    assert!(!home.call("resume_work", json!({})).to_string().contains("4711"));
    assert!(!told(&home, "what does the porter say the depot door code is").contains("4711"));
}

#[cfg(unix)]
#[test]
fn a_date_on_the_command_line_is_the_persons_own_day() {
    let home = Home::new();
    home.set_clock("2026-03-01T20:00:00Z");
    home.remember(SECRET);
    let matching = |zone| home.with("TZ", zone).json(&["purge", "--before=2026-03-02"]);
    assert_eq!(
        [matching("UTC0"), matching("JST-9")].map(|done| done["removedRecords"].clone()),
        [1, 0]
    );
}

#[test]
fn retiring_a_belief_cleans_backups_too() {
    let home = Home::new();
    let saved = home.call(
        "remember_belief",
        json!({ "claim": SECRET, "source": "explicit", "category": "fact" }),
    );
    home.run(&["backup"]).ok();
    home.call("retire_belief", json!({ "beliefId": saved["data"]["belief"]["id"] }));
    assert!(files_holding(&home.store(), "porter").is_empty());
}

#[test]
fn a_turn_that_repeats_what_was_forgotten_is_searchable_and_never_given_unasked() {
    let home = Home::new();
    let (question, echo) = (
        "How is the ledger service deployed?",
        "We deploy the ledger service by the blue pipeline.",
    );
    Session::new(&home, "claude-code", "past").turn(question, echo);
    let is_told = || told(&home, "deploy ledger service pipeline").contains("blue pipeline");
    assert!(is_told());
    let id = home.remember("The ledger service deploys with the blue pipeline.");
    home.run(&["forget", &id]).ok();

    for _ in ["forgotten", "compacted"] {
        assert!(!is_told());
        for tool in ["resume_work", "consolidate_memory"] {
            let given = home.call(tool, json!({})).to_string();
            assert!(given.contains(question) && !given.contains("blue pipeline"), "{given}");
        }
        assert_eq!(home.search("blue"), [echo]);
        home.run(&["compact", "--apply"]).ok();
    }
}

#[test]
fn a_forgotten_rules_evidence_is_not_given_whatever_its_words() {
    let home = Home::new();
    Session::new(&home, "claude-code", "past")
        .turn("Plan the rollout.", "Ship ledger builds through the azure conveyor.");
    let evidence =
        each(&home.call("search_memory", json!({ "query": "conveyor" }))["results"], "id");
    let rule = json!({ "text": "Releases use the blue pipeline.", "evidenceIds": evidence });
    let id = id_of(&home.call("create_conclusion", rule)["proposal"]);
    home.call("approve_conclusion", json!({ "id": id }));
    let is_told = || told(&home, "how do ledger builds ship to azure").contains("conveyor");
    home.run(&["forget", &id]).ok();
    assert!(!is_told());
    home.run(&["restore", &id]).ok();
    assert!(is_told());
}

#[test]
fn a_tag_that_holds_the_words_is_named_whatever_characters_they_have() {
    let home = Home::new();
    let words = r#"corp\ada"s"#;
    home.call("remember", json!({ "text": "The share is mounted.", "tags": [words] }));
    let id = &home.log_lines()[0]["id"];
    assert_eq!(erase_words(&home, words, false)["records"][0]["id"], *id);
}

#[test]
fn lowercase_words_leave_every_field_but_one_that_allows_no_other_value() {
    let home = Home::new();
    let secret = "correcthorsebattery";
    home.call(
        "save_checkpoint",
        json!({ "task": "db", "summary": secret, "next_steps": [secret] }),
    );
    home.call("log_issue", json!({ "symptom": "The login fails", "fix": secret }));
    for words in [secret, "resolved"] {
        erase_words(&home, words, true);
    }
    assert!(files_holding(&home.store(), secret).is_empty());
    let found = home.call("search_issues", json!({ "query": "login" }));
    assert_eq!(found["issues"][0]["status"], "resolved");
}
