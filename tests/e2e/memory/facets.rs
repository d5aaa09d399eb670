//! Every facet, in the store and in a project's files, against all that is done with any record.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use waymark_protocol::facets::FACETS;

use self::{Update::*, Way::*};
use crate::{
    hooks::Session,
    support::{Home, files_holding},
};

const FILE: &str = "src/rate.rs";
const INITIATIVE: &str = "initiatives/limits.md";
const STORE: Option<&str> = None;
const TEXT: &str = "The quokka bucket in src/rate.rs refills hourly.";
const REWORDED: &str = "The wombat bucket in src/rate.rs refills daily.";

/// How a record comes before an agent.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Search,
    FindByFile,
    Resume,
    /// Injected when a session starts.
    Start,
    /// Injected for a prompt that has its very words.
    Match,
    /// Injected for any prompt, in the hook mode `full`.
    Full,
}

const AS_A_NOTE: &[Way] = &[Search, FindByFile, Resume, Match];
const AS_A_ROW: &[Way] = &[Search, FindByFile, Resume, Match, Full];
const HIDDEN: &[Way] = &[];

/// What `update_memory` does with a new text.
#[derive(Clone, Copy)]
enum Update {
    /// It rewords the record, and this tool of the facet's own shows the new words too.
    Rewords(&'static str),
    /// It changes nothing, and names the tool that does.
    PointsTo(&'static str),
}

struct Row {
    facet: &'static str,
    /// The project file that holds it, unless the store does.
    file: Option<&'static str>,
    ways: &'static [Way],
    update: Update,
}

/// Makes a test of each row, and the list of their facets.
macro_rules! table {
    ($($test:ident: $facet:literal in $file:expr, $ways:expr, $update:expr;)*) => {
        const IN_TABLE: &[&str] = &[$($facet),*];
        $(#[test]
        fn $test() {
            check(&Row { facet: $facet, file: $file, ways: $ways, update: $update });
        })*
    };
}

table! {
    action: "action" in STORE, AS_A_ROW, PointsTo("upsert_project_action_config");
    belief: "belief" in STORE, AS_A_NOTE, Rewords("search_codex");
    checkpoint: "checkpoint" in STORE, &[Resume, Start], PointsTo("save_checkpoint");
    dismissal: "dismissal" in STORE, HIDDEN, PointsTo("dismiss_proximity");
    engineering_note: "engineering-note" in STORE, AS_A_NOTE, Rewords("search_engineering_memory");
    evidence: "evidence" in STORE, HIDDEN, PointsTo("evidence_put");
    fact: "fact" in STORE, AS_A_ROW, PointsTo("upsert_project_fact");
    initiative: "initiative" in STORE, AS_A_NOTE, Rewords("get_initiative");
    initiative_in_a_file: "initiative" in Some(INITIATIVE), AS_A_NOTE, PointsTo("update_initiative");
    interface: "interface" in STORE, AS_A_ROW, PointsTo("upsert_project_interface");
    issue: "issue" in STORE, AS_A_NOTE, Rewords("list_open_issues");
    issue_in_a_file: "issue" in Some("issues.jsonl"), AS_A_NOTE, Rewords("list_open_issues");
    mute: "mute" in STORE, HIDDEN, PointsTo("restore_memory");
    note: "note" in STORE, AS_A_NOTE, Rewords("get_project");
    note_in_a_file: "note" in Some("AGENTS.md"), AS_A_NOTE, Rewords("get_project");
    opt_in: "project-files" in STORE, HIDDEN, PointsTo("init_project");
    pin: "pin" in STORE, AS_A_ROW, PointsTo("upsert_project_pin");
    profile: "profile" in STORE, &[Full], PointsTo("get_project_memory_context");
    progress: "progress" in STORE, AS_A_ROW, PointsTo("update_project_progress");
    project_rule: "project-rule" in STORE, HIDDEN, PointsTo("link_project");
    remedy: "remedy" in STORE, &[Search], PointsTo("remember");
    resource: "resource" in STORE, &[Full], PointsTo("refresh_project_resources");
    work_day: "work-day" in STORE, HIDDEN, PointsTo("check_out");
}

#[test]
fn the_table_has_every_facet() {
    let declared: BTreeSet<_> = FACETS.iter().map(|(name, _)| *name).collect();
    assert_eq!(IN_TABLE.iter().copied().collect::<BTreeSet<_>>(), declared);
}

/// Saves one record of the facet as its users would, with [`TEXT`] in it if it takes any text.
fn save(facet: &str, home: &Home) {
    let call = |tool: &str, arguments: Value| drop(home.call(tool, arguments));
    let believe = |claim: &str| {
        call("remember_belief", json!({"claim": claim, "source": "observed", "category": "fact"}));
        home.log_lines().pop().unwrap()["id"].clone()
    };
    match facet {
        "action" => {
            call("upsert_project_action_config", json!({"action": "build", "command": TEXT}))
        }
        "belief" => drop(believe(TEXT)),
        "checkpoint" => call("save_checkpoint", json!({"task": "limits", "summary": TEXT})),
        "dismissal" => {
            let (one, other) =
                (believe("The feed lags a day."), believe("The feed lags at night."));
            call("dismiss_proximity", json!({"beliefA": one, "beliefB": other}));
        }
        "engineering-note" => {
            call("add_engineering_memory_note", json!({"title": "Limits", "content": TEXT}));
        }
        "evidence" => call(
            "evidence_put",
            json!({
                "session_id": "s-1", "assumption_id": "refill", "evidence_id": "check-1", "outcome": "supported",
                "observed_at": 1_772_442_780, "expires_at": 1_772_529_180, "observation": {"said": TEXT},
                "provenance": {"producer": "ci", "check_type": "command"},
            }),
        ),
        "fact" => {
            call("upsert_project_fact", json!({"category": "api", "key": "limit", "value": TEXT}))
        }
        "initiative" => call("start_initiative", json!({"codename": "Limits", "plan": TEXT})),
        "interface" => call("upsert_project_interface", json!({"name": "console", "notes": TEXT})),
        "issue" => call("log_issue", json!({"symptom": TEXT})),
        "mute" => {
            home.git(&["commit", "--allow-empty", "--message", "Open the shop"]);
            call("delete_memory", json!({"id": home.git(&["rev-parse", "HEAD"]).trim()}));
        }
        "note" => call("append_decision", json!({"text": TEXT})),
        "pin" => call(
            "upsert_project_pin",
            json!({"peripheral": "UART0", "signal": "TX", "gpio": "17", "notes": TEXT}),
        ),
        "profile" => call("get_project_memory_context", json!({})),
        "progress" => {
            call("update_project_progress", json!({"status": "in_progress", "summary": TEXT}))
        }
        "project-files" => drop(home.run(&["project", "init"]).ok()),
        "project-rule" => {
            home.at("shop-copy").remember("The copy is for trials.");
            home.remember("The shop opens at nine.");
            home.at("shop-copy").run(&["project", "link", "shop"]).ok();
        }
        "remedy" => {
            let session = Session::new(&home.with("WAYMARK_CAPTURE", "on"), "claude-code", "past");
            session.fail("pytest", "pytest: command not found");
            session.shell("venv/bin/pytest");
        }
        "resource" => {
            home.write("../datasheets/shop-quokka.pdf", "");
            let home = home.with("WAYMARK_RESOURCE_ROOTS", home.path().join("datasheets"));
            home.call("refresh_project_resources", json!({}));
        }
        "work-day" => {
            call("check_in", json!({}));
            call("check_out", json!({"summary": TEXT}));
        }
        _ => panic!("say how a record of the facet {facet} is saved"),
    }
}

/// A project with one record of a row.
struct Saved {
    home: Home,
    id: String,
    text: String,
}

impl Saved {
    fn new(row: &Row) -> Self {
        // A captured prompt would hold the record's words too.
        let home = Home::new().at("shop").with("WAYMARK_CAPTURE", "off");
        home.set_clock("2026-03-02T12:00:00Z");
        home.git(&["init", "--quiet"]);
        home.write("Cargo.toml", "[package]\nname = \"shop\"\n");
        home.write(FILE, "fn refill() {}\n");
        if row.file.is_some() {
            home.run(&["project", "init"]).ok();
        }
        save(row.facet, &home);
        let logged = home
            .log_lines()
            .into_iter()
            .rfind(|line| line["waymark"]["facet"]["type"] == row.facet);
        assert_eq!(logged.is_none(), row.file.is_some(), "where it is kept");
        let record = logged.unwrap_or_else(|| {
            home.call("search_memory", json!({"query": "quokka"}))["results"][0].clone()
        });
        let field = |name: &str| record[name].as_str().unwrap().to_owned();
        Self { id: field("id"), text: field("text"), home }
    }

    /// The ways in which new sessions come by the record.
    fn ways(&self, stage: &str) -> Vec<Way> {
        let Self { home, id, text } = self;
        let call = |tool: &str, arguments: Value| home.call(tool, arguments).to_string();
        let session =
            |home: &Home, name: &str| Session::new(home, "claude-code", &format!("{stage}-{name}"));
        let full = home.with("WAYMARK_CONTEXT_HOOK_MODE", "full");
        let given = [
            (Search, call("search_memory", json!({"query": text}))),
            (FindByFile, call("find_by_file", json!({"file": FILE}))),
            (Resume, call("resume_work", json!({}))),
            (Start, session(home, "start").start("startup")),
            (Match, session(home, "match").prompt(text)),
            (Full, session(&full, "full").prompt("Tidy the imports in the parser.")),
        ];
        given.into_iter().filter(|(_, reply)| reply.contains(id)).map(|(way, _)| way).collect()
    }

    fn files_with(&self, word: &str) -> Vec<std::path::PathBuf> {
        [files_holding(&self.home.store(), word), files_holding(self.home.folder(), word)].concat()
    }
}

fn check(row: &Row) {
    let mut saved = Saved::new(row);
    assert_eq!(saved.ways("saved"), row.ways, "once it is saved");
    check_update(row, &mut saved);
    check_forget(row, &saved);
    check_purge(row);
}

fn check_update(row: &Row, saved: &mut Saved) {
    let home = saved.home.clone();
    let outcome = home.try_call("update_memory", json!({"id": saved.id, "text": REWORDED}));
    let tool = match row.update {
        Rewords(tool) => tool,
        PointsTo(tool) => {
            let error = outcome.expect_err("its text is made from its fields").to_string();
            assert!(saved.files_with("wombat").is_empty());
            assert!(error.contains(tool), "{error}");
            return;
        }
    };
    // A bullet's id follows its words.
    saved.id = outcome.unwrap()["updated"]["id"].as_str().unwrap().into();
    saved.text = REWORDED.into();
    assert_eq!(saved.ways("reworded"), row.ways, "once it is reworded");
    assert_eq!(home.search("quokka"), [""; 0]);
    let arguments = match tool {
        "get_initiative" => json!({"codename": "Limits"}),
        "search_codex" | "search_engineering_memory" => json!({"query": "bucket"}),
        _ => json!({"project": "shop"}),
    };
    let shown = home.call(tool, arguments).to_string();
    assert!(shown.contains("wombat") && !shown.contains("quokka"), "{shown}");
}

fn check_forget(row: &Row, saved: &Saved) {
    let outcome = saved.home.try_call("delete_memory", json!({"id": saved.id}));
    // An initiative is a whole file, which is the person's to delete.
    if let Some(file @ INITIATIVE) = row.file {
        let error = outcome.expect_err("no file is deleted").to_string();
        assert!(error.contains(file), "{error}");
        std::fs::remove_file(saved.home.folder().join(file)).unwrap();
    } else {
        outcome.unwrap();
    }
    assert_eq!(saved.ways("forgotten"), HIDDEN, "once it is forgotten");
    for word in ["quokka", "wombat"] {
        assert!(files_holding(saved.home.folder(), word).is_empty(), "{word}");
    }
}

fn check_purge(row: &Row) {
    let saved = Saved::new(row);
    saved.home.call("purge_memory", json!({"id": saved.id, "confirm": true}));
    let left = saved.files_with("quokka");
    assert!(left.is_empty(), "{left:?}");
    let is_it = |line: &Value| line["id"] == saved.id && line["text"] == saved.text;
    assert!(!saved.home.log_lines().iter().any(is_it));
    assert_eq!(saved.ways("purged"), HIDDEN, "once it is purged");
}
