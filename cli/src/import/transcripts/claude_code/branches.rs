//! The tree of a session's turns. A rewind leaves its lines where they are, and the next prompt takes
//! an earlier one's place. A second terminal on the session looks the same, until the first goes on.

use std::collections::{HashMap, HashSet};

use super::Line;

/// Turns are numbered from 1, and what comes before the first prompt has 0.
#[derive(Default)]
pub(super) struct Branches {
    turns: Vec<Turn>,
    /// The turn of each line, by its id.
    lines: HashMap<String, usize>,
    /// The latest turn that began after each line.
    successors: HashMap<String, usize>,
    /// The turn of the latest message, which a line continues if its parent is not known.
    current: usize,
    /// How many messages have been read.
    clock: usize,
}

struct Turn {
    parent: usize,
    last_message_at: usize,
    replaced_at: Option<usize>,
}

impl Branches {
    pub(super) fn has(&self, line: &str) -> bool {
        self.lines.contains_key(line)
    }

    pub(super) fn add_bookkeeping(&mut self, line: &Line) {
        let turn = self.turn_before(line);
        self.lines.extend(line.uuid.clone().map(|id| (id, turn)));
    }

    /// Gives the message's turn.
    pub(super) fn add_message(&mut self, line: &Line) -> usize {
        self.clock += 1;
        let now = self.clock;
        self.current = self.turn_before(line);
        if line.begins_turn() {
            let mut parent = self.current;
            self.current = self.turns.len() + 1;
            if let Some(before) = line.parent_uuid.clone()
                && let Some(earlier) = self.successors.insert(before, self.current)
                && let Some(earlier) = self.turn(earlier)
            {
                earlier.replaced_at = Some(now);
                parent = earlier.parent;
            }
            self.turns.push(Turn { parent, last_message_at: now, replaced_at: None });
        } else if let Some(turn) = self.turn(self.current) {
            turn.last_message_at = now;
        }
        self.lines.extend(line.uuid.clone().map(|id| (id, self.current)));
        self.current
    }

    /// The turns that were replaced and that nothing continued afterwards, with all that followed them.
    pub(super) fn rolled_back(&mut self) -> HashSet<usize> {
        for index in (0..self.turns.len()).rev() {
            let Turn { parent, last_message_at, .. } = self.turns[index];
            if let Some(parent) = self.turn(parent) {
                parent.last_message_at = parent.last_message_at.max(last_message_at);
            }
        }
        let mut rolled_back = HashSet::new();
        for (number, turn) in (1..).zip(&self.turns) {
            let is_abandoned = turn.replaced_at.is_some_and(|at| turn.last_message_at < at);
            if is_abandoned || rolled_back.contains(&turn.parent) {
                rolled_back.insert(number);
            }
        }
        rolled_back
    }

    fn turn_before(&self, line: &Line) -> usize {
        let known = line.parent_uuid.as_ref().and_then(|parent| self.lines.get(parent));
        known.copied().unwrap_or(self.current)
    }

    fn turn(&mut self, number: usize) -> Option<&mut Turn> {
        self.turns.get_mut(number.checked_sub(1)?)
    }
}
