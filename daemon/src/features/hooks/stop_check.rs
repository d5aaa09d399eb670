//! Asks an agent, once a turn, to save what the turn taught it.

use std::sync::LazyLock;

use regex::Regex;
use waymark_engine::store::{Filter, Place};
use waymark_protocol::{
    Channel, Harness, Record, Result, Standing, Timestamp,
    catalogue::{self, Effect},
    record::{Activity, FilesChanged, ToolActivity, ToolStatus},
    tags, text,
};

use crate::call::Call;

/// Editing one of these is a way to save.
const MEMORY_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "issues.jsonl"];
/// A correction comes before whatever is pasted with it.
const CORRECTION_CHARS: usize = 2_000;
const RECENT_RECORDS: usize = 16;

static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)\b(?:no,? (?:please,? )?(?:don'?t|do not)|(?:don'?t|do not) do that|stop doing that",
        r"|i told you|from now on|never (?:do|add|use|put)|always (?:use|do|run)|i'?d rather",
        r"|instead,? (?:use|do)|that'?s not how)\b",
    ))
    .expect("the pattern is constant")
});

#[derive(Debug, Default)]
pub(super) struct TurnSoFar {
    began: Option<Timestamp>,
    /// The start of the prompt.
    asked: String,
    changed_code: bool,
    saved: bool,
}

impl TurnSoFar {
    pub(super) fn beginning(at: Timestamp) -> Self {
        Self { began: Some(at), ..Self::default() }
    }

    pub(super) fn observe(&mut self, record: &Record) {
        self.began.get_or_insert(record.created_at);
        match &record.activity {
            Some(Activity::Tool(tool)) if tool.status != ToolStatus::Error => {
                let command = tool.command_preview.as_deref().unwrap_or_default();
                self.changed_code |= tool.files_changed == FilesChanged::Known(true)
                    || command.contains("git commit");
                self.saved |= saves(tool);
            }
            None if record.has_tag(tags::ROLE_USER) => {
                text::first_chars(&record.text, CORRECTION_CHARS).clone_into(&mut self.asked);
            }
            _ => {}
        }
    }
}

/// What to ask of the agent before it stops, if anything.
pub(super) fn request(call: &Call, turn: &TurnSoFar) -> Result<Option<String>> {
    if !call.settings.stop_check || turn.saved {
        return Ok(None);
    }
    let reasons = [
        turn.changed_code.then_some(
            "You changed code: save a decision and its reason with `remember`, or a bug and its fix with `log_issue`.",
        ),
        is_correction(&turn.asked).then_some(
            "The user corrected you: if that should hold in future, save it with `remember_preference`.",
        ),
    ];
    let reasons: Vec<&str> = reasons.into_iter().flatten().collect();
    if reasons.is_empty() || store_shows_a_save(call, turn)? {
        return Ok(None);
    }
    Ok(Some(format!(
        "<waymark-stop-check>Nothing from this turn is in Waymark's memory. {} If nothing is worth \
         keeping, just stop. This is asked only once.</waymark-stop-check>",
        reasons.join(" ")
    )))
}

fn is_correction(prompt: &str) -> bool {
    CORRECTION.is_match(&text::one_line(prompt).replace('’', "'"))
}

fn saves(tool: &ToolActivity) -> bool {
    let mut savers =
        catalogue::all().filter(|spec| matches!(spec.effect, Effect::Add | Effect::Change));
    let is_called = |name: &str| {
        tool.tool_name
            .strip_suffix(name)
            .is_some_and(|server| !server.ends_with(char::is_alphanumeric))
    };
    let is_memory_file =
        |file: &String| file.rsplit('/').next().is_some_and(|name| MEMORY_FILES.contains(&name));
    savers.any(|spec| is_called(spec.name)) || tool.changed_files.iter().any(is_memory_file)
}

/// Not every save shows as a tool call: one may come from a script or from the person.
fn store_shows_a_save(call: &Call, turn: &TurnSoFar) -> Result<bool> {
    let filter = Filter {
        standings: vec![
            Standing::Approved,
            Standing::Unreviewed,
            Standing::Pending,
            Standing::Unlisted,
        ],
        place: Place::of(call.project.as_ref()).or_global(),
        ..Filter::default()
    };
    let recent = call.read(|snapshot| snapshot.latest(&filter, RECENT_RECORDS))?;
    let may_be_ours = |record: &Record| {
        record.meta.origin.as_ref().is_some_and(|origin| {
            let is_other_agent = origin.harness != call.caller.harness
                && origin.harness.as_deref().and_then(Harness::named).is_some();
            let is_other_session =
                origin.session.is_some() && origin.session != call.caller.session;
            origin.channel != Channel::Hook && !is_other_agent && !is_other_session
        })
    };
    Ok(recent.iter().any(|record| {
        turn.began.is_some_and(|began| record.updated_at >= began) && may_be_ours(record)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_whole_phrases_in_any_case() {
        for text in [
            "No, please don’t rename it",
            "no dont",
            "From now\non use tabs",
            "I'd rather not",
            "Thats not how it works",
        ] {
            assert!(is_correction(text), "{text}");
        }
        for text in [
            "the piano doesn't fit",
            "whenever used, it fails",
            "it always runs twice",
            "add a test",
        ] {
            assert!(!is_correction(text), "{text}");
        }
    }
}
