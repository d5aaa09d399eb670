//! The tools of the issue log.

mod by_file;
mod cases;
mod log;
mod search;

use waymark_protocol::{
    Record,
    ops::issues::{Issue, IssueView},
    tags,
};

use crate::{call::Call, operations::Operations, view};

pub(super) use self::search::list_open;

pub(super) fn register(operations: &mut Operations) {
    operations.add(log::log);
    operations.add(log::resolve);
    operations.add(search::search);
    operations.add(search::list_open);
    operations.add(by_file::find);
    operations.add(cases::search_cases);
    operations.add(cases::list_cases);
}

fn issue_view(call: &Call, record: Record) -> IssueView {
    let issue = Issue::of(&record).unwrap_or_default();
    let tags = chosen_tags(&record);
    let quarantined = record.is_quarantined();
    let shown = view::record(call, record);
    let date = shown.created_at.day();
    IssueView {
        id: shown.id,
        project: shown.project,
        date,
        issue,
        tags,
        same_error: false,
        quarantined,
        checks: shown.checks,
    }
}

/// The tags that the issue was given, without those that say where it belongs.
fn chosen_tags(record: &Record) -> Vec<String> {
    record
        .tags
        .iter()
        .filter(|tag| !tags::is_placement(tag) && !tags::is_reserved(tag))
        .cloned()
        .collect()
}
