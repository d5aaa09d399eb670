//! A project's progress: the entries that were saved, and one worked out from each captured turn.

use std::{cmp::Reverse, sync::LazyLock};

use regex::Regex;
use waymark_protocol::{
    Result,
    ops::engineering::{
        InProject, ListProgress, Progress, ProgressList, Row, SavedProgress, UpdateProgress,
    },
    text,
};

use super::{
    rows,
    turns::{self, TurnSummary},
    workspace::Workspace,
};
use crate::call::Call;

const LISTED: usize = 20;
/// How many entries a query looks through.
const SEARCHED: usize = 1000;

/// The line to show the person when a turn was captured, if `turn_summary_display` asks for one.
pub(crate) fn turn_line(call: &Call, answer: &str) -> Option<String> {
    let display = call.settings.turn_summary_display.as_deref()?;
    (display.eq_ignore_ascii_case("systemMessage") && !answer.trim().is_empty()).then(|| {
        let status = status(text::first_chars(answer, turns::SUMMARY_CHARS));
        text::preview(&format!("Waymark saved this turn ({status}): {answer}"), 260)
    })
}

/// What the words of an answer say about the work.
struct Cues {
    unverified: Regex,
    /// Mentions of trouble that report its absence.
    no_trouble: Regex,
    trouble: Regex,
    verified: Regex,
    next: Regex,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let pattern = |english: &str, chinese: &str| {
        Regex::new(&format!(r"(?i-u:\b(?:{english})\b)|{chinese}"))
            .expect("the pattern is constant")
    };
    Cues {
        unverified: pattern(
            r"un(?:verified|tested)|\w*(?:not|n't|never) (?:yet |been |able to )*(?:verif(?:y|ied)|test(?:ed)?|run)",
            "未验证|没有验证|未测试",
        ),
        no_trouble: pattern(
            r"(?:no|0|zero|without|fixed|resolved|handles?)(?: \w+){0,3} (?:errors?|failures?|blockers?)|(?:0|none|nothing) failed|(?:not|no longer) blocked|error (?:handling|messages?|types?)",
            "[无没]有?(?:错误|报错)",
        ),
        trouble: pattern(
            r"blocked|blockers?|failed|fails|failing|errors?|(?:not|n't) (?:pass|ok)",
            "阻塞|失败|错误|报错",
        ),
        verified: pattern(r"verified|passed|passes|tests? pass|ok", "已验证|验证通过|测试通过"),
        next: pattern(r"next|todo|follow-up|remaining", "下一步|待办|后续"),
    }
});

pub(super) fn update(call: &Call, given: UpdateProgress) -> Result<InProject<SavedProgress>> {
    let workspace = Workspace::of(call, given.cwd.as_deref())?;
    let line = |text: &Option<String>| text.as_deref().map(text::one_line).unwrap_or_default();
    let progress = Progress {
        status: text::one_line(&given.status),
        summary: text::one_line(&given.summary),
        completed: line(&given.completed),
        blockers: line(&given.blockers),
        next_steps: line(&given.next_steps),
        verification: line(&given.verification),
        session_id: call.caller.session.clone().unwrap_or_default().into(),
        ..Progress::default()
    };
    let record = call.write(|changes| {
        let mut record = workspace.draft(changes, progress.text())?;
        record.set_facet(&progress)?;
        changes.put(record)
    })?;
    Ok(workspace.answer(SavedProgress { progress: rows::saved_row(call, record)? }))
}

pub(super) fn list(
    call: &Call,
    ListProgress { query }: ListProgress,
) -> Result<InProject<ProgressList>> {
    let workspace = Workspace::of(call, query.cwd.as_deref())?;
    let count =
        if query.query.trim().is_empty() { query.limit.unwrap_or(LISTED) } else { SEARCHED };
    let progress = newest(call, &workspace, &turns::of_project(call, &workspace, count)?, count)?;
    Ok(workspace.answer(ProgressList {
        progress: rows::narrowed(progress, &query, LISTED, Progress::text),
    }))
}

/// The newest of the saved entries and of those that `turns` give.
pub(super) fn newest(
    call: &Call,
    workspace: &Workspace,
    turns: &[TurnSummary],
    limit: usize,
) -> Result<Vec<Row<Progress>>> {
    let saved = workspace
        .records::<Progress>(call, limit)?
        .into_iter()
        .filter_map(|record| rows::row(call, record));
    let mut progress: Vec<_> = saved.chain(turns.iter().take(limit).map(of_turn)).collect();
    progress.sort_by_key(|row| Reverse(row.created_at));
    progress.truncate(limit);
    Ok(progress)
}

/// Whole words only, so that "hook" is not "ok", and "no errors" is no error.
fn status(answer: &str) -> &'static str {
    let answer = answer.replace('’', "'");
    if CUES.unverified.is_match(&answer) {
        "unverified"
    } else if reports_trouble(&answer) {
        "needs_attention"
    } else if CUES.verified.is_match(&answer) {
        "verified"
    } else {
        "updated"
    }
}

fn reports_trouble(text: &str) -> bool {
    CUES.trouble.is_match(&CUES.no_trouble.replace_all(text, " "))
}

fn of_turn(turn: &TurnSummary) -> Row<Progress> {
    let answer = turn.summary();
    let origin = turn.answer.meta.origin.as_ref();
    let lines = |is_wanted: &dyn Fn(&str) -> bool| {
        text::preview(
            &Vec::from_iter(answer.lines().filter(|line| is_wanted(line))).join(" "),
            2000,
        )
    };
    let fields = Progress {
        status: status(answer).into(),
        summary: text::preview(answer, 1000),
        completed: text::preview(&turn.files.join(", "), 3000),
        blockers: lines(&reports_trouble),
        next_steps: lines(&|line| CUES.next.is_match(line)),
        verification: lines(&|line| CUES.verified.is_match(line) || CUES.unverified.is_match(line)),
        source_turn_path: turn.path.clone(),
        session_id: turn.session().unwrap_or_default().into(),
        turn_id: origin.and_then(|origin| origin.turn.clone()).unwrap_or_default(),
    };
    Row::derived(fields, turn.answer.created_at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_follows_from_whole_words() {
        for (answer, expected) in [
            ("Changed the hook_event token lookup.", "updated"),
            ("Built with no errors; 12 passed, 0 failed.", "verified"),
            ("Fixed the CRC error.", "updated"),
            ("The build failed at link time.", "needs_attention"),
            ("Tests passed, but it is not verified on hardware.", "unverified"),
            ("I haven’t run it.", "unverified"),
            ("烧录失败", "needs_attention"),
        ] {
            assert_eq!(status(answer), expected, "{answer}");
        }
    }
}
