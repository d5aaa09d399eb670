//! End-to-end tests: the real programs, each test in a temporary home of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

mod carrying_on;
mod clients;
mod compatibility;
mod conclusions;
mod daemon;
mod daily;
mod hooks;
mod import;
mod inspector;
mod install;
mod manual;
mod memory;
mod privacy;
mod projects;
mod reference;
mod search;
mod sources;
mod store;
mod sync;
mod unasked;
