//! The open checkpoints that a caller may take up.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result, ops::checkpoints::Checkpoint};

use crate::call::Call;

/// The open checkpoints of the caller's project and namespace: this branch's first, and then the latest.
/// Quarantined ones are left out, since these are given unasked.
pub(crate) fn latest(call: &Call, snapshot: &Snapshot<'_>, limit: usize) -> Result<Vec<Record>> {
    let filter = Filter { skip_quarantined: true, ..call.here(Filter::facet::<Checkpoint>())? };
    let mut open = snapshot.latest(&filter, limit)?;
    open.sort_by_cached_key(|record| is_on_other_branch(call, record));
    Ok(open)
}

pub(crate) fn is_on_other_branch(call: &Call, record: &Record) -> bool {
    Checkpoint::of(record).is_some_and(|known| other_branch(call, &known).is_some())
}

/// The checkpoint's branch, if it has one and the caller is not on it.
pub(crate) fn other_branch<'a>(call: &Call, checkpoint: &'a Checkpoint) -> Option<&'a str> {
    checkpoint.branch.as_deref().filter(|its| Some(*its) != call.branch())
}
