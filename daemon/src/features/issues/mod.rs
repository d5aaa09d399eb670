//! The issue log, and the known errors that hooks offer a fix for.

mod built_in;
mod known;
mod log;
mod search;
pub(crate) mod signature;

use waymark_protocol::{
    Record,
    ops::issues::{Issue, IssueView},
    tags,
};

pub(crate) use self::known::{known_errors, offer};
pub(super) use self::{known::holds_word, search::list_open};
use super::{Operations, present};
use crate::call::Call;

pub(super) fn register(operations: &mut Operations) {
    operations.add(log::log);
    operations.add(log::resolve);
    operations.add(search::search);
    operations.add(search::list_open);
    operations.add(search::find_by_file);
    operations.add(known::search_cases);
    operations.add(known::list_cases);
}

fn view(call: &Call, record: Record) -> IssueView {
    let (issue, tags) = (Issue::of(&record).unwrap_or_default(), chosen_tags(&record));
    let quarantined = record.is_quarantined();
    let shown = present::view(call, record);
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
    let is_placement = |tag: &str| {
        [tags::PROJECT, tags::WORKSPACE, tags::NAMESPACE]
            .iter()
            .any(|prefix| tag.starts_with(prefix))
    };
    record
        .tags
        .iter()
        .filter(|tag| !is_placement(tag) && !tags::is_reserved(tag))
        .cloned()
        .collect()
}
