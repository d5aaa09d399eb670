//! Taking back a deletion, a replacement or a rejection, however long ago it was made.

use waymark_engine::store::Snapshot;
use waymark_protocol::{
    Record, Result, Standing,
    ops::memory::{RestoreMemory, Restored},
    record::{Approval, ApprovalStatus},
};

use super::check_may_see;
use crate::{
    call::Call,
    project_files,
    records::{self, actions, mutes, quotes},
    view,
};

/// A file that was edited by hand may hold a circle of successors.
const LONGEST_LINEAGE: usize = 1000;

pub(super) fn restore(call: &Call, restore: RestoreMemory) -> Result<Restored> {
    if let Some(commit) = records::commit(call, &restore.id) {
        call.write(|changes| mutes::remove(changes, &commit.id))?;
        return Ok(Restored { restored: commit.into() });
    }
    let (record, retired) = call.write(|changes| {
        let mut record = records::existing(changes, &restore.id)?;
        check_may_see(call, &record)?;
        mutes::remove(changes, &record.id)?;
        let mut retired = None;
        if record.deleted_at.is_some() {
            actions::check_may_vouch(call, &record)?;
            // Two wordings of one thing must not both be in force. A note never ends a rule, though.
            let successor = in_its_place(changes, &record)?
                .filter(|successor| successor.standing() == record.standing());
            retired = successor.map(|new| records::retire(changes, new, &record.id)).transpose()?;
            (record.deleted_at, record.superseded_by) = (None, None);
            record.meta.undone = false;
            record = changes.put(record)?;
            quotes::restore_in_checkpoints(changes, &record)?;
        } else if record.standing() == Standing::Rejected {
            let proposed_at = record.approval.as_ref().and_then(|approval| approval.proposed_at);
            let status = ApprovalStatus::Pending;
            record.set_approval(Approval { status, proposed_at, ..Approval::default() });
            record = changes.put(record)?;
        }
        Ok((record, retired))
    })?;
    for changed in retired.iter().chain([&record]) {
        project_files::mirror_preference(call, &changed.id)?;
    }
    Ok(Restored { restored: view::record(call, record) })
}

/// The last of its successors, unless that is deleted too.
fn in_its_place(snapshot: &Snapshot<'_>, record: &Record) -> Result<Option<Record>> {
    let mut latest = record.clone();
    for _ in 0..LONGEST_LINEAGE {
        let next = latest.successor().map(|id| snapshot.get(id)).transpose()?.flatten();
        match next {
            Some(next) if next.deleted_at.is_none() => return Ok(Some(next)),
            Some(next) => latest = next,
            None => break,
        }
    }
    Ok(None)
}
