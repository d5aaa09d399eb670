//! What was said in a session, whichever harness wrote it down.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use serde_json::Value;
use waymark_capture::{Role, asks_for_no_capture, replies, wrappers};
use waymark_protocol::{Harness, Timestamp, record::Work};

use crate::import::files;

pub(super) const SUBAGENT: &str = "the session of a subagent";

/// The tools that change the file that they are given, in lower case.
const EDITORS: [&str; 7] =
    ["edit", "multiedit", "write", "notebookedit", "create", "write_file", "replace"];
const PATH_ARGUMENTS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];

/// Where and in which session something was said.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Location {
    pub(super) session: Option<String>,
    pub(super) folder: Option<String>,
    /// SHA-256 of the folder, where that is all that is known of it.
    pub(super) folder_hash: Option<String>,
    pub(super) branch: Option<String>,
    pub(super) remote_url: Option<String>,
    pub(super) commit: Option<String>,
}

/// Whether something that was said is imported. What is not may still exclude its session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// An older store may hold it.
    Commentary,
    RolledBack,
    /// It was said in another session, of which this one began as a copy.
    Copied,
}

#[derive(Debug)]
pub(super) struct Said {
    pub(super) role: Role,
    pub(super) text: String,
    pub(super) at: Timestamp,
    pub(super) fate: Fate,
    pub(super) location: Location,
    /// The id of its line, where a fork's copy of the line has the same.
    pub(super) line: Option<String>,
    /// The turn that it belongs to, where a transcript branches.
    pub(super) turn: usize,
    /// What the agent changed after it was said.
    pub(super) work: Work,
    begins_turn: bool,
}

/// Any turn may yet be rolled back, so all words are held until the end. Tool output never is.
#[derive(Debug)]
pub(super) struct Conversation {
    pub(super) harness: Harness,
    /// Its file's name, which serves as the session where none is given.
    pub(super) name: String,
    /// Why none of it is imported, if so.
    pub(super) left_out: Option<&'static str>,
    /// The session whose turns it repeats before its own, with nothing to mark where they end.
    pub(super) forked_from: Option<String>,
    /// The sessions that it began from, whether it repeats their turns or not.
    pub(super) parents: BTreeSet<String>,
    /// The ids that a hook was given for its prompts.
    pub(super) prompt_ids: Vec<String>,
    /// Whether the person typed `#no-capture` anywhere in it.
    pub(super) has_opted_out: bool,
    pub(super) said: Vec<Said>,
    // These four go to what is said next.
    pub(super) location: Location,
    pub(super) fate: Fate,
    pub(super) line: Option<String>,
    pub(super) turn: usize,
    /// The agent's last words. They are its answer unless it goes on working.
    undecided: Option<Said>,
    /// The arguments of the calls that wait for the person's answer, by id.
    questions: HashMap<String, Value>,
    /// The latest time given, which serves for a line without one.
    clock: Timestamp,
}

impl Conversation {
    pub(super) fn new(harness: Harness, file: &Path) -> Self {
        let name = files::name(&file.with_extension(""));
        Self {
            harness,
            name: name.trim_end_matches(".jsonl").to_owned(),
            left_out: None,
            forked_from: None,
            parents: BTreeSet::new(),
            prompt_ids: Vec::new(),
            has_opted_out: false,
            said: Vec::new(),
            location: Location::default(),
            fate: Fate::Kept,
            line: None,
            turn: 0,
            undecided: None,
            questions: HashMap::new(),
            clock: files::modified(file),
        }
    }

    pub(super) fn session_of<'a>(&'a self, location: &'a Location) -> &'a String {
        location.session.as_ref().unwrap_or(&self.name)
    }

    pub(super) fn prompt(&mut self, text: String, at: Option<Timestamp>) {
        self.turn_ends();
        let first = self.said.len();
        if let Some(plan) = wrappers::handed_over_plan(&text) {
            self.agent_says(plan.to_owned(), at);
        }
        self.person_adds(text, at);
        self.said[first].begins_turn = true;
    }

