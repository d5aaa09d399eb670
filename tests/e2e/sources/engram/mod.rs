//! Engram's checkpoints and evidence.

mod checkpoints;
mod evidence;
