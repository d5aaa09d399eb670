//! Compares a record's citations with the checkout as it is now.

use std::path::Path;

use waymark_protocol::{
    Channel, Record,
    record::{Citation, Seen},
    view::{CheckedCitation, Checks, CodeState},
};

use super::{
    compare::{Comparison, File},
    moves::{self, Whereabouts},
    reader::Reader,
    reference::Symbol,
    root::{Located, Root},
    shapes,
    source::MAX_FILE_BYTES,
};
use crate::{
    background::{Answer, Background},
    call::Call,
};

/// What is read for one record at most, so that no record can slow a prompt.
const BYTES_A_RECORD: usize = 4 * MAX_FILE_BYTES as usize;

/// A larger file is compared in the background.
const BYTES_COMPARED_AT_ONCE: usize = 128 << 10;

impl Answer for Comparison {}

/// Checks records for one request.
pub(crate) struct Checker<'a> {
    pub(super) call: &'a Call,
    checks_any_checkout: bool,
    /// Whether the question is if the record still holds, rather than if it holds for this caller.
    is_review: bool,
    pub(super) reader: Reader<'a>,
}

/// What has become of cited code.
pub(super) struct Finding {
    pub(super) state: CodeState,
    /// The citation, with the path and the lines that its code has now.
    pub(super) place: Citation,
    /// The worktree that it was judged in, if not in the checkout that was asked about.
    pub(super) worktree: Option<Root>,
}

/// Whether the caller's checkout has lost that file, and it has not moved either.
pub(crate) fn is_gone(call: &Call, path: &str) -> bool {
    Root::of_caller(call).is_some_and(|root| {
        matches!(root.locate(path), Located::Gone)
            && matches!(moves::of_file(Background::of(call), &root, path), Whereabouts::Nowhere)
    })
}

impl<'a> Checker<'a> {
    /// An agent is told about its own checkout alone. A person looks over all their projects.
    pub(crate) fn new(call: &'a Call) -> Self {
        let checks_any_checkout = call.caller.channel.is_person();
        Self { call, checks_any_checkout, is_review: false, reader: Reader::new(call) }
    }

    /// Checks a record where it was saved, if that is another project or a worktree that is further on.
    pub(crate) fn in_any_checkout(call: &'a Call) -> Self {
        Self { checks_any_checkout: true, is_review: true, ..Self::new(call) }
    }

    /// The state of the record's code. The presenter fills in the other checks.
    pub(crate) fn check(&mut self, record: &Record) -> Checks {
        if record.meta.citations.is_empty() {
            return Checks::default();
        }
        let root = self.root_for(record);
        let limit = self.reader.bytes_read + BYTES_A_RECORD;
        let check = |citation: &Citation| {
            let root = root.as_ref().filter(|root| applies(citation, record, root));
            let Finding { state, place, .. } = match root {
                Some(root) if self.reader.bytes_read < limit => self.find(root, citation),
                _ => Finding::new(CodeState::Unknown, citation),
            };
            CheckedCitation { file: place.to_string(), state, mentioned: citation.mentioned }
        };
        let citations: Vec<_> = record.meta.citations.iter().map(check).collect();
        let code = citations.iter().map(|citation| citation.state).max();
        Checks { code, citations, ..Checks::default() }
    }

    /// Whether that file of the caller's checkout defines the name, other than inside a function.
    pub(crate) fn defines(&mut self, path: &str, name: &str) -> bool {
        let Some(Located::At(file)) = Root::of_caller(self.call).map(|root| root.locate(path))
        else {
            return false;
        };
        let symbol = Symbol::parse(name);
        let source = self.reader.source(&file).filter(|source| source.text.contains(symbol.name));
        source.is_some_and(|source| match self.reader.syntax(path, &source) {
            Some(syntax) => syntax.answering_to(symbol).any(|definition| !definition.is_local()),
            None if source.text.len() > BYTES_COMPARED_AT_ONCE => false,
            None => !shapes::definitions(&source, path, name).is_empty(),
        })
    }

    pub(super) fn root_for(&self, record: &Record) -> Option<Root> {
        Root::of_caller_for(self.call, record).or_else(|| {
            self.checks_any_checkout.then(|| Root::of_origin(self.call, record)).flatten()
        })
    }

