//! Project notes. A project that opted in keeps them in its own files, any other in the store.
//!
//! An entry of a file is never copied to the log. It is read as a record that exists only in memory,
//! and read again whenever its file has changed.

mod bullets;
mod entries;
mod erase;
mod folder;
mod init;
mod initiatives;
mod projects;
mod site;
mod work_log;

pub(crate) use self::{
    bullets::{edit_entry, mirror_preference},
    entries::{entries, entry},
    erase::{erase_copies, remove_preferences},
};
pub(super) use self::{
    bullets::{note_view, screened},
    entries::{
        Cached, cached, entry_in_files, is_in_file, issue_log_faults, issue_record, of_facet,
    },
    folder::Folder,
    init::keep_issue_log_mergeable,
    site::{Target, folder_named},
};

pub(super) fn register(operations: &mut super::Operations) {
    operations.add(bullets::append_decision);
    operations.add(bullets::append_learning);
    operations.add(init::init);
    operations.add(initiatives::start);
    operations.add(initiatives::get);
    operations.add(initiatives::list);
    operations.add(initiatives::update);
    operations.add(projects::list);
    operations.add(projects::get);
    operations.add(projects::sync_registry);
    operations.add(work_log::check_in);
    operations.add(work_log::check_out);
    operations.add(work_log::close_day);
    operations.add(work_log::standup);
}
