//! The first scan of a project, and the index of its shared documents.

use std::fs;

use serde_json::json;

use super::context;
use crate::{
    hooks::Session,
    support::{Home, each, files_holding, wait_until},
};

#[test]
fn the_profile_names_each_kind_of_project() {
    let home = Home::new();
    type Files = &'static [(&'static str, &'static str)];
    let trees: [(Files, &[&str]); 6] = [
        (
            &[
                ("Cargo.toml", ""),
                ("src/bin/tool.rs", "fn main() {}"),
                ("site/package.json", "{}"),
                ("target/CACHEDIR.TAG", ""),
                ("target/main.rs", ""),
            ],
            &[
                "project_type: Rust\n- build_system: Cargo\n- scanned_files: 3",
                "Entry Files\n- src/bin/tool.rs\n#",
                "- cargo test",
            ],
        ),
        (
            &[
                ("go.mod", ""),
                ("Makefile", "vet test: all\n"),
                ("cmd/api/main.go", ""),
                ("db/db_test.go", ""),
                ("vendor/x/main.go", ""),
            ],
            &[
                "project_type: Go",
                "Entry Files\n- cmd/api/main.go\n#",
                "- go test ./...\n- make test",
                "overwrite: vendor.",
            ],
        ),
        (
            &[
                ("pom.xml", ""),
                (
                    "src/main/java/com/example/App.java",
                    "    public static void main(String[] a) {}",
                ),
                ("src/test/java/AppTest.java", ""),
            ],
            &[
                "project_type: Java\n- build_system: Maven",
                "- src/main/java/com/example/App.java",
                "- mvn test",
            ],
        ),
        (
            &[
                ("CMakeLists.txt", ""),
                ("sdkconfig", ""),
                ("main/gw.c", "void app_main(void)"),
                ("components/lcd_driver/lcd.c", ""),
                ("partitions.csv", ""),
            ],
            &[
                "project_type: ESP-IDF",
                "- main/gw.c",
                "Driver Directories\n- components/lcd_driver",
                "- partitions.csv",
                "- idf.py flash",
                "No way to test",
            ],
        ),
        (
            &[
                ("pyproject.toml", "[tool.pytest]"),
                (".gitignore", "\u{FEFF}gen/\r\n*.c\r\n"),
                ("app/__main__.py", ""),
                ("gen/a.py", ""),
                ("main.c", ""),
                ("tests/test_a.py", ""),
            ],
            &[
                "project_type: Python",
                "scanned_files: 4",
                "Entry Files\n- app/__main__.py\n#",
                "- pytest",
            ],
        ),
        (&[("notes.txt", "")], &["project_type: unknown", "No build system"]),
    ];
    for (index, (files, expected)) in trees.into_iter().enumerate() {
        let project = home.at(format!("tree{index}"));
        files.iter().for_each(|(path, content)| drop(project.write(path, content)));
        let profile = context(&project, "memory");
        assert!(expected.iter().all(|part| profile.contains(part)), "{profile}");
    }
}

#[test]
fn the_profile_is_written_only_when_the_project_has_changed() {
    let home = Home::new();
    home.write("index.js", "");
    assert_eq!(context(&home, "memory"), context(&home, "memory"));
    assert_eq!(home.log_lines().len(), 1);
    home.write("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    assert!(context(&home, "memory").contains("npm test (mocha)"));
    assert_eq!(home.log_lines().len(), 2);
}

#[test]
fn a_prompt_leaves_scans_to_the_background_and_a_huge_folder_hides_no_source() {
    let home = Home::new();
    (0..1100).for_each(|number| drop(home.write(format!("data/{number}.bin"), "")));
    home.write("src/deep/main.rs", "");
    home.at("shared").write("widget.pdf", "");
    fs::rename(home.folder(), home.path().join("widget")).unwrap();
    let project = home
        .at("widget")
        .with("CODEX_PROJECT_CONTEXT_HOOK_MODE", "full")
        .with("CODEX_PROJECT_RESOURCE_ROOTS", home.path().join("shared"));
    Session::new(&project, "codex", "s").prompt("Carry on with the parser");
    wait_until("both scans are saved", || {
        ["widget.pdf", "src/deep/main.rs"]
            .iter()
            .all(|text| files_holding(&home.store(), text).contains(&home.log()))
    });
    assert!(context(&project, "memory").contains("scan_truncated: true"));
}

#[test]
fn example_resources_are_scored_by_name_and_type() {
    let home = Home::new();
    let (project, shared) = (home.at("code/sensor_gw"), home.at("shared"));
    let refresh = |arguments| project.call("refresh_project_resources", arguments);
    assert!(refresh(json!({}))["reason"].as_str().unwrap().contains("no resource roots"));
    home.write(
        home.path().join(".codex/memories/project_resource_roots.json"),
        json!({"roots": [shared.folder()]}).to_string(),
    );
    for file in [
        "boards/sensor-gw.net",
        "sensor-gw/manual.pdf",
        "home/code/other.pdf",
        "parts/Relay data.pdf",
    ] {
        shared.write(file, "confidential content");
    }
    let scan = refresh(json!({}));
    assert_eq!(
        (&scan["indexed"], &scan["scanned_files"], &scan["aliases"]),
        (&json!(2), &json!(4), &json!(["sensorgw"]))
    );
    let listed = || {
        let resources = project.call("list_project_resources", json!({}))["resources"]
            .as_array()
            .unwrap()
            .clone();
        Vec::from_iter(resources.iter().map(|found| {
            format!(
                "{} {} {}",
                found["match_score"],
                found["resource_type"].as_str().unwrap(),
                found["exists_now"]
            )
        }))
    };
    assert_eq!(listed(), ["165 eda_netlist 1", "110 pdf 1"]);
    assert_eq!(refresh(json!({}))["scanned"], false);

    // The original marks all that a capped scan did not reach as gone.
    assert_eq!(refresh(json!({"force": true, "max_files": 1}))["truncated"], true);
    assert_eq!(
        (listed(), home.log_lines().len()),
        (vec!["165 eda_netlist 1".into(), "110 pdf 1".into()], 2)
    );
    fs::remove_file(shared.folder().join("boards/sensor-gw.net")).unwrap();
    refresh(json!({"force": true}));
    Session::new(&project, "codex", "s")
        .stop(&format!("See {}, page 2.", shared.folder().join("parts/Relay data.pdf").display()));
    assert_eq!(listed(), ["210 pdf 1", "110 pdf 1", "165 eda_netlist 0"]);
    assert_eq!(
        each(
            &project.call("list_project_resources", json!({"query": "relay"}))["resources"],
            "matched_alias"
        ),
        ["mentioned_in_turn"]
    );
    assert_eq!(files_holding(&home.store(), "confidential").len(), 0);
}
