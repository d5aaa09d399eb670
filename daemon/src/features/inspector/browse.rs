//! Records by filter, a page at a time.

use waymark_engine::{
    recall::Match,
    store::{Filter, Life, Place, Snapshot},
    terms,
};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        Scope,
        inspector::{BrowseRecords, ListedRecord, RecordPage},
    },
    text,
};

use crate::{
    call::Call,
    find::{Find, Matching},
    view,
};

const PAGE: usize = 50;
const LISTED_CHARS: usize = 2000;
/// A search is read this far at most, which bounds the work of one request.
pub(super) const DEEPEST_MATCH: usize = 1000;
const COMPLETIONS: usize = 8;
/// The most letters that a half-typed word may have past its stem, as `migratio` has two.
const ENDING_CHARS: usize = 4;

pub(super) fn browse(call: &Call, browse: BrowseRecords) -> Result<RecordPage> {
    let end = browse.offset.saturating_add(browse.limit.unwrap_or(PAGE));
    let page = |found: Vec<Match>, total, has_more| -> Result<RecordPage> {
        let records = found.into_iter().map(|found| matched(call, found)).collect();
        Ok(RecordPage { records, total, has_more, is_cut_off: false })
    };
    let unranked = |records: Vec<Record>| records.into_iter().map(Match::from).collect();
    let any = anything_visible(call, &browse.scope)?;
    if !browse.ids.is_empty() {
        return page(unranked(Find::new(call, any)?.by_ids(&browse.ids)?), None, false);
    }
    let Some(filter) = call.read(|snapshot| filter(call, snapshot, &browse))? else {
        return page(Vec::new(), Some(0), false);
    };
    let find = Find::new(call, filter)?;
    if browse.query.trim().is_empty() {
        let (records, total) = find.newest(browse.offset..end)?;
        return page(unranked(records), Some(total), total > end);
    }
    let mut matches =
        call.read(|snapshot| match snapshot.get_within(browse.query.trim(), &any)? {
            Some(named) => Ok(vec![Match::from(named)]),
            None => {
                let limit = end.saturating_add(1).min(DEEPEST_MATCH);
                find.by_text(&completed(snapshot, &browse.query)?, Matching::Any, limit)
            }
        })?;
    let has_more = matches.len() > end;
    let is_cut_off = !has_more && matches.len() == DEEPEST_MATCH;
    matches.truncate(end);
    let page = page(matches.into_iter().skip(browse.offset).collect(), None, has_more)?;
    Ok(RecordPage { is_cut_off, ..page })
}

/// Every record that this caller may see, deleted or not.
pub(super) fn anything_visible(call: &Call, scope: &Scope) -> Result<Filter> {
    Ok(Filter { standings: visible(call), life: Life::Any, ..call.filter(scope)? })
}

pub(super) fn listed(call: &Call, record: Record) -> ListedRecord {
    let mut record = view::record(call, record);
    record.text = text::shorten(&record.text, LISTED_CHARS).into_owned();
    record.history.clear();
    ListedRecord { record, matched_terms: Vec::new() }
}

pub(super) fn matched(call: &Call, found: Match) -> ListedRecord {
    ListedRecord { matched_terms: found.matched_terms, ..listed(call, found.record) }
}

/// What this caller may see. A conclusion that is not approved reaches nobody but a person.
pub(super) fn visible(call: &Call) -> Vec<Standing> {
    let mut standings =
        [&Standing::RECALLABLE[..], &[Standing::Activity, Standing::Unlisted]].concat();
    if call.caller.channel.is_person() {
        standings.extend([Standing::Pending, Standing::Rejected]);
    }
    standings
}

/// `None` if the caller asked only for what it may not see.
fn filter(call: &Call, snapshot: &Snapshot<'_>, browse: &BrowseRecords) -> Result<Option<Filter>> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let mut standings = visible(call);
    standings.retain(|standing| match &browse.standings[..] {
        [] => {
            standing.is_recallable()
                || (*standing == Standing::Unlisted && given(&browse.facet).is_some())
        }
        asked => asked.contains(standing),
    });
    let filter = Filter {
        standings,
        life: if browse.removed { Life::Ended } else { Life::Active },
        place: if browse.global {
            Place::Global
        } else {
            place(call, snapshot, browse.project.as_deref())?
        },
        facet: given(&browse.facet),
        harness: given(&browse.agent),
        created_from: browse.created_from,
        created_before: browse.created_before,
        ..call.filter(&browse.scope)?
    };
    Ok(if filter.standings.is_empty() { None } else { Some(filter) })
}

/// The named project. Without a name it is every project, rather than the caller's.
pub(super) fn place(call: &Call, snapshot: &Snapshot<'_>, name: Option<&str>) -> Result<Place> {
    match text::given(name) {
        Some(name) => Ok(Place::of(call.project_named(snapshot, Some(name))?.as_ref())),
        None => Ok(Place::Anywhere),
    }
}

/// The query, with what its last word may become if that word is still being typed.
pub(super) fn completed(snapshot: &Snapshot<'_>, query: &str) -> Result<String> {
    let last =
        query.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    let length = last.chars().count();
    if length < 2 {
        return Ok(query.to_owned());
    }
    let mut completions = snapshot.terms_starting_with(&last, COMPLETIONS)?;
    let is_known = |term: &str| snapshot.postings(term).map(|docs| docs.iter().next().is_some());
    if completions.is_empty()
        && !terms::of_query(&last).first().map_or(Ok(false), |word| is_known(&word.term))?
    {
        for kept in (length.saturating_sub(ENDING_CHARS).max(5)..length).rev() {
            let stem = text::first_chars(&last, kept);
            if is_known(stem)? {
                completions.push(stem.to_owned());
                break;
            }
        }
    }
    Ok(format!("{query} {}", completions.join(" ")))
}
