//! What the stores acknowledged, and what must follow from it however their syncs were ordered.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    super::{Remote, cached, interruptions::STEPS},
    Step,
    machine::Machine,
};
use crate::support::each;

/// The one machine that keeps turns for only a day.
const FORGETFUL: usize = 0;
/// Stands for a machine that has gone back to a backup and not synced since.
const STALE: usize = 3;

pub(super) struct Model {
    remote: Remote,
    machines: [Machine; 3],
    backups: [Option<String>; 3],
    is_stale: [bool; 3],
    records: Vec<Known>,
    turns: Vec<String>,
    approved_texts: BTreeSet<String>,
    /// For each family, the machines that have changed it in this round.
    writers: BTreeMap<String, BTreeSet<usize>>,
    texts_made: usize,
}

#[derive(Default)]
struct Known {
    id: String,
    /// Its first text, which duplicates share.
    family: String,
    is_note: bool,
    has_duplicate: bool,
    texts: BTreeSet<String>,
    /// Texts, and their machines, that no sync has had the chance to send.
    unsent: Vec<(usize, String)>,
    /// Texts that were forgotten while they were unsent.
    secret: Vec<String>,
    /// Whether anybody ever forgot, replaced or purged it.
    was_removed: bool,
    /// Whether nobody has restored it since it was last forgotten.
    is_forgotten: bool,
    was_forgotten_pending: bool,
    was_decided: bool,
    is_purged: bool,
    /// What its last writer in this round saw: a text, or `None` for a delete.
    expected: Option<Option<String>>,
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn is_deleted(record: &Value) -> bool {
    !record["deletedAt"].is_null()
}

impl Model {
    /// Begins with a few records that all three have, so that changes collide.
    pub(super) fn new() -> Self {
        let remote = Remote::new();
        let mut model = Self {
            machines: [(); 3].map(|()| Machine::new(&remote)),
            remote,
            backups: Default::default(),
            is_stale: [false; 3],
            records: Vec::new(),
            turns: Vec::new(),
            approved_texts: BTreeSet::new(),
            writers: BTreeMap::new(),
            texts_made: 0,
        };
        (0..3).for_each(|machine| model.set_clock(machine, machine));
        for step in [Step::Propose, Step::Approve, Step::Edit, Step::Remember, Step::Remember] {
            model.apply(0, step, 0);
        }
        model.apply(0, Step::Duplicate, 0);
        model.apply(1, Step::Capture, 0);
        [0, 1, 2, 0].into_iter().for_each(|machine| model.apply(machine, Step::Sync, 0));
        model.backups = model.machines.each_ref().map(|machine| Some(machine.log()));
        model.begin_round();
        model
    }

    pub(super) fn set_clock(&self, machine: usize, hour: usize) {
        let time = format!("2026-03-{:02}T{:02}:00:00Z", 1 + hour / 24, hour % 24);
        self.machines[machine].home.set_clock(&time);
    }

    pub(super) fn apply(&mut self, at: usize, step: Step, choice: usize) {
        self.texts_made += 1;
        let text = format!("Version {}.", self.texts_made);
        let machine = &self.machines[at];
        println!("{at}: {step:?}, {text}");
        match step {
            Step::Remember => self.remember(at, &text, false),
            Step::Duplicate => {
                self.remember(at, &text, true);
                self.remember((at + 1) % 3, &text, true);
            }
            Step::Capture => {
                let turn = json!({ "text": text, "tags": ["role-user"] });
                let saved = self.machines[at.max(FORGETFUL + 1)].ask("remember", turn).unwrap();
                self.turns.push(text_of(&saved["id"]));
            }
            Step::Propose => {
                let reply = machine.ask("create_conclusion", json!({ "text": text })).unwrap();
                self.add(at, &reply["proposal"]["id"], &text);
            }
            Step::Compact => {
                let days = u8::from(at == FORGETFUL);
                machine
                    .ask("compact_memory", json!({ "confirm": true, "retentionDays": days }))
                    .unwrap();
            }
            Step::RollBack => {
                // What was never synced goes with the log, into set-aside/, which is tested elsewhere.
                self.apply(at, Step::Sync, 0);
                let now = Some(self.machines[at].log());
                if let Some(backup) = std::mem::replace(&mut self.backups[at], now) {
                    self.machines[at].replace_log(&backup);
                    self.is_stale[at] = true;
                }
            }
            Step::Sync => {
                machine.sync();
                self.is_stale[at] = false;
                self.may_have_sent(at);
            }
            Step::KilledSync { at: step, after_it, daemon_too } => {
                machine.sync_killed_at(STEPS[step], after_it, daemon_too);
                self.may_have_sent(at);
            }
            _ => self.change(at, step, choice, &text),
        }
    }

