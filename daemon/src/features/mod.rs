//! The operations, one module for each area.

mod activity;
mod admin;
mod answers;
mod beliefs;
mod checkpoints;
mod conclusions;
mod daily;
mod engineering;
mod hooks;
mod imports;
mod inspector;
mod issues;
mod memory;
mod notes;
mod review;
mod search;
mod sync;
mod transfer;
mod upkeep;

use std::sync::Arc;

use waymark_engine::semantic;

use crate::{daemon::Daemon, operations::Operations};

pub(crate) fn register(operations: &mut Operations) {
    activity::register(operations);
    admin::register(operations);
    answers::register(operations);
    beliefs::register(operations);
    checkpoints::register(operations);
    conclusions::register(operations);
    daily::register(operations);
    engineering::register(operations);
    hooks::register(operations);
    imports::register(operations);
    inspector::register(operations);
    issues::register(operations);
    memory::register(operations);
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
    semantic::start(&daemon.store);
    upkeep::start(daemon);
}
