//! Initiatives and the work log.

use serde_json::json;

use super::{log, opted_in, read, refusal};
use crate::sources::project_memory;
use crate::support::{Home, each};

#[test]
fn an_initiative_is_the_same_page_in_a_file_and_in_the_store() {
    let home = Home::new();
    let with_files = opted_in(&home, "shop");
    let page = "# FastExport\n\n- Status: paused\n- Started: 2026-03-03\n- Updated: 2026-03-04\n\n## Plan\nStream it.\n\\## Todos\n\n\
        ## Todos\n- [ ] Measure\n- [x] Add a cursor\n- [ ] Stream rows\n\n## Progress log\n- 2026-03-04: Cursor merged.\n- 2026-03-03: started";
    for project in [&home, &with_files] {
        project.set_clock("2026-03-03T10:00:00Z");
        let start = json!({"codename": "FastExport", "plan": "Stream it.\n## Todos", "todos": ["Add a cursor", "Stream rows"]});
        assert_eq!(project.call("start_initiative", start)["created"], true);
        assert_eq!(
            project.call("start_initiative", json!({"codename": "fast export", "plan": "Other"}))["created"],
            false
        );
        project.set_clock("2026-03-04T10:00:00Z");
        let update = json!({"codename": "export", "progress": "Cursor merged.", "add_todos": ["Measure"], "complete_todos": ["CURSOR", "nope"], "status": "paused"});
        for _resend in 0..2 {
            let updated = project.call("update_initiative", update.clone());
            assert_eq!(
                (updated["text"].as_str().unwrap().trim_end(), &updated["unmatched"]),
                (page, &json!(["nope"]))
            );
        }
        assert!(
            refusal(project, "get_initiative", json!({"codename": "other"}))
                .contains("fast-export")
        );
    }
    assert_eq!(read(&with_files, "initiatives/fast-export.md").trim_end(), page);
    let pointer = "- **FastExport** (paused, updated 2026-03-04) — [initiatives/fast-export.md](initiatives/fast-export.md)\n";
    assert!(read(&with_files, "AGENTS.md").ends_with(&format!("## Active Initiatives\n{pointer}")));

    with_files.call("update_initiative", json!({"codename": "FastExport", "status": "done"}));
    assert!(!read(&with_files, "AGENTS.md").contains("FastExport"));
    assert_eq!(
        each(&home.call("list_initiatives", json!({"status": "done"}))["initiatives"], "project"),
        ["shop"]
    );
}

#[test]
fn a_day_gathers_commits_uncommitted_work_and_notes_for_the_next_standup() {
    let home = Home::new().with("TZ", "UTC").with("GIT_COMMITTER_DATE", "2026-03-03T12:00:00Z");
    home.set_clock("2026-03-03T09:00:00Z");
    home.git(&["init"]);
    assert_eq!(home.call("check_in", json!({}))["standup"], json!(null));
    home.git(&["commit", "--allow-empty", "-m", "Frist"]);
    home.git(&["commit", "--allow-empty", "--amend", "-m", "First: a start"]);
    home.write("draft.txt", "x");
    let issue = log(&home, json!({"symptom": "Export is slow"}));
    home.set_clock("2026-03-03T17:30:00Z");

    let mut shim = home.shim(&["--tools", "projects"]);
    let day = shim.call("check_out", json!({}));
    assert_eq!(
        day["segments"],
        json!([{"in": "2026-03-03T09:00:00+00:00", "out": "2026-03-03T17:30:00+00:00"}])
    );
    assert_eq!(each(&day["harvest"]["commits"], "msg"), ["First: a start"]);
    assert_eq!(
        day["harvest"]["wip"],
        json!([{"project": "project", "files": 1, "branch": "main"}])
    );
    assert_eq!(
        each(&day["harvest"]["memory"], "text"),
        [format!("[{issue}] (open) Export is slow")]
    );
    shim.call("check_out", json!({"summary": "- Began the export"}));

    home.set_clock("2026-03-05T09:00:00Z");
    let morning = home.call("check_in", json!({}));
    assert_eq!(
        (&morning["standup"]["summary"], each(&morning["openIssues"], "id")),
        (&json!("- Began the export"), vec![issue])
    );
    assert!(
        home.run(&["project", "standup"])
            .ok()
            .starts_with("2026-03-03\n- Began the export\nproject: ")
    );

    home.set_clock("2026-03-06T09:00:00Z");
    let forgotten = &home.call("check_in", json!({}))["standup"];
    assert_eq!(
        (&forgotten["segments"][0]["out"], &forgotten["reconstructed"]),
        (&json!("2026-03-05T23:59:59+00:00"), &json!(true))
    );
}

#[test]
fn below_a_projects_root_the_work_log_is_its_files_and_old_days_go() {
    let home = project_memory::root().with("TZ", "UTC").with("WORKLOG_KEEP_DAYS", "2");
    home.set_clock("2026-03-04T08:00:00Z");
    let morning = home.call("check_in", json!({}));
    assert_eq!(
        morning["standup"]["summary"],
        "- Fixed webhook verification\n- Began streaming exports"
    );
    assert_eq!(
        (each(&morning["openInitiatives"], "title"), each(&morning["openIssues"], "id").len()),
        (vec!["FastExport".into()], 2)
    );

    home.set_clock("2026-03-06T18:00:00Z");
    let day = home.call("check_out", json!({}));
    assert_eq!(
        (&day["segments"][0]["in"], &day["segments"][0]["implicit"]),
        (&json!("2026-03-06T00:00:00+00:00"), &json!(true))
    );
    home.call("check_in", json!({}));
    let kept = ["03", "04", "06"]
        .map(|day| home.folder().join(format!(".worklog/2026-03-{day}.json")).exists());
    assert_eq!(kept, [false, true, true]);
}

#[test]
fn a_damaged_day_of_the_work_log_is_named_and_not_taken_for_a_day_off() {
    let home = project_memory::root();
    home.write(".worklog/2026-03-03.json", "{\"summary\": ");
    let refusal = home.try_call("get_standup", json!({"date": "2026-03-03"})).unwrap_err();
    assert!(refusal["hint"].as_str().unwrap().contains("2026-03-03.json"), "{refusal}");
}
