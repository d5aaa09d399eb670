//! The notes, sessions and commits behind some code.

use std::{cmp::Reverse, collections::hash_map::Entry};

use foldhash::{HashMap, HashSet};
use waymark_engine::{
    store::{Filter, Snapshot},
    terms::{self, Name},
};
use waymark_protocol::{
    Error, Record, RecordView, Result, Standing,
    ops::{
        daily::{CodeHistory, ExplainCode, Latest, Remarked, SessionOnCode},
        issues::Issue,
    },
};

use super::sessions::{Known, message};
use crate::{
    call::Call,
    citations::{self, NamedCode},
    find::{Find, Matching},
    history,
    sessions::{self, Session, Turn, work},
    view::Presenter,
};

/// So many of the latest records with the path's words or the symbol are read.
const LOOKED_AT: usize = 2_000;

/// The code, with all that it has been called.
struct Subject {
    code: NamedCode,
    paths: Vec<String>,
}

pub(super) fn explain(call: &Call, request: ExplainCode) -> Result<CodeHistory> {
    let code = NamedCode::parse(call, &request.code)?;
    let paths = [vec![code.path.clone()], citations::former_paths(call, &code.path)].concat();
    let subject = Subject { code, paths };
    let mut warnings = Vec::new();
    let notes = notes(call, &subject, request.limit)?;
    let sessions = call.read(|snapshot| sessions(call, snapshot, &subject, request.limit))?;
    let commits = commits(call, &subject, request.limit, &mut warnings);
    if !subject.code.exists && notes.total + sessions.total + commits.total == 0 {
        return Err(Error::not_found(format!("this project has no {}", subject.code.path))
            .hint("name a file or a folder, and a symbol as in src/a.rs#Name"));
    }
    Ok(CodeHistory { notes, sessions, commits, warnings })
}

impl Subject {
    /// A name that is no path here stands for every file that is called so.
    fn has_path(&self, other: &str) -> bool {
        self.paths.iter().any(|path| {
            let is_in_it = other.strip_prefix(path.as_str()).is_some_and(is_empty_or_below);
            is_in_it || (!self.code.exists && other.ends_with(&format!("/{path}")))
        })
    }

    fn is_named_in(&self, text: &str) -> bool {
        let Some(name) = self.code.name() else { return false };
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        text.match_indices(name).any(|(start, _)| {
            !text[..start].ends_with(is_in_name)
                && !text[start + name.len()..].starts_with(is_in_name)
        })
    }

    /// The symbol, unless it is also a plain word, which means this code only beside its path.
    fn distinct_name(&self) -> Option<&str> {
        self.code.name().filter(|name| terms::names_in(name) == [Name::Symbol(name)])
    }

    fn is_subject_of(&self, note: &Record) -> bool {
        let listed = note.facet::<Issue>().unwrap_or_default().files;
        let is_on_file = note.paths().any(|path| self.has_path(path))
            || listed.iter().any(|path| self.has_path(path))
            || terms::names_in(&note.text)
                .iter()
                .any(|name| matches!(name, Name::Path(path) if self.has_path(path)));
        if self.code.name().is_none() {
            return is_on_file;
        }
        let mut on_file = note.meta.citations.iter().filter(|cited| self.has_path(&cited.path));
        on_file.any(|cited| self.code.is_cited_by(cited))
            || (self.is_named_in(&note.text) && (is_on_file || self.distinct_name().is_some()))
    }
}

fn is_empty_or_below(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with('/')
}

fn notes(call: &Call, subject: &Subject, limit: usize) -> Result<Latest<RecordView>> {
    let standings = vec![Standing::Approved, Standing::Unreviewed];
    let mut filter = call.here(Filter { standings, ..Filter::default() })?;
    filter.place = filter.place.or_global();
    let find = Find::new(call, filter)?;
    let mut notes = Vec::new();
    for path in &subject.paths {
        notes.extend(find.by_path(path)?);
    }
    if let Some(name) = subject.distinct_name() {
        let naming = find.by_text(name, Matching::Keywords, LOOKED_AT)?;
        notes.extend(naming.into_iter().map(|found| found.record));
    }
    let mut seen = HashSet::default();
    notes.retain(|note| subject.is_subject_of(note) && seen.insert(note.id.clone()));
    notes.sort_by_key(|note| (note.standing(), Reverse(note.updated_at)));
    let total = notes.len();
    let mut presenter = Presenter::new(call);
    let items = notes.into_iter().take(limit).map(|note| presenter.view(note)).collect();
    Ok(Latest { items, total })
}

