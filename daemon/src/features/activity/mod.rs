//! What happened in sessions, and how well recall did.

mod audit;
mod rating;
mod trace;

pub(super) use self::trace::entry;
use crate::operations::Operations;

pub(super) fn register(operations: &mut Operations) {
    operations.add(audit::audit);
    operations.add(rating::rate);
    operations.add(trace::trace);
}
