//! Turn summaries. They are views of the captured prompt, tool calls and answer; nothing is stored twice.

use std::collections::HashMap;

use waymark_engine::{
    store::{DocNumber, Filter, Snapshot},
    terms,
};
use waymark_protocol::{Record, Result, Standing, Timestamp, record::ToolActivity, tags, text};

use super::workspace::{self, Workspace};
use crate::{
    call::Call,
    sessions::{self, Role, Session, echoes},
};

pub(super) const NOTES_FOLDER: &str = "extensions/ad_hoc/notes";
pub(super) const MARK: &str = "-turn-summary-";
const INTENT_CHARS: usize = 400;
pub(super) const SUMMARY_CHARS: usize = 5000;
const MAX_TOOL_CALLS: usize = 20;
const MAX_FILES: usize = 50;

const TOOLING: [&str; 14] = [
    "codex",
    "claude code",
    "gemini cli",
    "opencode",
    "mcp",
    "stop hook",
    "hooks.json",
    "config.toml",
    "settings.json",
    "userpromptsubmit",
    "agents.md",
    "claude.md",
    "全局记忆",
    "钩子",
];
/// Naming the memory server itself counts as four terms.
const OWN_NAMES: [&str; 3] = ["waymark", "codex-engineering-memory", "codex_memory_mcp"];
const HARDWARE: [&str; 20] = [
    "firmware",
    "uart",
    "crc",
    "schematic",
    "gpio",
    "i2c",
    "spi",
    "adc",
    "pwm",
    "esp32",
    "stm32",
    "esp-idf",
    "keil",
    "pcb",
    "netlist",
    "bootloader",
    "固件",
    "串口",
    "原理图",
    "烧录",
];

pub(super) struct TurnSummary {
    pub(super) answer: Record,
    pub(super) intent: String,
    tool_calls: Vec<String>,
    pub(super) files: Vec<String>,
    /// Whether it is about the project rather than about the agent's own set-up.
    pub(super) is_about_project: bool,
    pub(super) path: String,
}

/// Summarises turns, looking each session up once.
pub(super) struct Reader<'a> {
    snapshot: &'a Snapshot<'a>,
    filter: Filter,
    sessions: HashMap<String, Session<'a>>,
}

/// The newest turns that are about the project.
pub(super) fn of_project(
    call: &Call,
    workspace: &Workspace,
    limit: usize,
) -> Result<Vec<TurnSummary>> {
    call.read(|snapshot| {
        let mut reader =
            Reader::new(snapshot, &Filter { skip_quarantined: true, ..workspace.filter.clone() });
        let mut turns = Vec::new();
        for number in reader.answers(limit.saturating_mul(4))? {
            if turns.len() == limit {
                break;
            }
            let Some(turn) = reader.turn(number)? else { continue };
            let whole = format!("{}\n{}", turn.intent, turn.answer.text);
            let whole = Record { text: whole, ..turn.answer.clone() };
            if turn.is_about_project && !echoes::repeats_forgotten(snapshot, &whole)? {
                turns.push(turn);
            }
        }
        Ok(turns)
    })
}

