//! How far later work has passed a checkpoint. Agents seldom clear one when they finish.

use foldhash::HashSet;
use waymark_engine::{
    project::Owner,
    store::{Doc, Filter, Snapshot},
};
use waymark_protocol::{Record, Result, Standing, text};

use super::handoff::worktree_of;
use crate::{call::Call, history, records::checkpoints};

/// It leaves the opening after so many sessions if anything was committed, and else after so many.
const SESSIONS_WITH_COMMITS: usize = 3;
const SESSIONS: usize = 8;
/// One of another branch leaves it after so many days, since the work there cannot be seen from here.
const DAYS_ELSEWHERE: u32 = 3;

pub(crate) struct Passing {
    sessions: usize,
    commits: usize,
    is_old_and_elsewhere: bool,
}

impl Passing {
    pub(crate) fn of(call: &Call, snapshot: &Snapshot<'_>, checkpoint: &Record) -> Result<Self> {
        let saved = checkpoint.updated_at;
        let is_elsewhere = checkpoints::is_on_other_branch(call, checkpoint);
        let turns = snapshot.select(
            &call.here(Filter { standings: vec![Standing::Captured], ..Filter::default() })?,
        )?;
        let commits = if is_elsewhere { None } else { history::commits(call) };
        let table = snapshot.doc_table();
        let docs = snapshot.docs();
        let owner = Owner::of(checkpoint);
        let turns = turns.into_iter().map(|turn| &docs[turn as usize]);
        let (later, earlier): (Vec<&Doc>, Vec<&Doc>) =
            turns.partition(|turn| turn.created > saved.millis());
        let is_there = |its: u32| worktree_of(&table.owners()[its as usize]) == worktree_of(&owner);
        let mut sessions: HashSet<u32> = later
            .iter()
            .filter(|turn| is_there(turn.owner))
            .filter_map(|turn| turn.turn_of())
            .collect();
        // The session that saved it has not passed it.
        earlier.iter().rev().take(later.len()).for_each(|turn| _ = sessions.remove(&turn.session));
        Ok(Self {
            sessions: sessions.len(),
            commits: commits.map_or(0, |all| {
                all.within(Some(saved), None).filter(|is_later| *is_later).count()
            }),
            is_old_and_elsewhere: is_elsewhere && saved < call.now().minus_days(DAYS_ELSEWHERE),
        })
    }

    pub(crate) fn has_faded(&self) -> bool {
        let needed = if self.commits > 0 { SESSIONS_WITH_COMMITS } else { SESSIONS };
        self.sessions >= needed || self.is_old_and_elsewhere
    }

    /// Such as "2 commits and 1 session since, so it may be done".
    pub(crate) fn describe(&self) -> Option<String> {
        let counts = [(self.commits, "commit"), (self.sessions, "session")];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| text::counted(count, what))
            .collect();
        (!counts.is_empty()).then(|| format!("{} since, so it may be done", counts.join(" and ")))
    }
}
