//! The operations, one module for each area.

pub(crate) mod activity;
pub(crate) mod admin;
mod answers;
mod aside;
mod beliefs;
mod checkpoints;
pub(crate) mod conclusions;
mod engineering;
mod fullest;
mod hooks;
mod imports;
mod inspector;
pub(crate) mod issues;
pub(crate) mod memory;
pub(crate) mod model;
mod notes;
pub(crate) mod present;
mod registry;
mod review;
pub(crate) mod search;
mod sync;
mod transfer;
mod upkeep;

use std::sync::Arc;

pub(crate) use self::registry::{Operations, Request, answer};
use crate::daemon::Daemon;

fn register(operations: &mut Operations) {
    activity::register(operations);
    admin::register(operations);
    answers::register(operations);
    beliefs::register(operations);
    checkpoints::register(operations);
    conclusions::register(operations);
    engineering::register(operations);
    hooks::register(operations);
    imports::register(operations);
    inspector::register(operations);
    issues::register(operations);
    memory::register(operations);
    model::register(operations);
    notes::register(operations);
    review::register(operations);
    search::register(operations);
    sync::register(operations);
    transfer::register(operations);
    upkeep::register(operations);
}

/// Starts the features' background work. The daemon is answering by now, so none of it may block.
pub(crate) fn start(daemon: &Arc<Daemon>) {
    checkpoints::start(daemon);
    hooks::start(daemon);
    model::start(daemon);
    upkeep::start(daemon);
}
