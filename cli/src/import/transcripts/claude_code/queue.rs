//! The prompts that were typed while the agent worked. One that waits for the turn's end gets a line
//! of its own. Of one that the agent took at once, older releases keep only the queue's operations.

use std::collections::{HashSet, VecDeque};

use serde::Deserialize;
use waymark_capture::{asks_for_no_capture, transcript::Content};
use waymark_protocol::Timestamp;

use super::{Conversation, Fate, Line};

/// From this release on such a prompt is an attachment, which also says whether a person sent it.
const ATTACHES_SINCE: [u32; 3] = [2, 1, 101];

#[derive(Default)]
pub(super) struct Queue {
    waiting: VecDeque<Option<String>>,
    /// What the agent took since it last spoke.
    taken: Vec<(String, Option<Timestamp>)>,
    /// The prompts that attachments gave in the same time.
    attached: HashSet<String>,
    release_attaches: bool,
}

#[derive(Deserialize)]
pub(super) struct Operation {
    #[serde(default)]
    operation: String,
    timestamp: Option<Timestamp>,
    #[serde(default)]
    content: Content,
}

impl Queue {
    pub(super) fn read(&mut self, line: Operation, conversation: &mut Conversation) {
        let text = line.content.text("\n");
        conversation.has_opted_out |= text.as_deref().is_some_and(asks_for_no_capture);
        match line.operation.as_str() {
            "enqueue" => self.waiting.push_back(text),
            "dequeue" => drop(self.waiting.pop_front()),
            // The person took them back into the editor.
            "popAll" => self.waiting.clear(),
            "remove" => {
                // Some releases do not say which, and mean the first.
                let place = self.waiting.iter().position(|own| text.is_none() || *own == text);
                let queued = place.and_then(|place| self.waiting.remove(place)).flatten();
                // The harness queues its own notices too, as markup or JSON.
                let typed =
                    text.or(queued).filter(|text| !text.trim_start().starts_with(['<', '{']));
                self.taken.extend(typed.map(|text| (text, line.timestamp)));
            }
            _ => {}
        }
    }

    pub(super) fn note_line(&mut self, line: &Line) {
        if let Some(version) = &line.version {
            self.release_attaches =
                version.split('.').flat_map(str::parse::<u32>).ge(ATTACHES_SINCE);
        }
        self.attached
            .extend(line.attachment.as_ref().and_then(|attached| attached.prompt.text("\n")));
    }

    /// Adds what the agent took and no other line gives.
    pub(super) fn hand_over(&mut self, conversation: &mut Conversation) {
        // Before any message it is not known whether the session's folder is excluded.
        let is_wanted = !self.release_attaches && conversation.location.session.is_some();
        for (text, at) in self.taken.drain(..) {
            if is_wanted && !self.attached.contains(&text) {
                conversation.line = None;
                conversation.fate = Fate::Kept;
                conversation.person_adds(text, at);
            }
        }
        self.attached.clear();
    }
}
