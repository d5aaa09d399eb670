//! What is known about one file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{issues::IssueView, notes::NoteView};
use crate::RecordId;

crate::operation::operations! {
    /// The notes, issues, sessions and commits behind a file. Use it before changing one.
    "find_by_file": FindByFile => AboutFile, Read, [Daily, Core, Projects];
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct FindByFile {
    /// A path or part of one.
    #[schemars(length(min = 1))]
    pub file: String,
    pub project: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AboutFile {
    pub issues: Vec<IssueView>,
    /// Decisions, learnings and other memories that name or cite the file.
    pub notes: Vec<NoteView>,
    /// The latest turns of this project that changed or named it.
    pub turns: Vec<FileHistory>,
    /// The latest commits that changed it.
    pub commits: Vec<FileHistory>,
    /// Whether any of the lists was cut short.
    pub has_more: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileHistory {
    /// `search_memory` opens it.
    pub id: RecordId,
    /// Whose word it is, its day, and any doubt about it.
    pub about: String,
    /// The request that a turn answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    pub text: String,
}
