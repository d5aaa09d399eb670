//! Tells git to merge the issue log line by line.

use waymark_engine::project::Checkout;
use waymark_project_files::{ISSUE_LOG, TextFile};
use waymark_protocol::Result;

use super::folder::Folder;

pub(crate) const ATTRIBUTES: &str = ".gitattributes";
/// Has git keep the lines of both sides rather than stop at a conflict.
const MERGE_RULE: &str = "/issues.jsonl merge=union";

/// Puts the rule into the project's own attributes file, and says whether that changed.
pub(crate) fn add_to_project(folder: &Folder) -> Result<bool> {
    folder.edit(ATTRIBUTES, |file| Ok(add_merge_rule(file, MERGE_RULE)))
}

/// Gives git the merge rule for a project that the projects root opted in. It goes into git's own
/// folder, so that no file appears in the repository unasked.
pub(crate) fn add_to_git_folder(folder: &Folder) -> Result<()> {
    let Some(checkout) = Checkout::find(folder.root()) else { return Ok(()) };
    let git = checkout.main.join(".git");
    let has_rule = folder.read(ATTRIBUTES).ok().flatten().is_some_and(|file| has_merge_rule(&file));
    if has_rule || !git.is_dir() || git.is_symlink() {
        return Ok(());
    }
    // The project may be a subfolder of the repository.
    Folder::at(&git)?
        .edit("info/attributes", |file| Ok(add_merge_rule(file, &MERGE_RULE[1..])))
        .map(drop)
}

fn add_merge_rule(file: &mut TextFile, rule: &str) -> bool {
    let is_missing = !has_merge_rule(file);
    if is_missing {
        file.push(rule);
    }
    is_missing
}

fn has_merge_rule(file: &TextFile) -> bool {
    file.lines()
        .iter()
        .any(|line| line.trim_start_matches('/').starts_with(ISSUE_LOG) && line.contains("merge="))
}
