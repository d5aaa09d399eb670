//! Engineering memory. The tests named `example_…` are Codex Memory Server's own examples.

mod rows;
mod scans;
mod turns;

use serde_json::json;

use crate::support::Home;

/// The text of one of the two context tools.
#[track_caller]
fn context(home: &Home, kind: &str) -> String {
    home.call(&format!("get_project_{kind}_context"), json!({}))["context"].as_str().unwrap().into()
}
