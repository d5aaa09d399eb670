//! Tells an import which project something belongs to, and whether it may be imported.

use std::{collections::HashMap, path::PathBuf};

use waymark_engine::project::Project;
use waymark_protocol::{
    Record, Result, Standing,
    ops::admin::{PlaceSession, Placement, SessionFolder},
    tags,
};

use crate::{call::Call, exclusion::Exclusion};

pub(super) fn place_session(call: &Call, place: PlaceSession) -> Result<Placement> {
    let exclusion = Exclusion::of(call)?;
    let projects = call.read(|snapshot| snapshot.projects())?;
    let checkout_of = |seen: &SessionFolder| projects.checkout_of(seen);
    let (now, before) = (checkout_of(&place.now), place.before.as_ref().and_then(checkout_of));
    let mut record = Record::default();
    if let (None, Some(hash)) = (&place.now.folder, &place.workspace) {
        record.add_tag(&format!("{}{hash}", tags::WORKSPACE));
    }
    let excluded = exclusion.covers_session(&place.session_id)
        || exclusion.covers_tags(&record.tags)
        || match (&now, &place.now.folder) {
            (Some(checkout), _) => exclusion.covers(checkout, &projects),
            (None, Some(folder)) => exclusion.covers_folder(folder.as_ref()),
            (None, None) => false,
        };
    let kept = before.filter(|before| projects.keeps_session(before, now.as_ref()));
    if let Some(checkout) = kept.as_ref().or(now.as_ref()) {
        Project::assign(Some(&projects.of_checkout(checkout)), &mut record);
    }
    Ok(Placement {
        excluded,
        stays: kept.is_some(),
        project: record.meta.project,
        tags: record.tags,
    })
}

/// Places the records of one import.
pub(crate) struct Placer<'a> {
    call: &'a Call,
    /// If the exclusions cannot be read, only the records that they could cover fail.
    exclusion: Result<Exclusion<'a>>,
    /// Whether each folder is excluded, and its project.
    folders: HashMap<PathBuf, (bool, Option<Project>)>,
}

impl<'a> Placer<'a> {
    pub(crate) fn new(call: &'a Call) -> Self {
        Self { call, exclusion: Exclusion::of(call), folders: HashMap::new() }
    }

    /// Puts the record into the project of `folder`. False if it must be left out.
    pub(crate) fn place(&mut self, record: &mut Record, folder: Option<PathBuf>) -> Result<bool> {
        if record.meta.project.is_some() {
            return Ok(true);
        }
        let is_captured = matches!(record.standing(), Standing::Captured | Standing::Activity);
        // Exclusion does not reach what a store has held, or what was saved in Pathmark on purpose.
        let is_gathered =
            record.meta.revision.is_none() && (is_captured || record.meta.origin.is_some());
        if !is_gathered && folder.is_none() {
            return Ok(true);
        }
        let exclusion = self.exclusion.as_ref().map_err(Clone::clone)?;
        let origin = record.meta.origin.as_ref().and_then(|origin| origin.session.as_deref());
        let session = tags::value(&record.tags, tags::SESSION).or(origin);
        if session.is_some_and(|session| exclusion.covers_session(session)) {
            return Ok(false);
        }
        let Some(folder) = folder else { return Ok(!exclusion.covers_tags(&record.tags)) };
        if !self.folders.contains_key(&folder) {
            let projects = self.call.read(|snapshot| snapshot.projects())?;
            let path = Some(folder.to_string_lossy().into_owned());
            let checkout =
                projects.checkout_of(&SessionFolder { folder: path, ..Default::default() });
            let is_excluded = exclusion.covers_folder(&folder)
                || checkout.as_ref().is_some_and(|checkout| exclusion.covers(checkout, &projects));
            let project = checkout.map(|checkout| projects.of_checkout(&checkout));
            self.folders.insert(folder.clone(), (is_excluded, project));
        }
        let (is_excluded, project) = &self.folders[&folder];
        if project.is_some() && !tags::any_global(&record.tags) {
            Project::assign(project.as_ref(), record);
        }
        Ok(!is_excluded)
    }
}
