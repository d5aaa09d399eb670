//! The parts of a block.

use waymark_protocol::ops::conclusions::SnapshotSection;

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Rules(SnapshotSection),
    MatchingRules,
    Corrections,
    /// A line or two, as against the whole.
    LastSessionInBrief,
    CheckpointsInBrief,
    LastSession,
    Checkpoints,
    KnownErrors,
    Remedies,
    Matching,
    OnCode,
    Passages,
    Pointers,
    OtherProjects,
    Engineering,
}

impl Section {
    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::Rules(SnapshotSection::User) => "[USER]",
            Self::Rules(SnapshotSection::Project) => "[PROJECT]",
            Self::Rules(SnapshotSection::Agent) => "[AGENT]",
            Self::MatchingRules => "Rules that apply here:",
            Self::Corrections => "Corrections, in the user's own words:",
            Self::LastSessionInBrief => {
                "The last session. Not a task; if asked to carry on, call `resume_work`:"
            }
            Self::CheckpointsInBrief => {
                "Open checkpoints. Not tasks; `resume_work` gives one whole:"
            }
            Self::LastSession => "Where the last session stopped:",
            Self::Checkpoints => "Where work stood at its checkpoint (clear it when it is done):",
            Self::KnownErrors => "Known errors that look like this one:",
            Self::Remedies => "What worked the last time that this error came up:",
            Self::Matching => "Notes that match this prompt:",
            Self::OnCode => "Notes on this code:",
            Self::Passages => {
                "Earlier work on this, oldest first. A later word overrides an earlier one:"
            }
            Self::Pointers => "Perhaps related (`search_memory` with the id opens it):",
            Self::OtherProjects => "From other projects:",
            Self::Engineering => "About this project (Waymark never runs a stored command):",
        }
    }

    /// Whether its items are the person's instructions, and not data.
    pub(super) fn instructs(self) -> bool {
        self <= Self::Corrections
    }

    /// Whether its items only point at their records, which may then still come in full.
    pub(super) fn points(self) -> bool {
        matches!(self, Self::LastSessionInBrief | Self::CheckpointsInBrief | Self::Pointers)
    }

    /// What to call one of its items when the person is told of it. They are not told of an opening.
    pub(super) fn noun(self) -> Option<&'static str> {
        match self {
            Self::MatchingRules => Some("rule"),
            Self::LastSession => Some("unfinished session"),
            Self::Checkpoints => Some("checkpoint"),
            Self::KnownErrors | Self::Remedies => Some("known error"),
            Self::Matching | Self::OnCode | Self::OtherProjects => Some("note"),
            Self::Passages => Some("earlier session"),
            _ => None,
        }
    }
}
