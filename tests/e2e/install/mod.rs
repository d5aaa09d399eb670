//! `waymark install` and its kin, on the harnesses' files. tests/harnesses runs the harnesses themselves.

mod bound_server;
#[cfg(unix)]
mod by_hand;
mod first_day;
mod more_harnesses;
mod pathmark;
#[cfg(unix)]
mod service;
mod settings_files;
mod status;
mod wiring;

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::Value;

use crate::support::{Home, Ran, files_in};

/// A home whose name needs quoting, and on whose `PATH` there is no harness and no service manager.
fn home() -> Home {
    let home = Home::named("Test O'User");
    home.with("PATH", home.path().join("bin")).at("")
}

fn install(home: &Home, arguments: &[&str]) -> Ran {
    home.run(&[&["install", "--no-model"], arguments].concat())
}

fn text(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path().join(file)).unwrap()
}

fn json_file(home: &Home, file: &str) -> Value {
    serde_json::from_str(&text(home, file)).unwrap()
}

fn toml_file(home: &Home, file: &str) -> toml_edit::DocumentMut {
    text(home, file).parse().unwrap()
}

fn edit_json(home: &Home, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut settings = json_file(home, file);
    edit(&mut settings);
    home.write(file, format!("{settings:#}"));
}

/// Every file outside the store.
fn snapshot(home: &Home) -> BTreeMap<PathBuf, String> {
    let files = files_in(home.path()).into_iter().filter(|file| !file.starts_with(home.store()));
    files.map(|file| (file.clone(), fs::read(file).unwrap().escape_ascii().to_string())).collect()
}
