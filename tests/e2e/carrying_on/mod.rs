//! What one session leaves to the next: where work stood, corrections, fixes and a harness's own notes.

mod built_in;
mod checkpoints;
mod corrections;
mod handoff;
mod remedies;
