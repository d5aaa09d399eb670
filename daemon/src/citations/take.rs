//! Turns `files` and the paths in a text into citations.
//!
//! A bad entry never stops a write: it is reported, and the record is saved without it. This reads
//! files, so it is done before a write rather than inside one.

use ignore::gitignore::Gitignore;
use waymark_engine::project::Resolved;
use waymark_protocol::{
    Record,
    record::{Citation, Seen},
    text,
    view::CodeState,
};
use waymark_redact::redact;

use super::{
    Checker,
    check::{self, Finding},
    compare::File,
    mentions, moves,
    reader::Reader,
    reference::Reference,
    root::{self, Located, Root},
};
use crate::call::Call;

const MAX_FILES: usize = 32;
const MAX_MENTIONS: usize = 8;
const MAX_ENTRY_CHARS: usize = 1024;

/// Citations that are ready to go on a record.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cited {
    root: Option<Root>,
    citations: Vec<Citation>,
    /// What the writer should be told about its `files`.
    pub(crate) warnings: Vec<String>,
}

/// The citations of a new record, in the caller's checkout.
pub(crate) fn take(call: &Call, files: &[String], text: &str) -> Cited {
    let mut cited = Cited { root: Root::of_caller(call), ..Cited::default() };
    cited.add_files(&mut Reader::new(call), files);
    cited.add_mentions(text);
    cited
}

/// A record's citations as the code stands now: `files` if they are given, else those that it has,
/// less any whose code is gone. `text` is what the record is going to say.
pub(crate) fn retake(call: &Call, record: &Record, files: Option<&[String]>, text: &str) -> Cited {
    let mut checker = Checker::in_any_checkout(call);
    let mut cited = Cited { root: checker.root_for(record), ..Cited::default() };
    cited.add_files(&mut checker.reader, files.unwrap_or_default());
    if files.is_none_or(|files| cited.root.is_none() && !files.is_empty()) {
        for old in record.meta.citations.iter().filter(|old| !old.mentioned) {
            cited.renew(&mut checker, record, old);
        }
    }
    // A text may go on naming a file by the path that it had.
    let root = cited.root.clone();
    for old in record.meta.citations.iter().filter(|old| old.mentioned && text.contains(&old.path))
    {
        let has_moved = |root: &Root| {
            matches!(root.locate(&old.path), Located::Gone)
                && checker.find(root, old).state != CodeState::Missing
        };
        if root.as_ref().is_none_or(has_moved) {
            cited.push(old.clone());
        }
    }
    cited.add_mentions(text);
    cited
}

impl Cited {
    /// Puts the citations on a record, once its project is settled.
    pub(crate) fn attach(&self, record: &mut Record) {
        let mut citations = self.citations.clone();
        if self.root.as_ref().is_some_and(|root| !root.holds(record)) {
            // A global note that names README.md means anybody's, and another project has its own files.
            citations.retain(|citation| !citation.mentioned);
            if !root::is_global(record) {
                citations.iter_mut().for_each(|citation| citation.seen = None);
            }
        }
        record.meta.citations = citations;
    }

    /// Whether any come from `files` rather than from the text.
    pub(crate) fn has_files(&self) -> bool {
        self.citations.iter().any(|citation| !citation.mentioned)
    }

    fn add_files(&mut self, reader: &mut Reader<'_>, files: &[String]) {
        let entries = files.iter().map(|entry| entry.trim().trim_matches('`'));
        let entries: Vec<&str> = entries.filter(|entry| !entry.is_empty()).collect();
        let Some(root) = self.root.clone() else {
            let warning = "Nothing is cited: `files` can be checked only from a project's folder.";
            if !entries.is_empty() {
                self.warnings.push(warning.to_owned());
            }
            return;
        };
        if entries.len() > MAX_FILES {
            self.warnings.push(format!("Only the first {MAX_FILES} of `files` are cited."));
        }
        for entry in entries.into_iter().take(MAX_FILES) {
            if entry.chars().count() > MAX_ENTRY_CHARS || entry.contains(char::is_control) {
                self.warn(entry, "is not a path, so it is not cited");
                continue;
            }
            // A file's own name may hold `#` or end in a number.
            let (reference, resolved) = match root.resolve(entry) {
                found @ (Resolved::Found(_) | Resolved::InWorktree(..)) => {
                    (Reference::file(entry), found)
                }
                _ => (Reference::parse(entry), root.resolve(Reference::parse(entry).path)),
            };
            let (path, holder) = match resolved {
                Resolved::Found(path) | Resolved::Absent(path) => (path, root.clone()),
                Resolved::InWorktree(path, dir) => (path, root.beside(dir)),
                Resolved::Outside => {
                    self.warn(entry, "is not inside the project, so it is not cited");
                    continue;
                }
            };
            let (lines, symbol) = (reference.lines, reference.symbol.map(str::to_owned));
            let mut citation = Citation { path: path.into(), lines, symbol, ..Citation::default() };
            if let Err(problem) = look_at(reader, &holder, &mut citation)
                && !look_below(reader, &root, &mut citation)
            {
                self.warn(entry, &format!("cannot be checked: {problem}"));
            }
            // What was not found in the project is only the caller's words, which may hold anything.
            if citation.seen.is_some() || redact(entry) == entry {
                self.push(citation);
            }
        }
    }

