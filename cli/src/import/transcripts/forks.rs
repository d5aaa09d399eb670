//! Finds the turns that a fork has copied from another session without marking them.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use waymark_capture::Turn;
use waymark_protocol::{RecordId, Result, ops::imports::ListCapturedTurns};

use super::conversation::{Conversation, Fate, Said};
use crate::context::Context;

/// Digests of all that this import has read.
#[derive(Default)]
pub(super) struct Forks {
    hasher: RandomState,
    /// The session that each line was first seen in.
    lines: HashMap<u64, u64>,
    /// What each session said.
    words: HashSet<u64>,
}

impl Forks {
    pub(super) fn mark_copies(
        &mut self,
        conversation: &mut Conversation,
        context: &Context,
    ) -> Result<()> {
        if let Some(parent) = conversation.forked_from.clone() {
            self.mark_opening(conversation, &parent, context)?;
        }
        for said in &mut conversation.said {
            let session = said.setting.session.as_ref().unwrap_or(&conversation.name);
            self.words.insert(self.digest(session, said));
            let Some(line) = &said.line else { continue };
            let own = self.hasher.hash_one(session);
            let line = self.hasher.hash_one((line, said.at.millis(), &said.text));
            if *self.lines.entry(line).or_insert(own) != own && said.fate == Fate::Kept {
                said.fate = Fate::Copied;
            }
        }
        Ok(())
    }

    /// The copy ends at the first words that the parent has neither in its transcript nor in the store.
    fn mark_opening(&self, fork: &mut Conversation, parent: &str, context: &Context) -> Result<()> {
        let stored = context.call(&ListCapturedTurns { session_id: parent.to_owned() })?.turns;
        let stored: HashSet<RecordId> = stored.into_iter().map(|turn| turn.fingerprint).collect();
        let harness = fork.harness.name();
        for said in fork.said.iter_mut().filter(|said| said.fate == Fate::Kept) {
            let turn =
                Turn { harness, session: parent, role: said.role, text: &said.text, at: said.at };
            let is_parents = self.words.contains(&self.digest(parent, said))
                || turn.record().is_none_or(|record| stored.contains(&record.id));
            if !is_parents {
                break;
            }
            said.fate = Fate::Copied;
        }
        Ok(())
    }

    fn digest(&self, session: &str, said: &Said) -> u64 {
        self.hasher.hash_one((session, said.role.tag(), &said.text))
    }
}
