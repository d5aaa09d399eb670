//! What is left out of capture is left out by hooks and by imports alike.

use std::path::Path;

use serde_json::json;

use super::{Session, claude_transcript, codex_transcript, said};
use crate::support::{Home, files_holding, repository::checkout};

const SECRET: &str = "The buyer is Quokka Ltd.";

fn import(home: &Home) {
    home.run(&["import-native", "transcripts"]).ok();
}

#[track_caller]
fn assert_no_secret(home: &Home, case: &str) {
    assert_eq!(files_holding(&home.store(), "Quokka"), [] as [&Path; 0], "{case}");
}

#[test]
fn the_marker_counts_as_people_type_it_in_a_hook_and_in_a_transcript() {
    let home = Home::new();
    let forms = [
        "#no-capture: {}",
        "{} (#No-Capture).",
        "please #nocapture this: {}",
        "**#no_capture** {}",
        "{}\n#no\u{2011}capture\nthanks",
        "这是＃no-capture的 {}",
        "Implement the following plan:\n# Sale #no-capture\n1. {}",
        "Unknown command: /sell#no-capture",
        "<command-name>/compact</command-name>\n<command-args>#no-capture</command-args>",
    ];
    for (n, form) in forms.iter().enumerate() {
        let prompt = form.replace("{}", SECRET);
        let session = Session::new(&home, "codex", &format!("live-{n}"));
        session.prompt(&prompt);
        session.stop(SECRET);
        let prompts = ["Before the marker.", &prompt, "And Quokka pays late."];
        codex_transcript(&home, &format!("past-{n}"), home.folder(), json!({}), &prompts);
        import(&home);
        assert_no_secret(&home, form);
    }

    let mentions = ["document the `#no-capture` marker", "fix (?:a) # no capture group"];
    mentions.iter().for_each(|text| drop(Session::new(&home, "codex", "talk").prompt(text)));
    assert_eq!(said(&home, "user"), mentions);
}

#[test]
fn folders_count_as_people_type_them() {
    let home = Home::new();
    let (inside, outside) = (home.at("clients/Acme Inc/api"), home.at("clients-not"));
    let absolute = format!("{}/clients/../clients", home.path().display());
    let entries = [
        "~/clients/",
        "~/clients/*",
        "~/**/acme*",
        "~/clients/{bolt,Acme Inc}",
        "$HOME/clients",
        "${HOME}/Clients/**",
        r"%USERPROFILE%\clients",
        r"~/clients/Acme\ Inc",
        "./clients",
        "Acme Inc",
        "~/other, ~/clients",
        &absolute,
    ];
    for (n, entry) in entries.iter().enumerate() {
        home.configure(&format!("capture_exclude = [{}]", json!(entry)));
        Session::new(&inside, "codex", &format!("in-{n}")).prompt(SECRET);
        Session::new(&outside, "codex", &format!("out-{n}")).prompt("An open remark.");
        codex_transcript(&home, "past", inside.folder(), json!({}), &[SECRET]);
        import(&home);
        assert_no_secret(&home, entry);
        assert_eq!(said(&home, "user").len(), n + 1, "{entry}");
    }
}

#[test]
#[cfg(unix)]
fn a_link_excludes_the_folder_that_it_leads_to() {
    let home = Home::new();
    let real = home.at("disk/acme");
    std::os::unix::fs::symlink(real.folder(), home.at("clients").folder().join("acme")).unwrap();
    for entry in ["~/clients/acme", "~/clients", "~/clients/a*"] {
        home.configure(&format!("capture_exclude = [{}]", json!(entry)));
        Session::new(&real, "codex", entry).prompt(SECRET);
        assert_no_secret(&home, entry);
    }
}

#[test]
fn a_runs_own_exclusions_add_to_the_stores_and_bind_a_later_import() {
    let home = Home::new();
    home.configure("capture_exclude = [\"~/private\"]");
    let run = home.with("WAYMARK_CAPTURE_EXCLUDE", "~/other");
    for folder in ["private", "other"] {
        Session::new(&run.at(folder), "codex", folder).prompt(SECRET);
        codex_transcript(&home, folder, run.at(folder).folder(), json!({}), &[SECRET]);
    }
    import(&home);
    assert_no_secret(&home, "");
}

