//! The sessions that are left out as a whole: those that say `#no-capture`, and the forks of any
//! excluded session, whose agent knows what was said there.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use waymark_capture::{Role, SessionNotes, withheld};
use waymark_protocol::{
    Result,
    ops::admin::{PlaceSession, SessionFolder},
};

use super::conversation::{Conversation, Fate, Said};
use crate::context::Context;

pub(super) struct Exclusions<'a> {
    context: &'a Context,
    is_dry_run: bool,
    /// Those that this import has found to be excluded.
    sessions: HashSet<String>,
    /// The session of each prompt that a hook or an earlier import kept out.
    prompts: HashMap<String, String>,
}

impl<'a> Exclusions<'a> {
    pub(super) fn new(context: &'a Context, is_dry_run: bool) -> Result<Self> {
        let prompts = withheld::read(context.paths())?;
        Ok(Self { context, is_dry_run, sessions: HashSet::new(), prompts })
    }

    pub(super) fn cover(&self, conversation: &Conversation) -> Result<bool> {
        if conversation.has_opted_out {
            return Ok(true);
        }
        let ids = conversation.said.iter().filter_map(prompt_id);
        let ids = ids.chain(conversation.prompt_ids.iter().cloned());
        let copied_from = ids.filter_map(|id| self.prompts.get(&id));
        let own = conversation.session_of(&conversation.location);
        let mut parents: HashSet<&String> = copied_from.chain(&conversation.parents).collect();
        parents.remove(own);
        for parent in parents {
            let place = PlaceSession {
                session_id: parent.clone(),
                now: SessionFolder::default(),
                before: None,
                workspace: None,
            };
            if self.sessions.contains(parent) || self.context.call(&place)?.excluded {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Notes an excluded session for its forks, which may be imported when its transcript is gone.
    pub(super) fn add(&mut self, conversation: &Conversation) -> Result<()> {
        let session = conversation.session_of(&conversation.location);
        self.sessions.insert(session.clone());
        if self.is_dry_run {
            return Ok(());
        }
        let store = self.context.paths();
        if conversation.has_opted_out {
            SessionNotes::of(store, session).opt_out()?;
        }
        let is_own = |said: &&Said| {
            said.fate != Fate::Copied && conversation.session_of(&said.location) == session
        };
        for id in conversation.said.iter().filter(is_own).filter_map(prompt_id) {
            if let Entry::Vacant(unknown) = self.prompts.entry(id) {
                withheld::note(store, unknown.key(), session)?;
                unknown.insert(session.clone());
            }
        }
        Ok(())
    }
}

/// What a prompt's line has in common with its copies.
fn prompt_id(said: &Said) -> Option<String> {
    let line = said.line.as_ref()?;
    (said.role == Role::User).then(|| format!("{line}@{}", said.at.millis()))
}
