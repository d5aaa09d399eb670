//! What reaches an agent although nobody saved it or asked for it, and only while it is true.

mod branches;
mod code;
mod commits;
mod passages;
mod results;
mod subagents;
