//! Where a file or a definition has gone. Git is asked, so nothing is followed without it.

use std::{path::Path, sync::Arc, time::SystemTime};

use waymark_engine::git::{Fate, Renames};
use waymark_protocol::{record::Citation, view::CodeState};

use super::{
    compare::File,
    reference::Symbol,
    root::{Located, Root},
    source::Source,
    syntax::{Language, Syntax},
};
use crate::{
    background::{Answer, Background},
    call::Call,
};

/// Of the files that hold a definition's name, so many are looked into.
const MAX_CANDIDATES: usize = 64;

#[derive(Clone)]
pub(super) enum Whereabouts {
    At(String),
    Nowhere,
    /// The search is still under way.
    NotYetKnown,
}

impl Answer for Renames {
    const EXPIRES: bool = true;

    fn bytes(&self) -> usize {
        self.size()
    }
}

impl Answer for Whereabouts {
    const EXPIRES: bool = true;
}

struct Head(Option<String>);

impl Answer for Head {}

/// The earlier names of a file in the caller's checkout, the latest first. It never waits, so it has
/// none until git has been read.
pub(crate) fn former_paths(call: &Call, path: &str) -> Vec<String> {
    let background = Background::of(call).without_waiting();
    let known = Root::of_caller(call).and_then(|root| renames(background, &root, None));
    known.map(|renames| renames.former_paths(path)).unwrap_or_default()
}

pub(super) fn checked_out_commit(background: Background<'_>, root: &Root) -> Option<String> {
    let repository = root.repository.clone()?;
    repository.head_commit().or_else(|| {
        let key = (&root.dir, repository.head_mark());
        let ask = move |_| Head(repository.commit_names(1).ok().and_then(|mut names| names.pop()));
        background.answer(key, None, ask)?.0.clone()
    })
}

/// Where the file is that used to be at `path`.
pub(super) fn of_file(background: Background<'_>, root: &Root, path: &str) -> Whereabouts {
    let exists = |path: &str| matches!(root.locate(path), Located::At(_));
    let path = within_worktree(path).unwrap_or(path);
    if exists(path) {
        return Whereabouts::At(path.to_owned());
    } else if root.repository.is_none() {
        return Whereabouts::Nowhere;
    }
    let fate = |changed| Some(renames(background, root, changed)?.fate(path, exists));
    let fate = match fate(None) {
        // A plain `mv` tells git nothing, but it changes the folder that the file was in.
        Some(Fate::Unexplained(last)) => fate(last_change_above(&root.dir.join(last))),
        fate => fate,
    };
    match fate {
        Some(Fate::MovedTo(path)) => Whereabouts::At(path),
        Some(Fate::Deleted | Fate::Unexplained(_)) => Whereabouts::Nowhere,
        None => Whereabouts::NotYetKnown,
    }
}

/// Another file that has gained the cited definition, or the cited lines of it, unchanged.
pub(super) fn of_definition(
    background: Background<'_>,
    root: &Root,
    citation: &Citation,
) -> Whereabouts {
    let first = citation.seen.as_ref().and_then(|seen| seen.passages.first());
    let first = first.filter(|first| first.definition.is_some());
    let (Some(repository), Some(first)) = (&root.repository, first) else {
        return Whereabouts::Nowhere;
    };
    let edited = last_change_above(&root.dir.join(&citation.path));
    let commit = citation.seen.as_ref().map(|seen| &seen.commit);
    let key = (&root.dir, &citation.path, &first.hash, commit);
    let own_root = root.clone();
    let own = citation.clone();
    let work = move |_| search(&own_root, &own).map_or(Whereabouts::Nowhere, Whereabouts::At);
    let found = background.answer(key, repository.last_change().max(edited), work);
    found.map_or(Whereabouts::NotYetKnown, Arc::unwrap_or_clone)
}

fn search(root: &Root, citation: &Citation) -> Option<String> {
    let repository = root.repository.as_ref()?;
    let seen = citation.seen.as_ref()?;
    let symbol = Symbol::parse(seen.passages.first()?.definition.as_deref()?);
    let words: Vec<_> = symbol.owner.into_iter().chain([symbol.name]).collect();
    let extension = Path::new(&citation.path).extension()?.to_str()?;
    let mut paths = repository.files_holding(&root.dir, &words, extension);
    // What the product has lost is gone, even if a test keeps a copy to compare with.
    if ![&citation.path, symbol.name].into_iter().any(is_of_tests) {
        paths.retain(|path| !is_of_tests(path));
    }
    // Code seldom moves far, and a far copy may be a vendored or a generated one.
    let in_common =
        |path: &String| path.bytes().zip(citation.path.bytes()).take_while(|(a, b)| a == b).count();
    paths.sort_by_key(|path| std::cmp::Reverse(in_common(path)));
    let holds = |path: &str, source: Source| {
        let syntax = Language::of(path).and_then(|own| Syntax::parse(own, &source.text));
        let file = File { path, source: &source, syntax: syntax.as_ref() };
        syntax.as_ref().is_some_and(|syntax| syntax.of(symbol).next().is_some())
            && file.compare(citation, &seen.passages).0 == CodeState::Current
    };
    let has_gained = |path: &String| {
        let Located::At(file) = root.locate(path) else { return false };
        let before = || repository.file_at(seen.commit.as_ref()?, path);
        Source::read(&file).is_some_and(|now| holds(path, now))
            && !before().is_some_and(|before| holds(path, Source::new(&before)))
    };
    paths.into_iter().take(MAX_CANDIDATES).find(has_gained)
}

fn is_of_tests(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    words.any(|word| matches!(word, "test" | "tests" | "spec"))
}

fn renames(
    background: Background<'_>,
    root: &Root,
    changed: Option<SystemTime>,
) -> Option<Arc<Renames>> {
    let repository = root.repository.clone()?;
    let dir = root.dir.clone();
    let changed = changed.max(repository.last_change());
    background.answer(&root.dir, changed, move |old| repository.renames(&dir, old.as_deref()))
}

/// When the file was last written or, if it is gone, the nearest folder that is left.
fn last_change_above(file: &Path) -> Option<SystemTime> {
    file.ancestors().find_map(|path| path.metadata().ok()?.modified().ok())
}

/// `b.rs` for `.claude/worktrees/feat/b.rs`, as release 0.1.0 stored a path in an inner worktree.
fn within_worktree(path: &str) -> Option<&str> {
    let (_, rest) = path.strip_prefix('.')?.split_once("worktrees/")?;
    rest.split_once('/').map(|(_, inner)| inner)
}
