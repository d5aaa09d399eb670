//! Sessions by day, and days in words.
#![cfg(unix)]

use serde_json::json;
use waymark_protocol::Timestamp;

use super::{printed_id, rule};
use crate::{
    hooks::Session,
    support::{Home, each, repository::assert_says},
};

const HOUR: i64 = 3_600_000;
const WEEKDAYS: [&str; 7] =
    ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"];

/// A person for whom it is about noon, so that no day ends during a test. The daemon is in UTC.
struct Person {
    home: Home,
    /// When their day began.
    midnight: i64,
    /// Their day, counted from 1970.
    today: i64,
}

impl Person {
    fn new() -> Self {
        let now = Timestamp::now().millis();
        // Half an hour more keeps the zone from ever being UTC.
        let ahead = 12 * HOUR + HOUR / 2 - now / HOUR % 24 * HOUR;
        let sign = if ahead > 0 { "-" } else { "+" };
        let zone = format!("OWN{sign}{}:30", ahead.abs() / HOUR);
        let home = Home::new();
        home.with("TZ", "UTC0").run(&["daemon", "start"]).ok();
        let today = (now + ahead) / (24 * HOUR);
        Self { home: home.with("TZ", zone), midnight: today * 24 * HOUR - ahead, today }
    }

    fn set_clock(&self, days_ago: i64, minutes: i64) {
        let time = self.midnight - days_ago * 24 * HOUR + minutes * 60_000;
        self.home.set_clock(&Timestamp::from_millis(time).to_string());
    }

    fn weekday(&self, days_ago: i64) -> &'static str {
        WEEKDAYS[((self.today - days_ago) % 7) as usize]
    }

    fn date(&self, days_ago: i64) -> String {
        Timestamp::from_millis((self.today - days_ago) * 24 * HOUR).day()
    }
}

#[test]
fn days_begin_and_end_on_the_persons_clock_in_every_command() {
    let person = Person::new();
    let home = &person.home;
    for (days_ago, minutes, text) in [
        (3, 600, "Quokka old"),
        (2, 1439, "Quokka late"),
        (1, 1, "Quokka early"),
        (0, 1, "Quokka new"),
    ] {
        person.set_clock(days_ago, minutes);
        home.remember(text);
    }
    let found = |flags: &[&str]| {
        let mut texts =
            each(&home.json(&[&["search", "quokka"], flags].concat())["results"], "text");
        texts.sort();
        texts
    };
    assert_eq!(found(&["--since", "yesterday"]), ["Quokka early", "Quokka new"]);
    assert_eq!(found(&["--until", "2 days ago"]), ["Quokka late", "Quokka old"]);
    assert_eq!(found(&["--since", person.weekday(2), "--until", &person.date(2)]), ["Quokka late"]);
    let listed = home.run(&["list", "--since", "yesterday", "--until", "yesterday"]).ok();
    assert_says(&listed, &["early"], &["late", "new"]);
    assert_eq!(home.json(&["purge", "--before", "yesterday"])["removedRecords"], 2);
    assert_eq!(home.json(&["project", "standup", person.weekday(3)])["date"], person.date(3));
    let frozen = home.json(&["remember", "--expires", person.weekday(-2), "Freeze releases."]);
    let expiry = Timestamp::from_millis(person.midnight + 48 * HOUR);
    assert_eq!(frozen["expiresAt"], expiry.to_string());

    let backwards = home.run(&["search", "--since", "today", "--until", "yesterday"]).failure();
    assert!(backwards.contains("is not before --until"), "{backwards}");
    let unclear = home.run(&["search", "--since", "01/02/2026"]);
    assert!(unclear.code == Some(2) && unclear.stderr.contains("yesterday"), "{unclear:?}");
}

#[test]
fn an_agents_search_takes_the_same_words() {
    let home = Home::new().with("TZ", "UTC0");
    for (day, text) in
        [("2026-03-09", "Monday's"), ("2026-03-10", "Tuesday's"), ("2026-03-11", "Last")]
    {
        home.set_clock(&format!("{day}T10:00:00Z"));
        home.remember(text);
    }
    let found = home.call("search_memory", json!({ "since": "tuesday", "until": "yesterday" }));
    assert_eq!(each(&found["results"], "text"), ["Tuesday's"]);
}

#[test]
fn sessions_are_listed_by_day_and_each_printed_id_opens_one() {
    let person = Person::new();
    let home = &person.home;
    let ids = ["0199aaaa-1111-7000-8000-000000000001", "0199aaaa-1122-7000-8000-000000000002"];
    let long = Session::new(home, "codex", ids[0]);
    person.set_clock(2, 1430);
    long.turn("design the quokka exporter", "It will write one row a line.");
    person.set_clock(1, 10);
    long.turn("now write the quokka header", "The header is written.");
    person.set_clock(0, 570);
    Session::new(home, "claude-code", ids[1]).turn("rename the wombat module", "It is renamed.");
    Session::new(&home.at("other"), "codex", "third").turn("paint the shed", "It is painted.");

    let listed = home.run(&["sessions"]).ok();
    let expected = [
        &format!("{} {}\n  rename the wombat module\n", person.weekday(0), person.date(0)),
        "09:30 to 09:30, 1 prompt, with claude-code in project · 0199aaaa-112\n",
        &format!("{} {}\n  design the quokka exporter\n", person.weekday(1), person.date(1)),
        &format!("{} 23:50 to 00:10, 2 prompts, with codex", person.date(2)),
    ];
    assert_says(&listed, &expected, &["shed"]);
    assert_says(&home.run(&["sessions", "--all"]).ok(), &["shed", "in other · third"], &[]);
    assert_says(&home.run(&["sessions", "-n", "1"]).ok(), &["and 1 earlier"], &["quokka"]);
    let yesterday = home.run(&["sessions", "yesterday"]).ok();
    assert_says(&yesterday, &["now write the quokka header", "1 prompt"], &["design", "wombat"]);

    let whole = home.run(&["sessions", &printed_id(&listed, "design")]).ok();
    assert_says(&whole, &[ids[0], "You,", "design", "Agent,", "one row", "header"], &["wombat"]);
    assert_eq!(home.run(&["show", "0199aaaa-111"]).ok(), whole);
    assert!(home.run(&["sessions", "0199aaaa"]).failure().contains("2 ids begin with"));
    assert!(home.run(&["sessions", "someday"]).failure().contains("or a day"));
}

#[test]
fn a_session_in_full_has_whole_texts_and_what_was_done() {
    let home = Home::new();
    let id = rule(&home, "Deploy on Tuesdays.");
    let session = Session::new(&home, "claude-code", "work");
    session.start("startup");
    session.prompt("make the quokka exporter faster");
    home.write("export.py", "fast\n");
    session.on_file("Edit", "export.py");
    session.fail("pytest tests/export", "1 failed");
    let answer = format!("{}\nYou, too.\nThe end.", "It streams now. ".repeat(300).trim());
    session.stop(&answer);

    let expected = [
        &format!("Recalled: {}", &id[..8]),
        "  make the quokka exporter faster",
        "Made 2 tool calls\nChanged: export.py\nFailed: pytest tests/export",
        "\n  You, too.\n  The end.",
    ];
    assert_says(&home.run(&["sessions", "work"]).ok(), &expected, &[]);
    let turns = home.json(&["sessions", "work"])["turns"].clone();
    assert_eq!(turns.as_array().unwrap().last().unwrap()["answer"]["text"], answer);
}
