//! The open checkpoints that a caller may take up.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result, ops::checkpoints::Checkpoint};

use crate::call::Call;

/// The open checkpoints of the caller's project and namespace, the latest first. Each record's text is
/// the whole checkpoint. Quarantined ones are left out, since these are given unasked.
pub(crate) fn latest(call: &Call, snapshot: &Snapshot<'_>, limit: usize) -> Result<Vec<Record>> {
    let filter = Filter { skip_quarantined: true, ..call.here(Filter::facet::<Checkpoint>())? };
    snapshot.latest(&filter, limit)
}

/// The checkpoint's branch, if it has one and the caller is not on it.
pub(crate) fn other_branch<'a>(call: &Call, checkpoint: &'a Checkpoint) -> Option<&'a str> {
    let own = call.checkout.as_ref().and_then(|checkout| checkout.branch.as_deref());
    checkpoint.branch.as_deref().filter(|its| Some(*its) != own)
}