pub(super) fn stamp(time: Timestamp) -> String {
    time.to_jiff().strftime("%Y%m%d-%H%M%S").to_string()
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a Snapshot<'a>, within: &Filter) -> Self {
        let filter =
            Filter { standings: vec![Standing::Captured, Standing::Activity], ..within.clone() };
        Self { snapshot, filter, sessions: HashMap::new() }
    }

    /// The newest answers.
    pub(super) fn answers(&self, limit: usize) -> Result<Vec<DocNumber>> {
        self.snapshot.newest(
            &Filter { tags: vec![tags::ROLE_ASSISTANT.into()], ..self.filter.clone() },
            limit,
        )
    }

    /// The turn that a captured prompt or answer belongs to, if it was answered.
    pub(super) fn containing(&mut self, id: &str) -> Result<Option<TurnSummary>> {
        self.snapshot.locate(id, &self.filter)?.map_or(Ok(None), |(number, _)| self.turn(number))
    }

    pub(super) fn turn(&mut self, doc: DocNumber) -> Result<Option<TurnSummary>> {
        let snapshot = self.snapshot;
        let given = snapshot.record(doc)?;
        let session = sessions::id_of(&given).map(|id| self.session(id)).transpose()?;
        let (prompt, tools, answer) = match session.and_then(|session| session.turn_with(doc)) {
            Some(turn) => (turn.prompt()?, turn.tools()?, turn.answer()?),
            None => (None, Vec::new(), (Role::of(&given) == Role::Answer).then_some(given)),
        };
        let Some(record) = answer else { return Ok(None) };
        let intent = prompt.map(|said| text::preview(&said.text, INTENT_CHARS)).unwrap_or_default();
        let project = snapshot.project_of(&record)?;
        let changed_its_files = tools
            .iter()
            .flat_map(|tool| &tool.changed_files)
            .any(|file| std::path::Path::new(file).is_relative());
        let said = format!("{intent}\n{}", text::first_chars(&record.text, SUMMARY_CHARS));
        let about = project
            .filter(|project| changed_its_files || !is_about_tooling(&said, &project.stamp.name));
        let folder = about.as_ref().map_or(NOTES_FOLDER.into(), |project| {
            format!("projects/{}/turns", workspace::slug_of(project))
        });
        Ok(Some(TurnSummary {
            path: format!("{folder}/{}{MARK}{}.md", stamp(record.created_at), record.id),
            is_about_project: about.is_some(),
            files: files(&said, &tools),
            tool_calls: tools.iter().take(MAX_TOOL_CALLS).map(describe).collect(),
            intent,
            answer: record,
        }))
    }

    fn session(&mut self, id: &str) -> Result<&Session<'a>> {
        if !self.sessions.contains_key(id) {
            self.sessions.insert(id.into(), Session::load(self.snapshot, id, &self.filter)?);
        }
        Ok(&self.sessions[id])
    }
}

impl TurnSummary {
    pub(super) fn summary(&self) -> &str {
        text::first_chars(&self.answer.text, SUMMARY_CHARS)
    }

    pub(super) fn session(&self) -> Option<&str> {
        let origin = self.answer.meta.origin.as_ref().and_then(|origin| origin.session.as_deref());
        origin.or_else(|| tags::value(&self.answer.tags, tags::SESSION))
    }

    pub(super) fn page(&self) -> String {
        let scope =
            if self.is_about_project { "project_engineering" } else { "global_infrastructure" };
        let list =
            |items: &[String]| items.iter().map(|item| format!("- {item}\n")).collect::<String>();
        let head = [
            format!("created_at: {}", self.answer.created_at),
            format!("session_id: {}", self.session().unwrap_or_default()),
            format!("scope: {scope}"),
            format!("tags: codex-turn-summary, auto, stop-hook, {scope}"),
        ];
        format!(
            "# Turn summary\n\n{}\n## User Intent\n{}\n\n## Assistant Summary\n{}\n\n## Tool Calls\n{}\n## Files Mentioned\n{}",
            list(&head),
            self.intent,
            self.summary(),
            list(&self.tool_calls),
            list(&self.files),
        )
    }
}

/// A project that is named after agent tooling is about it, so all its turns are its own.
fn is_about_tooling(said: &str, project: &str) -> bool {
    let count = |text: &str, terms: &[&str]| {
        terms.iter().filter(|term| terms::holds_word(text, term)).count()
    };
    let tooling = |text: &str| count(text, &TOOLING) + 4 * count(text, &OWN_NAMES).min(1);
    let said = said.to_lowercase();
    tooling(project) == 0 && tooling(&said) >= count(&said, &HARDWARE).max(2)
}

fn describe(tool: &ToolActivity) -> String {
    let input = tool.command_preview.as_ref().or(tool.input_preview.as_ref());
    text::preview(&format!("{} {}", tool.tool_name, input.map_or("", String::as_str)), 300)
}

/// The files that tools changed, and then the paths in the text, of any system.
fn files(said: &str, tools: &[ToolActivity]) -> Vec<String> {
    let is_path = |word: &&str| {
        let name = word.rsplit_once(['/', '\\']).map(|(_, name)| name);
        let extension = name.and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension);
        !word.contains("://")
            && extension
                .is_some_and(|extension| extension.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    let words = said.split(|c: char| c.is_whitespace() || "`\"'()[]<>,;，。".contains(c));
    let named = words.map(|word| word.trim_end_matches(['.', ':', '?', '!'])).filter(is_path);
    let mut seen = std::collections::HashSet::new();
    let all = tools.iter().flat_map(|tool| &tool.changed_files).map(String::as_str).chain(named);
    all.filter(|file| seen.insert(*file)).take(MAX_FILES).map(str::to_owned).collect()
}
