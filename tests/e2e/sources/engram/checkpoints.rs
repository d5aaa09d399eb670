//! The examples are those of Engram's adapter. Two have no counterpart: a checkpoint's key is its task
//! within a project rather than a hash of a path, and vectors are filled in by the daemon, so there is
//! no second list of ids that could hold obsolete ones.

use serde_json::{Value, json};

use crate::support::agents::{agent, id_of, set_day};
use crate::{
    hooks::Session,
    support::{Home, each, files_holding},
};

fn save(home: &Home, task: &str, summary: &str) -> Value {
    home.call("save_checkpoint", json!({ "task": task, "summary": summary }))
}

fn resume(home: &Home) -> Value {
    home.call("resume_work", json!({}))
}

#[test]
fn one_agent_saves_and_another_resumes_from_a_worktree() {
    let home = Home::new();
    home.git(&["init"]);
    home.git(&["commit", "--allow-empty", "-m", "Start"]);
    // For Engram a worktree is another project.
    home.git(&["worktree", "add", "../fix"]);
    let saved_at = set_day(&home, 0.0);
    let checkpoint = json!({
        "task": " ship export ", "summary": "Cursor query merged; streaming is unfinished.",
        "decisions": ["Stay with CSV."], "next_steps": ["Measure with 200000 rows."],
    });
    let saved = agent(&home, "codex").call("codex_checkpoint", checkpoint);
    let reply = json!([
        saved["status"],
        saved["task"],
        saved["project_path"],
        saved["memory_reinforcement"]
    ]);
    assert_eq!(reply, json!(["saved", "ship export", home.folder(), false]));

    let (worktree, log) = (home.at("fix"), home.log_lines());
    for tool in ["resume_work", "codex_context"] {
        let brief = agent(&worktree, "claude-code").call(tool, json!({}));
        let found = &brief["checkpoints"][0];
        assert_eq!(each(&brief["checkpoints"], "task"), ["ship export"]);
        let lists = json!([found["decisions"], found["next_steps"], found["blockers"]]);
        assert_eq!(lists, json!([["Stay with CSV."], ["Measure with 200000 rows."], []]));
        assert_eq!(
            (&found["updated_at"], &found["saved_by"]),
            (&json!(saved_at as f64 / 1000.0), &json!("codex"))
        );
    }
    assert_eq!(home.log_lines(), log, "reading changes nothing");
    assert!(home.search("streaming").is_empty());
    assert!(
        Session::new(&worktree, "claude-code", "s")
            .start("startup")
            .contains("Measure with 200000 rows.")
    );
    assert_eq!(resume(&home.at("project-old"))["checkpoints"], json!([]));
    assert_eq!(resume(&home.with("WAYMARK_NAMESPACE", "work"))["checkpoints"], json!([]));
}

/// In Engram two agents overwrite each other without a word or a trace.
#[test]
fn replacing_another_agents_checkpoint_says_so_and_keeps_it() {
    let home = Home::new();
    let (mut codex, mut claude) = (agent(&home, "codex"), agent(&home, "claude-code"));
    let version = |summary: &str| json!({ "task": "export", "summary": summary });
    codex.call(
        "save_checkpoint",
        json!({ "task": "export", "summary": "First.", "blockers": ["No data."] }),
    );
    let own = codex.call("save_checkpoint", version("Second."));
    assert_eq!((&own["replaced"]["by_another_agent"], own.get("note")), (&json!(false), None));
    let other = claude.call("save_checkpoint", version("Third."));
    assert_eq!(other["replaced"]["summary"], "Second.");
    assert!(other["note"].as_str().unwrap().contains("another agent (codex)"), "{other}");
    assert_eq!(resume(&home)["checkpoints"][0]["blockers"], json!([]));

    let late = json!({ "task": "export", "summary": "Late.", "revision": own["revision"] });
    assert_eq!(codex.try_call("save_checkpoint", late).unwrap_err()["code"], "conflict");
    for task in ["export", "export", "never saved"] {
        assert_eq!(
            codex.call("save_checkpoint", json!({ "task": task, "action": "clear" }))["status"],
            "cleared"
        );
    }
    assert_eq!(resume(&home)["checkpoints"], json!([]));
    codex.call("save_checkpoint", version("Fourth."));
    let history = each(&home.json(&["show", &id_of(&own)])["history"], "text");
    assert_eq!(
        history,
        ["export: First.\nBlockers:\n- No data.", "export: Second.", "export: Third."]
    );

    home.call("purge_memory", json!({ "id": own["id"], "confirm": true }));
    assert_ne!(codex.call("save_checkpoint", version("Fifth."))["id"], own["id"]);
}

