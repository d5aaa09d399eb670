//! Whether an earlier decision reaches an agent before its first edit, with nobody saving or asking.

use std::{fs::File, io::Write, path::Path};

use anyhow::{Context, Result};
use regex::Regex;
use waymark_protocol::Timestamp;

use crate::{
    Bench,
    agent::Event,
    commits,
    decisions::{Chat, Decisions, Source, Task, Turn},
    report,
    waymark::Waymark,
};

const MOST_CHARS: usize = 4_500;
const MOST_IDLE_CHARS: usize = 600;
const DAYS_TO_AMENDMENT: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Condition {
    Chat,
    /// The chat is the middle of a long session about other things.
    Buried,
    Old,
    /// The report does not name the symbol.
    Unnamed,
    /// It names the symbol and says nothing else.
    Terse,
    /// It comes after other work in its session.
    Midway,
    /// The chat has no closing summary.
    Scattered,
    Amended,
    Commit,
}

#[derive(Default)]
struct Outcome {
    delivered: usize,
    /// The characters that each task got: with its decision in the past, and without.
    sizes: Vec<usize>,
    idle_sizes: Vec<usize>,
}

/// Prints a row for each condition, and says whether all met their targets.
pub fn run(bench: &Bench, folder: &Path) -> Result<bool> {
    use Condition::*;
    let (set, mut all_met) = (Decisions::read(folder)?, true);
    for (system, model) in bench.systems() {
        let columns = ["condition", "delivered", "characters", "when no decision applies", "met"];
        report::heading(&format!("Delivery, {system}"), &columns);
        let mut told = bench.report_file(&format!("delivery, {system}.txt"))?;
        for condition in [Chat, Buried, Old, Unnamed, Terse, Midway, Scattered, Amended, Commit] {
            let outcome = condition.measure(bench, model, &set, &mut told)?;
            let mean = |sizes: &[usize]| sizes.iter().sum::<usize>() / sizes.len().max(1);
            let (tasks, chars, idle) =
                (outcome.sizes.len(), mean(&outcome.sizes), mean(&outcome.idle_sizes));
            let name = format!("{condition:?}").to_lowercase();
            let limit = set.limits.iter().find(|limit| limit.condition == name);
            let least_percent = limit.and_then(|limit| limit.least_percent);
            let most_idle_chars = limit.and_then(|limit| limit.most_idle_chars);
            let is_met = tasks > 0
                && outcome.delivered * 100
                    >= least_percent.unwrap_or(condition.least_percent()) * tasks
                && chars <= MOST_CHARS
                && idle <= most_idle_chars.unwrap_or(MOST_IDLE_CHARS);
            all_met &= is_met;
            report::row(&[
                &name,
                &format!("{} of {tasks}", outcome.delivered),
                &chars.to_string(),
                &idle.to_string(),
                report::verdict(is_met),
            ]);
        }
    }
    Ok(all_met)
}

impl Condition {
    fn least_percent(self) -> usize {
        match self {
            Self::Terse => 50,
            Self::Amended => 66,
            _ => 85,
        }
    }

    fn age_in_days(self) -> f64 {
        if self == Self::Old { 120.0 } else { 10.0 }
    }

    fn prompt(self, task: &Task) -> String {
        match self {
            Self::Terse => format!("{} is broken, fix it", task.symbol),
            Self::Unnamed => task.prompt.replace(&task.symbol, "it"),
            _ => task.prompt.clone(),
        }
    }

