//! How the queue and its items look.

use console::style;
use waymark_protocol::{
    RecordView,
    ops::review::{Queue, ReviewItem, ReviewReason},
    text,
};

use crate::{
    commands::{days, ids, label},
    output::{self, indented},
};

const EVIDENCE_SHOWN: usize = 8;
const RELATED_CHARS: usize = 600;

pub(super) fn totals(Queue { total, counts, .. }: &Queue) -> String {
    if *total == 0 {
        return "Nothing to review.".into();
    }
    let parts = [
        (counts.pending, text::counted(counts.pending, "proposed rule")),
        (counts.contradictions, text::counted(counts.contradictions, "likely contradiction")),
        (counts.code, format!("{} whose code changed", text::counted(counts.code, "record"))),
        (counts.stale, text::counted(counts.stale, "stale belief")),
    ];
    let parts: Vec<_> =
        parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, part)| part).collect();
    format!("To review: {}.", parts.join(", "))
}

pub(super) fn card(item: &ReviewItem, place: usize, total: usize) -> String {
    let record = &item.record;
    let title =
        format!("[{place}/{total}] {}", item.reasons.first().map_or("", |reason| title(*reason)));
    // The whole text is shown, since a decision covers all of it.
    let mut lines = vec![style(title).bold().to_string(), indented(&output::plain(&record.text))];
    let mut about = vec![label::about(record), ids::short(&record.id)];
    let chosen = label::chosen_tags(record);
    about.extend((!chosen.is_empty()).then(|| format!("tags: {}", chosen.join(", "))));
    about.extend(record.expires_at.map(|expiry| format!("expires {}", days::day_and_hour(expiry))));
    lines.push(style(indented(&output::line(&about.join(" · ")))).dim().to_string());
    lines.push(style(output::line(&item.explanation)).yellow().to_string());
    if let Some(said) = &item.said {
        lines.push(format!("You said, {}:", days::day_and_hour(said.at)));
        lines.push(indented(&output::plain(&said.words)));
    }
    related(&mut lines, "It would replace:", item.replaces.as_slice());
    related(&mut lines, "The other record:", item.contradicts.as_slice());
    related(&mut lines, "Evidence:", &item.evidence);
    let has_evidence = item.said.is_some() || !record.evidence_ids.is_empty();
    if !has_evidence && item.reasons.contains(&ReviewReason::Pending) {
        lines.push("It names no evidence.".into());
    }
    lines.join("\n")
}

fn title(reason: ReviewReason) -> &'static str {
    match reason {
        ReviewReason::Pending => "Proposed rule",
        ReviewReason::FailedCheck => "Failed check",
        ReviewReason::Contradiction => "Likely contradiction",
        ReviewReason::CodeMissing => "Code missing",
        ReviewReason::CodeChanged => "Code changed",
        ReviewReason::Stale => "Stale belief",
    }
}

fn related(lines: &mut Vec<String>, heading: &str, records: &[RecordView]) {
    if !records.is_empty() {
        lines.push(heading.to_owned());
    }
    let summary = |record| indented(&label::summary(record, RELATED_CHARS));
    lines.extend(records.iter().take(EVIDENCE_SHOWN).map(summary));
    if records.len() > EVIDENCE_SHOWN {
        lines.push(format!(
            "  and {} more, which `waymark show` lists",
            records.len() - EVIDENCE_SHOWN
        ));
    }
}
