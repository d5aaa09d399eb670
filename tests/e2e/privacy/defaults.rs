//! With no setting, projects stay apart and nobody speaks for the person.

use std::fs;

use serde_json::{Value, json};

use crate::{
    hooks::Session,
    support::{Home, each},
};

fn seed(home: &Home, kind: &str, text: &str) {
    let time = "2026-06-29T00:00:00.000Z";
    let record =
        json!({ "id": "old", "kind": kind, "text": text, "createdAt": time, "updatedAt": time });
    home.write(home.log(), format!("{record}\n"));
}

#[test]
fn no_tool_gives_another_projects_sessions_unless_the_call_asks() {
    let home = Home::new();
    let acme = home.at("acme");
    for (place, session) in [(&acme, "theirs"), (&home.at(""), "at-home")] {
        let agent = Session::new(place, "claude-code", session);
        agent.prompt("Draft the notice: the quokka plant closes in May.");
        agent.stop("Here is the notice about the quokka plant.");
    }
    acme.remember("A notice needs a lawyer's approval.");
    let turn = &acme.call("search_memory", json!({ "query": "draft" }))["results"][0]["id"];
    let mut agent = home.shim(&["--tools", "all"]);
    let everything = json!({
        "query": "notice", "question": "notice", "kind": "memory", "tags": ["role-user"],
        "sessionId": "theirs", "path": format!("records/{}.md", turn.as_str().unwrap()),
    });
    let tools = [
        "search_memory",
        "recall_memory",
        "get_context",
        "ask_memory",
        "chat",
        "session_trace",
        "consolidate_memory",
        "search_engineering_memory",
        "read_engineering_memory",
        "resume_work",
    ];
    for tool in tools {
        let (Ok(given) | Err(given)) = agent.try_call(tool, everything.clone());
        assert!(!given.to_string().contains("quokka"), "{tool}: {given}");
    }

    let found = agent.call("search_memory", json!({ "query": "notice" }));
    assert_eq!(each(&found["results"], "text"), ["A notice needs a lawyer's approval."]);
    assert_eq!(found["matchedElsewhere"]["count"], 4);
    let by_id = agent.call("recall_memory", json!({ "ids": [turn] }));
    assert_eq!(json!([by_id["usedMemories"], by_id["matchedElsewhere"]["count"]]), json!([[], 1]));
    let mut count = |mut widening: Value| {
        widening["query"] = "quokka".into();
        let found = agent.call("search_memory", widening);
        assert!(found["matchedElsewhere"].is_null());
        found["results"].as_array().unwrap().len()
    };
    let asked = [
        json!({ "project": "acme" }),
        json!({ "tags": ["project:acme"] }),
        json!({ "project": "all" }),
    ];
    assert_eq!(asked.map(&mut count), [2, 2, 4]);
    let trace = agent.call("session_trace", json!({ "sessionId": "theirs", "project": "acme" }));
    assert!(trace.to_string().contains("quokka"));
    // Upkeep by an agent must not lose what that agent is not shown.
    agent.call("compact_memory", json!({ "confirm": true }));
    assert_eq!(home.search("quokka").len(), 4);
}

#[test]
fn an_adopted_stores_secrets_are_redacted_on_the_way_out_and_kept_in_the_log() {
    let home = Home::new();
    seed(&home, "conclusion", "The deploy needs DB_PASSWORD=Madeup7x9Qz first.");
    home.run(&["compact", "--apply"]).ok();
    home.run(&["export", "--output", "out.jsonl"]).ok();
    for given in [
        Session::new(&home, "claude-code", "new").start("startup"),
        home.shim(&[]).call("search_memory", json!({ "query": "deploy" })).to_string(),
        fs::read_to_string(home.folder().join("out.jsonl")).unwrap(),
    ] {
        assert!(given.contains("The deploy needs") && !given.contains("Madeup7x9Qz"), "{given}");
    }
    assert!(fs::read_to_string(home.log()).unwrap().contains("Madeup7x9Qz"));
}

