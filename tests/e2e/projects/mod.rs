//! The issue log and project notes, in the store and in a project's own files.

mod files;
mod git_layouts;
mod identity;
mod issues;
mod plans;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, each};

/// A git repository that has opted in.
fn opted_in(home: &Home, name: &str) -> Home {
    let project = home.at(name);
    project.git(&["init"]);
    project.run(&["project", "init"]).ok();
    project
}

pub fn read(project: &Home, file: &str) -> String {
    fs::read_to_string(project.folder().join(file)).unwrap()
}

#[track_caller]
fn log(home: &Home, issue: Value) -> String {
    home.call("log_issue", issue)["id"].as_str().unwrap().into()
}

/// The ids of the issues that a search finds.
#[track_caller]
pub fn found(home: &Home, query: &str) -> Vec<String> {
    each(&home.call("search_issues", json!({ "query": query }))["issues"], "id")
}

#[track_caller]
pub fn refusal(home: &Home, tool: &str, arguments: Value) -> String {
    let error = home.try_call(tool, arguments).unwrap_err();
    format!("{} ({})", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap())
}
