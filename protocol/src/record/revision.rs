//! The one meaning of "later": how a revision is made, and how two are compared.
//!
//! A revision is a version vector. No comparison reads a time or a text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::{RevisionId, Timestamp, json::Object};

/// Where a state of a record stands among its other states, on any machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// Higher than the number of every state that it follows.
    #[serde(rename = "n")]
    pub number: u64,
    /// The [revision id](Record::revision_id) of the state that was changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<RevisionId>,
    /// The parent's number. Without it, that is one less than this one's.
    #[serde(default, rename = "parentN", skip_serializing_if = "Option::is_none")]
    pub parent_number: Option<u64>,
    /// Revision ids of further states that this one takes the place of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<RevisionId>,
    pub machine: String,
    /// For each other machine, the highest number among its states that this one follows. Unlike the
    /// chain of parents, it outlives compaction.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub seen: BTreeMap<String, u64>,
    /// After a merge, the machine and the number of the change that won.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen: Option<(String, u64)>,
    #[serde(flatten)]
    pub unknown: Object,
}

/// How one state of a record stands to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Earlier,
    Same,
    Later,
    /// Each was made without knowledge of the other.
    Concurrent,
}

impl Revision {
    /// The revision of a state that `machine` makes now, knowing `states`. The first is the one that
    /// it changes or, if there are several, the one that it chooses.
    pub fn after(states: &[&Record], machine: &str) -> Self {
        let mut seen = BTreeMap::<String, u64>::new();
        for known in states.iter().filter_map(|state| state.meta.revision.as_ref()) {
            for (machine, number) in known.seen.iter().chain([(&known.machine, &known.number)]) {
                let highest = seen.entry(machine.clone()).or_default();
                *highest = (*highest).max(*number);
            }
        }
        // With the clock as a floor, a disk that was rolled back uses no number twice.
        let floor = u64::try_from(Timestamp::now().millis()).unwrap_or_default();
        let number = seen.values().max().map_or(1, |highest| highest.saturating_add(1).max(floor));
        seen.remove(machine);
        let first = states.first().and_then(|state| state.meta.revision.as_ref());
        let mut revision_ids = states.iter().map(|state| state.revision_id());
        Self {
            number,
            parent: revision_ids.next(),
            parent_number: first.map(|parent| parent.number),
            merged: revision_ids.collect(),
            machine: machine.to_owned(),
            seen,
            chosen: if states.len() > 1 { first.map(Self::change) } else { None },
            unknown: Object::new(),
        }
    }

    /// How `one` stands to `other`. A state without a revision comes before all that have one.
    pub fn compare(one: Option<&Self>, other: Option<&Self>) -> Order {
        match (one, other) {
            (None, None) => Order::Same,
            (None, Some(_)) => Order::Earlier,
            (Some(_), None) => Order::Later,
            (Some(one), Some(other)) => {
                if (&one.machine, one.number) == (&other.machine, other.number) {
                    Order::Same
                } else if one.follows(&other.machine, other.number) {
                    Order::Later
                } else if other.follows(&one.machine, one.number) {
                    Order::Earlier
                } else {
                    Order::Concurrent
                }
            }
        }
    }

    /// Whether this one's change was made with knowledge of the change that `other` carries. Of two
    /// concurrent states that can hold only if `other` is a merge.
    pub fn replaces_choice_of(&self, other: &Self) -> bool {
        let (machine, number) = other.change();
        self.change().1 > number && self.follows(&machine, number)
    }

    /// The number of the state that was changed; 0 if that had no revision.
    pub fn number_of_parent(&self) -> u64 {
        self.parent_number.unwrap_or(self.number.saturating_sub(1))
    }

    fn change(&self) -> (String, u64) {
        self.chosen.clone().unwrap_or_else(|| (self.machine.clone(), self.number))
    }

    fn follows(&self, machine: &str, number: u64) -> bool {
        self.number > number && (self.machine == machine || self.seen.get(machine) >= Some(&number))
    }
}

impl Record {
    /// How this state stands to another of the same record.
    pub fn compare(&self, other: &Self) -> Order {
        Revision::compare(self.meta.revision.as_ref(), other.meta.revision.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(states: &[&Record], machine: &str) -> Record {
        let mut record = Record::default();
        record.meta.revision = Some(Revision::after(states, machine));
        record
    }

    #[test]
    fn a_state_is_later_than_all_that_it_knew_and_no_other() {
        let first = after(&[], "a");
        let (left, right) = (after(&[&first], "b"), after(&[&first], "c"));
        let merged = after(&[&left, &right], "a");
        let last = after(&[&merged], "d");
        assert_eq!(left.compare(&right), Order::Concurrent);
        assert_eq!(last.compare(&last), Order::Same);
        for earlier in [&Record::default(), &first, &left, &right, &merged] {
            assert_eq!(last.compare(earlier), Order::Later);
            assert_eq!(earlier.compare(&last), Order::Earlier);
        }
        assert_eq!(after(&[&left], "b").compare(&merged), Order::Concurrent);
    }
}
