//! Engineering memory: keyed rows, a profile of the project, its shared documents, and its turns.

mod aliases;
mod context;
mod documents;
mod files;
mod profile;
mod progress;
mod resources;
mod rows;
mod turns;
mod workspace;

pub(crate) use self::{context::scan_when_due, progress::turn_line};

pub(super) fn register(operations: &mut super::Operations) {
    operations.add(context::memory_context);
    operations.add(context::engineering_context);
    operations.add(files::search);
    operations.add(files::read);
    operations.add(files::list);
    operations.add(files::add_note);
    operations.add(files::search_project);
    operations.add(progress::update);
    operations.add(progress::list);
    operations.add(resources::refresh);
    operations.add(resources::list);
    operations.add(rows::upsert_fact);
    operations.add(rows::list_facts);
    operations.add(rows::upsert_action);
    operations.add(rows::list_actions);
    operations.add(rows::upsert_interface);
    operations.add(rows::list_interfaces);
    operations.add(rows::upsert_pin);
    operations.add(rows::list_pins);
    operations.add(workspace::list);
}
