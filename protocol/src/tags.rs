//! Tags that carry a meaning, and how tags and names are normalised.

pub const NAMESPACE: &str = "namespace:";
pub const PROJECT: &str = "project:";
pub const WORKSPACE: &str = "workspace:";
pub const SESSION: &str = "session:";
pub(crate) const APPROVAL: &str = "approval-";

pub const ROLE_USER: &str = "role-user";
pub const ROLE_ASSISTANT: &str = "role-assistant";
pub const ROLE_TOOL: &str = "role-tool";
/// On a git commit, which is read as a record and is never in the log.
pub const ROLE_COMMIT: &str = "role-commit";
pub const ACTIVITY: &str = "pathmark-activity";
pub const QUARANTINED: &str = "memory-quarantined";
pub const REDACTED: &str = "redacted";
/// On a turn that repeats a record of which the store no longer has the text.
pub const REPEATS_FORGOTTEN: &str = "repeats-forgotten";

/// A record with one of these belongs to no project.
pub const GLOBAL: [&str; 3] = ["user-profile", "global-preference", "global-memory"];
/// A conclusion with one of these is about the agent rather than the person or the project.
pub const AGENT: [&str; 2] = ["agent-memory", "agent-profile"];

/// Whether only Waymark may set this tag.
pub fn is_reserved(tag: &str) -> bool {
    matches!(tag.strip_prefix(APPROVAL), Some("pending" | "approved" | "rejected"))
        || [ACTIVITY, QUARANTINED, REDACTED, REPEATS_FORGOTTEN].contains(&tag)
}

pub fn any_global(tags: &[String]) -> bool {
    tags.iter().any(|tag| GLOBAL.contains(&tag.as_str()))
}

/// What follows `prefix` in the first tag that has it.
pub fn value<'a>(tags: &'a [String], prefix: &str) -> Option<&'a str> {
    tags.iter().find_map(|tag| tag.strip_prefix(prefix))
}

/// Trimmed, lower case, without blanks or repeats, in the order given.
pub fn normalise<S: AsRef<str>>(tags: impl IntoIterator<Item = S>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    tags.into_iter()
        .map(|tag| tag.as_ref().trim().to_lowercase())
        .filter(|tag| !tag.is_empty() && seen.insert(tag.clone()))
        .collect()
}

/// A namespace or project name as it appears in a tag: lower case, with each run of anything but
/// letters, digits and `_.-` as one `-`. Letters of every script are kept.
pub fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '.' | '-')))
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-").trim_matches('-').to_owned()
}

pub fn session(id: &str) -> String {
    format!("{SESSION}{}", id.trim().to_lowercase())
}

/// What follows `workspace:` for a folder.
pub fn workspace_hash(folder: &std::path::Path) -> String {
    crate::ids::sha256_hex(folder.to_string_lossy().as_bytes())[..12].to_owned()
}

/// Whether the tag says which project or namespace a record is in.
pub fn is_placement(tag: &str) -> bool {
    tag.starts_with(NAMESPACE) || names_project(tag)
}

/// Whether the tag names a record's project, by its name or by a folder's hash.
pub fn names_project(tag: &str) -> bool {
    tag.starts_with(PROJECT) || tag.starts_with(WORKSPACE)
}
