//! Whether a checkout holds the work of another branch.

use std::io;

use foldhash::HashSet;
use waymark_protocol::Timestamp;

use super::{Repository, objects::is_object_name};

/// How many commits on either side are compared by their changes.
const MAX_COMPARED: &str = "--max-count=200";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// It was merged, rebased or squashed.
    Held,
    /// What was done on it from this time on is not here.
    ApartSince(Timestamp),
    /// It is gone, and left no trace.
    Unknown,
}

/// Which state of a branch a commit is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Last,
    /// The branch may have gone on from it.
    Earlier,
}

impl Repository {
    /// Changes whenever [`Self::merge_of`] may give another answer for the same checked-out commit.
    pub fn branch_mark(&self, branch: &str, seen_at: Option<&str>) -> String {
        let tip = self.loose_reference(&format!("refs/heads/{branch}"));
        tip.unwrap_or_else(|| format!("{} {seen_at:?}", self.packed_mark()))
    }

    /// `seen_at` is a commit that the branch was once at.
    pub fn merge_of(&self, branch: &str, seen_at: Option<&str>) -> io::Result<Merge> {
        let references = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        if let Some(tip) = self.first_commit(references.into_iter().chain(self.last_tip(branch)))? {
            return self.merge_of_commit(&tip, State::Last);
        }
        let seen_at = seen_at.filter(|name| is_object_name(name)).map(str::to_owned);
        if let Some(seen) = self.first_commit(seen_at)?
            && let apart @ Merge::ApartSince(_) = self.merge_of_commit(&seen, State::Earlier)?
        {
            return Ok(apart);
        }
        // The branch may have gone on from there, so only a merge that names it settles this.
        Ok(if self.has_merge_of(branch)? { Merge::Held } else { Merge::Unknown })
    }

    /// The first of these that is a commit.
    fn first_commit(&self, names: impl IntoIterator<Item = String>) -> io::Result<Option<String>> {
        let names = names.into_iter().filter(|name| !name.contains(char::is_whitespace));
        let input: String = names.map(|name| name + "\n").collect();
        let found = self.run(&["cat-file", "--batch-check=%(objectname) %(objecttype)"], &input)?;
        Ok(found.lines().find_map(|line| line.strip_suffix(" commit")).map(str::to_owned))
    }

    fn merge_of_commit(&self, tip: &str, state: State) -> io::Result<Merge> {
        // Git fails where the two share no history.
        let Ok(base) = self.run(&["merge-base", "HEAD", tip], "") else {
            return Ok(Merge::ApartSince(Timestamp::default()));
        };
        let base = base.trim();
        if base == tip {
            return Ok(Merge::Held);
        }
        let ours = self.patches(&self.commits_between(base, "HEAD")?)?;
        let whole = self.patches(&format!("{tip} {base}\n"))?;
        let our_ids = self.patch_ids(&ours)?;
        let are_ours = |ids: Vec<String>| ids.iter().all(|id| our_ids.contains(id));
        // A squash has the branch's changes as one commit, and a rebase has them one by one.
        if are_ours(self.patch_ids(&whole)?)
            || are_ours(self.patch_ids(&self.patches(&self.commits_between(base, tip)?)?)?)
            || (state == State::Earlier && has_most_lines(&ours, &whole))
        {
            return Ok(Merge::Held);
        }
        let forked = self.read_commits(&[base])?.pop().map(|commit| commit.time);
        Ok(Merge::ApartSince(forked.unwrap_or_default()))
    }

    fn commits_between(&self, base: &str, end: &str) -> io::Result<String> {
        self.run(&["rev-list", "--no-merges", MAX_COMPARED, end, "--not", base, "--"], "")
    }

    fn patches(&self, commits: &str) -> io::Result<String> {
        let diff =
            ["diff-tree", "--stdin", "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv"];
        self.run(&diff, commits)
    }

    /// What each commit changes, as an id that its place in history does not alter.
    fn patch_ids(&self, patches: &str) -> io::Result<Vec<String>> {
        let ids = self.run(&["patch-id", "--stable"], patches)?;
        Ok(ids.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect())
    }

    fn has_merge_of(&self, branch: &str) -> io::Result<bool> {
        let merges = ["rev-list", "--merges", "--max-count=2000", "--format=%s", "HEAD", "--"];
        let (quoted, pulled) = (format!("Merge branch '{branch}'"), format!("/{branch}"));
        let is_its = |subject: &str| {
            subject.starts_with(&quoted)
                || (subject.starts_with("Merge pull") && subject.ends_with(&pulled))
        };
        Ok(self.run(&merges, "")?.lines().any(is_its))
    }
}

/// A squash of a whole branch matches none of its earlier states, but has most of their lines.
fn has_most_lines(ours: &str, theirs: &str) -> bool {
    let (ours, theirs) = (changed_lines(ours), changed_lines(theirs));
    2 * theirs.intersection(&ours).count() > theirs.len()
}

/// Without the headers, and without lines such as `}` that any change has.
fn changed_lines(patches: &str) -> HashSet<&str> {
    let is_change = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("+++ ") && !line.starts_with("--- ")
    };
    patches.lines().filter(is_change).filter(|line| line.contains(char::is_alphanumeric)).collect()
}
