//! Where the last real session of a checkout stopped.

use std::sync::LazyLock;

use regex::Regex;
use waymark_engine::{
    project::{Owner, RepoPath},
    store::{Doc, DocNumber, Filter, Life, Snapshot},
    terms,
};
use waymark_protocol::{
    Record, Result, Standing, ops::checkpoints::Checkpoint, record::Work, tags, text,
};

use super::{Role, Session, withheld, work};
use crate::{
    asking,
    call::Call,
    records::{checkpoints, mutes::Mutes},
};

/// So many of the latest sessions are looked at, in this worktree and again in the others.
const SESSIONS: usize = 8;
/// So many of a session's last prompts and answers are read, and so many of its last records of any kind.
const TURNS: usize = 16;
const RECORDS: usize = 400;
/// A request with fewer terms that say something is a chore or small talk.
const SUBJECT_TERMS: usize = 2;
const CARRY_ON_CHARS: usize = 160;

static CARRY_ON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)\bwhere\b.{0,40}\b(?:left off|stopped|got to|was|were)\b\W*$|\bleft off\b|\bwhere (?:were|was) (?:we|i)\b",
        r"|\bwhat (?:were we|was i) (?:doing|working on)|\b(?:hit|ran into|reached|ran out of)\b.{0,20}\b(?:limit|quota|tokens)\b.{0,40}\b(?:continue|carry on|finish|take over)",
        r"|^(?:\W|ok|okay|please|now|so|let'?s|can you|could you)*(?:carry on|continue|keep going|go on|resume|take over|pick (?:it |this |that )?(?:back )?up|finish",
        r"|weiter|mach weiter|continúa|continua|sigue|продолжай|продолжи|继续|続けて)",
        r"(?:\W|\b(?:please|it|this|that|up|with|on|from|for|the|our|my|last|previous|other|yesterday'?s?|earlier|there|work|working|task|job|session|agent|what|was|doing|started|claude|codex|gemini|opencode)\b)*$",
    ))
    .expect("the pattern is constant")
});

pub(crate) struct Handoff {
    /// The session's id, as it is spelled in its tag.
    pub(crate) session: String,
    /// Its first request, if that is not among `turns`.
    pub(crate) opening: Option<Record>,
    /// Its last prompts and answers, in order. There is at least one.
    pub(crate) turns: Vec<Record>,
    /// Its branch and worktree, if they are not the caller's.
    pub(crate) elsewhere: Option<String>,
    /// Whether its last request has no answer.
    pub(crate) is_cut_off: bool,
}

/// Whether a prompt asks for no more than that earlier work goes on.
pub(crate) fn asks_to_carry_on(prompt: &str) -> bool {
    prompt.len() <= CARRY_ON_CHARS && CARRY_ON.is_match(prompt.trim())
}

/// The last session, without the turns that are not to be given.
pub(crate) fn last(
    call: &Call,
    snapshot: &Snapshot<'_>,
    turns: &Filter,
) -> Result<Option<Handoff>> {
    nearest(call, snapshot, turns)?.map_or(Ok(None), |handoff| handoff.screened(call, snapshot))
}

/// The [`last`] session, if it was cut off.
pub(crate) fn last_cut_off(
    call: &Call,
    snapshot: &Snapshot<'_>,
    turns: &Filter,
) -> Result<Option<Handoff>> {
    let handoff = nearest(call, snapshot, turns)?.filter(|handoff| handoff.is_cut_off);
    handoff.map_or(Ok(None), |handoff| handoff.screened(call, snapshot))
}

