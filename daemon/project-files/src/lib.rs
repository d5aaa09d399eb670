//! The formats of the files in which a project can keep its own notes. Callers read and write them.

mod agents;
pub mod built_in;
mod initiative;
mod issue_log;
pub mod markdown;
pub mod outline;
mod text_file;

pub use self::{
    agents::{Bullet, add_bullet, bullets, summary},
    initiative::{InitiativeChange, InitiativeState, initiative_slug, new_initiative},
    issue_log::{IssueLine, issue_lines, issue_log_fault},
    text_file::TextFile,
};

pub const AGENTS: &str = "AGENTS.md";
pub const ISSUE_LOG: &str = "issues.jsonl";
/// The folder of the work log's days, in the projects root.
pub const WORK_LOG: &str = ".worklog";
/// The folder of the initiatives' pages.
pub const INITIATIVES: &str = "initiatives";
