//! Random sequences of operations against a model of what may be recalled.

use std::{collections::BTreeSet, fs};

use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use waymark_protocol::Timestamp;

use crate::support::records::{NOW, text};
use crate::support::{Home, SHIM, Shim, files_in};

const NAMESPACES: [&str; 2] = ["red", "blue"];
const TOPIC: &str = "zeppelin mooring";

#[derive(Debug, Clone)]
enum Step {
    Save { is_conclusion: bool, namespace: usize, expires: bool },
    Approve(Index),
    Reject(Index),
    Edit(Index),
    Supersede(Index),
    Delete(Index),
    Purge(Index),
    PassADay,
    Compact,
    Backup,
    ImportBackup,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Memory,
    Pending,
    Approved,
    Rejected,
}

#[derive(Debug, Clone)]
struct Entry {
    id: String,
    /// Its text holds `mark<this>x`, and no other text ever does.
    mark: usize,
    namespace: usize,
    state: State,
    is_deleted: bool,
    expires: Option<Timestamp>,
    replaces: Option<usize>,
    is_replaced: bool,
}

struct Run {
    home: Home,
    agent: Shim,
    entries: Vec<Entry>,
    marks: usize,
    now: Timestamp,
    backup: Option<String>,
}

fn step() -> impl Strategy<Value = Step> {
    let save = (any::<bool>(), 0..2_usize, prop::bool::weighted(0.25));
    prop_oneof![
        7 => save.prop_map(|(is_conclusion, namespace, expires)| Step::Save { is_conclusion, namespace, expires }),
        4 => any::<Index>().prop_map(Step::Approve),
        1 => any::<Index>().prop_map(Step::Reject),
        2 => any::<Index>().prop_map(Step::Edit),
        2 => any::<Index>().prop_map(Step::Supersede),
        1 => any::<Index>().prop_map(Step::Delete),
        1 => any::<Index>().prop_map(Step::Purge),
        4 => prop::sample::select(vec![Step::PassADay, Step::Compact, Step::Backup, Step::ImportBackup]),
    ]
}

fn marks_in(result: &str) -> BTreeSet<usize> {
    result.split("mark").filter_map(|rest| rest.split_once('x')?.0.parse().ok()).collect()
}

impl Run {
    fn new() -> Self {
        let home =
            Home::new().with("WAYMARK_RESULT_CHARS", "0").with("WAYMARK_TEST_HOOK_MILLIS", "60000");
        home.set_clock(NOW);
        let agent = home.shim(&["--tools", "pathmark"]);
        Self { home, agent, entries: Vec::new(), marks: 0, now: NOW.parse().unwrap(), backup: None }
    }

    fn new_text(&mut self) -> (usize, String) {
        self.marks += 1;
        (self.marks, format!("{TOPIC} mark{}x", self.marks))
    }

    fn is_active(&self, entry: &Entry) -> bool {
        !entry.is_deleted && entry.expires.is_none_or(|expiry| expiry > self.now)
    }

    /// One of the active entries that are in one of these states.
    fn pick(&self, index: Index, states: &[State]) -> Option<(usize, Entry)> {
        let fits =
            |(_, entry): &(usize, Entry)| self.is_active(entry) && states.contains(&entry.state);
        let fitting: Vec<_> = self.entries.iter().cloned().enumerate().filter(fits).collect();
        (!fitting.is_empty()).then(|| index.get(&fitting).clone())
    }

