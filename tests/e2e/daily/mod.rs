//! The commands that a person uses every day.

mod config;
mod days;
mod edit;
mod forget;
mod list;
mod terms;
mod why;

use serde_json::json;

use crate::support::{Home, agents::id_of};

/// Saves a rule as the person would, and gives its id.
#[track_caller]
fn rule(home: &Home, text: &str) -> String {
    id_of(&home.json(&["remember", text]))
}

#[track_caller]
fn checkpoint(home: &Home, task: &str, summary: &str) -> String {
    id_of(&home.call("save_checkpoint", json!({ "task": task, "summary": summary })))
}

fn agents_shell(home: &Home) -> Home {
    home.with("CLAUDECODE", "1")
}

/// The id that is printed below the first line with `text` in it.
#[track_caller]
fn printed_id(printed: &str, text: &str) -> String {
    let after = printed.split_once(text).unwrap_or_else(|| panic!("no {text:?} in {printed}")).1;
    after.split_once(" · ").unwrap().1.lines().next().unwrap().to_owned()
}
