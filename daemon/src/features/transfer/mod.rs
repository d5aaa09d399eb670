//! Moving memory out of the store and into it.

mod admit;
mod export;
mod import;
mod known_turns;
mod native;
mod staging;

use super::Operations;

pub(super) fn register(operations: &mut Operations) {
    operations.add(export::export);
    operations.add(import::stage);
    operations.add(import::commit);
}
