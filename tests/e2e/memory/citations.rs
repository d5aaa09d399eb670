//! A record that cites code says whether that code has changed.

use std::fs;

use serde_json::json;

use crate::support::agents::{id_of, recalled};
use crate::{
    hooks::Session,
    support::{Home, each, files_holding},
};

pub(super) const RATE: &str = "\
use std::time::Duration;

pub struct Limiter {
    tokens: u32,
}

pub fn refill(limiter: &mut Limiter) {
    limiter.tokens = 4096;
}
";

pub(super) fn repository() -> Home {
    let home = Home::new();
    home.git(&["init"]);
    home.write("src/rate.rs", RATE);
    home.git(&["add", "."]);
    home.git(&["commit", "-m", "Add the limiter"]);
    home
}

pub(super) fn cite(home: &Home, file: &str) -> String {
    id_of(&home.call(
        "remember",
        json!({ "text": format!("Note {}", file.len()), "tags": [file], "files": [file] }),
    ))
}

#[track_caller]
pub(super) fn code(home: &Home, id: &str) -> String {
    recalled(home, id)["code"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn each_change_in_a_repository_gives_the_right_state() {
    let home = repository();
    let cited =
        ["src/rate.rs:7-9", "src/rate.rs#refill", "src/rate.rs"].map(|file| cite(&home, file));
    let mentioned = home.remember("The limits live in src/rate.rs.");
    let states = |home: &Home| {
        let states: Vec<_> = cited.iter().chain([&mentioned]).map(|id| code(home, id)).collect();
        states.join(" ")
    };
    assert_eq!(states(&home), "current current current current");

    home.write("src/rate.rs", format!("// Limits.\n\n{RATE}"));
    assert_eq!(states(&home), "current current current current");
    assert_eq!(recalled(&home, &cited[0])["citations"][0]["file"], "src/rate.rs:9-11");
    home.write(
        "src/rate.rs",
        RATE.replace("    ", "\t\t").replace("pub fn", "  pub fn").replace("96;\n}", "96;\n  }"),
    );
    assert_eq!(states(&home), "current current current current");
    home.write("src/rate.rs", RATE.replace("u32", "u64"));
    assert_eq!(states(&home), "current current changed current");
    home.write("src/rate.rs", RATE.replace("4096", "8192"));
    assert_eq!(states(&home), "changed changed changed current");
    home.write("src/rate.rs", RATE.replace("pub fn refill", "// Was refill.\npub fn top_up"));
    assert_eq!(states(&home), "changed missing changed current");

    home.git(&["checkout", "."]);
    home.git(&["mv", "src/rate.rs", "src/limit.rs"]);
    assert_eq!(states(&home), "current current current current");
    home.git(&["reset", "--hard"]);
    fs::remove_file(home.folder().join("src/rate.rs")).unwrap();
    assert_eq!(states(&home), "missing missing missing missing");

    home.git(&["checkout", "-b", "bigger"]);
    home.write("src/rate.rs", RATE.replace("4096", "8192"));
    home.git(&["commit", "-am", "Raise the limit"]);
    assert_eq!(states(&home), "changed changed changed current");
    home.git(&["checkout", "main"]);
    assert_eq!(states(&home), "current current current current");

    home.git(&["worktree", "add", "../second", "bigger"]);
    assert_eq!(states(&home.at("second")), "changed changed changed current");
    assert_eq!(states(&home.at("project/src")), "current current current current");
    let unrelated = home.at("unrelated");
    unrelated.write("src/rate.rs", RATE);
    assert_eq!(states(&unrelated), "unknown unknown unknown unknown");
}

#[test]
fn saving_a_file_in_another_form_changes_nothing() {
    let home = repository();
    let cited =
        ["src/rate.rs:1-5", "src/rate.rs#Limiter", "src/rate.rs"].map(|file| cite(&home, file));
    let utf16 = [0xFF, 0xFE].into_iter().chain(RATE.encode_utf16().flat_map(u16::to_le_bytes));
    for form in [
        RATE.replace('\n', "\r\n").into_bytes(),
        RATE.replace('\n', "\r").into_bytes(),
        RATE.replace('\n', "  \n\n").into_bytes(),
        format!("\u{FEFF}{}", RATE.trim_end()).into_bytes(),
        RATE.replace("    ", "").into_bytes(),
        utf16.collect(),
    ] {
        home.write("src/rate.rs", &form);
        for id in &cited {
            assert_eq!(code(&home, id), "current", "{:?}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn a_path_is_stored_from_the_root_however_it_was_given() {
    let home = repository();
    let absolute = format!("{}:3-5", home.folder().join("src/rate.rs").display());
    let below = home.at("project/src");
    for given in
        ["rate.rs:3-5", "src/rate.rs:3-5", "./../src/rate.rs#L3-L5", r"src\rate.rs:2-6", &absolute]
    {
        assert_eq!(
            recalled(&home, &cite(&below, given))["citations"][0]["file"],
            "src/rate.rs:3-5",
            "{given}"
        );
    }
}

#[test]
fn a_bad_entry_is_reported_and_the_record_is_saved() {
    let home = repository();
    for (file, problem) in [
        ("src/nope.rs", "no such file"),
        ("src/rate.rs:90-95", "past the last, which is 9"),
        ("src/rate.rs#Nope", "no such name"),
    ] {
        let saved =
            home.call("remember", json!({ "text": format!("About {problem}"), "files": [file] }));
        assert!(saved["warnings"][0].as_str().unwrap().contains(problem), "{saved}");
        assert_eq!(code(&home, &id_of(&saved)), "unknown");
    }
    assert_eq!(home.call("review_queue", json!({}))["total"], 0);
}

#[test]
fn paths_never_leave_the_project_and_no_content_is_stored() {
    let home = repository();
    let outside = home.write("../outside.txt", "private");
    let escapes =
        ["../outside.txt", "src/../../outside.txt", "~/outside.txt", outside.to_str().unwrap()];
    #[cfg(unix)]
    let escapes = {
        std::os::unix::fs::symlink(&outside, home.folder().join("link.txt")).unwrap();
        std::os::unix::fs::symlink(home.path(), home.folder().join("up")).unwrap();
        escapes.into_iter().chain(["link.txt", "up/outside.txt", "up/absent.txt"])
    };
    for file in escapes {
        let saved =
            home.call("remember", json!({ "text": format!("See {file}"), "files": [file] }));
        assert!(
            saved["warnings"][0].as_str().unwrap().contains("not inside the project"),
            "{saved}"
        );
        assert_eq!(code(&home, &id_of(&saved)), "none");
    }

    let id = cite(&home, "src/rate.rs:7-9");
    assert!(files_holding(&home.store(), "limiter.tokens").is_empty());
    #[cfg(unix)]
    {
        let file = home.folder().join("src/rate.rs");
        fs::remove_file(&file).unwrap();
        std::os::unix::fs::symlink(home.write("../copy.rs", RATE), &file).unwrap();
        assert_eq!(code(&home, &id), "missing");
    }
    home.write("../copy.rs", RATE);
    home.stop_daemon();
    let log = fs::read_to_string(home.log()).unwrap();
    fs::write(home.log(), log.replace(r#""path":"src/rate.rs""#, r#""path":"../copy.rs""#))
        .unwrap();
    assert_eq!(code(&home, &id), "unknown");
}

#[test]
fn only_files_that_exist_and_that_git_would_carry_are_taken_from_the_text() {
    let home = repository();
    home.write(".gitignore", ".env\n");
    home.write(".env", "");
    let id = home.remember("Fill in .env, then see `src/rate.rs:3`; src/old.rs was deleted.");
    let expected = json!([{ "file": "src/rate.rs", "state": "current", "mentioned": true }]);
    assert_eq!(recalled(&home, &id)["citations"], expected);
}

#[test]
fn confirming_takes_the_citations_anew() {
    let home = repository();
    let id = cite(&home, "src/rate.rs:8");
    home.write("src/rate.rs", format!("// One.\n// Two.\n{}", RATE.replace("4096", "8192")));
    assert_eq!(code(&home, &id), "changed");
    assert!(home.run(&["confirm", &id]).ok().contains("code current"));
    assert_eq!(recalled(&home, &id)["citations"][0]["file"], "src/rate.rs:10");

    home.write("src/rate.rs", RATE);
    assert_eq!(code(&home, &id), "changed");
    let updated = home.call("update_memory", json!({ "id": id, "text": "A refill gives 4096." }));
    assert_eq!(
        updated["updated"]["citations"],
        json!([{ "file": "src/rate.rs:8", "state": "current" }])
    );

    home.git(&["mv", "src/rate.rs", "src/limit.rs"]);
    home.call("update_memory", json!({ "id": id, "files": ["src/limit.rs#refill"] }));
    assert_eq!(code(&home, &id), "current");
    fs::remove_file(home.folder().join("src/limit.rs")).unwrap();
    assert!(home.run(&["confirm", &id]).ok().contains("no longer cited"));
    assert_eq!(code(&home, &id), "none");
}

#[test]
fn a_global_record_is_checked_only_in_the_project_that_it_cites() {
    let home = repository();
    let saved = home.json(&["remember", "--global", "--file", "src/rate.rs", "Copy this limiter."]);
    assert_eq!(code(&home, &id_of(&saved)), "current");
    assert_eq!(code(&home.at("elsewhere"), &id_of(&saved)), "unknown");
}

#[test]
fn a_prompt_gets_a_conclusion_with_its_warning_but_no_note_whose_code_is_gone() {
    let home = repository();
    let prompt = |session: &str| {
        let quiet = home.with("WAYMARK_CAPTURE", "off");
        Session::new(&quiet, "claude-code", session)
            .prompt("How does the token bucket limiter refill?")
    };
    let note = "The token bucket limiter does a refill once a second.";
    home.call("remember", json!({ "text": note, "files": ["src/rate.rs#refill"] }));
    assert!(prompt("1").contains("code current"));
    home.write("src/rate.rs", RATE.replace("4096", "1"));
    assert!(prompt("2").contains("code changed: src/rate.rs#refill"));
    fs::remove_file(home.folder().join("src/rate.rs")).unwrap();
    assert_eq!(prompt("3"), "");
    let found = home.call("recall_memory", json!({ "query": "token bucket" }));
    assert!(found["context"].as_str().unwrap().contains("code missing: src/rate.rs#refill"));

    home.git(&["checkout", "."]);
    let rule = json!({ "text": "Never let the token bucket limiter refill past its size.", "files": ["src/rate.rs"] });
    let proposal = id_of(&home.call("create_conclusion", rule)["proposal"]);
    home.call("approve_conclusion", json!({ "id": proposal }));
    fs::remove_file(home.folder().join("src/rate.rs")).unwrap();
    let injected = prompt("4");
    assert!(injected.contains("past its size") && injected.contains("code missing"), "{injected}");
    assert!(Session::new(&home, "codex", "5").start("startup").contains("code missing"));
}

#[test]
fn a_captured_turn_is_not_injected_once_the_file_that_it_names_is_gone() {
    let home = repository();
    let earlier = Session::new(&home, "claude-code", "earlier");
    earlier.prompt("Where did you put it?");
    earlier.stop("The token bucket limiter and its refill interval are in src/rate.rs.");
    let quiet = home.with("WAYMARK_CAPTURE", "off");
    let prompt = |session| {
        Session::new(&quiet, "codex", session).prompt("token bucket limiter refill interval")
    };
    assert!(prompt("1").contains("src/rate.rs"));
    fs::remove_file(home.folder().join("src/rate.rs")).unwrap();
    assert_eq!(prompt("2"), "");
}

#[test]
fn a_file_without_a_grammar_is_compared_by_its_lines() {
    let home = repository();
    let jobs = "jobs:\n  test:\n    retries: 1\n  lint:\n    retries: 2\n";
    home.write("ci.yml", jobs);
    let cited = ["ci.yml#jobs.test", "ci.yml:4-5", "ci.yml"].map(|file| cite(&home, file));
    let states = || cited.each_ref().map(|id| code(&home, id)).join(" ");
    home.write("ci.yml", jobs.replace("  ", "    "));
    assert_eq!(states(), "current current current");
    home.write("ci.yml", jobs.replace('1', "3"));
    assert_eq!(states(), "changed current changed");
}

#[test]
fn citations_of_the_first_release_raise_no_alarm_for_the_upgrade() {
    let home = repository();
    let id = cite(&home, "src/rate.rs");
    home.stop_daemon();
    let mut line = home.log_lines().into_iter().find(|line| line["id"] == id).unwrap();
    let project = line["waymark"]["citations"][0]["seen"]["project"].clone();
    let seen = |passage: serde_json::Value| json!({ "project": project, "passages": [passage] });
    // As release 0.1.0 wrote them.
    let marks = json!({ "before": 222_771_576, "first": 1_881_654_507, "last": 222_771_576, "after": 0, "copies": 1 });
    let lines = seen(json!({ "length": 3, "hash": "c92387e96145a787", "landmarks": marks }));
    let symbol = seen(json!({ "length": 3, "hash": "c92387e96145a787" }));
    let file = seen(json!({ "length": 7, "hash": "83005a196159023a" }));
    line["waymark"]["citations"] = json!([
        { "path": "src/rate.rs", "lines": [7, 9], "seen": lines },
        { "path": "src/rate.rs", "symbol": "refill", "seen": symbol },
        { "path": ".claude/worktrees/feat/src/rate.rs", "seen": file },
    ]);
    fs::write(home.log(), format!("{line}\n")).unwrap();
    let states = || each(&recalled(&home, &id)["citations"], "state").join(" ");
    assert_eq!(states(), "current current current");
    home.git(&["mv", "src", "core"]);
    assert_eq!(states(), "current current current");
    home.write("core/rate.rs", RATE.replace("4096", "8192"));
    assert_eq!(states(), "changed changed changed");
}

#[test]
fn a_minified_or_generated_file_gets_the_right_answer() {
    let home = Home::new();
    let minified = format!("function go(){{return 11}};{}", "x=f([1,2],y);".repeat(10_000));
    for (path, content, symbol) in [
        ("min.js", minified, "go"),
        ("deep.js", format!("go=()=>11;x={}{}", "[".repeat(20_000), "]".repeat(20_000)), "go"),
        ("flat.yml", format!("a:\n go: 11\n{}", " go: 2\n".repeat(50_000)), "a.go"),
        ("unclosed.rb", format!("def go {{ 11\n{}", "def go {\n".repeat(10_000)), "go"),
    ] {
        home.write(path, &content);
        let id = cite(&home, &format!("{path}#{symbol}"));
        home.write(path, format!("\n{content}"));
        assert_eq!(code(&home, &id), "current", "{path}");
        home.write(path, content.replacen("11", "12", 1));
        assert_eq!(code(&home, &id), "changed", "{path}");
    }
    home.write("huge.js", "go=()=>1;".repeat(200_000));
    let saved = home.call("remember", json!({ "text": "Huge.", "files": ["huge.js#go"] }));
    assert!(saved["warnings"][0].as_str().unwrap().contains("at most 1 MiB"), "{saved}");
}

#[test]
fn in_yaml_another_nesting_is_a_change_and_another_width_is_not() {
    let home = repository();
    home.write("app.yaml", "deploy:\n  ports:\n  - 80\nenabled: true\n");
    let cited = ["app.yaml", "app.yaml:4", "app.yaml#enabled"].map(|file| cite(&home, file));
    let states = || cited.clone().map(|id| code(&home, &id));
    home.write("app.yaml", "deploy:\n    ports:\n        - 80\nenabled: true\n");
    assert_eq!(states(), ["current"; 3]);
    home.write("app.yaml", "deploy:\n  ports:\n  - 80\n  enabled: true\n");
    assert_eq!(states(), ["changed"; 3]);
}