    /// Applies the step to one of the records that it fits on this machine.
    fn change(&mut self, at: usize, step: Step, choice: usize, text: &str) {
        let machine = &self.machines[at];
        let fits = |record: &Value| match step {
            Step::Approve | Step::Reject => record["standing"] == "pending" && !is_deleted(record),
            Step::Restore => is_deleted(record),
            Step::Purge => true,
            _ => !is_deleted(record),
        };
        let all = self.records.iter().filter_map(|known| machine.follow(&known.id));
        let fitting: Vec<Value> = all.filter(fits).collect();
        let Some(record) = fitting.get(choice % fitting.len().max(1)) else { return };
        let id = text_of(&record["id"]);
        // The person sees one record where duplicates were folded, and means them all.
        let is_meant = |known: &Known| machine.follow(&known.id).is_some_and(|own| own["id"] == id);
        let meant: Vec<usize> =
            (0..self.records.len()).filter(|place| is_meant(&self.records[*place])).collect();
        let own = self.place_of(&id);
        let (operation, arguments) = match step {
            Step::Edit => ("update_memory", json!({ "id": id, "text": text })),
            Step::Approve => {
                ("approve_conclusion", json!({ "id": id, "revision": record["revision"] }))
            }
            Step::Reject => ("reject_conclusion", json!({ "id": id })),
            Step::Forget => ("delete_memory", json!({ "id": id })),
            Step::Restore => ("restore_memory", json!({ "id": id })),
            _ => ("purge_memory", json!({ "id": id, "confirm": true })),
        };
        let successor = machine.live_successor(record);
        let Some(reply) = machine.ask(operation, arguments) else { return };
        println!("   on {id}, which said {}, for {} records", record["text"], meant.len());
        let now =
            machine.look_up(&id).filter(|now| !is_deleted(now)).map(|now| text_of(&now["text"]));
        self.wrote(at, own);
        for place in meant {
            self.records[place].was_removed |= matches!(step, Step::Forget | Step::Purge);
            self.records[place].expected = Some(now.clone());
        }
        let known = &mut self.records[own];
        match step {
            // The edit of an approved conclusion is a proposal of its own.
            Step::Edit if reply["proposal"]["id"].is_string() => {
                self.add(at, &reply["proposal"]["id"], text)
            }
            Step::Edit => {
                known.texts.insert(text.to_owned());
                known.unsent.push((at, text.to_owned()));
            }
            Step::Approve => {
                known.was_decided = true;
                self.approved_texts.insert(text_of(&record["text"]));
                if let Some(replaced) = record["supersedes"].as_str() {
                    let replaced = self.place_of(replaced);
                    self.records[replaced].was_removed = true;
                }
            }
            Step::Reject => known.was_decided = true,
            Step::Forget => {
                known.is_forgotten = true;
                known.was_forgotten_pending |= record["standing"] == "pending";
                let unsent = known.unsent.iter().filter(|(machine, _)| *machine == at);
                known.secret.extend(unsent.map(|(_, text)| text.clone()));
            }
            Step::Restore => {
                (known.is_forgotten, known.secret) = (false, Vec::new());
                // Going back to a wording retires the one that took its place.
                if let Some(successor) = successor
                    && successor["standing"] == record["standing"]
                {
                    let retired = self.place_of(&text_of(&successor["id"]));
                    self.records[retired].was_removed = true;
                }
            }
            _ => {
                known.is_purged = true;
                // No remote hears of the purge of what it never had, so none could repeat it.
                if is_deleted(record) {
                    self.backups[at] = None;
                }
            }
        }
    }