/// Engram cannot list a fourth checkpoint.
#[test]
fn the_latest_three_are_given_and_the_others_named() {
    let home = Home::new();
    for (day, task) in (0..).zip(["a", "b", "c", "A"]) {
        set_day(&home, f64::from(day));
        save(&home, task, "Under way.");
    }
    let brief = resume(&home);
    assert_eq!(each(&brief["checkpoints"], "task"), ["A", "c", "b"]);
    assert_eq!(brief["other_tasks"], json!(["a"]));
    assert_eq!(
        each(&home.call("resume_work", json!({ "task": "a" }))["checkpoints"], "task"),
        ["a"]
    );
    assert_eq!(home.call("resume_work", json!({ "task": "z" }))["checkpoints"], json!([]));
}

#[test]
fn oversized_or_blank_values_are_refused_and_nothing_is_written() {
    let home = Home::new();
    save(&home, "export", &"é".repeat(4000));
    let log = home.log_lines();
    for (tool, arguments, field) in [
        ("codex_checkpoint", json!({ "task": "export", "summary": "x".repeat(4001) }), "summary"),
        ("codex_checkpoint", json!({ "task": "export", "summary": " " }), "summary"),
        ("codex_checkpoint", json!({ "task": "export" }), "summary"),
        ("codex_checkpoint", json!({ "task": " ", "summary": "x" }), "task"),
        (
            "codex_checkpoint",
            json!({ "task": "export", "summary": "x", "decisions": vec!["d"; 9] }),
            "decisions",
        ),
        (
            "codex_checkpoint",
            json!({ "task": "export", "summary": "x", "blockers": ["b".repeat(501)] }),
            "blockers",
        ),
        ("codex_context", json!({ "limit": 21 }), "limit"),
        ("codex_context", json!({ "limit": true }), "limit"),
    ] {
        let error = home.try_call(tool, arguments).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(field), "{error}");
    }
    assert_eq!(home.log_lines(), log);
}

#[test]
fn the_brief_holds_this_projects_memories_in_force() {
    let home = Home::new().at("code/ledger");
    set_day(&home, 0.0);
    let cents = home.remember("Ledger amounts are integer cents.");
    set_day(&home, 1.0);
    let migrate = home.remember("Migrate the test database before the webhook tests.");
    set_day(&home, 2.0);
    home.at("code/ledger-old").remember("The old ledger used floating point dollars.");
    home.at("code/sensor-gw").remember("The gateway posts readings to the ledger hourly.");
    home.at("").remember("Somebody mentioned the ledger project over lunch.");
    home.call(
        "delete_memory",
        json!({ "id": home.remember("The ledger API listens on port 8000.") }),
    );
    home.call(
        "remember",
        json!({ "text": "Ledger deploys happen on Fridays.", "expiresAt": "2026-01-02" }),
    );
    home.call("create_conclusion", json!({ "text": "Ledger exports are JSON." }));
    assert_eq!(each(&resume(&home)["memories"], "id"), [migrate.as_str(), &cents]);
    // Engram gives the newest whatever the task.
    let for_task =
        home.call("codex_context", json!({ "task": "round amounts to cents", "limit": 1 }));
    assert_eq!(each(&for_task["memories"], "id"), [cents]);

    home.remember(&"é".repeat(2001));
    let long = &resume(&home)["memories"][0];
    assert_eq!((&long["content"], &long["truncated"]), (&json!("é".repeat(2000)), &json!(true)));
}

