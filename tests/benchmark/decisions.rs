//! Tasks whose right fix hangs on an earlier decision, and the past in which it was made.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use regex::RegexBuilder;
use serde::Deserialize;
use waymark_protocol::Timestamp;

use crate::{commits::Commit, data::read_lines};

pub struct Decisions {
    pub tasks: Vec<Task>,
    /// Chats about the same project that settle nothing.
    pub decoys: Vec<Chat>,
    history: Vec<HostCommit>,
    /// For the conditions in which this set is held to less than the targets.
    pub limits: Vec<Limit>,
}

#[derive(Deserialize)]
pub struct Limit {
    pub condition: String,
    pub least_percent: Option<usize>,
    pub most_idle_chars: Option<usize>,
}

#[derive(Deserialize)]
pub struct Task {
    pub family: String,
    pub source: Source,
    pub prompt: String,
    pub file: String,
    pub symbol: String,
    /// Patterns that all occur in a text that delivers the decision.
    facts: Vec<String>,
    /// The original first, and then its amendment.
    pub chats: Vec<Chat>,
    commits: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Conversation,
    Amended,
    History,
}

pub type Chat = Vec<Turn>;

#[derive(Clone, Deserialize)]
#[serde(tag = "role", content = "text", rename_all = "lowercase")]
pub enum Turn {
    User(String),
    Assistant(String),
}

#[derive(Deserialize)]
struct HostCommit {
    at: i64,
    message: String,
    files: Vec<String>,
}

impl Decisions {
    pub fn read(folder: &Path) -> Result<Self> {
        let limits = folder.join("limits.jsonl");
        Ok(Self {
            limits: if limits.exists() { read_lines(&limits)? } else { Vec::new() },
            tasks: read_lines(&folder.join("tasks.jsonl"))?,
            decoys: read_lines(&folder.join("decoys.jsonl"))?,
            history: read_lines(&folder.join("history.jsonl"))?,
        })
    }

    /// The project's history. It goes on to define the symbols of `all`, and ends at `end` with the
    /// commits of the `known`.
    pub fn commits(&self, all: &[&Task], known: &[&Task], end: Timestamp) -> Vec<Commit> {
        let host =
            self.history.iter().map(|own| Commit::touching(own.at, &own.message, &own.files));
        let added = all.iter().map(|task| (task, format!("feat: add {}", task.symbol)));
        let decided =
            known.iter().flat_map(|task| task.commits.iter().map(move |own| (task, own.clone())));
        let steps: Vec<_> = added.chain(decided).collect();
        let first_at = end.millis() / 1000 - 60 * steps.len() as i64;
        let mut files: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
        let commit = |(number, (task, message)): (i64, (&&Task, String))| {
            let definitions = files.entry(task.file.clone()).or_default();
            definitions.insert(task.symbol.clone(), task.definition(number));
            let content = definitions.values().map(String::as_str).collect();
            Commit {
                at: first_at + 60 * number,
                message,
                files: vec![(task.file.clone(), content)],
            }
        };
        host.chain((0..).zip(steps).map(commit)).collect()
    }
}

impl Task {
    pub fn is_delivered_by(&self, text: &str) -> Result<bool> {
        self.facts.iter().try_fold(true, |all, fact| {
            let pattern = RegexBuilder::new(fact).case_insensitive(true).build();
            Ok(all && pattern.with_context(|| format!("a fact of {}", self.family))?.is_match(text))
        })
    }

    /// The chat without its last answer, if the turns before that hold the whole decision.
    pub fn without_summary<'a>(&self, chat: &'a [Turn]) -> Result<&'a [Turn]> {
        let last_answer = chat.iter().rposition(|turn| matches!(turn, Turn::Assistant(_)));
        let earlier = &chat[..last_answer.unwrap_or(chat.len())];
        let texts: Vec<&str> = earlier
            .iter()
            .map(|(Turn::User(text) | Turn::Assistant(text))| text.as_str())
            .collect();
        Ok(if self.is_delivered_by(&texts.join(" "))? { earlier } else { chat })
    }

    fn definition(&self, value: i64) -> String {
        match &self.symbol {
            name if *name == name.to_uppercase() => format!("{name} = {value}\n\n"),
            name => format!("def {name}(value):\n    return value + {value}\n\n"),
        }
    }
}
