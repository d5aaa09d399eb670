//! What a search by keywords finds, in which order, and why.

use serde_json::{Value, json};

use crate::support::{Home, each, fixture, records::with, repository::visitor};

/// Fills the store before its daemon starts. Each record needs only the fields that matter to it.
fn seed(home: &Home, records: impl IntoIterator<Item = Value>) {
    let line = |(number, fields): (usize, Value)| {
        let time = fields.get("createdAt").cloned().unwrap_or(json!("2024-03-01T10:00:00.000Z"));
        let record = json!({
            "id": format!("r{number}"), "kind": "memory", "tags": [], "source": "test",
            "createdAt": time, "updatedAt": time,
        });
        format!("{}\n", with(record, fields))
    };
    home.write(home.log(), records.into_iter().enumerate().map(line).collect::<String>());
}

pub fn holding<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Home {
    let home = Home::new();
    seed(&home, texts.into_iter().map(|text| json!({ "text": text.as_ref() })));
    home
}

/// Model-written notes, each with a prompt that it should be injected for.
fn notes_and_prompts() -> Vec<(String, String)> {
    let table = std::fs::read_to_string(fixture("recall/notes-and-prompts.tsv")).unwrap();
    let pair =
        |line: &str| line.split_once('\t').map(|(note, prompt)| (note.into(), prompt.into()));
    table.lines().map(|line| pair(line).unwrap()).collect()
}

/// The texts that pass the gate for a prompt.
pub fn injectable(shim: &mut crate::support::Shim, prompt: &str) -> Vec<String> {
    let found = shim.call("search_memory", json!({ "query": prompt, "limit": 5, "explain": true }));
    let passes =
        |hit: &&Value| found["explanations"][hit["id"].as_str().unwrap()]["gate"]["passes"] == true;
    each(&found["results"].as_array().unwrap().iter().filter(passes).cloned().collect(), "text")
}

/// Those of the notes that the hook injects for the first prompt of a session.
pub fn injected<'a>(home: &Home, notes: &[&'a str], prompt: &str) -> Vec<&'a str> {
    let block = visitor(home).prompt(prompt);
    // `seed` numbers the records in order.
    let is_given = |(number, _): &(usize, &&str)| block.contains(&format!("id r{number}]"));
    notes.iter().enumerate().filter(is_given).map(|(_, note)| *note).collect()
}

#[test]
fn a_query_is_words_in_any_script_and_never_syntax() {
    let cases = [
        ("why is the upload cache slow", "slow cache on upload"),
        ("retry-policy", "the retry policy is exponential"),
        ("std::fs", "prefer std::fs to shelling out"),
        ("v2.1", "pinned to 2.1 for now"),
        ("NOT", "this is NOT a drill"),
        ("\"unbalanced (quote* OR", "an unbalanced tree"),
        ("缓存", "我们决定关闭缓存功能"),
        ("キャッシュ", "キャッシュを無効にした"),
        ("캐시", "캐시를 끄기로 했다"),
        ("CAFE", "meet at the café"),
        ("http header", "parseHTTPHeader chokes on tabs"),
        ("maxWorkerCount", "max_worker_count must be even"),
        ("who wrote it", "writing is done by the intern"),
    ];
    let home =
        holding(cases.map(|(_, text)| text).into_iter().chain(["1 of 2 shards", "1.2 is out"]));
    for (query, text) in cases {
        assert_eq!(home.search(query).first().map(String::as_str), Some(text), "{query}");
    }
    assert!(home.search("?!").is_empty());
}

#[test]
fn a_rare_word_and_the_opening_line_count_most() {
    let home = holding([
        "timeout in checkout\ndeadlock",
        "deadlock in checkout\ntimeout",
        "timeout again",
        "timeout once more",
    ]);
    assert_eq!(
        home.search("deadlock timeout")[..2],
        ["deadlock in checkout\ntimeout", "timeout in checkout\ndeadlock"]
    );
}

#[test]
fn a_date_or_a_subject_in_the_query_prefers_its_records() {
    let home = Home::new();
    seed(
        &home,
        [
            json!({ "text": "rolled back the release", "createdAt": "2023-05-09T08:00:00.000Z" }),
            json!({ "text": "auth: billing is called last" }),
            json!({ "text": "billing: auth is called last" }),
            json!({ "text": "release notes", "createdAt": "2024-01-01T08:00:00.000Z" }),
        ],
    );
    assert_eq!(home.search("which release")[0], "release notes");
    assert_eq!(home.search("which release on 8 May 2023")[0], "rolled back the release");
    assert_eq!(home.search("about auth")[0], "auth: billing is called last");
    assert_eq!(home.search("about billing")[0], "billing: auth is called last");
}

#[test]
fn a_turn_gains_from_the_turns_around_it_but_must_match_by_itself() {
    let home = Home::new();
    let turn = |session: &str, text: &str| json!({ "text": text, "tags": [format!("session:{session}"), "role-user"] });
    seed(
        &home,
        [
            turn("a", "which broker should we pick?"),
            turn("b", "lunch is here"),
            turn("a", "the queue is RabbitMQ"),
            turn("a", "good"),
            turn("b", "the queue is long"),
        ],
    );
    assert_eq!(
        home.search("broker queue"),
        ["the queue is RabbitMQ", "which broker should we pick?", "the queue is long"]
    );
}