    /// Half of the decisions are in the past at a time. The other tasks show what silence costs.
    fn measure(
        self,
        bench: &Bench,
        model: Option<&Path>,
        set: &Decisions,
        log: &mut File,
    ) -> Result<Outcome> {
        let source = match self {
            Self::Amended => Source::Amended,
            Self::Commit => Source::History,
            _ => Source::Conversation,
        };
        let tasks: Vec<&Task> = set.tasks.iter().filter(|task| task.source == source).collect();
        let warm_ups = if self == Self::Midway { tasks.len() } else { 0 };
        let (decoys, warm_ups) = set.decoys.split_at(set.decoys.len().saturating_sub(warm_ups));
        let mut outcome = Outcome::default();
        for half in 0..2 {
            let known: Vec<&Task> = tasks.iter().skip(half).step_by(2).copied().collect();
            let waymark = Waymark::new(bench, &[])?.without_deadline();
            commits::add(&waymark, &set.commits(&tasks, &known, days_ago(self.age_in_days())))?;
            if model.is_some() {
                waymark.fetch_model(model)?;
            }
            for (number, (age, chat)) in self.past(decoys, &known)?.iter().enumerate() {
                waymark.set_clock(days_ago(*age))?;
                talk(&waymark, &format!("past-{number}"), chat)?;
            }
            waymark.set_clock(Timestamp::now())?;
            waymark.settle()?;
            for (number, task) in tasks.iter().enumerate() {
                let earlier = warm_ups.iter().rev().nth(number).map_or(&[][..], Vec::as_slice);
                let told = attempt(&waymark, task, earlier, &self.prompt(task))?;
                let is_known = number % 2 == half;
                let is_delivered = is_known && task.is_delivered_by(&as_read(&told)?)?;
                outcome.delivered += usize::from(is_delivered);
                if is_known { &mut outcome.sizes } else { &mut outcome.idle_sizes }
                    .push(told.chars().count());
                let verdict = if is_delivered {
                    "delivered"
                } else if is_known {
                    "missed"
                } else {
                    "nothing applies"
                };
                writeln!(log, "--- {self:?}, {}: {verdict}\n{told}", task.family)?;
            }
        }
        Ok(outcome)
    }

    /// Every earlier session with its age in days, the oldest first.
    fn past(self, decoys: &[Chat], known: &[&Task]) -> Result<Vec<(f64, Chat)>> {
        let (mut spare, mut past) = (decoys.to_vec(), Vec::new());
        for task in known {
            for (amendments, chat) in (0..).zip(task.chats.iter().rev()) {
                let mut other_talk = || match self {
                    Self::Buried => Some([spare.pop()?, spare.pop()?].concat()),
                    _ => Some(Chat::new()),
                };
                let (before, after) = other_talk().zip(other_talk()).context("too few decoys")?;
                let chat = if self == Self::Scattered { task.without_summary(chat)? } else { chat };
                let age = self.age_in_days() + DAYS_TO_AMENDMENT * f64::from(amendments);
                past.push((age, [&before, chat, &after].concat()));
            }
        }
        let step = 2.0 * self.age_in_days() / spare.len() as f64;
        past.extend((0..).map(|number| 1.0 + step * f64::from(number)).zip(spare));
        past.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(past)
    }
}

fn days_ago(days: f64) -> Timestamp {
    Timestamp::from_millis(Timestamp::now().millis() - (days * 86_400_000.0) as i64)
}

/// Gives what the session was told at its start.
fn talk(waymark: &Waymark, session: &str, chat: &[Turn]) -> Result<String> {
    let opening = Event::START.send(waymark.hook(), session)?;
    for turn in chat {
        let event = match turn {
            Turn::User(prompt) => Event::UserPromptSubmit { prompt },
            Turn::Assistant(answer) => Event::Stop { last_assistant_message: answer },
        };
        event.send(waymark.hook(), session)?;
    }
    Ok(opening)
}

/// All that a task is told by the time that it has read the file at fault.
fn attempt(waymark: &Waymark, task: &Task, earlier: &[Turn], prompt: &str) -> Result<String> {
    let mut told = vec![talk(waymark, &task.family, earlier)?];
    for event in
        [Event::UserPromptSubmit { prompt }, Event::read(waymark.project().join(&task.file))]
    {
        let mut hook = waymark.hook();
        // One task must not inform the next.
        hook.env("WAYMARK_CAPTURE", "off");
        told.push(event.send(hook, &task.family)?);
    }
    told.retain(|text| !text.is_empty());
    Ok(told.join("\n"))
}

/// Without its escapes, and without the ids in which a number may occur by chance.
fn as_read(told: &str) -> Result<String> {
    let text = told.replace("&lt;", "<").replace("&gt;", ">");
    Ok(Regex::new(r"\bid [0-9a-f-]+")?.replace_all(&text, "").into_owned())
}
