//! What a source is told, and what it gives back.

use waymark_engine::{
    recall::{Prompt, PromptMatches},
    store::{Filter, Snapshot},
};
use waymark_protocol::{Record, Result, Standing, ops::conclusions::SnapshotSection};

use super::excerpt;
use crate::call::Call;

/// What has just happened in a session.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Occasion<'a> {
    /// Whether the context lacks what a session starts with.
    pub(crate) is_opening: bool,
    pub(crate) prompt: Option<&'a str>,
    /// The output of a tool that failed.
    pub(crate) failure: Option<&'a str>,
}

pub(super) struct Situation<'a> {
    pub(super) call: &'a Call,
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) occasion: Occasion<'a>,
    /// As much of the prompt as is matched. Absent if prompts recall nothing.
    pub(super) query: Option<&'a str>,
    pub(super) ranked: Option<Ranked<'a>>,
}

/// The prompt, scored in one pass against all that is in reach.
pub(super) struct Ranked<'a> {
    pub(super) prompt: &'a Prompt<'a>,
    pub(super) rules: PromptMatches<'a>,
    pub(super) notes: PromptMatches<'a>,
    pub(super) turns: PromptMatches<'a>,
}

#[derive(Default)]
pub(crate) struct Offer {
    /// The best first.
    pub(super) candidates: Vec<Candidate>,
    /// How many of them are wanted. The rest stand in for those that are withheld.
    pub(super) max_items: Option<usize>,
    /// The characters that they may take together. One is allowed however few these are.
    pub(super) max_chars: Option<usize>,
    /// How many more there are, which could never have fitted.
    pub(super) unread: usize,
    /// Short lines in Waymark's own words.
    pub(super) remarks: Vec<String>,
}

pub(super) struct Candidate {
    pub(super) section: Section,
    pub(super) record: Record,
    /// What is shown of it. It has been through [`text::quote`].
    pub(super) quoted: String,
    pub(super) reason: String,
}

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Checkpoints,
    Rules(SnapshotSection),
    Matching,
    KnownErrors,
    OtherProjects,
    Engineering,
}

impl Section {
    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::Checkpoints => "Unfinished work (`resume_work` gives all of it):",
            Self::Rules(SnapshotSection::User) => "[USER]",
            Self::Rules(SnapshotSection::Project) => "[PROJECT]",
            Self::Rules(SnapshotSection::Agent) => "[AGENT]",
            Self::Matching => "Matching this prompt:",
            Self::KnownErrors => "Known errors that look like this one:",
            Self::OtherProjects => "From other projects:",
            Self::Engineering => "About this project (Waymark never runs a stored command):",
        }
    }
}

impl Candidate {
    /// A record that was not found by its words, so it is shown from its start.
    pub(super) fn new(section: Section, record: Record, reason: &str) -> Self {
        Self { section, quoted: excerpt::of(&record, &[]), record, reason: reason.into() }
    }
}

impl Offer {
    pub(super) fn of(candidates: impl IntoIterator<Item = Candidate>) -> Self {
        Self { candidates: candidates.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn remark(remark: String) -> Self {
        Self { remarks: vec![remark], ..Self::default() }
    }
}

/// The records of one standing that automatic recall may use: this project's and the global ones, in
/// exactly the caller's namespace.
pub(super) fn in_reach(call: &Call, standing: Standing) -> Result<Filter> {
    let here = call.here(Filter { standings: vec![standing], ..Filter::default() })?;
    Ok(Filter { place: here.place.or_global(), skip_quarantined: true, ..here })
}
