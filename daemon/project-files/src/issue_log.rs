//! `issues.jsonl`: one issue a line.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::Value;

use crate::TextFile;
use waymark_protocol::{
    Error, Result, Timestamp,
    json::{self, Object},
    ops::issues::{Issue, IssueStatus},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct IssueLine {
    pub id: String,
    /// `YYYY-MM-DD`, in UTC.
    pub date: String,
    #[serde(flatten)]
    pub issue: Issue,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The indexes of the lines that hold it: several after a merge kept both sides of an edit.
    #[serde(skip)]
    pub lines: Vec<usize>,
}

/// The issues, in the order of the file. Lines that are not issues are passed over.
///
/// Lines with one id and one symptom are one issue, and the resolved one counts. Different issues that
/// were given one id are told apart as `id~2`, `id~3` and so on.
pub fn issue_lines(file: &TextFile) -> Vec<IssueLine> {
    let mut issues: Vec<IssueLine> = Vec::new();
    let mut by_id: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, line) in file.lines().into_iter().enumerate() {
        let Some(mut read) = IssueLine::parse(line) else { continue };
        let namesakes = by_id.entry(read.id.clone()).or_default();
        if let Some(at) =
            namesakes.iter().find(|at| issues[**at].issue.symptom == read.issue.symptom)
        {
            let known = &mut issues[*at];
            known.lines.push(index);
            if read.issue.is_resolved() || !known.issue.is_resolved() {
                (known.issue, known.tags) = (read.issue, read.tags);
            }
            continue;
        }
        namesakes.push(issues.len());
        if namesakes.len() > 1 {
            read.id = format!("{}~{}", read.id, namesakes.len());
        }
        issues.push(IssueLine { lines: vec![index], ..read });
    }
    issues
}

/// Says which lines were passed over, or have a date that cannot be read. `issues` are the file's.
pub fn issue_log_fault(file: &TextFile, issues: &[IssueLine]) -> Option<String> {
    let is_sound = |issue: &&IssueLine| issue.date.is_empty() || issue.logged_at().is_some();
    let sound: HashSet<usize> =
        issues.iter().filter(is_sound).flat_map(|issue| &issue.lines).copied().collect();
    let lines = file.lines();
    let mut faulty =
        (0..lines.len()).filter(|index| !sound.contains(index) && !lines[*index].trim().is_empty());
    let (first, more) = (faulty.next()? + 1, faulty.count());
    let more = if more > 0 { format!(" (and {more} more)") } else { String::new() };
    Some(format!(
        "line {first}{more} is not one JSON object with a `symptom` and a YYYY-MM-DD `date`"
    ))
}

impl IssueLine {
    pub fn logged_at(&self) -> Option<Timestamp> {
        self.date.parse().ok()
    }

    /// Writes its status, symptom, cause and fix into its lines, keeping their other fields.
    pub fn write_back(&self, file: &mut TextFile) -> Result<()> {
        let Value::Object(new) = serde_json::to_value(&self.issue).map_err(Error::internal)? else {
            return Ok(());
        };
        for index in &self.lines {
            let mut fields: Object = json::parse(file.lines()[*index].as_bytes())?;
            for name in ["status", "symptom", "cause", "fix", "resolvedDate"] {
                match new.get(name) {
                    // A status of the file's own, such as "investigating", reads as open and is kept.
                    Some(_) if name == "status" && !self.issue.is_resolved() => None,
                    Some(value) => fields.insert(name.into(), value.clone()),
                    None => fields.shift_remove(name),
                };
            }
            file.replace(*index, json::to_string(&fields)?);
        }
        Ok(())
    }

    fn parse(line: &str) -> Option<Self> {
        let fields: Object = json::parse(line.as_bytes()).ok()?;
        let text = |name: &str| fields.get(name).and_then(text_of);
        let list = |name: &str| match fields.get(name) {
            Some(Value::Array(items)) => items.iter().filter_map(text_of).collect(),
            _ => Vec::from_iter(text(name)),
        };
        let is_resolved = text("status").map_or(text("fix").is_some(), |status| {
            status.trim_end_matches('.').eq_ignore_ascii_case("resolved")
        });
        let issue = Issue {
            status: if is_resolved { IssueStatus::Resolved } else { IssueStatus::Open },
            symptom: text("symptom")?,
            cause: text("cause"),
            fix: text("fix"),
            resolved_date: text("resolvedDate"),
            files: list("files"),
            case: fields.get("case").and_then(|case| serde_json::from_value(case.clone()).ok()),
        };
        let id = text("id").unwrap_or_else(|| {
            format!("issue-{}", &waymark_protocol::ids::derived_id([&issue.symptom])[..10])
        });
        Some(Self {
            id,
            date: text("date").unwrap_or_default(),
            issue,
            tags: list("tags"),
            lines: Vec::new(),
        })
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_merge_leaves_is_read_without_loss() {
        let file = TextFile::from(concat!(
            "{\"id\":\"a-1\",\"status\":\"resolved\",\"symptom\":\"x\",\"fix\":\"f\"}\n",
            "<<<<<<< HEAD\n",
            "{\"id\":\"a-1\",\"status\":\"open\",\"symptom\":\"x\",\"files\":null}\n",
            "{\"id\":\"a-1\",\"status\":\"open\",\"symptom\":\"y\",\"tags\":\"t\"}",
        ));
        let issues = issue_lines(&file);
        let read: Vec<_> = issues
            .iter()
            .map(|line| (&*line.id, line.issue.is_resolved(), &line.lines[..]))
            .collect();
        assert_eq!(read, [("a-1", true, &[0, 2][..]), ("a-1~2", false, &[3][..])]);
        assert_eq!(issues[1].tags, ["t"]);
    }
}
