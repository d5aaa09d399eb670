//! Whether a record comes from a branch that the caller's checkout does not hold.

use std::{path::PathBuf, sync::Arc, time::Instant};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use waymark_engine::git::Merge;
use waymark_protocol::{Record, Standing, view::OtherBranch};

use crate::call::Call;

/// Past so many answers, the cache starts anew.
const MAX_CACHED: usize = 4096;
/// A long list of records does not start a git for each of its branches at once.
const MAX_READINGS: usize = 4;

#[derive(Default)]
struct Merges {
    known: Mutex<HashMap<Question, Answer>>,
    answered: Condvar,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    worktree: PathBuf,
    branch: String,
    /// Where the checkout and the branch stand.
    marks: [String; 2],
}

#[derive(Clone, Copy)]
enum Answer {
    AwaitedUntil(Instant),
    Given(Merge),
}

/// A rule holds on every branch.
pub(crate) fn other_branch(call: &Call, record: &Record) -> Option<OtherBranch> {
    let origin = record.meta.origin.as_ref()?;
    let name =
        origin.branch.as_deref().filter(|name| Some(*name) != call.branch() && *name != "HEAD")?;
    let is_history = matches!(record.standing(), Standing::Unreviewed | Standing::Captured);
    let project = call.read(|snapshot| snapshot.project_of(record)).ok()??;
    if !is_history || !call.is_own(&project) {
        return None;
    }
    let unmerged = match merge_of(call, name, origin.commit.as_deref())? {
        Merge::Held => return None,
        Merge::ApartSince(time) if record.created_at < time => return None,
        Merge::ApartSince(_) => true,
        Merge::Unknown => false,
    };
    Some(OtherBranch { name: name.to_owned(), unmerged })
}

fn merge_of(call: &Call, branch: &str, seen_at: Option<&str>) -> Option<Merge> {
    let (checkout, repository) = call.checkout.as_ref().zip(call.repository())?;
    let question = Question {
        worktree: checkout.root.clone(),
        branch: branch.to_owned(),
        marks: [repository.head_mark(), repository.branch_mark(branch, seen_at)],
    };
    let merges = call.daemon.state::<Merges>();
    let mut known = merges.known.lock();
    if !known.contains_key(&question) && super::pending(&call.daemon) < MAX_READINGS {
        if known.len() >= MAX_CACHED {
            known.clear();
        }
        let (merges, repository, asked) =
            (Arc::clone(&merges), repository.clone(), question.clone());
        let seen_at = seen_at.map(str::to_owned);
        let read = move || {
            let merge = repository.merge_of(&asked.branch, seen_at.as_deref());
            merges.known.lock().insert(asked, Answer::Given(merge.unwrap_or(Merge::Unknown)));
            merges.answered.notify_all();
        };
        if super::in_background(&call.daemon, read) {
            known.insert(question.clone(), Answer::AwaitedUntil(call.patience));
        }
    }
    while let Some(&Answer::AwaitedUntil(until)) = known.get(&question)
        && !merges.answered.wait_until(&mut known, until.min(call.patience)).timed_out()
    {}
    Some(match known.get(&question) {
        Some(Answer::Given(merge)) => *merge,
        Some(Answer::AwaitedUntil(_)) | None => Merge::Unknown,
    })
}
