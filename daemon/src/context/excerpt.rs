//! What is shown of a record that is injected.

use waymark_protocol::{
    Record, Standing,
    ops::{checkpoints::Checkpoint, issues::Issue},
    text,
};

pub(super) const ITEM_CHARS: usize = 600;

/// A rule whole, an issue with its fix, and of anything else the part around these terms.
pub(super) fn of(record: &Record, terms: &[String]) -> String {
    match Issue::of(record) {
        _ if record.standing() == Standing::Approved => text::quote(&record.text, usize::MAX),
        Some(issue) => of_issue(issue),
        None => text::quote(&excerpt(&record.text, terms), ITEM_CHARS),
    }
}

/// Each part is cut by itself, so that a long symptom never crowds out the fix.
fn of_issue(issue: Issue) -> String {
    let cause = issue.cause.map(|cause| format!(" Cause: {}", text::quote(&cause, 250)));
    let fix = issue.fix.map(|fix| format!(" Fix: {}", text::quote(&fix, 500)));
    [text::quote(&issue.symptom, 200)].into_iter().chain(cause).chain(fix).collect()
}

/// Each part is cut by itself, so that a long summary does not crowd out the next steps.
pub(super) fn of_checkpoint(checkpoint: &Checkpoint, part_chars: usize) -> String {
    let mut brief = format!(
        "{}: {}",
        text::quote(&checkpoint.task, 80),
        text::quote(&checkpoint.summary, part_chars)
    );
    let lists = [
        ("Next", &checkpoint.next_steps),
        ("Blockers", &checkpoint.blockers),
        ("Decisions", &checkpoint.decisions),
    ];
    for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        brief += &format!(" | {heading}: {}", text::quote(&items.join("; "), part_chars));
    }
    brief
}

/// A long text from its start, or from the sentence that matches best if that lies further on.
fn excerpt(whole: &str, terms: &[String]) -> String {
    /// Characters before the match that are worth their room.
    const LEAD: usize = 200;
    let start = text::first_chars(whole, ITEM_CHARS);
    let found = if start.len() < whole.len() { terms.first() } else { None };
    let found = found.and_then(|term| whole.to_ascii_lowercase().find(&term.to_ascii_lowercase()));
    let from = match found.filter(|at| *at >= text::first_chars(whole, ITEM_CHARS - LEAD).len()) {
        Some(at) => {
            let earliest = whole.floor_char_boundary(at - LEAD);
            let stop = ["\n", ". ", "。"]
                .iter()
                .filter_map(|stop| Some(whole[earliest..at].rfind(stop)? + stop.len()))
                .max();
            earliest + stop.unwrap_or(0)
        }
        None => 0,
    };
    format!(
        "{}{}",
        if from > 0 { "…" } else { "" },
        text::first_chars(&whole[from..], ITEM_CHARS * 4)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_begins_at_the_sentence_that_matches() {
        let long = format!("{}Signing uses Minisign now. More.", "Café talk. ".repeat(100));
        assert_eq!(excerpt(&long, &["minisign".into()]), "…Signing uses Minisign now. More.");
        assert!(excerpt(&long, &["talk".into()]).starts_with("Café talk."));
        assert!(excerpt(&long, &[]).starts_with("Café talk."));
    }
}
