//! The overviews that the inspector's page is made of.

mod browse;
mod given;
mod overview;
mod projects;
mod sessions;
mod steps;
mod trace;
mod trial;

use crate::operations::Operations;

pub(super) fn register(operations: &mut Operations) {
    operations.add(browse::browse);
    operations.add(trace::trace);
    operations.add(sessions::browse);
    operations.add(steps::browse);
    operations.add(trial::try_prompt);
    operations.add(projects::browse);
    operations.add(overview::overview);
}