#[test]
fn a_session_that_has_been_in_an_excluded_folder_stays_out_while_that_is_excluded() {
    let home = Home::new();
    let private = checkout(&home, "private", None);
    private.git(&["worktree", "add", "../fix"]);
    home.configure("capture_exclude = [\"~/private\"]");
    let open = checkout(&home, "open", None);
    Session::new(&home.at("fix"), "claude-code", "s").start("startup");
    Session::new(&open, "claude-code", "s").stop(SECRET);
    claude_transcript(
        &home,
        "past",
        "main",
        &[(private.folder(), SECRET), (open.folder(), SECRET)],
    );
    import(&home);
    assert_no_secret(&home, "");

    home.configure("");
    Session::new(&open, "claude-code", "s").prompt("An open remark.");
    assert_eq!(said(&home, "user"), ["An open remark."]);
}

#[test]
fn an_import_skips_an_excluded_projects_worktrees_even_when_they_are_gone() {
    let home = Home::new();
    let private = checkout(&home, "clients/acme", None);
    private.git(&["remote", "add", "origin", "git@example.com:acme/api.git"]);
    for tree in ["../../present", "../../unpruned"] {
        private.git(&["worktree", "add", tree]);
    }
    let path = |name: &str| home.path().join(name);
    std::fs::remove_dir_all(path("unpruned")).unwrap();
    home.configure("capture_exclude = [\"~/clients\"]");
    for (n, folder) in ["present", "unpruned", "acme-fix", "trees/1a2b/acme"].iter().enumerate() {
        claude_transcript(&home, &n.to_string(), "fix", &[(&path(folder), SECRET)]);
    }
    let git = json!({ "repository_url": "https://example.com/acme/api" });
    codex_transcript(&home, "removed", &path("removed"), git, &[SECRET]);
    codex_transcript(&home, "open", &path("unrelated"), json!({}), &["An open remark."]);
    import(&home);
    assert_eq!(said(&home, "user"), ["An open remark."]);
}

#[test]
fn a_run_that_is_not_to_be_saved_recalls_and_is_neither_captured_nor_imported() {
    let home = Home::new();
    home.remember("The payroll exporter rounds overtime to quarter hours.");
    let prompt = "how does the payroll exporter round overtime for Quokka";
    for (harness, run, fields) in [
        ("codex", home.with("WAYMARK_CAPTURE", "off"), json!({})),
        ("claude-code", home.with("CLAUDE_CODE_STARTER_SAVES_NOTHING", "1"), json!({})),
        ("codex", home.clone(), json!({ "transcript_path": null })),
    ] {
        let (id, mut payload) = (format!("{harness}{}", fields.to_string().len()), fields);
        payload["prompt"] = prompt.into();
        let reply = Session::new(&run, harness, &id).send("UserPromptSubmit", payload);
        assert!(reply.to_string().contains("quarter hours"), "{id}: {reply}");
        codex_transcript(&home, &id, home.folder(), json!({}), &[prompt]);
    }
    Session::new(&home.with("WAYMARK_HOOKS", "off"), "codex", "silenced").prompt(SECRET);
    codex_transcript(&home, "silenced", home.folder(), json!({}), &[SECRET]);
    import(&home);
    assert_no_secret(&home, "");

    Session::new(&home.with("WAYMARK_CAPTURE", "on"), "codex", "opted-in")
        .send("UserPromptSubmit", json!({ "transcript_path": null, "prompt": "An open remark." }));
    assert_eq!(said(&home, "user"), ["An open remark."]);
}

