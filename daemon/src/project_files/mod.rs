//! The second place where records live: the files of a project that opted in.
//!
//! An entry of a file is never copied to the log. It is read as a record that exists only in memory,
//! and read again whenever its file has changed.

pub(crate) mod built_in;
mod cache;
mod edit;
mod entries;
mod folder;
pub(crate) mod merge_rule;
mod parse;
mod site;

pub(crate) use self::{
    edit::{
        mirror_change, mirror_preference, remove_entry, reword_entry, screened, screened_for_agents,
    },
    entries::{
        Cached, cached, entries, entry, entry_in_files, in_files, is_in_file, issue_log_faults,
        of_facet,
    },
    folder::Folder,
    parse::{initiative_file, initiative_record, issue_record, note_id, note_record},
    site::{Site, Target, children, folder_named, opt_in, stamped_folders},
};
