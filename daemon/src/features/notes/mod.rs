//! The tools for a project's notes, initiatives and work log.

mod bullets;
mod init;
mod initiatives;
mod projects;
mod work_log;

use crate::operations::Operations;

pub(super) fn register(operations: &mut Operations) {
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
