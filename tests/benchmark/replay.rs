//! How often and how much is injected while a team's sessions and commits pass through, each at its time.

use std::{
    collections::{BTreeSet, HashSet},
    fs::File,
    io::Write,
    path::Path,
};

use anyhow::Result;
use serde::Deserialize;
use waymark_protocol::Timestamp;

use crate::{
    Bench,
    agent::{Event, ToolCall, ToolInput},
    commits::{self, Commit},
    data::read_lines,
    report,
    waymark::Waymark,
};

const MOST_PROMPTS_PERCENT: f64 = 12.0;
const MOST_TOOL_CALLS_PERCENT: f64 = 1.5;
const MOST_CHARS_A_PROMPT: usize = 450;

#[derive(Deserialize)]
struct Line {
    at: Timestamp,
    #[serde(default)]
    session: String,
    #[serde(flatten)]
    step: Step,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Step {
    Prompt { text: String },
    Answer { text: String },
    Tool { tool: String, file: Option<String>, command: Option<String>, error: Option<String> },
    Commit { text: String, files: Vec<String> },
}

#[derive(Default)]
struct Outcome {
    prompts: Share,
    tool_calls: Share,
    chars: usize,
}

#[derive(Default)]
struct Share {
    told: usize,
    of: usize,
}

pub fn run(bench: &Bench, folder: &Path) -> Result<()> {
    let lines: Vec<Line> = read_lines(&folder.join("events.jsonl"))?;
    let columns =
        ["", "prompts that get anything", "tool calls", "characters for each prompt", "met"];
    report::heading("Replay", &columns);
    for (system, model) in bench.systems() {
        let waymark = Waymark::new(bench, &[])?.without_deadline();
        if model.is_some() {
            waymark.fetch_model(model)?;
        }
        let mut log = bench.report_file(&format!("replay, {system}.txt"))?;
        let Outcome { prompts, tool_calls, chars } = replay(&waymark, &lines, &mut log)?;
        let chars = chars / prompts.of.max(1);
        let is_met = prompts.percent() <= MOST_PROMPTS_PERCENT
            && tool_calls.percent() <= MOST_TOOL_CALLS_PERCENT
            && chars <= MOST_CHARS_A_PROMPT;
        report::row(&[
            system,
            &prompts.cell(),
            &tool_calls.cell(),
            &chars.to_string(),
            report::verdict(is_met),
        ]);
    }
    Ok(())
}

fn replay(waymark: &Waymark, lines: &[Line], log: &mut File) -> Result<Outcome> {
    commits::add(waymark, &[Commit::touching(1, "start", &files_used(lines))])?;
    let (mut outcome, mut started) = (Outcome::default(), HashSet::new());
    for (number, Line { at, session, step }) in lines.iter().enumerate() {
        waymark.set_clock(*at)?;
        let (event, share, shown) = match step {
            Step::Commit { text, files } => {
                commits::add(waymark, &[Commit::touching(at.millis() / 1000, text, files)])?;
                continue;
            }
            Step::Prompt { text } => {
                (Event::UserPromptSubmit { prompt: text }, Some(&mut outcome.prompts), text)
            }
            Step::Answer { text } => (Event::Stop { last_assistant_message: text }, None, text),
            Step::Tool { tool, file, command, error } => {
                let file_path = file.as_ref().map(|file| waymark.project().join(file));
                let call = ToolCall {
                    tool_name: tool,
                    tool_use_id: number.to_string(),
                    tool_input: ToolInput { file_path, command: command.as_deref() },
                    error: error.as_deref(),
                };
                let event =
                    if error.is_some() { Event::PostToolUseFailure } else { Event::PostToolUse };
                (
                    event(call),
                    Some(&mut outcome.tool_calls),
                    file.as_ref().or(command.as_ref()).unwrap_or(tool),
                )
            }
        };
        if started.insert(session) {
            outcome.chars += Event::START.send(waymark.hook(), session)?.chars().count();
        }
        let told = event.send(waymark.hook(), session)?;
        outcome.chars += told.chars().count();
        if let Some(share) = share {
            share.of += 1;
            share.told += usize::from(!told.is_empty());
        }
        if !told.is_empty() {
            writeln!(log, "--- {at}, {session}: {shown}\n{told}")?;
        }
    }
    Ok(outcome)
}

/// The files of the repository that a tool reads or edits. They exist from the start.
fn files_used(lines: &[Line]) -> Vec<String> {
    let files = lines.iter().filter_map(|line| match &line.step {
        Step::Tool { file, .. } => file.clone(),
        _ => None,
    });
    let files: BTreeSet<_> =
        files.filter(|file| !file.starts_with('/') && !file.ends_with('/')).collect();
    files.into_iter().collect()
}

impl Share {
    fn percent(&self) -> f64 {
        100.0 * self.told as f64 / self.of.max(1) as f64
    }

    fn cell(&self) -> String {
        format!("{:.1}% ({} of {})", self.percent(), self.told, self.of)
    }
}