#[test]
fn memories_give_way_to_the_checkpoint_when_a_result_is_too_long() {
    let home = Home::new();
    let summary = "s".repeat(4000);
    save(&home, "export", &summary);
    (0..8).for_each(|number| drop(home.remember(&format!("{number} {}", "word ".repeat(300)))));
    let brief = agent(&home, "codex").call("resume_work", json!({}));
    assert_eq!(brief["checkpoints"][0]["summary"], summary);
    let memories = brief["memories"].as_array().unwrap();
    assert!(memories.len() == 8 && memories.iter().all(|memory| memory["truncated"] == true));
}

/// Engram screens no checkpoint, and a forgotten memory lives on in those that copied it.
#[test]
fn secrets_and_forgotten_text_do_not_stay_in_a_checkpoint() {
    let home = Home::new();
    let task = "rotate DB_PASSWORD=made-up-value1";
    let checkpoint = json!({ "task": task, "summary": "Half done.", "next_steps": ["Set API_TOKEN=made-up-value2"] });
    let first = home.call("save_checkpoint", checkpoint.clone());
    assert_eq!(home.call("save_checkpoint", checkpoint)["id"], first["id"]);
    assert!(files_holding(&home.store(), "made-up-value").is_empty());

    let id = home.remember("The staging host is called walrus.");
    save(&home, "deploy", "Known so far: The staging host is called walrus. Next is the firewall.");
    assert_eq!(
        home.call("delete_memory", json!({ "id": id }))["editedCheckpoints"],
        json!(["deploy"])
    );
    assert_eq!(
        resume(&home)["checkpoints"][0]["summary"],
        "Known so far: [forgotten]. Next is the firewall."
    );
}

#[test]
fn without_a_checkpoint_the_last_session_is_given_as_raw() {
    let home = Home::new();
    set_day(&home, 0.0);
    save(&home, "an old task", "From last week.");
    set_day(&home, 7.0);
    let session = Session::new(&home, "claude-code", "Stopped-Short");
    session.prompt("Stream the export instead of buffering it.");
    session.tool("Edit", json!({ "file_path": home.write("src/export.rs", "") }), json!({}));
    session.stop("Streaming works for small tables.");
    set_day(&home, 7.1);
    session.prompt("Try it with the large ledger table as well.");
    session.stop("It runs out of memory at row 90000.");
    Session::new(&home.at("other"), "claude-code", "elsewhere")
        .prompt("Tidy the changelog of the gateway.");

    // The agent that asks has had its own prompt captured by now.
    set_day(&home, 8.0);
    Session::new(&home, "codex", "next")
        .prompt("Carry on where the other agent stopped with the export.");
    let mut codex = agent(&home, "codex");
    let last = &codex.call("resume_work", json!({}))["last_session"];
    assert!(last["label"].as_str().unwrap().starts_with("raw"));
    for (field, expected) in [
        ("agent", json!("claude-code")),
        ("session_id", json!("Stopped-Short")),
        ("first_request", json!("Stream the export instead of buffering it.")),
        ("request", json!("Try it with the large ledger table as well.")),
        ("final_answer", json!("It runs out of memory at row 90000.")),
        ("changed_files", json!(["src/export.rs"])),
    ] {
        assert_eq!(last[field], expected, "{field}");
    }
    codex.call("save_checkpoint", json!({ "task": "export", "summary": "Paging by cursor." }));
    assert_eq!(codex.call("resume_work", json!({})).get("last_session"), None);
}

#[test]
fn diagnostics_describe_the_daemon_and_the_bound_project() {
    let home = Home::new();
    let project = home.at("ledger");
    let mut shim =
        home.shim(&["--tools", "checkpoints", "--project", project.folder().to_str().unwrap()]);
    let found = shim.call("codex_diagnostics", json!({}));
    assert_eq!(found["capabilities"], json!(shim.tool_names()));
    assert_eq!(
        (&found["pid"], &found["project_path"]),
        (&json!(home.daemon_pid()), &json!(project.folder()))
    );
    assert_eq!(
        (&found["storage"], &found["ann"]["state"]),
        (&json!("reachable"), &json!("disabled"))
    );
}