    pub(super) fn settle_and_check(&mut self) {
        let mut quiet = 0;
        for turn in 0.. {
            assert!(turn < 15, "the syncs do not come to rest");
            quiet = if self.machines[turn % 3].sync() == 0 { quiet + 1 } else { 0 };
            if turn >= 2 && quiet >= 2 {
                break;
            }
        }
        let live = self.machines.each_ref().map(Machine::live);
        assert!(live[0] == live[1] && live[1] == live[2], "the stores differ: {live:#?}");
        for [_, standing, text] in &live[0] {
            assert!(
                standing != "approved" || self.approved_texts.contains(text),
                "nobody approved {text}"
            );
        }
        for machine in &self.machines[FORGETFUL + 1..] {
            for id in &self.turns {
                let is_kept = machine.look_up(id).is_some_and(|turn| !is_deleted(&turn));
                assert!(is_kept, "another machine's retention took the turn {id}");
            }
        }
        let published = self.remote.history();
        for known in &self.records {
            self.check_nothing_is_lost(known);
            self.check_nothing_returns(known, &live[0], &published);
        }
        self.begin_round();
    }

    fn check_nothing_is_lost(&self, known: &Known) {
        let id = &known.id;
        let has_one_writer = self
            .writers
            .get(&known.family)
            .is_some_and(|writers| writers.len() == 1 && !writers.contains(&STALE));
        for machine in &self.machines {
            let live = machine.follow(id).filter(|record| !is_deleted(record));
            let text = live.as_ref().map(|record| text_of(&record["text"]));
            if let Some(expected) = &known.expected
                && known.is_note
                && has_one_writer
            {
                assert_eq!(&text, expected, "the only change to {id} did not win");
            }
            if !known.was_removed {
                let record = live.unwrap_or_else(|| panic!("nobody removed {id}"));
                let history = record.get("history").map_or(Vec::new(), |old| each(old, "text"));
                let held: BTreeSet<String> = history.into_iter().chain(text).collect();
                assert!(held.is_superset(&known.texts), "{id} holds {held:?} of {:?}", known.texts);
            }
        }
    }

    fn check_nothing_returns(&self, known: &Known, live: &[[String; 3]], published: &str) {
        let id = &known.id;
        // A decision wins over whatever was done to the proposal while it was pending.
        let is_overruled = known.was_forgotten_pending && known.was_decided;
        if known.is_purged || (known.is_forgotten && !is_overruled) {
            for [live_id, _, text] in live {
                let is_back = live_id == id || (!known.has_duplicate && known.texts.contains(text));
                assert!(!is_back, "{id} was removed, and is back as {live_id}: {text}");
            }
        }
        if known.has_duplicate {
            return;
        }
        for text in known.secret.iter().filter(|_| known.is_note) {
            assert!(!published.contains(text), "{text} was forgotten before it was sent");
        }
        if known.is_purged {
            let copies =
                self.machines.iter().flat_map(|machine| [machine.log(), cached(&machine.home)]);
            for copy in copies.chain([published.to_owned()]) {
                assert!(
                    !known.texts.iter().any(|text| copy.contains(text)),
                    "a copy of {id} is left"
                );
            }
        }
    }

    fn begin_round(&mut self) {
        self.writers.clear();
        self.is_stale = [false; 3];
        for known in &mut self.records {
            (known.expected, known.unsent) = (None, Vec::new());
        }
    }

    fn remember(&mut self, at: usize, text: &str, has_duplicate: bool) {
        let saved = self.machines[at].ask("remember", json!({ "text": text })).unwrap();
        self.add(at, &saved["id"], text);
        let known = self.records.last_mut().unwrap();
        (known.is_note, known.has_duplicate) = (true, has_duplicate);
    }

    fn add(&mut self, at: usize, id: &Value, text: &str) {
        println!("   saved as {id}");
        self.records.push(Known {
            id: text_of(id),
            family: text.to_owned(),
            texts: [text.to_owned()].into(),
            unsent: vec![(at, text.to_owned())],
            ..Known::default()
        });
        self.wrote(at, self.records.len() - 1);
    }

    fn wrote(&mut self, at: usize, place: usize) {
        let writer = if self.is_stale[at] { STALE } else { at };
        self.writers.entry(self.records[place].family.clone()).or_default().insert(writer);
    }

    fn may_have_sent(&mut self, at: usize) {
        self.records
            .iter_mut()
            .for_each(|known| known.unsent.retain(|(machine, _)| *machine != at));
    }

    fn place_of(&self, id: &str) -> usize {
        self.records
            .iter()
            .position(|known| known.id == id)
            .unwrap_or_else(|| panic!("{id} is new"))
    }
}
