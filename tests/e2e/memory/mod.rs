//! Saving and changing records, and noticing when one has gone wrong.

mod citations;
mod neighbours;
mod review;
mod saving;
