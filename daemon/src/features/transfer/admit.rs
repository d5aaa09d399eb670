//! Decides what becomes of each record of an import.

use waymark_engine::store::Snapshot;
use waymark_protocol::{
    Record, Result, Standing, Timestamp,
    ops::transfer::Imported,
    record::{Approval, ApprovalStatus, Order, Revision, Tidied},
    text,
};

use crate::{
    call::Call,
    features::upkeep,
    records::{actions, approval},
};

pub(super) struct Admission<'a> {
    call: &'a Call,
    merge: bool,
    /// Earlier activity would be dropped at once, only to come in again with the next run.
    activity_from: Option<Timestamp>,
    pub(super) summary: Imported,
}

impl<'a> Admission<'a> {
    pub(super) fn new(call: &'a Call, snapshot: &Snapshot<'_>, merge: bool) -> Result<Self> {
        let activity_from = upkeep::activity_kept_from(snapshot, &call.settings)?;
        Ok(Self { call, merge, activity_from, summary: Imported::default() })
    }

    /// The state to save, with its revision, or `None` if the record is skipped.
    pub(super) fn admit(
        &mut self,
        snapshot: &Snapshot<'_>,
        mut record: Record,
    ) -> Result<Option<Record>> {
        let known = snapshot.get(&record.id)?;
        if let Some(known) = known.as_ref().filter(|known| known.id == record.id) {
            if matches!(record.meta.tidied, Some(Tidied::AgedOut | Tidied::Folded)) {
                self.summary.skipped_because.add("already here", || text::preview(&record.id, 80));
                return Ok(None);
            }
            record = record.with_words_of(known);
        }
        // Another store's approval stands only if this caller could have given it here.
        let may_stand = (self.call.may_decide() || !self.call.settings.conclusion_approval)
            && !record.is_quarantined();
        let is_held = record.standing() == Standing::Approved
            && !may_stand
            && !only_deletes(known.as_ref(), &record);
        if is_held {
            let proposed_at = Some(record.created_at);
            record.set_approval(Approval {
                status: ApprovalStatus::Pending,
                proposed_at,
                ..Approval::default()
            });
        }
        if let Some(reason) = self.objection(known.as_ref(), &record) {
            self.summary.skipped_because.add(reason, || text::preview(&record.id, 80));
            return Ok(None);
        }
        self.summary.held_for_approval += usize::from(is_held);
        let Some(known) = known else {
            self.summary.imported += 1;
            return Ok(Some(record));
        };
        self.summary.merged += 1;
        let signer = self.call.daemon.store.signer();
        record.meta.revision = Some(Revision::after(&[&record, &known], &signer));
        record.meta.tidied = None;
        // The lines that are here already are its history.
        record.history.clear();
        record.meta.aliases.retain(|alias| !known.meta.aliases.contains(alias));
        record.meta.aliases.extend(known.meta.aliases);
        record.add_folds(known.meta.folded);
        Ok(Some(record))
    }

    fn objection(&self, known: Option<&Record>, record: &Record) -> Option<&'static str> {
        let Some(known) = known else {
            let is_too_old = record.standing() == Standing::Activity
                && self.activity_from.is_some_and(|from| record.created_at < from);
            return is_too_old.then_some("activity older than this store keeps");
        };
        let is_decided =
            |record: &Record| matches!(record.standing(), Standing::Approved | Standing::Rejected);
        let decides = known.standing() == Standing::Pending && is_decided(record);
        // Editing a proposal here must not let an approval of its former wording through.
        let is_later = is_later(record, known)
            || (decides && known.deleted_at.is_none() && !approval::claims_differ(known, record));
        let removes = record.deleted_at.is_some() || record.meta.purged;
        if known.meta.purged {
            Some("purged here")
        } else if !self.merge || known.id != record.id || !is_later {
            Some(if known.deleted_at.is_some() { "deleted here" } else { "already here" })
        } else if is_decided(known) && !is_decided(record) && !record.meta.purged {
            Some("decided here, and the change is not approved")
        } else if record.standing() == Standing::Rejected && !self.call.may_decide() {
            Some("only the person may carry a decision over")
        } else if removes && actions::check_may_remove(self.call, known.standing()).is_err() {
            Some("only the person may remove a rule")
        } else {
            None
        }
    }
}

/// Revisions decide where both have one. Other writers of the format leave only their clock's word.
fn is_later(record: &Record, known: &Record) -> bool {
    let have_revisions = record.meta.revision.is_some() && known.meta.revision.is_some();
    match record.compare(known) {
        Order::Later if have_revisions => true,
        Order::Earlier if have_revisions => false,
        // As in a sync, a delete wins over an edit that knew nothing of it.
        Order::Concurrent if record.was_deleted() != known.was_deleted() => record.was_deleted(),
        _ => changed_at(record) > changed_at(known),
    }
}

/// Whether all that `record` does to an approved conclusion is to delete it, which needs no approval.
fn only_deletes(known: Option<&Record>, record: &Record) -> bool {
    let is_same = |known: &Record| {
        known.standing() == Standing::Approved && !approval::claims_differ(known, record)
    };
    record.deleted_at.is_some() && known.is_some_and(is_same)
}

/// Not every writer of the format moves `updatedAt` for a decision or a delete.
fn changed_at(record: &Record) -> Timestamp {
    let decided_at = record.approval.as_ref().and_then(|approval| approval.decided_at);
    [record.deleted_at, decided_at].into_iter().flatten().fold(record.updated_at, Timestamp::max)
}
