//! Logging and resolving issues.

use waymark_engine::{project::RepoPath, store::Filter};
use waymark_project_files::{ISSUE_LOG, IssueLine};
use waymark_protocol::{
    Error, Record, Result, json,
    ops::issues::{Case, Issue, IssueStatus, LogIssue, LoggedIssue, ResolveIssue, ResolvedIssue},
    tags, text,
};

use super::{chosen_tags, issue_view};
use crate::{
    call::Call,
    citations,
    gate::{
        self,
        journal::{self, Step},
    },
    project_files::{self, Target},
    records::{self, known_errors},
};

/// The hex digits of an id after its project's name. They are random, so branches need no counter.
const ID_DIGITS: usize = 10;
const SEEN_BEFORE: usize = 3;

pub(super) fn log(call: &Call, log: LogIssue) -> Result<LoggedIssue> {
    let given_tags = tags::normalise(&log.tags);
    let target =
        Target::of(call, log.project.as_deref().or(tags::value(&given_tags, tags::PROJECT)))?;
    let issue = new_issue(call, &log)?;
    let is_global = tags::any_global(&given_tags);
    let site = if is_global { None } else { target.site.as_ref() };
    let cited = citations::take(call, &issue.files, &issue.text());
    let mut record = call.write(|changes| {
        let mut record = target.draft(changes, issue.text(), log.tags)?;
        // The drafted id follows from the request, so a resend gives the same one.
        let random: String =
            record.id.chars().filter(char::is_ascii_hexdigit).take(ID_DIGITS).collect();
        let id = format!("{}-{random}", if is_global { "global" } else { target.name() });
        if changes.get(&id)?.is_none() {
            record.id = id.into();
        }
        record.set_facet(&issue)?;
        cited.attach(&mut record);
        changes.screen(&mut record);
        if site.is_some() { Ok(record) } else { changes.put(record) }
    })?;
    if let Some(site) = site {
        project_files::merge_rule::add_to_git_folder(&site.folder).unwrap_or_else(
            |error| tracing::warn!(code = ?error.code, "cannot set git's merge rule"),
        );
        let line = IssueLine {
            id: record.id.clone().into(),
            date: call.now().date().to_string(),
            tags: chosen_tags(&record),
            issue: Issue::of(&record).unwrap_or_default(),
            lines: Vec::new(),
        };
        let json = json::to_string(&line)?;
        let own_id = json::to_string(&line.id)?;
        site.folder.edit(ISSUE_LOG, |file| {
            if !file.lines().iter().any(|known| known.contains(&own_id)) {
                file.push(&*json);
            }
            Ok(())
        })?;
        record = project_files::issue_record(site, &line)?;
    }
    // Only for an open issue: whoever logs a fix has no use for earlier ones.
    let mut seen_before = match issue.is_resolved() {
        true => Vec::new(),
        false => {
            let all = project_files::cached::<Issue>(call, &call.visible()?)?;
            known_errors::with_same_error(call, all.iter().map(|record| &**record), &issue.symptom)
        }
    };
    seen_before.retain(|earlier| earlier.id != record.id);
    Ok(LoggedIssue {
        issue: issue_view(call, record),
        file: site.map(|site| site.folder.root().join(ISSUE_LOG).display().to_string()),
        seen_before: seen_before
            .into_iter()
            .take(SEEN_BEFORE)
            .map(|record| issue_view(call, record))
            .collect(),
    })
}

pub(super) fn resolve(call: &Call, resolve: ResolveIssue) -> Result<ResolvedIssue> {
    let id = resolve.id.trim().trim_matches(['[', ']']);
    let screened = |text: String| project_files::screened(call, &text).map(|record| record.text);
    let fix = screened(resolve.fix)?;
    let cause = given(resolve.cause.as_deref()).map(screened).transpose()?;
    let mark_resolved = |issue: &mut Issue| {
        issue.status = IssueStatus::Resolved;
        issue.resolved_date = Some(call.now().date().to_string());
        issue.fix = Some(fix.clone());
        issue.cause = cause.clone().or(issue.cause.take());
    };
    let unknown = || {
        Error::not_found(format!("no issue has the id {}", text::preview(id, 80)))
            .hint("find its id with list_open_issues or search_issues")
    };

    let in_file = project_files::entry_in_files(call, id)?.map(|(site, _)| {
        let (record, step) = site.folder.edit(ISSUE_LOG, |file| {
            let mut line = waymark_project_files::issue_lines(file)
                .into_iter()
                .find(|line| line.id == id)
                .ok_or_else(unknown)?;
            let folder = site.folder.root().to_owned();
            let before = file.clone();
            mark_resolved(&mut line.issue);
            line.write_back(file)?;
            let step = Step::File { folder, name: ISSUE_LOG, before, after: file.clone() };
            Ok((project_files::issue_record(&site, &line)?, step))
        })?;
        journal::add(call, [step]);
        Ok::<_, Error>(record)
    });
    let in_file: Option<Record> = in_file.transpose()?;
    // An import may have left a copy of the file's issue in the store, which must not stay open.
    let filter = Filter { namespace: call.visible()?.namespace, ..Filter::facet::<Issue>() };
    // Taken anew, or the fix itself would flag the issue's code as changed.
    let cited = records::retake_citations(call, id, None, None).ok();
    let stored = call.write(|changes| {
        let is_meant = |record: &Record| {
            in_file.as_ref().is_none_or(|entry| entry.project_name() == record.project_name())
        };
        let Some(mut record) = changes.get_within(id, &filter)?.filter(is_meant) else {
            return Ok(None);
        };
        let mut issue = Issue::of(&record).ok_or_else(unknown)?;
        mark_resolved(&mut issue);
        gate::set_text(&mut record, &issue.text())?;
        record.set_facet(&issue)?;
        if let Some(cited) = &cited {
            cited.attach(&mut record);
        }
        changes.put(record).map(Some)
    })?;
    Ok(ResolvedIssue { issue: issue_view(call, in_file.or(stored).ok_or_else(unknown)?) })
}

fn new_issue(call: &Call, log: &LogIssue) -> Result<Issue> {
    let symptom = given(Some(&log.symptom)).ok_or_else(|| {
        Error::invalid("`symptom` must not be empty").hint("give the error, or say what went wrong")
    })?;
    let fix = given(log.fix.as_deref());
    let status =
        log.status.unwrap_or(if fix.is_some() { IssueStatus::Resolved } else { IssueStatus::Open });
    let keywords = tags::normalise(&log.keywords);
    Ok(Issue {
        status,
        symptom,
        cause: given(log.cause.as_deref()),
        resolved_date: (status == IssueStatus::Resolved && fix.is_some())
            .then(|| call.now().date().to_string()),
        fix,
        files: log
            .files
            .iter()
            .filter_map(|file| given(Some(file)))
            .map(|file| RepoPath::stored(call.checkout.as_ref(), &file))
            .collect(),
        case: (!keywords.is_empty()).then(|| Case { keywords, ..Case::default() }),
    })
}

fn given(text: Option<&str>) -> Option<String> {
    text.map(|text| text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}'))
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}
