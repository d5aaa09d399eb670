//! project-memory's own examples, on a projects root that it wrote. Results are JSON rather than lines.

use std::fs;

use serde_json::json;

use crate::projects::{found, read, refusal};
use crate::support::{Home, each, files_in, fixture};

/// Working in the root, `code`.
pub fn root() -> Home {
    let (home, source) = (Home::new().at("code"), fixture("projects-root"));
    for file in files_in(&source) {
        home.write(file.strip_prefix(&source).unwrap(), fs::read(&file).unwrap());
    }
    home.with("PROJECT_MEMORY_ROOT", home.folder())
}

#[test]
fn issues_are_found_by_word_tag_status_and_file() {
    let home = root();
    assert_eq!(found(&home, "cent"), ["ledger-001"]);
    // The original needs the query verbatim, and shows no cause.
    let ranked = home.call("search_issues", json!({"query": "refund cent"}));
    assert_eq!(ranked["issues"][0]["cause"], "Float rounding while splitting tax");
    assert_eq!(found(&home, "sensor-gw-002"), ["sensor-gw-002"]);
    assert_eq!(found(&home, "ebhoo"), ["ledger-002"]);
    let tagged = home.call("search_issues", json!({"tags": ["EXPORT", "performance"]}));
    assert_eq!(each(&tagged["issues"], "id"), ["ledger-003"]);
    assert!(refusal(&home, "search_issues", json!({})).contains("`query`, `tags`"));

    assert_eq!(
        each(&home.call("list_open_issues", json!({}))["issues"], "id"),
        ["ledger-003", "sensor-gw-002"]
    );
    assert_eq!(
        each(&home.call("list_open_issues", json!({"project": "sensor-gw"}))["issues"], "id"),
        ["sensor-gw-002"]
    );

    let about = home.call("find_by_file", json!({"file": "amount.rs"}));
    assert_eq!(each(&about["issues"], "id"), ["ledger-001"]);
    assert_eq!(
        (each(&about["notes"], "date"), each(&about["notes"], "section")),
        (vec!["2026-03-02".into()], vec!["decision".into()])
    );
}

#[test]
fn search_memory_finds_notes_and_global_preferences_without_copying_them() {
    let home = root();
    // A record with its project, where the original prints `ledger:13:`.
    let results = &home.call("search_memory", json!({"query": "CSV"}))["results"];
    assert_eq!(each(results, "text"), ["Exports use CSV because the accountant cannot open JSON."]);
    assert_eq!(
        (&results[0]["project"], &results[0]["source"]),
        (&json!("ledger"), &json!("AGENTS.md"))
    );
    let by_id = home.call("recall_memory", json!({"ids": [results[0]["id"]]}));
    assert!(by_id["context"].as_str().unwrap().contains("Exports use CSV"));
    // The original never sees this one.
    assert_eq!(home.search("linter"), ["Run the linter before every commit."]);
    assert!(!fs::read_to_string(home.log()).unwrap().contains("accountant"));
}

#[test]
fn projects_are_listed_and_the_registry_gains_missing_rows_only() {
    let home = root();
    home.write("node_modules/AGENTS.md", "# no project");
    let projects = &home.call("list_projects", json!({}))["projects"];
    assert_eq!(each(projects, "name"), ["ledger", "sensor-gw"]);
    assert_eq!(
        (&projects[0]["summary"], &projects[0]["openIssues"]),
        (&json!("Double-entry bookkeeping API for small shops."), &json!(1))
    );
    assert_eq!(
        home.call("get_project", json!({"project": "ledger"}))["text"],
        read(&home, "ledger/AGENTS.md").replace('\r', "")
    );
    assert!(
        refusal(&home, "get_project", json!({"project": "nope"})).contains("ledger, sensor-gw")
    );

    let whole = read(&home, "AGENTS.md");
    let without: String =
        whole.split_inclusive('\n').filter(|line| !line.contains("sensor-gw")).collect();
    home.write("AGENTS.md", &without);
    let report = home.call("sync_registry", json!({"apply": false}));
    assert_eq!(
        (&report["missingRows"], &report["staleRows"]),
        (&json!(["sensor-gw"]), &json!(["old-portal"]))
    );
    assert_eq!(read(&home, "AGENTS.md"), without);
    home.call("sync_registry", json!({}));
    assert_eq!(read(&home, "AGENTS.md"), whole);

    home.write("AGENTS.md", "# No table\n");
    assert!(refusal(&home, "sync_registry", json!({})).contains("has no registry"));
}

#[test]
fn an_initiative_is_found_by_any_spelling() {
    let page =
        root().call("get_initiative", json!({"project": "ledger", "codename": "fast export"}));
    assert_eq!(
        (&page["title"], &page["slug"], &page["done"], &page["total"]),
        (&json!("FastExport"), &json!("fast-export"), &json!(1), &json!(3))
    );
}

#[test]
fn a_subfolder_writes_to_its_project_and_a_bound_shim_sees_no_other() {
    let home = root();
    home.at("code/ledger/src")
        .call("append_learning", json!({"text": "Vacuum before the import."}));
    assert!(read(&home, "ledger/AGENTS.md").contains("(things that bit us)\n- 20"));
    assert!(
        read(&home, "ledger/AGENTS.md")
            .contains(": Vacuum before the import.\n- 2026-03-03: The test")
    );

    let mut bound = home.shim(&["--tools", "projects", "--project", "sensor-gw"]);
    assert_eq!(each(&bound.call("list_open_issues", json!({}))["issues"], "id"), ["sensor-gw-002"]);
    assert_eq!(each(&bound.call("list_projects", json!({}))["projects"], "name"), ["sensor-gw"]);
    assert_eq!(bound.call("search_memory", json!({"query": "CSV"}))["results"], json!([]));
    assert!(bound.try_call("resolve_issue", json!({"id": "ledger-003", "fix": "x"})).is_err());
    for project in [json!("ledger"), json!(home.folder().join("ledger"))] {
        assert_eq!(
            bound.try_call("get_project", json!({ "project": project })).unwrap_err()["code"],
            "forbidden"
        );
    }
}

#[test]
fn a_prompt_recalls_its_own_projects_entries_and_another_projects_only_if_asked() {
    let home = root();
    let recalled = |home: &Home, prompt: &str| {
        let session = waymark_protocol::ids::random_hex(4).unwrap();
        crate::hooks::Session::new(home, "claude-code", &session).prompt(prompt)
    };
    let (ledger, other) = (home.at("code/ledger"), home.at("code/sensor-gw"));
    let prompt = "why is the webhook signature rejected";
    // The original adds the learning that shares only "webhook"; one word is too little for the gate.
    let context = recalled(&ledger, prompt);
    assert!(
        context.contains("ledger-002") && context.contains("Fix: Verify against the raw body"),
        "{context}"
    );
    assert_eq!(recalled(&ledger, "fix the error"), "");

    // The original does this by default.
    assert_eq!(recalled(&other, prompt), "");
    let context = recalled(&other.with("WAYMARK_CROSS_PROJECT_RECALL", "on"), prompt);
    assert!(
        context.contains("in ledger, id ledger-002") && !context.contains("migrated"),
        "{context}"
    );
}
