//! Which records a remote may be given, and in what form.

use waymark_engine::{
    project::Project,
    store::{Filter, Place, Snapshot},
};
use waymark_protocol::{
    Record, Result, Standing, limits,
    ops::{
        checkpoints::Checkpoint,
        sync::{Destination, ListedRevision, SyncList, SyncListing, SyncRead, SyncRecords},
    },
    record::{FacetData, Tidied},
    tags,
};

use super::{screened, whole};
use crate::call::Call;

pub(super) fn list(call: &Call, request: SyncList) -> Result<SyncListing> {
    let SyncList { carried, destination } = request;
    call.read(|snapshot| {
        let projects = confinement(call, snapshot, destination.as_ref())?;
        let owners_of = |project: &Project| snapshot.owners_in(&Place::Project(project.clone()));
        let allowed = projects.iter().flatten().map(owners_of).collect::<Result<Vec<_>>>()?;
        let mut records = Vec::new();
        for number in snapshot.select(&Filter::everything())? {
            let doc = snapshot.doc(number);
            // A tombstone has no project, and goes only where its record went.
            let is_in_place = projects.is_none()
                || doc.standing() == Standing::Purged
                || allowed.iter().any(|owners| owners[doc.owner as usize]);
            if !is_in_place || !carried.includes_standing(doc.standing()) {
                continue;
            }
            let record = screened(snapshot.record(number)?);
            if carried.includes(&record) && record.meta.tidied != Some(Tidied::Folded) {
                records.push(ListedRevision::of(&record));
            }
        }
        let names = |own: Vec<Project>| own.into_iter().map(|project| project.stamp.name).collect();
        let machine = call.daemon.store.machine().to_owned();
        Ok(SyncListing { machine, records, only_projects: projects.map(names) })
    })
}

pub(super) fn read(call: &Call, request: SyncRead) -> Result<SyncRecords> {
    call.read(|snapshot| {
        let mut read = SyncRecords::default();
        for id in &request.ids {
            let Some(mut record) = whole(snapshot, id)?.map(screened) else { continue };
            if !request.carried.includes(&record) || record.meta.tidied == Some(Tidied::Folded) {
                continue;
            }
            record.meta.tidied.take_if(|tidied| *tidied == Tidied::Unfolded);
            withhold_versions(&mut record, &request);
            let fits = record.shorten_to(limits::RECORD_BYTES)? <= limits::RECORD_BYTES;
            if !fits && record.was_deleted() {
                read.records.push(record.stub(snapshot.now()));
            } else if fits {
                read.records.push(record);
            } else {
                read.too_large.push(record.id);
            }
        }
        Ok(read)
    })
}

/// The projects whose code the remote holds, if it is such a remote. There may be none in this store.
fn confinement(
    call: &Call,
    snapshot: &Snapshot<'_>,
    destination: Option<&Destination>,
) -> Result<Option<Vec<Project>>> {
    let Some(Destination { url, holds_code }) = destination else { return Ok(None) };
    let projects = snapshot.projects()?.at_remote(url, call.checkout.as_ref());
    Ok((*holds_code || !projects.is_empty()).then_some(projects))
}

fn withhold_versions(record: &mut Record, request: &SyncRead) {
    // Forgetting a record cuts it out of the checkpoints that quote it, but not out of their history.
    if record.facet_name() == Some(Checkpoint::NAME) {
        record.history.clear();
    }
    let project = tags::value(&record.tags, tags::PROJECT);
    record.history.retain(|version| {
        request.carried.includes_tags(&version.tags)
            && (!request.is_confined || tags::value(&version.tags, tags::PROJECT) == project)
    });
}