    fn renew(&mut self, checker: &mut Checker<'_>, record: &Record, old: &Citation) {
        let Some(root) = self.root.clone().filter(|root| check::applies(old, record, root)) else {
            self.warn(&old.to_string(), "is left as it was: its project is not at hand");
            return self.push(old.clone());
        };
        let Finding { state, place: mut citation, worktree } = checker.find(&root, old);
        let holder = worktree.as_ref().unwrap_or(&root);
        if state != CodeState::Missing
            && look_at(&mut checker.reader, holder, &mut citation).is_ok()
        {
            self.push(citation);
        } else if state == CodeState::Unknown {
            self.push(old.clone());
        } else {
            let is_person = checker.call.caller.channel.is_person();
            let remedy = if is_person { "edit the record" } else { "give `files`" };
            let problem = format!("is gone and no longer cited; {remedy} to cite its new place");
            self.warn(&old.to_string(), &problem);
        }
    }

    fn add_mentions(&mut self, text: &str) {
        let Some(root) = self.root.clone() else { return };
        let existing = |candidate| {
            let (path, holder) = match root.resolve(candidate) {
                Resolved::Found(path) => (path, root.clone()),
                Resolved::InWorktree(path, dir) => (path, root.beside(dir)),
                Resolved::Absent(_) | Resolved::Outside => return None,
            };
            holder.dir.join(&path).is_file().then(|| (String::from(path), seen_in(&holder)))
        };
        let mut paths: Vec<_> =
            mentions::candidates(text).into_iter().filter_map(existing).collect();
        let rules = root.dir.join(".gitignore");
        if !paths.is_empty() && rules.is_file() {
            // A build product or a `.env` is absent from a fresh worktree without anything being wrong.
            let (ignored, _) = Gitignore::new(rules);
            paths.retain(|(path, _)| !ignored.matched_path_or_any_parents(path, false).is_ignore());
        }
        for (path, seen) in paths.into_iter().take(MAX_MENTIONS) {
            if self.citations.iter().all(|known| known.path != path) {
                self.push(Citation {
                    path,
                    mentioned: true,
                    seen: Some(seen),
                    ..Citation::default()
                });
            }
        }
    }

    fn push(&mut self, citation: Citation) {
        if !self.citations.contains(&citation) {
            self.citations.push(citation);
        }
    }

    fn warn(&mut self, entry: &str, problem: &str) {
        self.warnings.push(format!("{} {problem}.", text::preview(&redact(entry), 200)));
    }
}

/// Records what is at the cited place now, or says why nothing is.
fn look_at(reader: &mut Reader<'_>, root: &Root, citation: &mut Citation) -> Result<(), String> {
    let Located::At(file) = root.locate(&citation.path) else {
        return Err("the project has no such file".into());
    };
    let mut seen = seen_in(root);
    if let Some(source) = reader.source(&file) {
        let path = citation.path.clone();
        let syntax = reader.syntax(&citation.path, &source);
        let file = File { path: &path, source: &source, syntax: syntax.as_deref() };
        (seen.passages, seen.digest) = (file.passages(citation)?, Some(source.digest.clone()));
        if seen.passages.iter().any(|passage| passage.definition.is_some()) {
            seen.commit = moves::checked_out_commit(reader.background, root);
        }
    } else if citation.lines.is_some() || citation.symbol.is_some() {
        return Err("it is not a readable file of at most 1 MiB".into());
    }
    citation.seen = Some(seen);
    Ok(())
}

/// Cites it in a worktree below the checkout, if just one has it. An MCP server is not told when its
/// agent moves into one.
fn look_below(reader: &mut Reader<'_>, root: &Root, citation: &mut Citation) -> bool {
    let cited_in = |worktree: Root| {
        let mut own = citation.clone();
        look_at(reader, &worktree, &mut own).ok().map(|()| own)
    };
    let below = root.worktrees().filter(|worktree| worktree.dir.starts_with(&root.dir));
    let found = <[Citation; 1]>::try_from(below.filter_map(cited_in).collect::<Vec<_>>());
    found.map(|[only]| *citation = only).is_ok()
}

fn seen_in(root: &Root) -> Seen {
    let worktree = root.worktree_name().map(str::to_owned);
    Seen { project: root.project.stamp.id.clone(), worktree, ..Seen::default() }
}
