//! Installing the embedding model, and searching with it.
//!
//! The ignored tests need the model's files in the folder that `WAYMARK_TEST_MODEL` names.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::{
    search::ranking::{holding, injectable, injected},
    support::{Home, each, wait_until},
};

/// What one vector takes in the cache.
const ENTRY_BYTES: u64 = 400;
const NOTES: [&str; 3] = [
    "The compiler ran out of RAM on the build server",
    "Customers are charged on the first of each month",
    "Our office cat is called Biscuit",
];

fn model_files() -> PathBuf {
    std::env::var_os("WAYMARK_TEST_MODEL").expect("set WAYMARK_TEST_MODEL").into()
}

fn install(home: &Home) -> Value {
    let installed = home.json(&["model", "install", "--from", model_files().to_str().unwrap()]);
    wait_for_vectors(home);
    installed
}

fn wait_for_vectors(home: &Home) {
    wait_until("all is embedded", || home.json(&["daemon", "start"])["pendingEmbeddings"] == 0);
}

fn cache(home: &Home) -> PathBuf {
    home.store().join("memory.vectors.1.bin")
}

fn cached_vectors(home: &Home) -> u64 {
    fs::metadata(cache(home)).unwrap().len() / ENTRY_BYTES
}

/// A server on loopback that gives one reply to the first request, and its address.
fn hub(reply: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(reply.as_bytes()).unwrap();
    });
    address
}

#[test]
fn a_failed_download_installs_nothing_and_says_what_to_do() {
    for (reply, cause) in [
        ("HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nsign in", "checksum"),
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 711661\r\n\r\n{", "cannot download"),
        ("", "cannot download"),
    ] {
        let home = Home::new().with("HF_ENDPOINT", hub(reply));
        let error = home.run(&["model", "install"]).failure();
        assert!(error.contains(cause) && error.contains("--from"), "{error}");
        assert!(!home.store().join("model").exists());
    }
}

#[test]
fn a_folder_without_the_right_files_is_refused() {
    let home = Home::new();
    assert!(
        home.run(&["model", "install", "--from", "."])
            .failure()
            .contains("there is no tokenizer.json")
    );
    home.write("tokenizer.json", "{}");
    assert!(
        home.run(&["model", "install", "--from", "."])
            .failure()
            .contains("does not match its checksum")
    );
    assert_eq!(home.json(&["model", "remove"])["changed"], false);
}

#[test]
fn a_damaged_model_leaves_search_by_keywords() {
    let home = holding(NOTES);
    for name in ["tokenizer.json", "model_quantized.onnx"] {
        home.write(home.store().join("model").join(name), "damaged");
    }
    assert_eq!(home.search("cat"), [NOTES[2]]);
    wait_for_vectors(&home);
    assert_eq!(each(&home.call("doctor_memory", json!({}))["problems"], "kind"), ["model"]);
}

#[test]
#[ignore = "needs the model"]
fn a_running_daemon_finds_by_meaning_from_install_to_removal() {
    let home = holding(NOTES);
    assert!(home.search("billing schedule").is_empty());
    assert_eq!(install(&home)["changed"], true);
    assert_eq!(home.search("billing schedule"), [NOTES[1]]);
    assert_eq!(install(&home)["changed"], false);

    let id = home.remember("Dogs must stay outside");
    wait_for_vectors(&home);
    assert_eq!(home.search("are puppies allowed indoors")[0], "Dogs must stay outside");
    home.call("delete_memory", json!({ "id": id }));
    assert!(!home.search("are puppies allowed indoors").contains(&"Dogs must stay outside".into()));

    assert_eq!(home.json(&["model", "remove"])["changed"], true);
    assert!(home.search("billing schedule").is_empty());
    assert!(!cache(&home).exists());
}

#[test]
#[ignore = "needs the model"]
fn vectors_outlast_a_restart_and_go_with_their_records() {
    let home = holding(NOTES);
    install(&home);
    home.stop_daemon();
    wait_for_vectors(&home);
    assert_eq!(cached_vectors(&home), 3);

    let log = fs::read_to_string(home.log()).unwrap();
    home.write(home.log(), log.split_once('\n').unwrap().1);
    assert_eq!(home.search("billing schedule"), [NOTES[1]]);
    wait_until("the vector is dropped", || cached_vectors(&home) == 2);

    home.stop_daemon();
    home.write(cache(&home), [7; 1000]);
    wait_for_vectors(&home);
    assert_eq!(home.search("billing schedule"), [NOTES[1]]);
}

#[test]
#[ignore = "needs the model"]
fn an_exact_token_comes_before_its_look_alikes() {
    let exact =
        "The gardener left crate QX_4821 behind the shed, next to the roses and the old bicycle";
    let home = holding([exact, "Error QX_4822", "QX_4812 failure code", "error code QX"]);
    install(&home);
    assert_eq!(home.search("QX_4821")[0], exact);
    assert!(home.search("error code QX_4821").contains(&exact.into()));
}

#[test]
#[ignore = "needs the model"]
fn the_gate_takes_meaning_into_account() {
    let note = "Webhook retries use exponential backoff, five attempts, and then go to the dead-letter table.";
    let home = holding(NOTES.into_iter().chain([note]));
    install(&home);
    let mut shim = home.shim(&["--tools", "core"]);
    assert_eq!(injectable(&mut shim, "what happens when a webhook delivery keeps failing"), [note]);
    assert!(injectable(&mut shim, "the build is broken, please take a look").is_empty());
    let found = shim.call("recall_memory", json!({ "query": "pet kitten name" }));
    assert_eq!(each(&found["usedMemories"], "preview"), [NOTES[2]]);
}

#[test]
#[ignore = "needs the model"]
fn a_hook_injects_by_meaning_what_keywords_alone_would_not() {
    let note = "Webhook retries use exponential backoff, five attempts, and then go to the dead-letter table.";
    let notes = [NOTES.as_slice(), &[note]].concat();
    let home = holding(&notes);
    let prompt = "what happens when a webhook delivery keeps failing";
    assert_eq!(injected(&home, &notes, prompt), [""; 0]);
    install(&home);
    assert_eq!(injected(&home, &notes, prompt), [note]);
    assert_eq!(injected(&home, &notes, "the build is broken, please take a look"), [""; 0]);
}

#[test]
#[ignore = "needs the model"]
fn a_clone_of_the_repository_will_do() {
    let home = Home::new();
    let tokenizer = fs::read_to_string(model_files().join("tokenizer.json")).unwrap();
    home.write("tokenizer.json", &tokenizer);
    home.write(
        "onnx/model_quantized.onnx",
        fs::read(model_files().join("model_quantized.onnx")).unwrap(),
    );
    assert_eq!(home.json(&["model", "install", "--from", "."])["installed"], true);
    assert_eq!(fs::read_to_string(home.store().join("model/tokenizer.json")).unwrap(), tokenizer);
}
