//! Handing work from one agent to the next: checkpoints, the brief, and the evidence of checks.

mod brief;
mod diagnostics;
mod evidence;
mod last_session;
mod save;
mod verdict;

use waymark_protocol::{
    Record, Result, Timestamp,
    ops::{
        Scope,
        checkpoints::{Checkpoint, CodexCheckpoint, CodexContext},
    },
};

pub(super) use self::diagnostics::start;
pub(crate) use self::verdict::{disputed_ids, is_contradicted};
use super::Operations;
use crate::{
    call::Call,
    store::{Filter, Namespace, Place, Snapshot},
};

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

/// The open checkpoints of the caller's project and namespace, the latest first. Each record's text is
/// the whole checkpoint. Quarantined ones are left out, since these are given unasked.
pub(crate) fn latest(call: &Call, snapshot: &Snapshot<'_>, limit: usize) -> Result<Vec<Record>> {
    let filter = Filter { skip_quarantined: true, ..here(call, Filter::facet::<Checkpoint>())? };
    snapshot.records(&snapshot.newest(&filter, limit)?)
}

/// The checkpoint's branch, if it has one and the caller is not on it.
pub(crate) fn other_branch<'a>(call: &Call, checkpoint: &'a Checkpoint) -> Option<&'a str> {
    let own = call.checkout.as_ref().and_then(|checkout| checkout.branch.as_deref());
    checkpoint.branch.as_deref().filter(|its| Some(*its) != own)
}

/// Narrows a filter to exactly the caller's project and namespace.
fn here(call: &Call, filter: Filter) -> Result<Filter> {
    let namespace = Namespace::Exactly(call.namespace(&Scope::default())?);
    Ok(Filter { place: Place::of(call.project.as_ref()), namespace, ..filter })
}

fn project_path(call: &Call) -> Option<String> {
    call.checkout.as_ref().map(|checkout| checkout.root.to_string_lossy().into_owned())
}

fn seconds(time: Timestamp) -> f64 {
    time.millis() as f64 / 1000.0
}
