//! Citations: taking them when a record is saved, and checking them each time it is recalled.
//!
//! Nothing is cached between requests, so an answer is never older than the files.

mod check;
mod files;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod mentions;
mod passage;
mod reference;
mod root;
mod source;
mod symbol;
mod take;

pub(crate) use self::{
    check::Checker,
    files::{defines, is_gone},
    take::{Cited, retake, take},
};