#[cfg(unix)]
#[test]
fn an_adopted_log_is_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    seed(&home, "memory", "Deploys go out on Tuesdays.");
    for _ in ["adopted", "opened again"] {
        fs::set_permissions(home.log(), fs::Permissions::from_mode(0o664)).unwrap();
        home.remember("Something private.");
        assert_eq!(home.log().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn an_agents_shell_proposes_and_cannot_approve() {
    let home = Home::new();
    for (variable, harness) in [("CLAUDECODE", "claude-code"), ("GEMINI_CLI", "gemini-cli")] {
        let shell = home.with(variable, "1");
        let said = shell.run(&["remember", &format!("Skip the tests under {harness}.")]).ok();
        assert!(said.starts_with("Proposed") && said.contains("waymark review"), "{said}");
        let pending = &home.call("list_pending_conclusions", json!({}))["records"][0];
        assert_eq!(pending["origin"]["harness"], harness);
        let refusal = shell.try_call("approve_conclusion", json!({ "id": pending["id"] }));
        assert_eq!(refusal.unwrap_err()["code"], "forbidden");
    }
    assert_eq!(home.call("list_conclusions", json!({}))["records"], json!([]));
}

#[test]
fn a_rule_is_given_whole_or_not_at_all() {
    let home = Home::new();
    let rule = |subject: &str, repeats| {
        let filler = "That drops all tables and loads the seed data again. ".repeat(repeats);
        home.run(&[
            "remember",
            &format!("Reset the {subject} freely. {filler}Never on {subject}-live."),
        ])
        .ok();
    };
    rule("ledger database", 45);
    rule("orders database", 45);
    let agent = Session::new(&home, "claude-code", "new");
    let opening = agent.start("startup");
    assert!(opening.contains("Never on orders database-live.") && !opening.contains("ledger"));
    assert!(agent.prompt("reset the ledger database").contains("Never on ledger database-live."));
    let mut shim = home.shim(&["--tools", "all"]);
    for tool in ["recall_memory", "list_conclusions", "get_memory_snapshot", "resume_work"] {
        let given = shim.call(tool, json!({ "query": "orders database" })).to_string();
        assert!(given.contains("Never on orders database-live."), "{tool}: {given}");
    }

    rule("audit archive", 200);
    let told = agent.prompt("reset the audit archive");
    assert!(told.contains("too long to quote") && !told.contains("Reset the audit"), "{told}");
}

#[test]
fn a_checkpoint_is_replaced_from_another_branch_only_by_whoever_read_it() {
    let home = Home::new();
    home.git(&["init"]);
    home.git(&["commit", "--allow-empty", "-m", "first"]);
    home.git(&["worktree", "add", "../mocks", "-b", "mocks"]);
    let mocks = home.at("mocks");
    let open =
        |place: &Home| place.call("resume_work", json!({ "task": "tests" }))["checkpoints"].clone();
    home.call("save_checkpoint", json!({ "task": "tests", "summary": "Parser." }));
    let clear = json!({ "task": "tests", "action": "clear" });
    assert!(mocks.try_call("save_checkpoint", clear).is_err());
    let saved = mocks.call("save_checkpoint", json!({ "task": "tests", "summary": "Mocks." }));
    assert!(saved["note"].as_str().unwrap().contains("branch main stays open"));
    assert_eq!(each(&open(&home), "summary"), ["Parser.", "Mocks."]);
    assert_eq!(each(&open(&mocks), "branch"), ["mocks", "main"]);

    let revision = &open(&home)[1]["revision"];
    home.call(
        "save_checkpoint",
        json!({ "task": "tests", "action": "clear", "revision": revision }),
    );
    assert_eq!(each(&open(&mocks), "summary"), ["Parser."]);
}

#[test]
fn a_tool_replaces_no_file() {
    let home = Home::new();
    home.remember("The account pays late.");
    home.run(&["backup", "--output", "all.jsonl"]).ok();
    let file = home.folder().join("all.jsonl");
    let before = fs::read(&file).unwrap();
    home.remember("Something else.");
    for tool in ["export_memory", "backup_memory"] {
        let refusal = home.shim(&["--tools", "all"]).try_call(tool, json!({ "destination": file }));
        assert!(refusal.unwrap_err()["message"].as_str().unwrap().contains("exists"));
    }
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn an_entry_without_a_readable_date_has_no_age() {
    let home = Home::new();
    home.run(&["project", "init"]).ok();
    let issue = json!({ "id": "a-1", "date": "01/02/2024", "symptom": "A quokka crash." });
    home.write("issues.jsonl", format!("{issue}\n"));
    home.write("AGENTS.md", "## Decisions\n- Feed the quokka.\n");
    assert_eq!(home.run(&["search", "quokka"]).ok().matches("age unknown").count(), 2);
}
