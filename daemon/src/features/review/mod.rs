//! The review queue, and what a person can do about its items.

mod contradictions;
mod queue;
mod rivals;
mod settle;
mod undo;

pub(super) fn register(operations: &mut super::Operations) {
    operations.add(queue::queue);
    operations.add(settle::confirm);
    operations.add(settle::correct);
    operations.add(settle::dismiss);
    operations.add(settle::replace);
    operations.add(settle::stop);
    operations.add(undo::undo);
}
