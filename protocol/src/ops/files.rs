//! What is known about one file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{issues::IssueView, notes::NoteView};

crate::operation::operations! {
    /// The issues and notes about a file. Use it before changing one.
    "find_by_file": FindByFile => AboutFile, Read, [Core, Projects];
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
    /// Whether there were more than 100 of either.
    pub has_more: bool,
}
