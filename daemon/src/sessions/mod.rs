//! Captured sessions and their turns. Nothing else puts these together from records.

pub(crate) mod backlog;
pub(crate) mod commands;
pub(crate) mod echoes;
pub(crate) mod handoff;
mod harmless;
mod list;
pub(crate) mod passing;
pub(crate) mod recalls;
pub(crate) mod remedies;
pub(crate) mod withheld;
pub(crate) mod work;

use std::iter::successors;

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{
    Record, Result, Standing,
    record::{Activity, ToolActivity},
    tags,
};

pub(crate) use self::list::{Summary, list};

/// The records of one session, in the order in which they happened. None is read until it is asked for.
pub(crate) struct Session<'a> {
    snapshot: &'a Snapshot<'a>,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    doc: DocNumber,
    role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Prompt,
    Answer,
    /// A tool call, an injection or a rating.
    Activity,
}

/// A prompt, what was done about it, and the answer. A prompt such as "ok" is not captured and a turn
/// may be cut off, so either end can be missing.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    snapshot: &'a Snapshot<'a>,
    steps: &'a [Step],
}

impl Role {
    pub(crate) fn of(record: &Record) -> Self {
        match record.activity {
            None if record.has_tag(tags::ROLE_USER) => Self::Prompt,
            None if record.has_tag(tags::ROLE_ASSISTANT) => Self::Answer,
            _ => Self::Activity,
        }
    }
}

impl<'a> Session<'a> {
    /// As much of the session with this id as lies in the place and the namespace of `within`.
    pub(crate) fn load(snapshot: &'a Snapshot<'a>, id: &str, within: &Filter) -> Result<Self> {
        let select = |role: Option<&str>| {
            snapshot.select(&Filter {
                standings: vec![Standing::Captured, Standing::Activity],
                tags: [tags::session(id)].into_iter().chain(role.map(str::to_owned)).collect(),
                created_from: None,
                ..within.clone()
            })
        };
        let mut docs = select(None)?;
        if docs.is_empty() {
            return Ok(Self { snapshot, steps: Vec::new() });
        }
        let (prompts, answers) =
            (select(Some(tags::ROLE_USER))?, select(Some(tags::ROLE_ASSISTANT))?);
        docs.sort_by_cached_key(|doc| {
            // An edit adds a line at the end of the log, and must not move its record.
            let first_line = successors(Some(*doc), |line| snapshot.doc(*line).previous()).last();
            (snapshot.doc(*doc).created, first_line)
        });
        let step = |doc| {
            let role = match (prompts.binary_search(&doc), answers.binary_search(&doc)) {
                (Ok(_), _) => Role::Prompt,
                (_, Ok(_)) => Role::Answer,
                (Err(_), Err(_)) => Role::Activity,
            };
            Step { doc, role }
        };
        Ok(Self { snapshot, steps: docs.into_iter().map(step).collect() })
    }

    pub(crate) fn records(&self) -> impl DoubleEndedIterator<Item = Result<Record>> {
        self.steps.iter().map(|step| self.snapshot.record(step.doc))
    }

    pub(crate) fn docs(&self) -> impl Iterator<Item = DocNumber> {
        self.steps.iter().map(|step| step.doc)
    }

    pub(crate) fn prompts(&self) -> usize {
        self.steps.iter().filter(|step| step.role == Role::Prompt).count()
    }

    pub(crate) fn turns(&self) -> impl DoubleEndedIterator<Item = Turn<'_>> {
        let is_same_turn =
            |step: &Step, next: &Step| step.role != Role::Answer && next.role != Role::Prompt;
        self.steps.chunk_by(is_same_turn).map(|steps| Turn { snapshot: self.snapshot, steps })
    }

    /// Its prompts and answers. An exchange is what was asked in a row, and the answers to that.
    pub(crate) fn exchanges(&self) -> Vec<Vec<DocNumber>> {
        let said: Vec<_> = self.steps.iter().filter(|step| step.role != Role::Activity).collect();
        let exchanges =
            said.chunk_by(|step, next| step.role == Role::Prompt || next.role == Role::Answer);
        exchanges.map(|steps| steps.iter().map(|step| step.doc).collect()).collect()
    }

    pub(crate) fn turn_with(&self, doc: DocNumber) -> Option<Turn<'_>> {
        self.turns().find(|turn| turn.steps.iter().any(|step| step.doc == doc))
    }
}

/// The id of the session that a record was captured in, as its tag has it.
pub(crate) fn id_of(record: &Record) -> Option<&str> {
    tags::value(&record.tags, tags::SESSION)
}

impl Turn<'_> {
    pub(crate) fn prompt(&self) -> Result<Option<Record>> {
        self.records(Role::Prompt).next().transpose()
    }

    pub(crate) fn answer(&self) -> Result<Option<Record>> {
        self.records(Role::Answer).next().transpose()
    }

    pub(crate) fn tools(&self) -> Result<Vec<ToolActivity>> {
        let mut tools = Vec::new();
        for record in self.records(Role::Activity) {
            if let Some(Activity::Tool(tool)) = record?.activity {
                tools.push(*tool);
            }
        }
        Ok(tools)
    }

    pub(crate) fn all_records(&self) -> impl Iterator<Item = Result<Record>> {
        self.steps.iter().map(|step| self.snapshot.record(step.doc))
    }

    fn records(&self, role: Role) -> impl Iterator<Item = Result<Record>> {
        let steps = self.steps.iter().filter(move |step| step.role == role);
        steps.map(|step| self.snapshot.record(step.doc))
    }
}
