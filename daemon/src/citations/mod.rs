//! Citations: taking them when a record is saved, and checking them each time it is recalled.
//!
//! Cited files are read anew for each request, so an answer is never older than they are. What is slow
//! to work out, a parse or what git knows of moves, comes from the [background](crate::background).

mod check;
mod compare;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzz;
mod mentions;
mod moves;
mod named;
mod passage;
mod reader;
mod reference;
mod root;
mod shapes;
mod source;
mod syntax;
mod take;

pub(crate) use self::{
    check::{Checker, is_gone},
    moves::former_paths,
    named::NamedCode,
    take::{Cited, retake, take},
};
