//! Code that a person names in order to ask about it, and the commits that made its lines.

use waymark_engine::{git::Repository, project::Resolved};
use waymark_protocol::{Error, Result, record::Citation, text};

use super::{
    moves,
    reference::{Reference, Symbol},
    root::Root,
    shapes,
    source::Source,
    syntax::{Language, Syntax},
};
use crate::{
    background::{Answer, Background},
    call::Call,
};

const LAST_CHANGES: usize = 3;

/// A folder, a file, some of its lines or a symbol in it.
#[derive(Clone, Hash)]
pub(crate) struct NamedCode {
    /// As a record stores it.
    pub(crate) path: String,
    pub(crate) exists: bool,
    symbol: Option<String>,
    lines: Option<[u32; 2]>,
}

/// The names of the commits that changed some code.
struct Changes(Option<Vec<String>>);

impl Answer for Changes {}

impl NamedCode {
    pub(crate) fn parse(call: &Call, given: &str) -> Result<Self> {
        let outside = || {
            let given = text::preview(given, 200);
            Error::invalid(format!("{given:?} names nothing inside this project")).hint(
                "name one of its files or folders, or run the command in the project that has it",
            )
        };
        let root = Root::of_caller(call).ok_or_else(outside)?;
        // A file's own name may hold `#` or `:`.
        let reference = match root.resolve(given) {
            Resolved::Found(_) => Reference::file(given),
            _ => Reference::parse(given),
        };
        let (path, exists) = match root.resolve(reference.path) {
            Resolved::Found(path) | Resolved::InWorktree(path, _) => (path, true),
            Resolved::Absent(path) => (path, false),
            Resolved::Outside => return Err(outside()),
        };
        let symbol = reference.symbol.map(str::to_owned);
        Ok(Self { path: path.into(), exists, symbol, lines: reference.lines })
    }

    /// `path` is that of a file in the caller's checkout, from its top.
    pub(crate) fn symbol_in(path: &str, symbol: &str) -> Self {
        Self { path: path.to_owned(), exists: true, symbol: Some(symbol.to_owned()), lines: None }
    }

    /// The symbol without its owner.
    pub(crate) fn name(&self) -> Option<&str> {
        self.symbol.as_deref().map(|symbol| Symbol::parse(symbol).name)
    }

    pub(crate) fn is_part_of_file(&self) -> bool {
        self.symbol.is_some() || self.lines.is_some()
    }

    /// Whether a citation is of the symbol, or of lines that lay in it. Its path is not looked at.
    pub(crate) fn is_cited_by(&self, citation: &Citation) -> bool {
        let passages = citation.seen.iter().flat_map(|seen| &seen.passages);
        let around = passages.filter_map(|passage| passage.definition.as_ref());
        citation.symbol.iter().chain(around).map(|cited| Symbol::parse(cited)).any(|cited| {
            self.name().is_some_and(|name| cited.name == name || cited.owner == Some(name))
        })
    }

    /// The commits that changed it, as the last commit has it. `None` if it has
    /// no such code, or if git does not tell in time.
    pub(crate) fn commits(&self, call: &Call) -> Option<Vec<String>> {
        self.ask_git(call, "all", Self::follow)
    }

    /// The latest few of those. Its lines may go back to other code, whose commits are left out.
    pub(crate) fn last_changes(&self, call: &Call) -> Vec<String> {
        let latest = |code: &Self, repository: &Repository, head: &str| {
            let name = code.name()?;
            let has_it = |commit: &String| {
                repository.file_at(commit, &code.path).is_some_and(|text| text.contains(name))
            };
            let all = code.follow(repository, head)?.into_iter();
            Some(all.take(LAST_CHANGES).take_while(has_it).collect())
        };
        self.ask_git(call, "latest", latest).unwrap_or_default()
    }

    fn ask_git(
        &self,
        call: &Call,
        question: &str,
        answer: fn(&Self, &Repository, &str) -> Option<Vec<String>>,
    ) -> Option<Vec<String>> {
        let root = Root::of_caller(call)?;
        let background = Background::of(call);
        let head = moves::checked_out_commit(background, &root)?;
        let repository = root.repository?;
        let code = self.clone();
        let commit = head.clone();
        let work = move |_| Changes(answer(&code, &repository, &commit));
        background.answer((question, &root.dir, head, self), None, work)?.0.clone()
    }

    fn follow(&self, repository: &Repository, commit: &str) -> Option<Vec<String>> {
        let lines = match &self.symbol {
            Some(symbol) => {
                let source = Source::new(&repository.file_at(commit, &self.path)?);
                lines_defining(&source, &self.path, symbol)
            }
            None => Vec::from_iter(self.lines),
        };
        if lines.is_empty() && self.is_part_of_file() {
            return None;
        }
        repository.commits_behind(commit, &self.path, &lines).ok()
    }
}

fn lines_defining(source: &Source, path: &str, symbol: &str) -> Vec<[u32; 2]> {
    match Language::of(path).and_then(|language| Syntax::parse(language, &source.text)) {
        Some(syntax) => {
            let meant = syntax.meant_by(Symbol::parse(symbol)).into_iter();
            meant.filter_map(|found| syntax.units().lines_of(found.tokens.clone())).collect()
        }
        None => {
            let found = shapes::definitions(source, path, symbol).into_iter();
            found.filter_map(|range| source.units().lines_of(range)).collect()
        }
    }
}