#[test]
fn a_setting_that_is_not_understood_pauses_capture_and_imports_and_says_why() {
    let home = Home::new();
    codex_transcript(&home, "past", home.folder(), json!({}), &[SECRET]);
    Session::new(&home, "codex", "before").prompt("An open remark.");
    for (line, cause) in [
        ("capture = \"disabled\"", "must be on or off"),
        ("capture_exlude = [\"~/project\"]", "capture_exlude"),
        ("capture_exclude = [\"$WORK/acme\"]", "variable"),
        ("capture_exclude = [\"~/a[\"]", "not a pattern"),
        ("capture_exclude = [\"../project\"]", "full path"),
        ("[capture_exclude]\npath = \"~/project\"", "list of folders"),
        ("namespace = work", "line 1"),
    ] {
        home.configure(line);
        let session = Session::new(&home, "codex", line);
        let (opening, status) = (session.start("startup"), home.run(&["status"]).stdout);
        for told in [opening, status, home.run(&["import-native", "transcripts"]).failure()] {
            assert!(told.contains(cause) && told.contains("paused"), "{line}: {told}");
        }
        session.prompt(SECRET);
        assert_no_secret(&home, line);
    }
    home.configure("");
    Session::new(&home, "codex", "after").prompt("Another open remark.");
    assert_eq!(said(&home, "user").len(), 2);
}

#[test]
fn a_variable_that_is_not_understood_pauses_capture_and_says_why() {
    let home = Home::new();
    for (name, value) in
        [("WAYMARK_CAPTURE", "disabled"), ("WAYMARK_NO_CAPTURE", "1"), ("WAYMARK_HOOKS", "never")]
    {
        let session = Session::new(&home.with(name, value), "codex", name);
        let opening = session.start("startup");
        assert!(opening.contains("paused") && opening.contains(name), "{opening}");
        session.prompt(SECRET);
        codex_transcript(&home, name, home.folder(), json!({}), &[SECRET]);
        import(&home);
        assert_no_secret(&home, name);
    }
}

#[test]
fn other_importers_leave_out_the_same_folders_and_sessions() {
    let home = Home::new();
    let private = checkout(&home, "private", None);
    home.configure("capture_exclude = [\"~/private\"]");
    let summary = format!("cwd: {}\n\n# A session\n{SECRET}\n", private.folder().display());
    home.write(home.path().join(".codex/memories/rollout_summaries/a.md"), summary);
    let report = home.json(&["import-native", "codex"]);
    assert_eq!(report["skippedBecause"][0]["reason"], "excluded from capture", "{report}");

    let message =
        |role: &str, text: &str| format!("{}\n", json!({ "role": role, "content": text }));
    let ingest = |from: &Home, lines: &[String]| {
        let file = home.write("chat.jsonl", lines.concat());
        from.run(&["ingest", "--client", "chat", file.to_str().unwrap()]).ok();
    };
    ingest(&private, &[message("user", SECRET)]);
    let before = message("user", SECRET);
    ingest(&home, &[before, message("user", "#no-capture"), message("assistant", SECRET)]);
    ingest(&home, &[message("user", "An open remark.")]);
    assert_no_secret(&home, "");
    assert_eq!(said(&home, "user"), ["An open remark."]);
}

#[test]
fn the_marker_counts_after_compact_and_not_in_what_was_injected() {
    let home = Home::new();
    let compacted = Session::new(&home, "claude-code", "compacted");
    compacted
        .send("PreCompact", json!({ "trigger": "manual", "custom_instructions": "#no-capture" }));
    compacted.turn(SECRET, SECRET);
    let recalled = "<waymark-memory>\n- Type #no-capture.\n</waymark-memory>\nAn open remark.";
    Session::new(&home, "claude-code", "open").prompt(recalled);
    assert_no_secret(&home, "");
    assert_eq!(said(&home, "user"), ["An open remark."]);
}

#[test]
fn a_hook_leaves_out_the_fork_of_a_session_that_opted_out() {
    let home = Home::new();
    Session::new(&home, "codex", "closed").prompt("#no-capture");
    for (harness, opening, prompt) in [
        ("codex", json!({ "payload": { "forked_from_id": "closed" } }), SECRET),
        ("claude-code", json!({ "forkedFrom": { "sessionId": "closed" } }), SECRET),
        ("codex", json!({ "payload": { "forked_from_id": "open" } }), "An open remark."),
    ] {
        let transcript = home.write("fork.jsonl", format!("{opening}\n"));
        let fork = Session::new(&home, harness, &opening.to_string());
        fork.send("UserPromptSubmit", json!({ "prompt": prompt, "transcript_path": transcript }));
    }
    assert_no_secret(&home, "");
    assert_eq!(said(&home, "user"), ["An open remark."]);
}
