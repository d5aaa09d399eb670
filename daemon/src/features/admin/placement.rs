//! Tells an import which project a past session belongs to, and whether it may be imported.

use waymark_protocol::{
    Record, Result,
    ops::admin::{PlaceSession, Placement, SessionFolder},
    tags,
};

use crate::{call::Call, exclusion::Exclusion, project::Project};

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
