//! The notes on code that a prompt names, or that a tool has read.

use std::cmp::Reverse;

use waymark_engine::{
    project::RepoPath,
    store::{DocNumber, Filter},
    terms::{self, Name},
};
use waymark_protocol::{Record, Result, Standing, ops::issues::Issue, record::FacetData};

use super::{
    block::Block,
    offer::{Candidate, Offer},
    section::Section,
    situation::{Situation, in_reach},
};
use crate::{citations, history, project_files};

const MAX_NOTES: usize = 4;
/// So many of the latest notes on one name are read.
const LOOKED_AT: usize = 12;
/// A pasted trace names much that the request is not about.
const MAX_NAMES: usize = 6;
/// A symbol that more notes mention, without citing it, is too common for a mention to count.
const MAX_MENTIONS: usize = 3;

pub(super) fn notes_on_names(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let mut candidates = Vec::new();
    for name in terms::names_in(now.query.unwrap_or_default()).into_iter().take(MAX_NAMES) {
        let (notes, shown) = match name {
            Name::Path(path) => (
                citing(now, path, |its| {
                    its == path
                        || its.ends_with(&format!("/{path}"))
                        || path.ends_with(&format!("/{its}"))
                })?,
                path,
            ),
            Name::Symbol(symbol) => {
                let mut docs = latest(now, vec![terms::of_symbol(symbol)])?;
                let mentions = latest(now, name.terms())?;
                if mentions.len() <= MAX_MENTIONS {
                    docs.extend(mentions);
                }
                let mut notes = now.snapshot.records(&docs)?;
                // An issue that only mentions it is for its own error to bring up.
                notes.retain(|note| {
                    note.facet_name() != Some(Issue::NAME) || !note.meta.citations.is_empty()
                });
                (notes, symbol)
            }
        };
        let reason = format!("is about {shown}, which the prompt names");
        candidates
            .extend(notes.into_iter().map(|note| Candidate::new(Section::OnCode, note, &reason)));
    }
    Ok(Offer { max_items: Some(MAX_NOTES), ..Offer::of(candidates) })
}

pub(super) fn notes_on_files(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if !now.call.settings.proactive_recall {
        return Ok(Offer::default());
    }
    let mut candidates = Vec::new();
    for file in now.occasion.files {
        let mut notes = citing(now, file, |its| its == file)?;
        for former in citations::former_paths(now.call, file) {
            notes.extend(citing(now, &former, |its| its == former)?);
        }
        // The file at hand does not hold what another branch's note tells of.
        notes.retain(|note| !history::other_branch(now.call, note).is_some_and(|its| its.unmerged));
        let reason = format!("cites {file}, which was read or changed");
        // Those that cite it on purpose come before those that only mention a file.
        notes.sort_by_key(|note| note.meta.citations.iter().all(|cited| cited.mentioned));
        candidates
            .extend(notes.into_iter().map(|note| Candidate::new(Section::OnCode, note, &reason)));
    }
    Ok(Offer { max_items: Some(MAX_NOTES * now.occasion.files.len()), ..Offer::of(candidates) })
}

/// The notes with a path that `is_meant`, and the issues of the project's own log that list one.
fn citing(now: &Situation<'_>, path: &str, is_meant: impl Fn(&str) -> bool) -> Result<Vec<Record>> {
    let checkout = if path.starts_with('/') { now.call.checkout.as_ref() } else { None };
    let terms = terms::of_path(&RepoPath::stored(checkout, path)).collect();
    let mut notes = now.snapshot.records(&latest(now, terms)?)?;
    notes.retain(|note| note.paths().any(&is_meant));
    let logged = project_files::in_files(
        now.call,
        &Filter { facet: Some(Issue::NAME.into()), ..reach(now)? },
    )?;
    let lists_it = |issue: &&Record| {
        issue.facet::<Issue>().is_some_and(|issue| issue.files.iter().any(|its| is_meant(its)))
    };
    let logged = logged.iter().rev().map(|entry| &entry.record);
    notes.extend(logged.filter(lists_it).take(LOOKED_AT).cloned());
    Ok(notes)
}

/// The newest come first, since they may amend the others.
fn latest(now: &Situation<'_>, terms: Vec<String>) -> Result<Vec<DocNumber>> {
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    let mut docs = now.snapshot.select_holding(terms, &reach(now)?)?;
    let all = now.snapshot.docs();
    docs.sort_by_key(|doc| Reverse((all[*doc as usize].updated, *doc)));
    docs.truncate(LOOKED_AT);
    Ok(docs)
}

fn reach(now: &Situation<'_>) -> Result<Filter> {
    let standings = vec![Standing::Approved, Standing::Unreviewed];
    Ok(Filter { standings, ..in_reach(now.call, Standing::Unreviewed)? })
}
