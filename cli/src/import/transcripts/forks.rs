//! Finds the turns that a fork has copied from another session without marking them.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    rc::Rc,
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
    lines: HashMap<u64, Rc<str>>,
    /// What each session said.
    words: HashSet<u64>,
}

impl Forks {
    /// Also adds the sessions that they were copied from to its parents.
    pub(super) fn mark_copies(
        &mut self,
        conversation: &mut Conversation,
        context: &Context,
    ) -> Result<()> {
        if let Some(parent) = conversation.forked_from.clone() {
            self.mark_opening(conversation, &parent, context)?;
        }
        let mut own = Rc::<str>::from("");
        for said in &mut conversation.said {
            let session = said.location.session.as_ref().unwrap_or(&conversation.name);
            self.words.insert(self.digest(session, said));
            let Some(line) = &said.line else { continue };
            if *own != **session {
                own = session.as_str().into();
            }
            let line = self.hasher.hash_one((line, said.at.millis(), &said.text));
            let first = self.lines.entry(line).or_insert_with(|| Rc::clone(&own));
            if *first != own {
                conversation.parents.insert(first.to_string());
                if said.fate == Fate::Kept {
                    said.fate = Fate::Copied;
                }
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
