//! Whether a record comes from a branch that the caller's checkout does not hold.

use waymark_engine::git::Merge;
use waymark_protocol::{Record, Standing, view::OtherBranch};

use crate::{
    background::{Answer, Background},
    call::Call,
};

impl Answer for Merge {}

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
    let key =
        (&checkout.root, branch, repository.head_mark(), repository.branch_mark(branch, seen_at));
    let repository = repository.clone();
    let branch = branch.to_owned();
    let seen_at = seen_at.map(str::to_owned);
    let read = move |_| repository.merge_of(&branch, seen_at.as_deref()).unwrap_or(Merge::Unknown);
    Some(Background::of(call).answer(key, None, read).map_or(Merge::Unknown, |merge| *merge))
}
