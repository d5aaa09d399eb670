//! What git says of the caller's checkout: its commits, and which branches it holds.
//!
//! Both are read in the [background](crate::background) and kept in memory.

mod branches;
mod commits;

pub(crate) use self::{
    branches::other_branch,
    commits::{commits, follow},
};
