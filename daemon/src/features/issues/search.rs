//! Finding issues: by what they say, by their status and by their files.

use waymark_engine::store::Filter;
use waymark_protocol::{
    Error, Record, Result,
    ops::issues::{Issue, IssueList, IssueView, ListOpenIssues, SearchIssues},
    record::FacetData,
    tags,
};

use super::issue_view;
use crate::{
    call::Call,
    find::{Find, Matching},
    project_files::{self, Target},
    records::known_errors,
};

const MATCHES: usize = 10;
const LISTED: usize = 100;

pub(super) fn search(call: &Call, search: SearchIssues) -> Result<IssueList> {
    let query = search.query.trim();
    let tags = tags::normalise(&search.tags);
    if query.is_empty() && tags.is_empty() {
        return Err(
            Error::invalid("give `query`, `tags` or both").hint("list_open_issues needs neither")
        );
    }
    let filter = Filter {
        tags,
        facet: Some(Issue::NAME.into()),
        ..Target::filter(call, search.project.as_deref())?
    };
    let all = known_errors::in_order(call, project_files::of_facet::<Issue>(call, &filter)?);
    let warnings = project_files::issue_log_faults(call, &filter)?;
    if query.is_empty() {
        return Ok(IssueList { warnings, ..first(call, all, search.limit.unwrap_or(LISTED)) });
    }
    let limit = search.limit.unwrap_or(MATCHES);
    let same_error = known_errors::with_same_error(call, &all, query);
    let ranked = Find::new(call, filter)?.by_text(query, Matching::Any, limit + 1)?;

    let folded = query.to_lowercase();
    let is_called = |record: &Record, id: &str| {
        record.id.eq_ignore_ascii_case(id) || record.meta.aliases.iter().any(|alias| alias == id)
    };
    let by_id: Vec<&Record> = all.iter().filter(|record| is_called(record, query)).collect();
    // A stored copy is shown as the file's issue that it copies.
    let ranked = ranked
        .iter()
        .filter_map(|found| all.iter().find(|record| is_called(&found.record, &record.id)));
    // Ranking goes by whole words, so part of a word or of an id is found last.
    let holding = all.iter().filter(|record| {
        [&*record.id, &record.text]
            .into_iter()
            .chain(super::chosen_tags(record).iter().map(String::as_str))
            .any(|text| text.to_lowercase().contains(&folded))
    });
    let candidates: Vec<&Record> = if by_id.is_empty() {
        same_error.iter().chain(ranked).chain(holding).collect()
    } else {
        by_id
    };
    let mut seen = std::collections::HashSet::new();
    let distinct =
        candidates.into_iter().filter(|record| seen.insert((&record.id, record.project_name())));
    let mut list = first(call, distinct.take(limit + 1).cloned().collect(), limit);
    for found in &mut list.issues {
        found.same_error = same_error.iter().any(|record| record.id == found.id);
    }
    Ok(IssueList { warnings, ..list })
}

pub(crate) fn list_open(call: &Call, list: ListOpenIssues) -> Result<IssueList> {
    let filter = Target::filter(call, list.project.as_deref())?;
    let mut open = project_files::of_facet::<Issue>(call, &filter)?;
    open.retain(|record| record.facet::<Issue>().is_some_and(|issue| !issue.is_resolved()));
    let warnings = project_files::issue_log_faults(call, &filter)?;
    Ok(IssueList {
        warnings,
        ..first(call, known_errors::in_order(call, open), list.limit.unwrap_or(LISTED))
    })
}

pub(super) fn first(call: &Call, records: Vec<Record>, limit: usize) -> IssueList {
    let has_more = records.len() > limit;
    let issues: Vec<IssueView> =
        records.into_iter().take(limit).map(|record| issue_view(call, record)).collect();
    IssueList { issues, has_more, warnings: Vec::new() }
}
