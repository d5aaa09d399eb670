//! Agents that use a home, and the days on which they do.

use serde_json::{Value, json};
use waymark_protocol::Timestamp;

use super::{Home, SHIM, Shim, each};

/// A shim with every tool, as this harness.
pub fn agent(home: &Home, harness: &str) -> Shim {
    let mut shim = Shim::spawn(home.command(SHIM).args(["--tools", "all"]));
    shim.initialize(harness);
    shim
}

/// Sets the clock to so many days after the start of 2026, and gives that time in milliseconds.
pub fn set_day(home: &Home, day: f64) -> i64 {
    let time = Timestamp::from_millis(1_767_225_600_000 + (day * 86_400_000.0).round() as i64);
    home.set_clock(&time.to_string());
    time.millis()
}

#[track_caller]
pub fn id_of(record: &Value) -> String {
    record["id"].as_str().unwrap_or_else(|| panic!("no id in {record}")).to_owned()
}

/// The record as an agent in this folder recalls it.
#[track_caller]
pub fn recalled(home: &Home, id: &str) -> Value {
    home.call("recall_memory", json!({ "ids": [id], "includeRecords": true }))["records"][0].clone()
}

/// The texts that an agent bound to this project can see, sorted.
pub fn visible_texts(home: &Home) -> Vec<String> {
    let found = home.shim(&["--project", "."]).call("search_memory", json!({}));
    let mut texts = each(&found["results"], "text");
    texts.sort();
    texts
}
