//! Backing the store up, and removing from it in bulk.

mod background;
mod backup;
mod compact;
mod erase;
mod erasure;
mod folders;
mod plan;
mod project_copies;
mod purge;
mod read_only;
mod retention;
mod selector;
mod store_files;
mod words;

pub(super) use self::{
    background::start,
    backup::back_up,
    folders::{EXPORTS, IMPORTS, new_file, remove_abandoned},
    purge::erase_purged,
    retention::activity_kept_from,
};
use crate::operations::Operations;

pub(super) fn register(operations: &mut Operations) {
    operations.add(backup::backup);
    operations.add(compact::compact);
    operations.add(purge::purge);
    operations.add(words::erase_text);
}
