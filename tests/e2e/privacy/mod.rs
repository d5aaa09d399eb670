//! What is kept apart, kept out and erased.

mod binding;
mod defaults;
mod erasing;
mod scope;
mod secrets;
