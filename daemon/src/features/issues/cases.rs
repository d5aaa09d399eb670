//! The tools for troubleshooting cases.

use waymark_protocol::{
    Record, Result,
    ops::{
        engineering::{Answer, CaseList, CaseMatch, CaseMatches, CaseView, ListCases, SearchCases},
        issues::Issue,
    },
};

use crate::{call::Call, project_files, records::known_errors};

pub(super) fn search_cases(call: &Call, search: SearchCases) -> Result<Answer<CaseMatches>> {
    let faults = known_errors::faults(call, &call.visible()?, &search.query, true)?;
    let matches = faults
        .into_iter()
        .take(search.max_results.unwrap_or(known_errors::MAX_OFFERS))
        .map(|fault| CaseMatch {
            case: CaseView { keywords: Vec::new(), ..case_view(&fault.record) },
            matched_keywords: fault.matched_keywords,
            score: fault.score,
        });
    Ok(CaseMatches { matches: matches.collect() }.into())
}

pub(super) fn list_cases(call: &Call, list: ListCases) -> Result<Answer<CaseList>> {
    let issues = project_files::cached::<Issue>(call, &call.visible()?)?;
    let mut cases: Vec<CaseView> = known_errors::cases(&issues).map(case_view).collect();
    cases.sort_by_cached_key(|case| case.title.to_lowercase());
    cases.truncate(list.query.limit.unwrap_or(200));
    Ok(CaseList { cases }.into())
}

fn case_view(record: &Record) -> CaseView {
    let issue = Issue::of(record).unwrap_or_default();
    let case = issue.case.unwrap_or_default();
    CaseView {
        case_id: record.id.clone(),
        title: known_errors::title(record),
        applies_to: case.applies_to,
        keywords: case.keywords,
        symptom: issue.symptom,
        cause: issue.cause.unwrap_or_default(),
        reminder: issue.fix.unwrap_or_default(),
        checks: case.checks,
        source: record.source.clone(),
        project: record.project_name().map(str::to_owned),
    }
}
