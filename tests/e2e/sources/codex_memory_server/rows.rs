//! Facts, commands, interfaces, pins and troubleshooting cases.

use serde_json::json;

use super::context;
use crate::support::{Home, each};

#[test]
fn example_every_subfolder_has_the_projects_slug() {
    let project = Home::new().at("sensor_gw");
    project.git(&["init"]);
    let from_root = project.call("list_project_facts", json!({}));
    let from_below = project
        .at("other")
        .call("list_project_facts", json!({"cwd": project.at("sensor_gw/main").folder()}));
    let slug = from_root["slug"].as_str().unwrap();
    assert!(slug.starts_with("sensor-gw-") && slug.len() == 20, "{slug}");
    assert_eq!(
        (&from_below["ok"], &from_below["slug"], &from_below["project_root"]),
        (&json!(true), &json!(slug), &json!(project.folder()))
    );
    assert_eq!(each(&from_root["facts"], "fact_key"), ["code", "memory_slug", "root"]);

    context(&project, "memory");
    assert_eq!(each(&project.call("list_memory_projects", json!({}))["projects"], "slug"), [slug]);
}

#[test]
fn example_a_fact_saved_twice_is_one_row() {
    let home = Home::new();
    home.set_clock("2026-03-01T00:00:00Z");
    let first = home.call("upsert_project_fact", json!({"category": "hardware", "key": "chip", "value": "ESP32", "verified": true, "notes": "From the BOM"}));
    home.set_clock("2026-03-02T00:00:00Z");
    let second = home.call(
        "upsert_project_fact",
        json!({"category": "hardware", "key": "chip", "value": " ESP32-S3\n rev 2"}),
    );
    let facts = home.call("list_project_facts", json!({"category": "hardware"}));
    assert_eq!(each(&facts["facts"], "fact_value"), ["ESP32-S3 rev 2"]);
    let fact = &facts["facts"][0];
    assert_eq!(fact["created_at"], first["fact"]["created_at"]);
    // The original blanks what is left out, keeps no history, and can delete nothing.
    assert_eq!(
        (&fact["notes"], &fact["verified"], &fact["confidence"]),
        (&json!("From the BOM"), &json!(1), &json!("manual"))
    );
    assert!(second["warnings"][0].as_str().unwrap().contains("still marked verified"));
    assert_eq!(
        home.call("show_memory", json!({"id": fact["id"]}))["record"]["history"][0]["facet"]["data"]
            ["fact_value"],
        "ESP32"
    );
    assert_eq!(home.search("which chip").len(), 1);
    home.call("delete_memory", json!({"id": fact["id"]}));
    assert_eq!(home.call("list_project_facts", json!({"query": "esp32"}))["facts"], json!([]));
}

#[test]
fn an_upsert_answers_with_its_own_row_and_repeating_it_writes_nothing() {
    let home = Home::new();
    let save = |key: &str| {
        home.call("upsert_project_fact", json!({"category": "uart", "key": key, "value": "9600"}))
    };
    save("alt_baud");
    assert_eq!(save("baud")["fact"]["fact_key"], "baud");
    save("baud");
    assert_eq!(home.log_lines().len(), 2);
    let long = home.try_call(
        "upsert_project_fact",
        json!({"category": "a", "key": "b", "value": "x".repeat(2001)}),
    );
    assert!(long.unwrap_err()["message"].as_str().unwrap().contains("limit of 2000"));
}

#[test]
fn example_actions_are_kept_for_each_device_and_never_run() {
    let home = Home::new();
    let save = |action: &str, command, device: &str| {
        home.try_call(
            "upsert_project_action_config",
            json!({"action": action, "command": command, "device_id": device, "action_cwd": "fw"}),
        )
    };
    for (action, device) in [("flash", "b"), ("flash", "a"), ("build", ""), ("flash", "a")] {
        assert_eq!(
            save(action, json!(["touch", "ran"]), device).unwrap()["action_config"]["cwd"],
            "fw"
        );
    }
    assert_eq!(
        each(&home.call("list_project_action_configs", json!({}))["actions"], "action"),
        ["build", "flash", "flash"]
    );
    assert_eq!(
        each(
            &home.call("list_project_action_configs", json!({"action": "flash"}))["actions"],
            "device_id"
        ),
        ["a", "b"]
    );
    for refused in [
        save("deploy", json!(["x"]), ""),
        save("flash", json!([]), ""),
        save("flash", json!([" "]), ""),
    ] {
        assert_eq!(refused.unwrap_err()["code"], "invalid_input");
    }
    assert_eq!(crate::support::files_in(home.folder()).len(), 0);
}