    /// Does a step to the store and to the model. `None` if there is nothing to do it to.
    fn apply(&mut self, step: &Step) -> Option<()> {
        use State::{Approved, Memory, Pending, Rejected};
        match *step {
            Step::Save { is_conclusion, namespace, expires } => {
                let ((mark, said), expires) =
                    (self.new_text(), expires.then(|| self.now.plus_days(1)));
                let arguments =
                    json!({"text": said, "namespace": NAMESPACES[namespace], "expiresAt": expires});
                let (state, saved) = match is_conclusion {
                    true => (
                        Pending,
                        self.agent.call("create_conclusion", arguments)["proposal"].take(),
                    ),
                    false => (Memory, self.agent.call("remember", arguments)),
                };
                let id = text(&saved["id"]).into();
                self.entries.push(Entry {
                    id,
                    mark,
                    namespace,
                    state,
                    is_deleted: false,
                    expires,
                    replaces: None,
                    is_replaced: false,
                });
            }
            Step::Approve(index) => {
                let (at, entry) = self.pick(index, &[Pending])?;
                let approved = self.agent.try_call(
                    "approve_conclusion",
                    json!({"id": entry.id, "text": format!("{TOPIC} mark{}x", entry.mark)}),
                );
                if approved.is_err() {
                    assert!(
                        entry.replaces.is_some_and(|old| self.entries[old].is_replaced),
                        "{approved:?}"
                    );
                    return None;
                }
                self.entries[at].state = Approved;
                let old = &mut self.entries[entry.replaces?];
                (old.is_deleted, old.is_replaced) = (true, true);
            }
            Step::Reject(index) => {
                let (at, entry) = self.pick(index, &[Pending])?;
                self.agent.call("reject_conclusion", json!({"id": entry.id}));
                self.entries[at].state = Rejected;
            }
            Step::Edit(index) | Step::Supersede(index) => {
                let ((at, old), (mark, said)) =
                    (self.pick(index, &[Memory, Pending, Approved])?, self.new_text());
                let is_edit = matches!(step, Step::Edit(_));
                let tool = if is_edit { "update_memory" } else { "supersede_memory" };
                let result = self
                    .agent
                    .call(tool, json!({"id": old.id, "text": said, "expiresAt": old.expires}));
                if is_edit && old.state != Approved {
                    self.entries[at].mark = mark;
                    return Some(());
                }
                let (state, field) = if old.state == Memory {
                    (Memory, "replacement")
                } else {
                    (Pending, "proposal")
                };
                let replaces = if old.state == Approved { Some(at) } else { old.replaces };
                self.entries[at].is_deleted = old.state != Approved;
                self.entries.push(Entry {
                    id: text(&result[field]["id"]).into(),
                    mark,
                    state,
                    replaces,
                    ..old
                });
            }
            Step::Delete(index) | Step::Purge(index) => {
                let (at, entry) = self.pick(index, &[Memory, Pending, Approved, Rejected])?;
                let tool =
                    if matches!(step, Step::Delete(_)) { "delete_memory" } else { "purge_memory" };
                self.agent.call(tool, json!({"id": entry.id, "confirm": true}));
                self.entries[at].is_deleted = true;
            }
            Step::PassADay => self.now = self.now.plus_days(1),
            Step::Compact => drop(self.agent.call("compact_memory", json!({"confirm": true}))),
            Step::Backup => {
                self.backup =
                    Some(text(&self.agent.call("backup_memory", json!({}))["file"]).into())
            }
            Step::ImportBackup => {
                drop(self.home.run(&["import", "--merge", self.backup.as_ref()?]).ok())
            }
        }
        Some(())
    }

    fn expected(&self, namespace: usize, states: &[State]) -> BTreeSet<usize> {
        let is_visible = |entry: &&Entry| {
            self.is_active(entry) && entry.namespace == namespace && states.contains(&entry.state)
        };
        self.entries.iter().filter(is_visible).map(|entry| entry.mark).collect()
    }