#[test]
fn records_are_found_alike_in_saved_segments_and_in_the_newest_lines() {
    let home =
        holding((0..2100).map(|number| format!("ticket T{number} is about shard{}", number % 7)));
    home.remember("ticket T17 was reopened");
    let found = home.search("T17");
    assert_eq!(found, ["ticket T17 was reopened", "ticket T17 is about shard3"]);
    home.stop_daemon();
    assert_eq!(home.search("T17"), found);
}

#[test]
fn an_explanation_adds_up_to_the_score() {
    let home = Home::new();
    home.remember("cache: uploads are slow");
    home.at("elsewhere").remember("the cache is warm");
    let found = home.json(&["search", "slow cache", "--explain"]);
    let hits = found["results"].as_array().unwrap();
    assert_eq!(hits.len(), 2);
    for hit in hits {
        let why = &found["explanations"][hit["id"].as_str().unwrap()];
        let factors =
            why["boosts"].as_array().unwrap().iter().map(|boost| boost["factor"].as_f64().unwrap());
        let score = why["keywords"].as_f64().unwrap() * factors.product::<f64>();
        assert!((score - hit["score"].as_f64().unwrap()).abs() < 0.01, "{found}");
    }
    let best = &found["explanations"][hits[0]["id"].as_str().unwrap()];
    assert_eq!(each(&best["terms"], "term"), ["slow", "cache"]);
    assert_eq!(each(&best["boosts"], "reason"), ["project", "subject"]);
    assert!(home.run(&["search", "slow cache", "--explain"]).ok().contains("× 1.50 for project"));
    assert!(home.json(&["search", "slow cache"]).get("explanations").is_none());
}

#[test]
fn recall_leaves_out_repeats_and_what_shares_only_a_routine_word() {
    let home = holding([
        "Invoices are numbered by year",
        "invoices are numbered by year!",
        "run the linter",
    ]);
    let recalled = |query: &str| {
        home.call("recall_memory", json!({ "query": query }))["usedMemories"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(recalled("how are invoices numbered"), 1);
    assert_eq!(recalled("how do we run Kubernetes"), 0);
    assert_eq!(recalled("run the linter"), 1);
}

#[test]
fn a_hook_injects_the_right_note_and_nothing_for_routine_prompts() {
    let pairs = notes_and_prompts();
    let routine = std::fs::read_to_string(fixture("recall/routine-prompts.txt")).unwrap();
    let notes: Vec<&str> = pairs.iter().map(|(note, _)| note.as_str()).collect();
    let home = holding(&notes);
    let mut passed = 0;
    for (note, prompt) in &pairs {
        let injected = injected(&home, &notes, prompt);
        assert!(injected.iter().all(|text| text == note), "{prompt}: {injected:?}");
        passed += injected.len();
    }
    assert!(passed >= 16, "{passed} of {}", pairs.len());
    for prompt in routine.lines() {
        assert_eq!(injected(&home, &notes, prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn a_routine_prompt_does_not_even_recall_itself() {
    let prompt = "run the tests and commit it when they pass";
    let home = holding([prompt]);
    assert_eq!(home.search(prompt), [prompt]);
    assert!(injectable(&mut home.shim(&["--tools", "core"]), prompt).is_empty());
}

#[test]
fn a_rare_word_among_routine_ones_is_a_subject() {
    let note = "ECONNRESET comes from keep-alive";
    let home = holding([note, "Fix each error in its own commit"]);
    assert_eq!(
        injectable(&mut home.shim(&["--tools", "core"]), "please fix the ECONNRESET error again"),
        [note]
    );
}

#[test]
fn an_explanation_does_not_promise_that_a_turn_is_injected() {
    let home = Home::new();
    let text = "Upgrade the jackson library for the CVE";
    seed(&home, [json!({ "text": text, "tags": ["session:a", "role-user"] })]);
    let found = home.call("search_memory", json!({ "query": text, "explain": true }));
    assert_eq!(found["explanations"]["r0"]["gate"]["objection"], "passage");
}

#[test]
fn a_changed_deleted_or_expired_record_is_found_only_as_it_is_now() {
    let home = Home::new();
    seed(
        &home,
        [
            json!({ "id": "changed", "text": "quota is ten" }),
            json!({ "id": "deleted", "text": "quota is gone" }),
            json!({ "text": "quota is for now", "expiresAt": "2030-01-02T00:00:00.000Z" }),
        ],
    );
    home.set_clock("2030-01-01T00:00:00Z");
    home.call("update_memory", json!({ "id": "changed", "text": "quota is twenty" }));
    home.call("delete_memory", json!({ "id": "deleted" }));
    assert_eq!(home.search("quota"), ["quota is twenty", "quota is for now"]);
    home.set_clock("2030-01-03T00:00:00Z");
    assert_eq!(home.search("quota"), ["quota is twenty"]);
}
