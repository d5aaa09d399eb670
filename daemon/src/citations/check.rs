//! Compares a record's citations with the files as they are now.

use std::{ops::Range, path::PathBuf, rc::Rc};

use foldhash::HashMap;
use waymark_protocol::{
    Record,
    record::{Citation, Passage},
    view::{CheckedCitation, Checks, CodeState},
};

use super::{
    passage,
    root::{Located, Root},
    source::{MAX_FILE_BYTES, Source},
    symbol,
};
use crate::call::Call;

/// What is read for one record at most, so that no record can slow a prompt.
const BYTES_A_RECORD: usize = 4 * MAX_FILE_BYTES as usize;
const BYTES_KEPT: usize = 4 * BYTES_A_RECORD;

/// Checks records for one request, reading each file once.
pub(crate) struct Checker<'a> {
    call: &'a Call,
    checks_any_checkout: bool,
    sources: HashMap<PathBuf, Option<Rc<Source>>>,
    bytes_read: usize,
}

impl<'a> Checker<'a> {
    /// An agent is told about its own checkout alone. A person looks over all their projects.
    pub(crate) fn new(call: &'a Call) -> Self {
        Self { checks_any_checkout: call.caller.channel.is_person(), ..Self::in_any_checkout(call) }
    }

    /// Checks another project's records in the folder that they were saved in.
    pub(crate) fn in_any_checkout(call: &'a Call) -> Self {
        Self { call, checks_any_checkout: true, sources: HashMap::default(), bytes_read: 0 }
    }

    /// The state of the record's code. It has no flags yet.
    pub(crate) fn check(&mut self, record: &Record) -> Checks {
        if record.meta.citations.is_empty() {
            return Checks::default();
        }
        if self.bytes_read > BYTES_KEPT {
            self.sources.clear();
            self.bytes_read = 0;
        }
        let (site, limit) = (self.site(record), self.bytes_read + BYTES_A_RECORD);
        let check = |citation: &Citation| {
            let site = site.as_ref().filter(|site| applies(citation, record, site));
            let (state, lines) = match site {
                Some(site) if self.bytes_read < limit => self.state(site, citation),
                _ => (CodeState::Unknown, None),
            };
            let file = Citation { lines: lines.or(citation.lines), ..citation.clone() }.to_string();
            CheckedCitation { file, state, mentioned: citation.mentioned }
        };
        let citations: Vec<_> = record.meta.citations.iter().map(check).collect();
        let code = citations.iter().map(|citation| citation.state).max();
        Checks { code, citations, ..Checks::default() }
    }

    pub(super) fn site(&self, record: &Record) -> Option<Root> {
        Root::of_caller_for(self.call, record).or_else(|| {
            self.checks_any_checkout.then(|| Root::of_origin(self.call, record)).flatten()
        })
    }

    /// The citation's state and, if it is by line numbers, those that it has now.
    pub(super) fn state(
        &mut self,
        site: &Root,
        citation: &Citation,
    ) -> (CodeState, Option<[u32; 2]>) {
        let (file, seen) = match (site.locate(&citation.path), &citation.seen) {
            (Located::At(file), Some(seen)) => (file, seen),
            (Located::Gone, Some(_)) => return (CodeState::Missing, None),
            _ => return (CodeState::Unknown, None),
        };
        if seen.passages.is_empty() && citation.symbol.is_none() {
            return (CodeState::Current, None);
        }
        let Some(source) = self.source(file) else { return (CodeState::Unknown, None) };
        match (&citation.symbol, citation.lines, seen.passages.first()) {
            (Some(symbol), ..) => {
                (of_symbol(&source, &citation.path, symbol, &seen.passages), None)
            }
            (None, Some(lines), Some(cited)) => {
                let old_start = passage::numbered(&source, lines).start;
                let (state, range) = match passage::find(&source, cited, old_start) {
                    Some(range) => (CodeState::Current, Some(range)),
                    None => (CodeState::Changed, passage::successor(&source, cited, old_start)),
                };
                (state, range.map(|range| passage::numbers(&source, &range)))
            }
            (.., cited) if cited == Some(&passage::of_file(&source)) => (CodeState::Current, None),
            _ => (CodeState::Changed, None),
        }
    }

    pub(super) fn source(&mut self, file: PathBuf) -> Option<Rc<Source>> {
        let read = |file: &PathBuf| {
            let source = Source::read(file)?;
            self.bytes_read += source.bytes;
            Some(Rc::new(source))
        };
        self.sources.entry(file).or_insert_with_key(read).clone()
    }
}

/// False for a citation that a record brought along from another project.
pub(super) fn applies(citation: &Citation, record: &Record, site: &Root) -> bool {
    let stamps = record.meta.project.iter().chain([&site.project.stamp]);
    let is_ours = |project: &str| stamps.clone().any(|stamp| stamp.id == project);
    citation.seen.as_ref().is_none_or(|seen| is_ours(&seen.project))
}

fn of_symbol(source: &Source, path: &str, symbol: &str, cited: &[Passage]) -> CodeState {
    if cited.is_empty() {
        return if symbol::occurs(source, symbol) {
            CodeState::Current
        } else {
            CodeState::Missing
        };
    }
    let definitions = symbol::definitions(source, path, symbol);
    let is_intact = |cited: &Passage| {
        // A body is told by its indentation, so one that has lost it seems shorter than it is.
        let holds = |block: &Range<usize>| {
            let lines = source.lines[block.start..].get(..cited.length.max(block.len()));
            lines.is_some_and(|lines| passage::of(lines) == *cited)
        };
        definitions.iter().any(holds)
    };
    match definitions.is_empty() {
        true => CodeState::Missing,
        false if cited.iter().all(is_intact) => CodeState::Current,
        false => CodeState::Changed,
    }
}