    /// Reads by every tool that recalls, checks each result against the model, and gives the results.
    fn read_all(&mut self, namespace: usize) -> Vec<Value> {
        let approved = self.expected(namespace, &[State::Approved]);
        let recallable = self.expected(namespace, &[State::Approved, State::Memory]);
        let every_mark: String = (1..=self.marks).map(|mark| format!(" mark{mark}x")).collect();
        let ids: Vec<_> =
            self.entries.iter().rev().take(30).map(|entry| entry.id.clone()).collect();
        let reads = [
            ("search_memory", json!({"query": TOPIC, "limit": 50}), &recallable, true),
            ("search_memory", json!({"limit": 50}), &recallable, true),
            ("get_context", json!({"query": every_mark}), &recallable, false),
            ("recall_memory", json!({"query": TOPIC, "includeRecords": true}), &recallable, false),
            ("recall_memory", json!({"ids": ids, "includeRecords": true}), &recallable, false),
            (
                "ask_memory",
                json!({"question": TOPIC}),
                if approved.is_empty() { &recallable } else { &approved },
                false,
            ),
            ("list_conclusions", json!({}), &approved, true),
            ("get_memory_snapshot", json!({}), &approved, true),
        ];
        let read =
            |(tool, mut arguments, allowed, gives_all): (&str, Value, &BTreeSet<usize>, bool)| {
                arguments["namespace"] = NAMESPACES[namespace].into();
                let mut result = self.agent.call(tool, arguments);
                let given = marks_in(&result.to_string());
                assert!(
                    if gives_all { given == *allowed } else { given.is_subset(allowed) },
                    "{tool}: {given:?}, allowed {allowed:?}"
                );
                result["recallId"].take();
                result
            };
        reads.into_iter().map(read).collect()
    }

    fn check_hooks(&self, namespace: usize) {
        let home = self
            .home
            .with("WAYMARK_NAMESPACE", NAMESPACES[namespace])
            .with("WAYMARK_CAPTURE", "off");
        let inject = |session: &str, event: &str, prompt: &str| {
            let payload = json!({"hook_event_name": event, "session_id": session, "cwd": home.folder(), "source": "startup", "prompt": prompt});
            marks_in(&home.pipe(SHIM, &["hook", "claude-code"], payload.to_string()).ok())
        };
        assert_eq!(
            inject(&format!("start{namespace}"), "SessionStart", ""),
            self.expected(namespace, &[State::Approved])
        );
        let allowed = self.expected(namespace, &[State::Approved, State::Memory]);
        for mark in (1..=self.marks).filter(|mark| !allowed.contains(mark)) {
            let injected = inject(
                &format!("s{namespace}-{mark}"),
                "UserPromptSubmit",
                &format!("explain {TOPIC} mark{mark}x"),
            );
            assert!(injected.is_subset(&allowed), "{injected:?}, allowed {allowed:?}");
        }
    }
}

/// How many to run. `.ci/slow/sequences.sh` asks for more.
fn sequences() -> u32 {
    std::env::var("WAYMARK_TEST_SEQUENCES").map_or(1, |count| count.parse().unwrap())
}

proptest! {
    #![proptest_config(Config { cases: sequences(), rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 8, ..Config::default() })]

    #[test]
    fn only_what_may_be_recalled_ever_is_and_a_rebuilt_index_agrees(steps in prop::collection::vec(step(), 30..40)) {
        let mut run = Run::new();
        for (number, step) in steps.iter().enumerate() {
            run.now = Timestamp::from_millis(run.now.millis() + 1000);
            run.home.set_clock(&run.now.to_string());
            run.apply(step);
            run.home.set_clock(&run.now.to_string());
            run.read_all(number % 2);
        }
        (0..2).for_each(|namespace| run.check_hooks(namespace));
        let live = [run.read_all(0), run.read_all(1)];
        run.home.stop_daemon();
        let is_index = |file: &std::path::PathBuf| file.to_string_lossy().contains("memory.index.");
        let index_files: Vec<_> = files_in(&run.home.store()).into_iter().filter(is_index).collect();
        prop_assert!(!index_files.is_empty());
        index_files.iter().for_each(|file| fs::remove_file(file).unwrap());
        prop_assert_eq!([run.read_all(0), run.read_all(1)], live);
    }
}