#[test]
fn a_moved_signal_has_one_row_and_a_shared_pin_is_warned_of() {
    let home = Home::new();
    let pin = |peripheral: &str, signal: &str, gpio: &str| {
        home.call(
            "upsert_project_pin",
            json!({"peripheral": peripheral, "signal": signal, "gpio": gpio}),
        )["warnings"]
            .clone()
    };
    assert_eq!(pin("uart1", "tx", "GPIO04"), json!(null));
    assert!(
        pin("led", "red", "io4")[0].as_str().unwrap().starts_with("led red and uart1 tx share pin")
    );
    assert!(context(&home, "engineering").contains("share pin"));
    assert_eq!(pin("led", "red", "GPIO5"), json!(null));
    assert_eq!(
        each(&home.call("list_project_pin_map", json!({}))["pins"], "gpio"),
        ["GPIO5", "GPIO04"]
    );
    assert_eq!(
        each(&home.call("list_project_pin_map", json!({"query": "TX uart"}))["pins"], "signal"),
        ["tx"]
    );
}

#[test]
fn a_short_context_keeps_its_closing_tag_and_something_of_every_section() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "engineering"]);
    shim.call(
        "upsert_project_fact",
        json!({"category": "z", "key": "checked", "value": "<b>yes</b>", "verified": true}),
    );
    for number in 0..25 {
        shim.call(
            "upsert_project_fact",
            json!({"category": "a", "key": number, "value": "\"long\" ".repeat(60)}),
        );
    }
    shim.call(
        "upsert_project_interface",
        json!({"name": "hmi", "baud_rate": 115_200, "settings": {"parity": "none"}}),
    );
    shim.call(
        "update_project_progress",
        json!({"status": "going", "summary": "Ported the driver"}),
    );
    for max_chars in [900, 50_000] {
        let result =
            shim.call("get_project_engineering_context", json!({ "max_chars": max_chars }));
        let text = result["context"].as_str().unwrap();
        assert!(
            text.chars().count() <= max_chars
                && text.ends_with(" left out)\n</codex_project_engineering_context>"),
            "{text}"
        );
        assert!(
            ["&lt;b&gt;yes", "baud 115200", "Ported the driver"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
        assert_eq!(result["truncated"], true);
    }
    assert_eq!(
        shim.call("list_project_interfaces", json!({"query": "hmi"}))["interfaces"][0]["settings"],
        json!({"parity": "none"})
    );
    assert_eq!(
        each(&shim.call("search_project_memory", json!({"query": "hmi parity"}))["hits"], "source"),
        ["interface"]
    );
}

#[test]
fn example_a_case_needs_two_keywords_and_users_add_their_own() {
    let home = Home::new();
    let matches = |query: &str| {
        home.call("search_troubleshooting_memory", json!({ "query": query }))["matches"].clone()
    };
    let matched = matches("serial HMI crc mismatch");
    assert_eq!(
        (&matched[0]["score"], &matched[0]["matched_keywords"]),
        (&json!(5), &json!(["crc", "serial hmi"]))
    );
    assert_eq!([matches("crc"), matches("a snack on the i2c bus")], [json!([]), json!([])]);

    assert_eq!(
        each(&home.call("list_troubleshooting_memory_cases", json!({}))["cases"], "title").len(),
        7
    );
    let case = json!({"symptom": "Zigbee joins fail", "fix": "Open the network", "keywords": ["Zigbee", "join"], "tags": ["global-memory"]});
    home.at("other").call("log_issue", case);
    assert_eq!(each(&matches("the zigbee bulb will not join"), "reminder"), ["Open the network"]);
    assert_eq!(
        home.call("list_troubleshooting_memory_cases", json!({}))["cases"][7]["keywords"],
        json!(["zigbee", "join"])
    );
}