fn sessions(
    call: &Call,
    snapshot: &Snapshot<'_>,
    subject: &Subject,
    limit: usize,
) -> Result<Latest<SessionOnCode>> {
    let standings = vec![Standing::Captured, Standing::Activity];
    let filter = call.here(Filter { standings, ..Filter::default() })?;
    let names = subject.paths.iter().map(|path| Name::Path(path));
    let mut docs = Vec::new();
    for terms in names.chain(subject.distinct_name().map(Name::Symbol)).map(Name::terms) {
        if !terms.is_empty() {
            docs.extend(snapshot.select_holding(terms, &filter)?);
        }
    }
    docs.sort_by_key(|doc| Reverse((snapshot.doc(*doc).created, *doc)));
    docs.dedup();

    let known = Known::load(call, snapshot)?;
    let mut loaded = HashMap::default();
    let mut listed = HashSet::default();
    let mut items = Vec::new();
    for doc in docs.into_iter().take(LOOKED_AT) {
        let label = snapshot.doc(doc).session;
        if listed.contains(&label) {
            continue;
        }
        let record = snapshot.record(doc)?;
        let is_about_it = record.paths().any(|path| subject.has_path(path))
            || (subject.distinct_name().is_some() && subject.is_named_in(&record.text));
        if !is_about_it {
            continue;
        }
        let Some(id) = sessions::id_of(&record) else { continue };
        let session = match loaded.entry(label) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Session::load(snapshot, id, &filter)?),
        };
        let turn = match work::is_of_whole_session(&record) {
            true => telling_turn(session, subject)?,
            false => session.turn_with(doc),
        };
        let Some(turn) = turn else { continue };
        let prompt = turn.prompt()?;
        let answer = turn.answer()?;
        let is_relevant =
            |said: &&Record| subject.code.name().is_none() || subject.is_named_in(&said.text);
        let Some(said) = prompt.iter().chain(&answer).find(is_relevant) else { continue };
        listed.insert(label);
        items.push(SessionOnCode {
            session: known.heading(said),
            at: said.created_at,
            prompt: prompt.as_ref().map(message),
            answer: answer.as_ref().map(message),
        });
    }
    items.sort_by_key(|item| Reverse(item.at));
    items.truncate(limit);
    Ok(Latest { items, total: listed.len() })
}

/// The last turn that names the symbol or the file, or else the one that opens the session.
fn telling_turn<'a>(session: &'a Session<'a>, subject: &Subject) -> Result<Option<Turn<'a>>> {
    let file_name = subject.code.path.rsplit('/').next().unwrap_or_default();
    let names_it = |said: &Record| match subject.code.name() {
        Some(_) => subject.is_named_in(&said.text),
        None => said.text.contains(file_name),
    };
    let mut opening = None;
    for turn in session.turns().rev() {
        let said: Vec<Record> = turn.prompt()?.into_iter().chain(turn.answer()?).collect();
        if said.iter().any(names_it) {
            return Ok(Some(turn));
        } else if !said.is_empty() {
            opening = Some(turn);
        }
    }
    Ok(opening)
}

fn commits(
    call: &Call,
    subject: &Subject,
    limit: usize,
    warnings: &mut Vec<String>,
) -> Latest<Remarked> {
    let Some(all) = history::commits(call) else { return Latest { items: Vec::new(), total: 0 } };
    let is_part = subject.code.is_part_of_file();
    // The index knows no lines, and no files of a commit that changed very many.
    let followed = subject.code.commits(call);
    if is_part && followed.is_none() {
        warnings.push(format!(
            "That part of {} could not be followed from the last commit, so commits that do not name it are missing.",
            subject.code.path
        ));
    }
    let followed: HashSet<&str> = followed.iter().flatten().map(String::as_str).collect();
    let is_behind_it = |place: &usize| {
        let commit = all.get(*place);
        let changes_file = commit.files().any(|file| subject.has_path(file));
        followed.contains(&*commit.name)
            || (changes_file && (!is_part || subject.is_named_in(&commit.message)))
    };
    let mut places: Vec<usize> = all.places().filter(is_behind_it).collect();
    places.sort_by_key(|place| Reverse(all.get(*place).time));
    let listed = |place: &usize| {
        let revert = all.revert_of(*place).map(|revert| all.record(revert).id);
        Remarked {
            record: all.record(*place).into(),
            remark: revert.map(|revert| format!("reverted by {revert}")),
        }
    };
    Latest { items: places.iter().take(limit).map(listed).collect(), total: places.len() }
}