/// The last session of this worktree and branch if there is one, and else the nearest. `None` also if a
/// checkpoint was saved or cleared after its last request, since that says where the work stands.
fn nearest(call: &Call, snapshot: &Snapshot<'_>, turns: &Filter) -> Result<Option<Handoff>> {
    let mut nearest: Option<(u8, Handoff)> = None;
    for (is_here, docs) in latest_sessions(call, snapshot, turns)? {
        let last = snapshot.record(docs[docs.len() - 1])?;
        let branch = last.meta.origin.as_ref().and_then(|origin| origin.branch.as_deref());
        let branch = branch.filter(|its| Some(*its) != call.branch());
        let distance = 2 * u8::from(branch.is_some()) + u8::from(!is_here);
        if nearest.as_ref().is_some_and(|(known, _)| *known <= distance) {
            continue;
        }
        let places = [
            branch.map(|name| format!("on the branch {name}")),
            (!is_here).then(|| "in another worktree".into()),
        ];
        let (earlier, latest) = docs.split_at(docs.len().saturating_sub(TURNS));
        let handoff = Handoff {
            is_cut_off: Role::of(&last) == Role::Prompt && !takes_leave(&last.text),
            session: super::id_of(&last).unwrap_or_default().to_owned(),
            opening: earlier
                .first()
                .map(|doc| snapshot.record(*doc))
                .transpose()?
                .filter(|first| Role::of(first) == Role::Prompt),
            turns: snapshot
                .records(latest)?
                .into_iter()
                .filter(|turn| Role::of(turn) != Role::Activity)
                .collect(),
            elsewhere: (distance > 0)
                .then(|| places.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        };
        if handoff.is_real(snapshot, turns)? {
            nearest = Some((distance, handoff));
        }
    }
    let Some((_, handoff)) = nearest else { return Ok(None) };
    let asked_at = handoff.request().unwrap_or(handoff.end()).created_at;
    let saved = call.here(Filter { life: Life::Any, ..Filter::facet::<Checkpoint>() })?;
    let covers = |checkpoint: &Record| {
        checkpoint.updated_at >= asked_at
            && (handoff.elsewhere.is_some() || !checkpoints::is_on_other_branch(call, checkpoint))
    };
    Ok((!snapshot.latest(&saved, SESSIONS)?.iter().any(covers)).then_some(handoff))
}

impl Handoff {
    /// The last thing that was said.
    pub(crate) fn end(&self) -> &Record {
        &self.turns[self.turns.len() - 1]
    }

    /// `None` if no turn is left. To stop a prompt or its answer is to stop both.
    fn screened(mut self, call: &Call, snapshot: &Snapshot<'_>) -> Result<Option<Self>> {
        let mutes = Mutes::of(call, snapshot)?;
        let given = |turns: &[Record]| -> Result<Vec<Record>> {
            let exchanges = turns.chunk_by(|_, next| Role::of(next) == Role::Answer);
            let unstopped =
                exchanges.filter(|turns| !turns.iter().any(|turn| mutes.names(&turn.id)));
            let mut given = Vec::new();
            for turn in unstopped.flatten() {
                if withheld::as_noise(turn).is_none() && withheld::reason(call, turn)?.is_none() {
                    given.push(turn.clone());
                }
            }
            Ok(given)
        };
        self.opening = given(self.opening.as_slice())?.pop();
        self.turns = given(&self.turns)?;
        Ok((!self.turns.is_empty()).then_some(self))
    }

    pub(crate) fn request(&self) -> Option<&Record> {
        self.prompts().next_back()
    }

    pub(crate) fn prompts(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.opening.iter().chain(&self.turns).filter(|turn| Role::of(turn) == Role::Prompt)
    }

    /// The last request that says what the work is about.
    pub(crate) fn subject(&self) -> Option<&Record> {
        let last_with =
            |least: usize| self.prompts().rfind(|prompt| subject_terms(prompt) >= least);
        last_with(2 * SUBJECT_TERMS).or_else(|| last_with(SUBJECT_TERMS))
    }

    /// The last answer on that subject which says more than "Done".
    pub(crate) fn outcome(&self) -> Option<&Record> {
        let asked_at = self.subject().map(|prompt| prompt.created_at);
        let answers = || self.turns.iter().rev().filter(|turn| Role::of(turn) == Role::Answer);
        let tells = |answer: &&Record| {
            Some(answer.created_at) >= asked_at && subject_terms(answer) >= SUBJECT_TERMS
        };
        answers().find(tells).or_else(|| answers().next())
    }

    pub(crate) fn work(
        &self,
        call: &Call,
        snapshot: &Snapshot<'_>,
        turns: &Filter,
    ) -> Result<Work> {
        let mut work = self.stored_work(snapshot, turns)?;
        // A transcript has whole paths.
        for file in
            work.changed_files.iter_mut().filter(|file| std::path::Path::new(file).is_absolute())
        {
            *file = RepoPath::stored(call.checkout.as_ref(), file);
        }
        Ok(work)
    }

    fn stored_work(&self, snapshot: &Snapshot<'_>, turns: &Filter) -> Result<Work> {
        let session = Session::load(snapshot, &self.session, turns)?;
        let latest: Vec<Record> = session.records().rev().take(RECORDS).collect::<Result<_>>()?;
        let mut work = Work::default();
        latest.into_iter().rev().for_each(|record| work::add(&mut work, record));
        Ok(work)
    }

    /// A greeting, a chore or a "carry on" that came to nothing must not hide the work before it.
    fn is_real(&self, snapshot: &Snapshot<'_>, turns: &Filter) -> Result<bool> {
        let is_answered = self
            .turns
            .iter()
            .any(|turn| Role::of(turn) == Role::Answer && subject_terms(turn) >= 4 * SUBJECT_TERMS);
        let was_asked = self
            .prompts()
            .any(|prompt| subject_terms(prompt) > 0 || asks_to_carry_on(&prompt.text));
        let is_told =
            self.subject().is_some() || (is_answered && (was_asked || self.request().is_none()));
        Ok(!self.turns.is_empty()
            && (is_told || self.stored_work(snapshot, turns)? != Work::default()))
    }
}

/// Whether a prompt ends in thanks, and so awaits no answer.
fn takes_leave(prompt: &str) -> bool {
    let end = prompt.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    prompt.len() <= CARRY_ON_CHARS
        && !prompt.contains('?')
        && ["thanks", "thank you", "cheers"].iter().any(|word| end.ends_with(word))
}

fn subject_terms(turn: &Record) -> usize {
    if asks_to_carry_on(&turn.text) || takes_leave(&turn.text) {
        return 0;
    }
    terms::of_query(text::first_chars(&turn.text, 600))
        .iter()
        .filter(|term| !term.is_routine)
        .count()
}

/// The turns of the sessions that were active last, other than the caller's own, and whether each was
/// in the caller's worktree.
fn latest_sessions(
    call: &Call,
    snapshot: &Snapshot<'_>,
    turns: &Filter,
) -> Result<Vec<(bool, Vec<DocNumber>)>> {
    let asker = asking::turn(call)
        .filter(|turn| turn.harness == call.caller.harness)
        .map(|turn| turn.session);
    let own = call.caller.session.as_deref().map(tags::session).or(asker);
    let numbers =
        snapshot.select(&Filter { standings: vec![Standing::Captured], ..turns.clone() })?;
    let table = snapshot.doc_table();
    let docs = snapshot.docs();
    let own = own.and_then(|tag| table.label_number(tag.strip_prefix(tags::SESSION)?));
    let here = call
        .checkout
        .as_ref()
        .filter(|own| own.root != own.main)
        .map(|own| own.root.to_string_lossy());
    let is_here: Vec<bool> =
        table.owners().iter().map(|owner| worktree_of(owner) == here.as_deref()).collect();
    let doc = |number: &DocNumber| -> &Doc { &docs[*number as usize] };
    // A session's turns mostly lie in a row, and only the last of a row can be its end.
    let mut rows = Vec::new();
    for row in numbers.chunk_by(|one, next| {
        doc(one).session == doc(next).session && doc(one).created <= doc(next).created
    }) {
        let end = doc(&row[row.len() - 1]);
        if let Some(session) = end.turn_of().filter(|its| Some(*its) != own) {
            rows.push((end.created, row, session, is_here[end.owner as usize]));
        }
    }
    rows.sort_by_key(|(ended, ..)| *ended);
    let mut counts = [0, 0];
    let mut sessions = Vec::<(u32, bool, Vec<DocNumber>)>::new();
    for &(_, row, session, is_here) in rows.iter().rev() {
        let count = &mut counts[usize::from(is_here)];
        match sessions.iter_mut().find(|(its, ..)| *its == session) {
            Some((.., turns)) => turns.extend(row),
            None if *count < SESSIONS => {
                *count += 1;
                sessions.push((session, is_here, row.to_vec()));
            }
            None => {}
        }
    }
    sessions.iter_mut().for_each(|(.., turns)| turns.sort_by_key(|at| (doc(at).created, *at)));
    Ok(sessions.into_iter().map(|(_, is_here, turns)| (is_here, turns)).collect())
}

/// `None` for the main one.
pub(super) fn worktree_of(owner: &Owner) -> Option<&str> {
    match owner {
        Owner::Stamped(stamp) => stamp.checkout.worktree.as_deref(),
        Owner::Global | Owner::Tagged { .. } => None,
    }
}

#[cfg(test)]
mod tests {
    use super::asks_to_carry_on;

    #[test]
    fn carrying_on_is_told_from_a_request_with_the_same_verb() {
        for prompt in [
            "continue",
            "OK, carry on please",
            "pick up where Claude left off",
            "where were we?",
            "resume the previous task",
            "Codex hit its rate limit, please finish",
        ] {
            assert!(asks_to_carry_on(prompt), "{prompt}");
        }
        for prompt in [
            "resume uploads after a timeout",
            "why does continue skip the last row",
            "finish the invoice export",
            "where is the parser",
        ] {
            assert!(!asks_to_carry_on(prompt), "{prompt}");
        }
    }
}
