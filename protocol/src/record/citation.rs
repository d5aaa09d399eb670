//! Code that a record cites.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use crate::{ProjectId, json::Object};

/// A file, some of its lines or a symbol in it. It holds hashes of the code, never the code.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    /// Relative to the root of the checkout, with `/` between its parts.
    pub path: String,
    /// The first and the last line, counted from 1, as they were numbered when they were cited.
    pub lines: Option<[u32; 2]>,
    pub symbol: Option<String>,
    /// Whether the path was only named in the text, rather than given in `files`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentioned: bool,
    /// What was there. Without it the code has never been seen, and nothing can be said of it.
    pub seen: Option<Seen>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    /// The id of the project that it was seen in.
    pub project: ProjectId,
    /// Empty if only its existence counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
    /// A hash of the whole file. While that is the same, nothing needs parsing.
    pub digest: Option<String>,
    /// The commit that was checked out. It tells code that has moved since from a copy that was there then.
    pub commit: Option<String>,
    /// The name of the linked worktree's folder, if it was seen in one.
    pub worktree: Option<String>,
}

/// A stretch of a file.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    /// Whether it is a run of tokens, without layout and comments. Otherwise it is a run of lines,
    /// less the blank ones and all indentation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub parsed: bool,
    pub length: usize,
    pub hash: String,
    /// A hash of how deep each line is nested, in a file whose indentation has meaning.
    pub nesting: Option<String>,
    /// For lines cited by number: what finds them again.
    pub landmarks: Option<Landmarks>,
    /// The definition that it is or lies in, as `name` or `Owner.name`.
    pub definition: Option<String>,
}

/// Hashes of what stands at the two borders of a passage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Landmarks {
    pub before: u32,
    pub first: u32,
    pub last: u32,
    pub after: u32,
    /// How often the file held the passage.
    pub copies: usize,
}

/// As `files` takes it: `src/rate.rs`, `src/rate.rs:10-24` or `src/rate.rs#Limiter`.
impl fmt::Display for Citation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)?;
        match (&self.symbol, self.lines) {
            (Some(symbol), _) => write!(formatter, "#{symbol}"),
            (None, Some([first, last])) if first == last => write!(formatter, ":{first}"),
            (None, Some([first, last])) => write!(formatter, ":{first}-{last}"),
            (None, None) => Ok(()),
        }
    }
}
