//! The overviews that the inspector's page is made of.

mod browse;
mod overview;
mod projects;
mod sessions;
mod trace;

use crate::operations::Operations;

pub(super) fn register(operations: &mut Operations) {
    operations.add(browse::browse);
    operations.add(trace::trace);
    operations.add(sessions::browse);
    operations.add(projects::browse);
    operations.add(overview::overview);
}
