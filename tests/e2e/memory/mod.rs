//! Saving and changing records, and noticing when one has gone wrong.

mod citations;
mod facets;
mod moves;
mod neighbours;
mod one_model;
mod review;
mod saving;
