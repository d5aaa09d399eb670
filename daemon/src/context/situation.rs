//! What each source of candidates knows of the hook's event and of the store.

use std::cell::OnceCell;

use waymark_engine::{
    recall::{
        Prompt, PromptMatches,
        history::{History, Subject},
    },
    store::{Filter, Snapshot},
};
use waymark_protocol::{Result, Standing, ops::hooks::ToolCall};

use crate::{call::Call, find::Find, history, records::mutes::Mutes};

/// The limits on captured turns under `strict_recall`.
const STRICT_TURNS: u32 = 2;
const STRICT_DAYS: u32 = 30;

/// What has just happened in a session.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Occasion<'a> {
    /// Present if the context lacks what a session starts with.
    pub(crate) opening: Option<Opening>,
    /// As it is captured, so it is empty if it only says "ok".
    pub(crate) prompt: Option<&'a str>,
    /// Whether that is the prompt of a session that has not answered anything yet.
    pub(crate) is_first_prompt: bool,
    pub(crate) asks_to_carry_on: bool,
    pub(crate) failure: Option<&'a ToolCall>,
    /// The files of the checkout that a tool has read or changed.
    pub(crate) files: &'a [String],
    /// The turn's prompt, if a passage that may match it waits for one of those files to confirm that.
    pub(crate) lead: Option<&'a str>,
    /// Whether no session is there, so that what is said only once must not count as said.
    pub(crate) is_trial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    NewSession,
    /// The session was resumed or compacted.
    Again,
    Subagent,
}

pub(super) struct Situation<'a> {
    pub(super) call: &'a Call,
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) occasion: Occasion<'a>,
    /// As much of the prompt as is matched. Absent if prompts recall nothing.
    pub(super) query: Option<&'a str>,
    pub(super) ranked: Option<Ranked<'a>>,
    history: OnceCell<Result<History<'a>>>,
    subject: OnceCell<Result<Subject>>,
    mutes: OnceCell<Result<Mutes>>,
}

/// The prompt, scored in one pass against the rules and the notes in reach.
pub(super) struct Ranked<'a> {
    pub(super) prompt: &'a Prompt<'a>,
    pub(super) rules: PromptMatches<'a>,
    pub(super) notes: PromptMatches<'a>,
}

impl Occasion<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.opening.is_none()
            && self.prompt.is_none()
            && self.failure.is_none()
            && self.files.is_empty()
    }

    /// Whether the context of the session's own agent begins here.
    pub(super) fn opens_session(&self) -> bool {
        self.opening.is_some_and(|opening| opening != Opening::Subagent)
    }
}

impl<'a> Situation<'a> {
    pub(super) fn new(
        call: &'a Call,
        snapshot: &'a Snapshot<'a>,
        occasion: Occasion<'a>,
        prompt: Option<(&'a str, &'a Prompt<'a>)>,
    ) -> Result<Self> {
        let rank = |(_, prompt): (&str, &'a Prompt<'a>)| -> Result<Ranked<'a>> {
            let rules = in_reach(call, Standing::Approved)?;
            let notes = Find::new(call, in_reach(call, Standing::Unreviewed)?)?;
            let [rules, notes] = prompt.within([(&rules).into(), notes.corpus()])?;
            Ok(Ranked { prompt, rules, notes })
        };
        let query = prompt.map(|(query, _)| query);
        let ranked = prompt.map(rank).transpose()?;
        Ok(Self {
            call,
            snapshot,
            occasion,
            query,
            ranked,
            history: OnceCell::new(),
            subject: OnceCell::new(),
            mutes: OnceCell::new(),
        })
    }

    /// The captured turns that may be given. What was said outside any project was not meant for all.
    pub(super) fn turns(&self) -> Result<Filter> {
        let call = self.call;
        let settings = &self.call.settings;
        let days = settings.raw_recall_days.or(settings.strict_recall.then_some(STRICT_DAYS));
        call.here(Filter {
            standings: vec![Standing::Captured],
            created_from: days.map(|days| call.now().minus_days(days)),
            skip_quarantined: true,
            ..Filter::default()
        })
    }

    /// The most turns and commits to give at once.
    pub(super) fn most_turns(&self) -> usize {
        let settings = &self.call.settings;
        let limit = settings.raw_recall_limit.or(settings.strict_recall.then_some(STRICT_TURNS));
        limit.map_or(usize::MAX, |limit| limit as usize)
    }

    pub(super) fn history(&self) -> Result<&History<'a>> {
        let load =
            || History::new(self.snapshot, &self.turns()?, history::commits(self.call).as_ref());
        self.history.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    /// The prompt that history is matched against: this one, or the one that waits for a file.
    pub(super) fn asked(&self) -> Option<&'a str> {
        self.query.or(self.occasion.lead)
    }

    /// What that prompt is about.
    pub(super) fn subject(&self) -> Result<&Subject> {
        let weigh = || self.history()?.subject_of_prompt(self.asked().unwrap_or_default());
        self.subject.get_or_init(weigh).as_ref().map_err(Clone::clone)
    }

    pub(super) fn mutes(&self) -> Result<&Mutes> {
        self.mutes
            .get_or_init(|| Mutes::of(self.call, self.snapshot))
            .as_ref()
            .map_err(Clone::clone)
    }
}

/// The records of one standing that automatic recall may use: this project's and the global ones, in
/// exactly the caller's namespace.
pub(super) fn in_reach(call: &Call, standing: Standing) -> Result<Filter> {
    let here = call.here(Filter { standings: vec![standing], ..Filter::default() })?;
    Ok(Filter { place: here.place.or_global(), skip_quarantined: true, ..here })
}
