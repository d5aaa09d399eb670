//! All that is known about one file: its issues and notes, and the turns and commits behind it.

use std::cmp::Reverse;

use waymark_engine::{
    project::RepoPath,
    store::{Filter, Snapshot},
    terms,
};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        files::{AboutFile, FileHistory, FindByFile},
        issues::{Issue, IssueList},
    },
    record::FacetData,
    text,
};

use crate::{
    asking,
    call::Call,
    find::Find,
    history,
    project_files::Target,
    records::known_errors,
    sessions::{self, Role, Session},
    view,
};

const LISTED: usize = 100;
const TURNS: usize = 5;
const COMMITS: usize = 8;
/// So many of the latest records with the path's words are read.
const LOOKED_AT: usize = 200;
const REQUEST_CHARS: usize = 200;
const TEXT_CHARS: usize = 500;

pub(super) fn find(call: &Call, find: FindByFile) -> Result<AboutFile> {
    let standings = vec![Standing::Approved, Standing::Unreviewed];
    let filter = Filter { standings, ..Target::filter(call, find.project.as_deref())? };
    let about = known_errors::in_order(call, Find::new(call, filter)?.by_path(&find.file)?);
    let (issues, others): (Vec<_>, Vec<_>) =
        about.into_iter().partition(|record| record.facet_name() == Some(Issue::NAME));
    let IssueList { issues, has_more, .. } = super::search::first(call, issues, LISTED);
    let path = RepoPath::stored(call.checkout.as_ref(), find.file.trim()).to_lowercase();
    let named = call.read(|snapshot| call.project_named(snapshot, find.project.as_deref()));
    let is_here = named.is_ok_and(|project| project == call.project)
        && terms::of_path(&path).next().is_some();
    let (mut turns, mut commits) = match is_here {
        true => (call.read(|snapshot| turns(call, snapshot, &path))?, commits(call, &path)),
        false => Default::default(),
    };
    let has_more =
        has_more || others.len() > LISTED || turns.len() > TURNS || commits.len() > COMMITS;
    turns.truncate(TURNS);
    commits.truncate(COMMITS);
    let notes = others.into_iter().take(LISTED).map(|record| view::note(call, record)).collect();
    Ok(AboutFile { issues, notes, turns, commits, has_more })
}

/// The latest turns about the file, with one more than are listed to show that there are more.
fn turns(call: &Call, snapshot: &Snapshot<'_>, path: &str) -> Result<Vec<FileHistory>> {
    let standings = vec![Standing::Captured, Standing::Activity];
    let filter = call.here(Filter { standings, skip_quarantined: true, ..Filter::default() })?;
    let mut docs = snapshot.select_holding(terms::of_path(path).collect(), &filter)?;
    docs.sort_by_key(|doc| Reverse((snapshot.doc(*doc).created, *doc)));
    let mut found = Vec::<FileHistory>::new();
    let asking = asking::turn(call);
    for doc in docs.into_iter().take(LOOKED_AT) {
        let record = snapshot.record(doc)?;
        if !record.paths().any(|its| its.to_lowercase().contains(path)) {
            continue;
        }
        let Some(session) = sessions::id_of(&record) else { continue };
        let session = Session::load(snapshot, session, &filter)?;
        let Some(turn) = session.turn_with(doc) else { continue };
        let (prompt, answer) = (turn.prompt()?, turn.answer()?);
        // A request says little without its answer, unless it is all that tells of a change.
        let has_changed_it = Role::of(&record) == Role::Activity || record.meta.work.is_some();
        let shown = match (answer, &prompt) {
            (Some(answer), _) => answer,
            (None, Some(prompt)) if has_changed_it => prompt.clone(),
            (None, _) => continue,
        };
        let is_asking = asking.as_ref().is_some_and(|turn| turn.began_with(&shown));
        if !is_asking && found.iter().all(|known| known.id != shown.id) {
            let request = prompt
                .filter(|prompt| prompt.id != shown.id)
                .map(|prompt| text::preview(&prompt.text, REQUEST_CHARS));
            found.push(FileHistory { request, ..listed(call, shown) });
        }
        if found.len() > TURNS {
            break;
        }
    }
    Ok(found)
}

fn commits(call: &Call, path: &str) -> Vec<FileHistory> {
    let Some(all) = history::commits(call) else { return Vec::new() };
    let changes_it =
        |place: &usize| all.get(*place).files().any(|file| file.to_lowercase().contains(path));
    let mut places: Vec<_> = all.places().filter(changes_it).collect();
    places.sort_by_key(|place| Reverse(all.get(*place).time));
    let shown = |place: usize| {
        let mut shown = listed(call, all.record(place));
        shown.about.extend(
            all.revert_of(place).map(|revert| format!(", reverted by {}", all.record(revert).id)),
        );
        shown
    };
    places.into_iter().take(COMMITS + 1).map(shown).collect()
}

fn listed(call: &Call, record: Record) -> FileHistory {
    let record = view::record(call, record);
    let about = view::about(call, &record);
    let text = text::preview(&record.text, TEXT_CHARS);
    FileHistory { id: record.id, about, request: None, text }
}
