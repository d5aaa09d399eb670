//! What a caller may do to a record of the log, by the checks that the operations themselves make.

use waymark_protocol::{Channel, Error, Record, Result, Standing, ops::review::Action};

use super::{approval, lookup};
use crate::call::Call;

/// The actions to offer, in the order in which they are shown.
pub(crate) fn allowed(call: &Call, record: &Record) -> Vec<Action> {
    let may_vouch = check_may_vouch(call, record).is_ok();
    let offers = if record.deleted_at.is_some() {
        vec![(Action::Restore, may_vouch && !record.meta.purged)]
    } else if record.standing() == Standing::Pending {
        let may_approve = call.may_decide()
            && record.is_active(call.now())
            && call.read(|snapshot| approval::replaced_by(snapshot, record)).is_ok();
        vec![
            (Action::Approve, may_approve && approval::check_not_quarantined(record).is_ok()),
            (Action::ApproveEdited, may_approve),
            (Action::Reject, call.may_decide()),
        ]
    } else if record.standing() == Standing::Rejected {
        vec![(Action::Restore, call.caller.channel.is_person()), (Action::Delete, true)]
    } else {
        let may_confirm = may_vouch && lookup::check_editable(record).is_ok();
        vec![
            (Action::Confirm, may_confirm),
            (Action::Edit, may_confirm && lookup::check_rewordable(record).is_ok()),
            (Action::Delete, check_may_remove(call, record.standing()).is_ok()),
        ]
    };
    offers.into_iter().filter(|(_, is_allowed)| *is_allowed).map(|(action, _)| action).collect()
}

/// Only a caller who may approve can confirm, reword or restore an approved conclusion.
pub(crate) fn check_may_vouch(call: &Call, record: &Record) -> Result<()> {
    if record.standing() == Standing::Approved { approval::check_may_decide(call) } else { Ok(()) }
}

/// A harness asks the person before a tool deletes a rule, but not before every command.
pub(crate) fn check_may_remove(call: &Call, standing: Standing) -> Result<()> {
    if standing == Standing::Approved && call.caller.channel == Channel::Shell {
        return Err(Error::forbidden("an agent's shell cannot remove the person's rules")
            .hint("ask them to run this in their own terminal, or to open `waymark inspect`"));
    }
    Ok(())
}
