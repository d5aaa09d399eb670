//! One of the stores, and what a person can do with it.

use std::{env, fs, io::Write, os::unix::net::UnixStream};

use serde_json::{Value, json};

use super::super::{Remote, interruptions::killed_at};
use crate::support::{Home, WAYMARK, http, kill};

pub(super) struct Machine {
    pub(super) home: Home,
    program: String,
    endpoint: String,
}

impl Machine {
    pub(super) fn new(remote: &Remote) -> Self {
        let program = env::var("WAYMARK_TEST_PROGRAM").unwrap_or_else(|_| WAYMARK.into());
        let mut machine = Self { home: Home::new(), program, endpoint: String::new() };
        machine.endpoint = machine.run(&["daemon", "start"])["endpoint"].as_str().unwrap().into();
        machine.run(&["sync", "init", remote.url(), "--sessions"]);
        machine
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Value {
        self.home.pipe(&self.program, &[&["--json"], arguments].concat(), "").json()
    }

    /// `None` if it is refused. It goes straight to the socket, since a seed makes hundreds of calls.
    pub(super) fn ask(&self, operation: &str, arguments: Value) -> Option<Value> {
        let (mut stream, body) =
            (UnixStream::connect(&self.endpoint).unwrap(), arguments.to_string());
        let request = format!(
            "POST /v1/ops/{operation} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Waymark-Channel: terminal\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let (status, reply) = http::read_reply(&mut stream);
        assert!(status < 500, "{operation}: {reply}");
        (status == 200).then_some(reply)
    }

    /// The record with this id or alias, unless it is a tombstone.
    pub(super) fn look_up(&self, id: &str) -> Option<Value> {
        let shown = self.ask("show_memory", json!({ "id": id }))?;
        Some(shown["record"].clone()).filter(|record| record["standing"] != "purged")
    }

    /// The note that stands for this one: itself, or the duplicate that it was folded into.
    pub(super) fn follow(&self, id: &str) -> Option<Value> {
        let record = self.look_up(id)?;
        match record["supersededBy"].as_str() {
            Some(survivor) if record["kind"] == "memory" => self.follow(survivor),
            _ => Some(record),
        }
    }

    /// The record that is in force in place of one that was replaced.
    pub(super) fn live_successor(&self, record: &Value) -> Option<Value> {
        let next = |record: &Value| self.look_up(record["supersededBy"].as_str()?);
        // Two machines that each went back to the other's wording leave a circle.
        let mut successors = std::iter::successors(next(record), next).take(100);
        successors.find(|successor| successor["deletedAt"].is_null())
    }

    /// The id, standing and text of each record that is not deleted, turns aside.
    pub(super) fn live(&self) -> Vec<[String; 3]> {
        let browsed = self.ask("browse_records", json!({ "limit": 500, "standings": ["approved", "unreviewed", "pending", "rejected"] })).unwrap();
        let records = browsed["records"].as_array().unwrap().iter();
        let mut live: Vec<_> = records
            .map(|record| {
                ["id", "standing", "text"].map(|key| record[key].as_str().unwrap().into())
            })
            .collect();
        live.sort();
        live
    }

    /// Gives how many records it sent.
    pub(super) fn sync(&self) -> u64 {
        let report = &self.run(&["sync"])["remotes"][0];
        assert_eq!(report["skipped"], json!([]));
        report["sent"].as_u64().unwrap()
    }

    pub(super) fn sync_killed_at(&self, step: &str, after_it: bool, daemon_too: bool) {
        killed_at(&self.home, &self.program, step, after_it);
        if daemon_too {
            kill(self.run(&["daemon", "status"])["pid"].as_u64().unwrap() as u32);
            crate::support::wait_until("it has ended", || {
                UnixStream::connect(&self.endpoint).is_err()
            });
            self.run(&["daemon", "start"]);
        }
    }

    pub(super) fn log(&self) -> String {
        fs::read_to_string(self.home.log()).unwrap()
    }

    pub(super) fn replace_log(&self, log: &str) {
        self.run(&["daemon", "stop"]);
        self.home.write(self.home.log(), log);
        self.run(&["daemon", "start"]);
    }
}
