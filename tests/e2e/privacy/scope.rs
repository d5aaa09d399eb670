//! Projects and namespaces.

use serde_json::json;

#[cfg(unix)]
use crate::support::repository::checkout;
use crate::support::{Home, agents::visible_texts, each};

#[cfg(unix)]
fn project(home: &Home) -> serde_json::Value {
    home.call("get_config", json!({}))["project"]["id"].clone()
}

#[test]
#[cfg(unix)]
fn subfolders_worktrees_and_clones_are_one_project_and_namesakes_are_not() {
    let home = Home::new();
    let shop = checkout(&home, "red/shop", None);
    shop.remember("from before there was a remote");
    let id = project(&shop);
    shop.git(&["remote", "add", "origin", "git@example.com:red/shop.git"]);
    shop.git(&["worktree", "add", "../shop-fix", "-b", "fix"]);
    let saved = home.at("red/shop-fix").call("remember", json!({"text": "from the worktree"}));
    assert_eq!((&saved["project"], &saved["origin"]["branch"]), (&json!("shop"), &json!("fix")));

    let clone = checkout(&home, "elsewhere/copy", Some("https://example.com/red/shop"));
    for same in [&shop, &home.at("red/shop/ui"), &home.at("red/shop-fix"), &clone] {
        assert_eq!(project(same), id, "{}", same.folder().display());
    }
    assert_eq!(visible_texts(&clone).len(), 2);
    assert_eq!(
        visible_texts(&checkout(&home, "blue/shop", Some("git@example.com:blue/shop.git"))),
        [""; 0]
    );
}

#[test]
#[cfg(unix)]
fn the_home_folder_is_no_project_even_as_a_repository() {
    let home = Home::new();
    let top = checkout(&home, "", None);
    assert_eq!(top.call("remember", json!({"text": "x"})).get("project"), None);
    assert_ne!(project(&home.at("one")), project(&home.at("two")));
}

#[test]
fn a_write_goes_to_the_callers_project_unless_it_names_another_or_is_global() {
    let home = Home::new();
    let (web, api) = (home.at("web"), home.at("api"));
    api.remember("deploy api");
    web.remember("deploy web");
    web.call("remember", json!({"text": "deploy api from afar", "tags": ["project:api"]}));
    web.call("remember", json!({"text": "deploy anything", "tags": ["global-memory"]}));
    assert_eq!(visible_texts(&api), ["deploy anything", "deploy api", "deploy api from afar"]);
    assert_eq!((web.search("deploy").len(), &*web.search("deploy")[0]), (4, "deploy web"));
    assert_eq!(api.search("deploy")[0], "deploy api");
}

#[test]
fn a_pathmark_tag_belongs_to_the_project_of_that_name_while_there_is_just_one() {
    let home = Home::new();
    let time = "2026-01-01T00:00:00.000Z";
    let line = json!({"id": "a", "kind": "memory", "text": "old", "tags": ["project:web"], "source": "mcp", "createdAt": time, "updatedAt": time});
    home.write(home.log(), line.to_string());
    let (red, blue) = (home.at("red/web"), home.at("blue/web"));
    red.remember("red");
    assert_eq!(
        (visible_texts(&red), visible_texts(&blue).len()),
        (vec!["old".to_owned(), "red".into()], 0)
    );
    blue.remember("blue");
    assert_eq!(visible_texts(&red), ["red"]);
}

#[test]
fn link_and_split_correct_a_project_and_survive_a_rebuild() {
    let home = Home::new();
    let (old, new) = (home.at("old"), home.at("new"));
    old.remember("one");
    new.remember("two");
    assert!(
        new.run(&["project", "link", "nowhere"]).failure().contains("no project called nowhere")
    );
    assert_eq!(new.json(&["project", "link", "../old"])["project"]["name"], "old");
    new.remember("three");
    assert_eq!(visible_texts(&old), ["one", "three", "two"]);

    new.run(&["project", "split"]).ok();
    let index = home.json(&["doctor"])["indexFile"].clone();
    home.stop_daemon();
    std::fs::remove_file(index.as_str().unwrap()).unwrap();
    assert_eq!(
        (visible_texts(&old), visible_texts(&new)),
        (vec!["one".to_owned()], vec!["three".to_owned(), "two".into()])
    );
}

#[test]
fn a_read_with_a_namespace_sees_only_that_one() {
    let home = Home::new();
    let work = home.with("PATHMARK_NAMESPACE", "Работа 2026");
    let id = work.remember("plan work");
    home.call("remember", json!({"text": "plan home", "namespace": "дом"}));
    home.remember("plan plain");
    assert_eq!((work.search("plan"), home.search("plan").len()), (vec!["plan work".to_owned()], 3));
    assert!(
        home.json(&["show", &id])["tags"]
            .as_array()
            .unwrap()
            .contains(&json!("namespace:работа-2026"))
    );
    let found = work.call("search_memory", json!({"query": "plan", "namespace": "ДОМ"}));
    assert_eq!(each(&found["results"], "text"), ["plan home"]);
    assert_eq!(
        home.call("recall_memory", json!({"ids": [id], "namespace": "дом"}))["usedMemories"],
        json!([])
    );
    assert!(home.try_call("search_memory", json!({"namespace": "?!"})).is_err());
}