    pub(super) fn find(&mut self, root: &Root, citation: &Citation) -> Finding {
        let Some(seen) = &citation.seen else { return Finding::new(CodeState::Unknown, citation) };
        let here = self.in_checkout(root, citation, seen);
        if here.state < CodeState::Changed {
            return here;
        }
        let named = |name: &str| root.worktrees().find(|own| own.worktree_name() == Some(name));
        let Some(worktree) = seen.worktree.as_deref().and_then(named) else { return here };
        // An MCP server stays in its folder when its agent moves into a worktree below that.
        let may_be_there =
            self.call.caller.channel == Channel::Mcp && worktree.dir.starts_with(&root.dir);
        // A merge, or any later edit, writes the file here.
        let written = |root: &Root| root.dir.join(&citation.path).metadata().ok()?.modified().ok();
        if !(self.is_review || may_be_there) || written(&worktree) < written(root) {
            return here;
        }
        let there = self.in_checkout(&worktree, citation, seen);
        if there.state < here.state { Finding { worktree: Some(worktree), ..there } } else { here }
    }

    fn in_checkout(&mut self, root: &Root, citation: &Citation, seen: &Seen) -> Finding {
        let mut found = self.at(root, citation, seen, &citation.path);
        if found.state == CodeState::Missing && matches!(root.locate(&citation.path), Located::Gone)
        {
            match moves::of_file(self.reader.background, root, &citation.path) {
                Whereabouts::At(path) => found = self.at(root, citation, seen, &path),
                Whereabouts::NotYetKnown => return Finding::new(CodeState::Unknown, citation),
                Whereabouts::Nowhere => {}
            }
        }
        if found.state < CodeState::Changed || self.has_definition(root, &found.place.path, seen) {
            return found;
        }
        let left = Citation { path: found.place.path.clone(), ..citation.clone() };
        match moves::of_definition(self.reader.background, root, &left) {
            Whereabouts::At(path) => match self.at(root, citation, seen, &path) {
                moved if moved.state < found.state => moved,
                _ => found,
            },
            Whereabouts::NotYetKnown => Finding::new(CodeState::Unknown, citation),
            Whereabouts::Nowhere => found,
        }
    }

    /// Compares the citation with whatever is at `path`.
    fn at(&mut self, root: &Root, citation: &Citation, seen: &Seen, path: &str) -> Finding {
        let (state, lines) = match root.locate(path) {
            Located::At(file) => self.compare(&file, path, citation, seen),
            Located::Gone => (CodeState::Missing, None),
            Located::Unreachable => (CodeState::Unknown, None),
        };
        let (path, lines) = (path.to_owned(), lines.or(citation.lines));
        Finding { state, place: Citation { path, lines, ..citation.clone() }, worktree: None }
    }

    fn compare(&mut self, file: &Path, path: &str, citation: &Citation, seen: &Seen) -> Comparison {
        if seen.passages.is_empty() && citation.symbol.is_none() {
            return (CodeState::Current, None);
        }
        let Some(source) = self.reader.source(file) else { return (CodeState::Unknown, None) };
        if seen.digest.as_ref() == Some(&source.digest) {
            return (CodeState::Current, None);
        }
        let is_parsed = seen.passages.iter().any(|passage| passage.parsed);
        let syntax = if is_parsed { self.reader.syntax(path, &source) } else { None };
        if source.text.len() <= BYTES_COMPARED_AT_ONCE || (is_parsed && syntax.is_none()) {
            let file = File { path, source: &source, syntax: syntax.as_deref() };
            return file.compare(citation, &seen.passages);
        }
        let key = (source.digest.clone(), path, format!("{citation:?}"));
        let path = path.to_owned();
        let citation = citation.clone();
        let passages = seen.passages.clone();
        let compare = move |_| {
            File { path: &path, source: &source, syntax: syntax.as_deref() }
                .compare(&citation, &passages)
        };
        let compared = self.reader.background.answer(key, None, compare);
        compared.map_or((CodeState::Unknown, None), |compared| *compared)
    }

    /// Whether the file still has the definition that was cited, or that cited lines lay in.
    fn has_definition(&mut self, root: &Root, path: &str, seen: &Seen) -> bool {
        let first = seen.passages.first().and_then(|passage| passage.definition.as_deref());
        let (Some(name), Located::At(file)) = (first, root.locate(path)) else { return false };
        let syntax = self.reader.source(&file).and_then(|source| self.reader.syntax(path, &source));
        syntax.is_some_and(|syntax| syntax.of(Symbol::parse(name)).next().is_some())
    }
}

impl Finding {
    fn new(state: CodeState, citation: &Citation) -> Self {
        Self { state, place: citation.clone(), worktree: None }
    }
}

/// False for a citation that a record brought along from another project.
pub(super) fn applies(citation: &Citation, record: &Record, root: &Root) -> bool {
    let stamps = record.meta.project.iter().chain([&root.project.stamp]);
    let is_ours = |project: &str| stamps.clone().any(|stamp| stamp.id == project);
    citation.seen.as_ref().is_none_or(|seen| is_ours(&seen.project))
}
