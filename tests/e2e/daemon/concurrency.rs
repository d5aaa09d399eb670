//! Many writers, and a daemon that dies under them.

use std::{
    collections::HashSet,
    sync::{
        Barrier,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    thread,
};

use serde_json::json;

use crate::support::{Home, kill, wait_until};

fn logged(home: &Home, field: &str) -> Vec<String> {
    home.log_lines().iter().map(|line| line[field].as_str().unwrap().to_owned()).collect()
}

fn daemon_starts(home: &Home) -> usize {
    home.run(&["daemon", "logs", "-n", "10000"]).ok().matches(" ready ").count()
}

#[test]
fn sixteen_shims_on_an_empty_store_save_everything_through_one_daemon() {
    let (home, together) = (Home::new(), Barrier::new(16));
    thread::scope(|scope| {
        for agent in 0..16 {
            let (home, together) = (&home, &together);
            scope.spawn(move || {
                let mut shim = home.shim(&["--tools", "core"]);
                together.wait();
                for note in 0..100 {
                    let saved = shim
                        .call("remember", json!({"text": format!("agent {agent} note {note}")}));
                    if note % 25 == 0 {
                        let seen = shim.call("recall_memory", json!({"ids": [saved["id"]]}));
                        assert_eq!(seen["usedMemories"][0]["id"], saved["id"]);
                    }
                }
            });
        }
    });
    assert_eq!(home.json(&["daemon", "status"])["records"], 1600);
    let texts = logged(&home, "text");
    assert_eq!((texts.len(), texts.iter().collect::<HashSet<_>>().len()), (1600, 1600));
    assert_eq!(daemon_starts(&home), 1);
}

#[test]
fn every_acknowledged_write_survives_twenty_kills_exactly_once() {
    let home = Home::new();
    let (acknowledged, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
    // Each writer supersedes its own last note: a batch of two lines, which saving twice would fail.
    let write = |agent: usize| {
        let mut shim = home.shim(&["--tools", "core"]);
        let mut texts = vec![format!("agent {agent} note 0")];
        let mut id = shim.call("remember", json!({"text": texts[0]}))["id"].clone();
        while !is_over.load(Ordering::SeqCst) {
            texts.push(format!("agent {agent} note {}", texts.len()));
            let result = shim.call("supersede_memory", json!({"id": id, "text": texts.last()}));
            id = result["replacement"]["id"].clone();
            acknowledged.fetch_add(1, Ordering::SeqCst);
        }
        texts
    };
    let written: Vec<Vec<String>> = thread::scope(|scope| {
        let writers: Vec<_> = (0..4).map(|agent| scope.spawn(move || write(agent))).collect();
        for kills in 0..=20 {
            let before = acknowledged.load(Ordering::SeqCst);
            wait_until("writes go through", || {
                acknowledged.load(Ordering::SeqCst) > before + 8
                    || writers.iter().any(|writer| writer.is_finished())
            });
            if kills < 20 {
                kill(
                    std::fs::read_to_string(home.store().join("daemon.pid"))
                        .unwrap()
                        .parse()
                        .unwrap(),
                );
            }
        }
        is_over.store(true, Ordering::SeqCst);
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });

    let first_lines = home.log_lines().into_iter().filter(|line| line.get("deletedAt").is_none());
    let mut saved: Vec<String> =
        first_lines.map(|line| line["text"].as_str().unwrap().into()).collect();
    let mut expected = written.concat();
    saved.sort();
    expected.sort();
    assert_eq!(saved, expected);
    let doctor = home.json(&["doctor"]);
    assert_eq!(
        (&doctor["activeRecords"], &doctor["totalRecords"]),
        (&json!(4), &json!(expected.len()))
    );
    assert_eq!(daemon_starts(&home), 21);
}

#[cfg(unix)]
#[test]
fn a_resend_gets_the_first_answer_and_saves_nothing() {
    use crate::support::http::post;
    let home = Home::new();
    let id = home.remember("one");
    let supersede = json!({"id": id, "text": "two"}).to_string();
    let first = post(&home, "supersede_memory", &["Idempotency-Key: k"], &supersede);
    home.call("update_memory", json!({"id": first.1["replacement"]["id"], "text": "three"}));
    home.stop_daemon();
    std::fs::remove_file(home.json(&["doctor"])["indexFile"].as_str().unwrap()).unwrap();
    home.stop_daemon();

    assert_eq!(post(&home, "supersede_memory", &["Idempotency-Key: k"], &supersede), first);
    assert_eq!(logged(&home, "text"), ["one", "two", "one", "three"]);
    let (status, _) = post(&home, "remember", &["Idempotency-Key: k"], r#"{"text":"other"}"#);
    assert_eq!((status, home.search("other").len()), (200, 1));
}
