//! `waymark sessions`: what was said with agents, by day.

use console::style;
use waymark_protocol::{
    ErrorCode, Result,
    ops::daily::{
        ListSessions, ListedSession, Message, ReadSession, SessionHeading, SessionList,
        SessionTurn, WholeSession,
    },
    text::{self, counted},
};

use super::{
    SelectionFlags,
    days::{self, Days},
    ids,
};
use crate::{context::Context, output};

const TITLE_CHARS: usize = 100;

/// List your sessions with agents by day, or show one in full
///
/// A session is listed under the last day on which something was said in it. With a day, or
/// --since and --until, only what was said then counts.
#[derive(Debug, clap::Args)]
pub(crate) struct Sessions {
    /// A session to show in full, or a day such as yesterday or tuesday to list
    #[arg(value_name = "ID|DAY", conflicts_with_all = ["since", "until"])]
    which: Vec<String>,
    #[command(flatten)]
    selection: SelectionFlags,
    /// The most to list
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
}

impl Sessions {
    pub(super) fn run(mut self, context: &mut Context) -> Result<()> {
        if !self.which.is_empty() {
            if let Some(namespace) = &self.selection.scope.namespace {
                context.caller.overrides.set("namespace", namespace);
            }
            let which = self.which.join(" ");
            match context.call(&ReadSession { id: which.clone() }) {
                Err(unknown) if unknown.code == ErrorCode::NotFound => {
                    let hint = "give an id from `waymark sessions --all`, or a day such as \
                        2026-03-01 or tuesday";
                    let moment = days::past(&which).map_err(|_| unknown.hint(hint))?;
                    let day = days::past(&moment.day.to_string())?;
                    self.selection.days = Days { since: Some(day), until: Some(day) };
                }
                session => return context.print(&session?, describe_whole),
            }
        }
        let selection = self.selection.into_selection()?;
        context.print(&context.call(&ListSessions { limit: self.limit, selection })?, describe_list)
    }
}

fn describe_list(SessionList { project, sessions }: &SessionList) -> String {
    if sessions.total == 0 {
        return match project {
            Some(name) => {
                format!(
                    "No sessions to list in {}. --all covers every project.",
                    output::line(name)
                )
            }
            None => "No sessions to list.".into(),
        };
    }
    let day_of = |listed: &ListedSession| days::day(listed.last_at);
    let mut parts = Vec::new();
    for of_one_day in sessions.items.chunk_by(|one, other| day_of(one) == day_of(other)) {
        let mut lines = vec![style(day_of(&of_one_day[0])).bold().to_string()];
        lines.extend(of_one_day.iter().map(|listed| output::indented(&entry(listed))));
        parts.push(lines.join("\n"));
    }
    if sessions.total > sessions.items.len() {
        let total = sessions.total;
        let earlier = sessions.total - sessions.items.len();
        parts.push(format!("and {earlier} earlier: add --limit {total}"));
    }
    parts.join("\n\n")
}

fn entry(listed: &ListedSession) -> String {
    let start = match days::day(listed.first_at) == days::day(listed.last_at) {
        true => days::hour(listed.first_at),
        false => days::day_and_hour(listed.first_at),
    };
    let about = format!(
        "{start} to {}, {}, {} · {}",
        days::hour(listed.last_at),
        counted(listed.prompts, "prompt"),
        place(&listed.session),
        output::pasteable(&listed.session.short_id)
    );
    format!(
        "{}\n  {}",
        output::plain(&text::preview(&listed.title, TITLE_CHARS)),
        style(about).dim()
    )
}

/// Such as "with codex in shop on main".
fn place(session: &SessionHeading) -> String {
    let mut place = format!("with {}", session.agent);
    place.extend(session.project.iter().map(|project| format!(" in {project}")));
    place.extend(session.branch.iter().map(|branch| format!(" on {branch}")));
    output::line(&place)
}

pub(super) fn describe_whole(WholeSession { session, turns }: &WholeSession) -> String {
    let mut parts = vec![format!("Session {}, {}", output::pasteable(&session.id), place(session))];
    for turn in turns {
        parts.extend(turn.prompt.iter().map(|prompt| said("You", prompt)));
        let steps = steps(turn);
        if !steps.is_empty() {
            parts.push(style(steps.join("\n")).dim().to_string());
        }
        parts.extend(turn.answer.iter().map(|answer| said("Agent", answer)));
    }
    parts.join("\n\n")
}

fn said(speaker: &str, message: &Message) -> String {
    let about = format!("{} · {}", days::day_and_hour(message.at), ids::short(&message.id));
    let text = output::indented(&output::plain(&message.text));
    format!("{} {}\n{text}", style(format!("{speaker},")).bold(), style(about).dim())
}

/// What happened between a prompt and its answer.
fn steps(turn: &SessionTurn) -> Vec<String> {
    let mut lines = Vec::new();
    if !turn.recalled.is_empty() {
        let recalled: Vec<_> = turn.recalled.iter().map(|id| ids::short(id)).collect();
        lines.push(format!("Recalled: {}", recalled.join(", ")));
    }
    if turn.tool_calls > 0 {
        lines.push(format!("Made {}", counted(turn.tool_calls, "tool call")));
    }
    if !turn.work.changed_files.is_empty() {
        lines.push(format!("Changed: {}", turn.work.changed_files.join(", ")));
    }
    lines.extend(turn.work.failing_command.iter().map(|command| format!("Failed: {command}")));
    lines.iter().map(|line| output::line(line)).collect()
}
