//! What holds of records whichever tool touches them: lookup, approval, likeness and each facet's rules.

pub(crate) mod actions;
pub(crate) mod approval;
pub(crate) mod belief_flags;
pub(crate) mod beliefs;
mod built_in_cases;
pub(crate) mod checkpoints;
pub(crate) mod corrections;
pub(crate) mod dismissal;
pub(crate) mod identifiers;
pub(crate) mod known_errors;
mod lookup;
pub(crate) mod mutes;
pub(crate) mod pins;
pub(crate) mod quotes;
pub(crate) mod signature;
pub(crate) mod statement;
mod typed;
pub(crate) mod verdict;

pub(crate) use self::lookup::{
    around, check_not_deleted, check_rewordable, commit, editable, existing, retake_citations,
    retire, unknown, whole, with_history,
};
