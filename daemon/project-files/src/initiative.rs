//! An initiative's page: its status, plan, todos and progress log.

use crate::{TextFile, markdown};
use waymark_protocol::{Timestamp, ops::notes::InitiativeStatus};

const TODOS: &str = "Todos";
const PROGRESS: &str = "Progress log";

/// What a page says about its initiative.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InitiativeState {
    pub title: Option<String>,
    pub status: InitiativeStatus,
    pub started: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Clone, Default)]
pub struct InitiativeChange {
    pub progress: Option<String>,
    pub add_todos: Vec<String>,
    pub complete_todos: Vec<String>,
    pub status: Option<InitiativeStatus>,
}

/// `FastExport` and `fast export` are both `fast-export`.
pub fn initiative_slug(codename: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in codename.chars() {
        if character.is_uppercase() && (previous.is_lowercase() || previous.is_numeric()) {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
        previous = character;
    }
    let words: Vec<_> =
        spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}

pub fn new_initiative(codename: &str, plan: &str, todos: &[String], now: Timestamp) -> TextFile {
    let title = markdown::inline(codename);
    let day = now.date();
    let plan = markdown::paragraphs(plan).join("\n");
    let todos: String = todo_items(todos).iter().flat_map(|item| [item, "\n"]).collect();
    let head = format!("# {title}\n\n- Status: active\n- Started: {day}\n- Updated: {day}\n");
    TextFile::from(&*format!(
        "{head}\n## Plan\n{plan}\n\n## {TODOS}\n{todos}\n## {PROGRESS}\n- {day}: started\n"
    ))
}

impl InitiativeState {
    pub fn of(page: &TextFile) -> Self {
        let lines = page.lines();
        let value = |name: &str| field(&lines, name).map(|(_, value)| value);
        let status = value("Status").unwrap_or_default().to_lowercase();
        let todos = todos(&lines);
        Self {
            title: lines
                .iter()
                .find_map(|line| markdown::heading(line))
                .filter(|(level, _)| *level == 1)
                .map(|(_, title)| title.into()),
            status: [InitiativeStatus::Paused, InitiativeStatus::Done]
                .into_iter()
                .find(|known| status.starts_with(known.name()))
                .unwrap_or_default(),
            started: value("Started").and_then(|day| day.parse().ok()),
            updated: value("Updated").and_then(|day| day.parse().ok()),
            done: todos.iter().filter(|todo| todo.is_done).count(),
            total: todos.len(),
        }
    }
}

impl InitiativeChange {
    /// Edits the page, and gives the entries of `complete_todos` that no todo holds. Doing it twice
    /// changes nothing more.
    pub fn apply(&self, page: &mut TextFile, now: Timestamp) -> Vec<String> {
        let mut added = todo_items(&self.add_todos);
        let mut known = todos(&page.lines());
        let is_ticked_now =
            |todo: &Todo| self.complete_todos.iter().any(|fragment| todo.holds(fragment));
        known.retain(|todo| !todo.is_done || is_ticked_now(todo));
        added.retain(|item| known.iter().all(|todo| *item != format!("- [ ] {}", todo.text)));
        if !added.is_empty() {
            markdown::add_items(page, TODOS, added);
        }
        let todos = todos(&page.lines());
        for todo in todos.iter().filter(|todo| !todo.is_done && is_ticked_now(todo)) {
            page.replace(todo.index, page.lines()[todo.index].replacen("[ ]", "[x]", 1));
        }
        if let Some(progress) =
            self.progress.as_deref().map(markdown::inline).filter(|text| !text.is_empty())
        {
            let entry = format!("- {}: {progress}", now.date());
            let log = markdown::section_prose(&page.lines(), PROGRESS);
            if log
                .iter()
                .find(|(_, line)| markdown::item(line).is_some())
                .is_none_or(|(_, latest)| *latest != entry)
            {
                markdown::add_items(page, PROGRESS, vec![entry]);
            }
        }
        set_field(page, "Updated", &now.date().to_string());
        if let Some(status) = self.status {
            set_field(page, "Status", status.name());
        }
        self.complete_todos
            .iter()
            .filter(|fragment| !todos.iter().any(|todo| todo.holds(fragment)))
            .cloned()
            .collect()
    }
}

struct Todo {
    index: usize,
    is_done: bool,
    text: String,
}

impl Todo {
    fn holds(&self, fragment: &str) -> bool {
        let fragment = markdown::inline(fragment).to_lowercase();
        !fragment.is_empty() && self.text.to_lowercase().contains(&fragment)
    }
}

fn todos(lines: &[&str]) -> Vec<Todo> {
    let todo = |(index, line): (usize, &str)| {
        let (mark, text) = markdown::item(line)?.split_at_checked(3)?;
        ["[ ]", "[x]", "[X]"].contains(&mark).then(|| Todo {
            index,
            is_done: mark != "[ ]",
            text: text.trim().into(),
        })
    };
    markdown::section_prose(lines, TODOS).into_iter().filter_map(todo).collect()
}

fn todo_items(todos: &[String]) -> Vec<String> {
    let texts = todos.iter().map(|todo| markdown::inline(todo)).filter(|text| !text.is_empty());
    texts.map(|text| format!("- [ ] {text}")).collect()
}

/// A `- Name: value` line above the first section.
fn field<'a>(lines: &[&'a str], name: &str) -> Option<(usize, &'a str)> {
    let head =
        lines.iter().take_while(|line| markdown::heading(line).is_none_or(|(level, _)| level == 1));
    head.enumerate().find_map(|(index, line)| {
        let (found, value) = markdown::item(line)?.split_once(':')?;
        found
            .trim_matches('*')
            .eq_ignore_ascii_case(name)
            .then(|| (index, value.trim_matches(['*', ' '])))
    })
}

fn set_field(page: &mut TextFile, name: &str, value: &str) {
    let line = format!("- {name}: {value}");
    let lines = page.lines();
    match field(&lines, name) {
        Some((index, _)) => page.replace(index, line),
        None => {
            let below_title =
                usize::from(lines.first().is_some_and(|first| first.starts_with("# ")));
            page.splice(below_title..below_title, [line]);
        }
    }
}
