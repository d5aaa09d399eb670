//! End-to-end tests: the real programs, each test in a temporary home of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

mod compatibility;
mod engineering;
mod erasing;
mod foundation;
mod hooks;
mod import;
mod inspector;
mod install;
mod memory;
mod model;
mod pathmark;
mod privacy;
mod projects;
mod ranking;
mod reference;
#[cfg(target_os = "linux")]
mod soak;
mod sync;
mod trust;
