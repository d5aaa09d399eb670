//! `waymark why`: what lies behind some code.

use console::style;
use waymark_protocol::{
    Result,
    ops::daily::{CodeHistory, ExplainCode, Message, Remarked, SessionOnCode},
    text,
};

use super::{days, ids, label};
use crate::{context::Context, output};

const NOTE_CHARS: usize = 600;
const PROMPT_CHARS: usize = 200;
const ANSWER_CHARS: usize = 300;
const COMMIT_CHARS: usize = 300;

/// Show the notes, sessions and commits behind some code
///
/// For a symbol or some lines, the commits are those that changed them. `waymark show` opens any
/// of these in full.
#[derive(Debug, clap::Args)]
pub(crate) struct Why {
    /// A folder, a file, a symbol or lines: src/a.rs, src/a.rs#Name or src/a.rs:10-24
    #[arg(value_name = "PATH[#SYMBOL]")]
    code: String,
    /// The most to show of each kind
    #[arg(long, short = 'n', default_value_t = 5)]
    limit: usize,
}

impl Why {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let history = context.call(&ExplainCode { code: self.code.clone(), limit: self.limit })?;
        context.print(&history, |history| self.describe(history))
    }

    fn describe(&self, history: &CodeHistory) -> String {
        let CodeHistory { notes, sessions, commits, warnings } = history;
        let noted: Vec<_> = notes.items.iter().map(|own| label::summary(own, NOTE_CHARS)).collect();
        let said: Vec<_> = sessions.items.iter().map(session).collect();
        let committed: Vec<_> = commits.items.iter().map(commit).collect();
        let sections = [
            label::section("Rules and notes", &noted, notes.total),
            label::section("Sessions", &said, sessions.total),
            label::section("Commits", &committed, commits.total),
        ];
        let mut parts: Vec<String> = sections.into_iter().flatten().collect();
        if parts.is_empty() {
            parts.push(format!("Nothing is known about {}.", output::line(&self.code)));
        }
        parts.extend(warnings.iter().map(|warning| output::line(warning)));
        parts.join("\n\n")
    }
}

fn session(SessionOnCode { session, at, prompt, answer }: &SessionOnCode) -> String {
    let quoted = |speaker: &str, said: &Message, chars: usize| {
        format!("{speaker}: {}", output::plain(&text::preview(&said.text, chars)))
    };
    let mut lines = Vec::new();
    lines.extend(prompt.iter().map(|prompt| quoted("You", prompt, PROMPT_CHARS)));
    lines.extend(answer.iter().map(|answer| quoted("Agent", answer, ANSWER_CHARS)));
    let about = format!(
        "{}, with {} · {}",
        days::day_and_hour(*at),
        output::line(&session.agent),
        output::pasteable(&session.short_id)
    );
    lines.push(format!("  {}", style(about).dim()));
    lines.join("\n")
}

fn commit(Remarked { record, remark }: &Remarked) -> String {
    let (subject, body) = record.text.split_once('\n').unwrap_or((&record.text, ""));
    let message =
        if body.trim().is_empty() { subject.into() } else { format!("{subject} — {body}") };
    let mut about = days::day_and_hour(record.created_at);
    about.extend(remark.iter().map(|remark| format!(", {remark}")));
    let about = style(format!("{about} · {}", ids::short(&record.id))).dim();
    format!("{}\n  {about}", output::plain(&text::preview(&message, COMMIT_CHARS)))
}
