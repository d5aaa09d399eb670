//! Handing work from one agent to the next: checkpoints, the brief, and the evidence of checks.

mod brief;
mod diagnostics;
mod evidence;
mod last_session;
mod save;

use waymark_protocol::ops::checkpoints::{CodexCheckpoint, CodexContext};

use crate::{call::Call, operations::Operations};

pub(super) use self::diagnostics::start;

pub(super) fn register(operations: &mut Operations) {
    operations.add(save::save);
    operations.add(|call, CodexCheckpoint { checkpoint }| save::save(call, checkpoint));
    operations.add(brief::brief);
    operations.add(|call, CodexContext { request }| brief::brief(call, request));
    operations.add(evidence::put);
    operations.add(evidence::get);
    operations.add(evidence::get_here);
    operations.add(evidence::list);
    operations.add(diagnostics::diagnose);
}

fn project_path(call: &Call) -> Option<String> {
    call.checkout.as_ref().map(|checkout| checkout.root.to_string_lossy().into_owned())
}