    /// Something that the person says while the agent works.
    pub(super) fn person_adds(&mut self, text: String, at: Option<Timestamp>) {
        self.turn_ends();
        self.has_opted_out |= asks_for_no_capture(&text);
        let said = self.new_said(Role::User, text, at);
        self.said.push(said);
    }

    pub(super) fn agent_says(&mut self, text: String, at: Option<Timestamp>) {
        self.undecided = Some(self.new_said(Role::Assistant, text, at));
    }

    /// More of the same message.
    pub(super) fn agent_adds(&mut self, text: String, at: Option<Timestamp>) {
        match &mut self.undecided {
            Some(said) => said.text.extend(["\n", &text]),
            None => self.agent_says(text, at),
        }
    }

    pub(super) fn agent_comments(&mut self, text: String, at: Option<Timestamp>) {
        let said = self.new_said(Role::Assistant, text, at);
        self.said.push(Said { fate: Fate::Commentary, ..said });
    }

    pub(super) fn agent_goes_on(&mut self) {
        self.undecided = None;
    }

    pub(super) fn turn_ends(&mut self) {
        self.said.extend(self.undecided.take());
    }

    /// Whether the arguments of this tool's calls are worth reading.
    pub(super) fn follows(tool: &str) -> bool {
        replies::is_asking_tool(tool) || EDITORS.iter().any(|own| tool.eq_ignore_ascii_case(own))
    }

    pub(super) fn agent_calls(&mut self, call_id: &str, tool: &str, arguments: &Value) {
        self.agent_goes_on();
        if replies::is_asking_tool(tool) {
            self.questions.insert(call_id.to_owned(), arguments.clone());
        } else if Self::follows(tool)
            && let Some(file) = PATH_ARGUMENTS.iter().find_map(|name| arguments[name].as_str())
        {
            self.agent_changes(file.to_owned());
        }
    }

    pub(super) fn agent_changes(&mut self, file: String) {
        if let Some(said) = self.said.iter_mut().rfind(|said| said.fate != Fate::Commentary) {
            said.work.add_file(file);
        }
    }

    pub(super) fn is_question(&self, call_id: &str) -> bool {
        self.questions.contains_key(call_id)
    }

    pub(super) fn call_returns(&mut self, call_id: &str, result: &Value, at: Option<Timestamp>) {
        let asked = self.questions.remove(call_id);
        if let Some(answers) = asked.and_then(|asked| replies::to_questions(&asked, result)) {
            self.person_adds(answers, at);
        }
    }

    pub(super) fn call_fails(&mut self, error: &str, at: Option<Timestamp>) {
        if let Some(reason) = replies::to_refusal(error) {
            self.person_adds(reason.to_owned(), at);
        }
    }

    /// Gives all that stands from this place on another fate.
    pub(super) fn drop_from(&mut self, first: usize, fate: Fate) {
        self.turn_ends();
        let standing = self.said.iter_mut().skip(first).filter(|said| said.fate == Fate::Kept);
        standing.for_each(|said| said.fate = fate);
    }

    pub(super) fn roll_back(&mut self, turns: usize) {
        let said = self.said.iter().enumerate().rev();
        let prompts = said.filter(|(_, said)| said.begins_turn);
        if let Some((first, _)) = prompts.take(turns).last() {
            self.drop_from(first, Fate::RolledBack);
            self.said[first..].iter_mut().for_each(|said| said.begins_turn = false);
        }
    }

    fn new_said(&mut self, role: Role, text: String, at: Option<Timestamp>) -> Said {
        self.clock = at.unwrap_or(self.clock);
        Said {
            role,
            text,
            at: self.clock,
            fate: self.fate,
            location: self.location.clone(),
            line: self.line.clone(),
            turn: self.turn,
            work: Work::default(),
            begins_turn: false,
        }
    }
}
