//! The issue log: what went wrong, why, and what fixed it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use crate::{
    Record, RecordId,
    record::{Behaviour, FacetData},
    view::Checks,
};

crate::operation::operations! {
    /// Log a bug once you meet or fix it, so that nobody debugs it twice.
    "log_issue": LogIssue => LoggedIssue, Add, [Daily, Core, Projects];
    /// Have we hit this before? Paste an error or describe it to find earlier causes and fixes, in
    /// all projects.
    "search_issues": SearchIssues => IssueList, Read, [Core, Projects];
    /// List unresolved issues, this project's first.
    "list_open_issues": ListOpenIssues => IssueList, Read, [Core, Projects];
    /// Mark an issue resolved and record its fix.
    "resolve_issue": ResolveIssue => ResolvedIssue, Change, [Daily, Core, Projects];
}

const CAUSE: &str = "\nCause: ";
const FIX: &str = "\nFix: ";

/// The facet of a record that is an issue.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Issue {
    pub status: IssueStatus,
    pub symptom: String,
    pub cause: Option<String>,
    pub fix: Option<String>,
    /// `YYYY-MM-DD`, in UTC.
    pub resolved_date: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    pub case: Option<Case>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IssueStatus {
    #[default]
    Open,
    Resolved,
}

/// What makes an issue a troubleshooting case: it is also found by its keywords. Its reminder is the
/// issue's fix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Case {
    pub keywords: Vec<String>,
    /// The symptom serves if there is none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub applies_to: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
}

impl FacetData for Issue {
    const NAME: &'static str = "issue";
    // An issue describes a fault, which any note on how things should be would contradict.
    const BEHAVIOUR: Behaviour = Behaviour { is_claim: false, ..Behaviour::PLAIN };
}

impl Issue {
    /// The issue in a record. If the record's text was edited as any memory's can be, the text wins.
    pub fn of(record: &Record) -> Option<Self> {
        let mut issue: Self = record.facet()?;
        if issue.text() != record.text {
            issue.reword(&record.text);
        }
        Some(issue)
    }

    pub fn is_resolved(&self) -> bool {
        self.status == IssueStatus::Resolved
    }

    /// The text of its record.
    pub fn text(&self) -> String {
        let mut text = self.symptom.clone();
        for (label, part) in [(CAUSE, &self.cause), (FIX, &self.fix)] {
            text.extend(part.iter().flat_map(|part| [label, part]));
        }
        text
    }

    /// Takes symptom, cause and fix from a text laid out as [`Self::text`] does.
    pub fn reword(&mut self, text: &str) {
        fn split<'a>(text: &'a str, label: &str) -> (&'a str, Option<String>) {
            text.rsplit_once(label)
                .map_or((text, None), |(rest, part)| (rest, Some(part.trim().into())))
        }
        let (rest, fix) = split(text, FIX);
        let (symptom, cause) = split(rest, CAUSE);
        (self.symptom, self.cause, self.fix) = (symptom.trim().into(), cause, fix);
    }
}

/// An issue as results show it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueView {
    pub id: RecordId,
    /// Absent if it is global.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The day it was logged, in UTC; empty if that is unknown.
    pub date: String,
    #[serde(flatten)]
    pub issue: Issue,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Whether the query shows this issue's error, apart from paths, numbers and addresses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_error: bool,
    /// Whether its text tries to instruct the reader. If so, it is never injected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub quarantined: bool,
    #[serde(flatten)]
    pub checks: Checks,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct LogIssue {
    /// The error as it was printed.
    pub symptom: String,
    pub cause: Option<String>,
    pub fix: Option<String>,
    /// Default: resolved if there is a fix.
    pub status: Option<IssueStatus>,
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub files: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Two of these in a prompt bring up the fix.
    #[serde(default)]
    #[schemars(length(max = 64))]
    pub keywords: Vec<String>,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoggedIssue {
    #[serde(flatten)]
    pub issue: IssueView,
    /// The project's issue log, if it keeps one; else the issue is in the store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Earlier issues with the same error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen_before: Vec<IssueView>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchIssues {
    #[serde(default)]
    pub query: String,
    #[serde(default)]
    pub tags: Vec<String>,
    pub project: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListOpenIssues {
    pub project: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueList {
    pub issues: Vec<IssueView>,
    /// Whether the limit left any out.
    pub has_more: bool,
    /// What could not be read in a project's `issues.jsonl`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResolveIssue {
    pub id: String,
    #[schemars(length(min = 1))]
    pub fix: String,
    pub cause: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ResolvedIssue {
    #[serde(flatten)]
    pub issue: IssueView,
}
