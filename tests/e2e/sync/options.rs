//! What `sync init` sets, and what a project's code remote carries.

use std::fs;

use serde_json::{Value, json};

use super::{Remote, sync};
use crate::support::Home;

fn options(home: &Home, url: &str, flags: &[&str]) -> Value {
    let listed = home.json(&[&["sync", "init", url], flags].concat());
    let remote = listed["remotes"].as_array().unwrap().last().unwrap();
    json!([remote["namespaces"], remote["sessions"], remote["encrypted"]])
}

/// A checkout that has pushed one file to `remote`.
fn pushed(home: &Home, remote: &Remote, file: &str) -> Home {
    let checkout = home.at("shop");
    checkout.git(&["init", "--quiet"]);
    checkout.write(file, "content");
    checkout.git(&["add", "."]);
    checkout.git(&["commit", "--quiet", "--message=first"]);
    checkout.git(&["push", "--quiet", remote.url(), "main"]);
    checkout
}

#[test]
fn an_option_stays_until_it_is_turned_off() {
    let (remote, home) = (Remote::new(), Home::new().with("WAYMARK_EXPORT_KEY", "key"));
    let init = |flags: &[&str]| options(&home, remote.url(), flags);
    assert_eq!(init(&["--namespace", "work", "--encrypted"]), json!([["work"], false, true]));
    assert_eq!(init(&["--sessions"]), json!([["work"], true, true]));
    assert_eq!(init(&[]), json!([["work"], true, true]));
    assert_eq!(init(&["--no-sessions", "--no-encrypted"]), json!([["work"], false, false]));
    assert_eq!(init(&["--all-namespaces"]), json!([[], false, false]));
}

#[cfg(unix)]
#[test]
fn another_spelling_of_a_remote_keeps_its_options() {
    let remote = Remote::new();
    let home = remote.join(Home::new(), &["--namespace", "work"]);
    let spelling = format!("file://{}/", remote.url());
    assert_eq!(options(&home, &spelling, &["--sessions"]), json!([["work"], true, false]));
}

#[test]
fn a_projects_code_remote_carries_that_project_alone() {
    let (remote, home) = (Remote::new(), Home::new());
    let shop = pushed(&home, &remote, "README.md");
    shop.git(&["remote", "add", "origin", remote.url()]);
    shop.remember("Deploys go out on Tuesdays.");
    home.at("acme").remember("Acme closes the quokka plant.");
    shop.call("remember", json!({ "text": "I keep a quokka.", "tags": ["global-memory"] }));

    assert!(home.run(&["sync", "init", remote.url()]).ok().contains("only the project shop"));
    assert_eq!(sync(&home)["onlyProjects"], json!(["shop"]));
    assert!(remote.latest().contains("Tuesdays") && !remote.everything().contains("quokka"));

    sync(&remote.join(home, &["--all-projects"]));
    assert!(remote.latest().contains("quokka plant"));
}

#[test]
fn a_remote_with_code_of_no_known_project_gets_nothing_but_one_with_a_readme_gets_all() {
    for (file, sent) in [("main.rs", 0), ("README.md", 1)] {
        let (remote, home) = (Remote::new(), Home::new());
        pushed(&home, &remote, file);
        home.remember("Acme closes the quokka plant.");
        // As 0.1.0 left it, which did not look at the other branches.
        fs::create_dir_all(home.store().join("sync")).unwrap();
        home.write(
            home.store().join("sync/remotes.json"),
            json!([{ "remote": remote.url() }]).to_string(),
        );
        assert_eq!(sync(&home)["sent"], sent, "{file}");
    }
}
