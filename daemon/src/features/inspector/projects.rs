//! The projects that have records.

use std::{cmp::Reverse, collections::BTreeMap};

use waymark_engine::{
    project::{Owner, Project},
    store::Filter,
};
use waymark_protocol::{
    Result, Timestamp,
    ops::inspector::{BrowseProjects, KnownProject, KnownProjects},
};

use super::browse;
use crate::{call::Call, project_files};

pub(super) fn browse(call: &Call, _: BrowseProjects) -> Result<KnownProjects> {
    let filter = Filter { standings: browse::visible(call), ..call.visible()? };
    call.read(|snapshot| {
        let numbers = snapshot.select(&filter)?;
        let known = snapshot.projects()?;
        let owners = snapshot.doc_table().owners().to_vec();
        let mut tallies: Vec<Option<(usize, i64)>> = vec![None; owners.len()];
        let docs = snapshot.docs();
        for doc in numbers.iter().map(|number| &docs[*number as usize]) {
            let (records, last) = tallies[doc.owner as usize].get_or_insert((0, doc.updated));
            *records += usize::from(doc.standing().is_recallable());
            *last = doc.updated.max(*last);
        }
        drop(docs);

        let logged =
            owners.into_iter().zip(tallies).filter_map(|(owner, tally)| Some((owner, tally?)));
        let entries = project_files::entries(call, &filter)?;
        let in_files =
            entries.iter().map(|entry| (Owner::of(&entry.record), (1, entry.doc.updated)));
        let mut projects = BTreeMap::new();
        let mut global_records = 0;
        for (owner, (records, last)) in logged.chain(in_files) {
            let Some(project) = known.of_owner(&owner) else {
                global_records += records;
                continue;
            };
            let Some(id) = id_of(&project) else { continue };
            let last_at = Timestamp::from_millis(last);
            let summary = projects.entry(id.clone()).or_insert(KnownProject {
                id,
                name: project.stamp.name,
                folder: project.stamp.folder,
                remote: project.stamp.remote,
                records: 0,
                last_at,
            });
            summary.records += records;
            summary.last_at = summary.last_at.max(last_at);
        }
        let mut projects: Vec<_> = projects.into_values().collect();
        projects.sort_by_key(|project| Reverse(project.last_at));
        Ok(KnownProjects { projects, global_records })
    })
}

/// What names the project in an argument, if anything does.
pub(super) fn id_of(project: &Project) -> Option<String> {
    [&*project.stamp.id, &project.stamp.name]
        .into_iter()
        .find(|name| !name.is_empty())
        .map(Into::into)
}
