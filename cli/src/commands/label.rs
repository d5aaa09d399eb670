//! A record as a person sees it, with one word for each kind.

use console::style;
use waymark_protocol::{
    RecordView, Standing, Timestamp,
    ops::issues::{Issue, IssueStatus},
    record::{FacetData, Remedy},
    tags, text,
};

use super::ids;
use crate::output;

pub(super) fn has_tag(record: &RecordView, tag: &str) -> bool {
    record.tags.iter().any(|own| own == tag)
}

pub(super) fn has_facet<F: FacetData>(record: &RecordView) -> bool {
    record.facet.as_ref().is_some_and(|facet| facet.name == F::NAME)
}

/// Its tags, less those that only say what its label does.
pub(super) fn chosen_tags(record: &RecordView) -> Vec<&str> {
    let is_automatic = |tag: &str| {
        let prefixes = [tags::PROJECT, tags::WORKSPACE, tags::SESSION, "role-"];
        (tags::is_reserved(tag) && tag != tags::REDACTED)
            || prefixes.iter().any(|prefix| tag.starts_with(prefix))
    };
    record.tags.iter().map(String::as_str).filter(|tag| !is_automatic(tag)).collect()
}

/// What it is, such as "rule", "note" or "prompt".
pub(super) fn kind(record: &RecordView) -> String {
    let word = match (record.standing, &record.facet) {
        (Standing::Approved, _) => "rule",
        (Standing::Pending, _) => "proposed rule",
        (Standing::Rejected, _) => "rejected rule",
        (Standing::Captured, _) if has_tag(record, tags::ROLE_COMMIT) => "commit",
        (Standing::Captured, _) if has_tag(record, tags::ROLE_USER) => "prompt",
        (Standing::Captured, _) if has_tag(record, tags::ROLE_ASSISTANT) => "answer",
        (Standing::Captured | Standing::Activity, _) => "step of a session",
        (_, Some(facet)) if facet.name == Issue::NAME => {
            let issue = serde_json::from_value::<Issue>(facet.data.clone().into());
            match issue.unwrap_or_default().status {
                IssueStatus::Open => "open issue",
                IssueStatus::Resolved => "resolved issue",
            }
        }
        (_, Some(facet)) if facet.name == Remedy::NAME => "learned command",
        (_, Some(facet)) => &facet.name,
        (_, None) => "note",
    };
    output::line(word)
}

/// Its kind, age, author and project, and any doubts.
pub(super) fn about(record: &RecordView) -> String {
    let now = Timestamp::now();
    let mut parts = vec![kind(record), record.updated_at.age(now)];
    parts.push(format!("from {}", record.author()));
    parts.push(record.project.as_ref().map_or("global".into(), |name| format!("in {name}")));
    if record.superseded_by.as_ref().is_some_and(|successor| *successor != record.id) {
        parts.push("replaced".into());
    } else if record.deleted_at.is_some() {
        parts.push("forgotten".into());
    } else if record.expires_at.is_some_and(|expiry| expiry <= now) {
        parts.push("expired".into());
    }
    if has_tag(record, tags::QUARANTINED) {
        parts.push("quarantined".into());
    }
    parts.extend(record.checks.phrases());
    output::line(&parts.join(", "))
}

/// A record in a list: the start of its text, and below it what to know about it.
pub(super) fn summary(record: &RecordView, max_chars: usize) -> String {
    let about = format!("{} · {}", about(record), ids::short(&record.id));
    format!("{}\n  {}", output::plain(&text::preview(&record.text, max_chars)), style(about).dim())
}

/// A heading with its entries below it, and how to see those that were left out.
pub(super) fn section(heading: &str, entries: &[String], total: usize) -> Option<String> {
    if total == 0 {
        return None;
    }
    let mut lines = vec![style(heading).bold().to_string()];
    lines.extend(entries.iter().map(|entry| output::indented(entry)));
    if total > entries.len() {
        lines.push(format!("  and {} more: add --limit {total}", total - entries.len()));
    }
    Some(lines.join("\n"))
}
