//! Pairs of records that look alike and were judged to be rightly apart.

use waymark_engine::{
    project::Project,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Error, Record, Result, ids,
    ops::{Scope, beliefs::Dismissal},
};

use crate::gate::{Changes, NewRecord};

/// Hides the pair for as long as both say what they say now.
pub(crate) fn dismiss_for_good(
    changes: &mut Changes<'_, '_>,
    one: &Record,
    other: &Record,
) -> Result<()> {
    save(changes, one, other, |dismissal| dismissal.wording = Some(wording(one, other))).map(drop)
}

pub(crate) fn is_dismissed(snapshot: &Snapshot<'_>, one: &Record, other: &Record) -> Result<bool> {
    let holds = |dismissal: Dismissal| {
        dismissal.resurface_after.is_some_and(|after| after > snapshot.now())
            || dismissal.wording == Some(wording(one, other))
    };
    Ok(find(snapshot, one, other)?.and_then(|record| record.facet()).is_some_and(holds))
}

fn find(snapshot: &Snapshot<'_>, one: &Record, other: &Record) -> Result<Option<Record>> {
    snapshot
        .by_key::<Dismissal>(&Dismissal::key_of(&one.id, &other.id), &Filter::facet::<Dismissal>())
}

/// Counts one more dismissal of the pair, with what `settle` makes of it.
pub(crate) fn save(
    changes: &mut Changes<'_, '_>,
    one: &Record,
    other: &Record,
    settle: impl FnOnce(&mut Dismissal),
) -> Result<Dismissal> {
    if one.id == other.id {
        return Err(Error::invalid("both ids name the same record").hint("give two different ids"));
    }
    let mut record = match find(changes, one, other)? {
        Some(known) => known,
        None => {
            let scope = Scope { namespace: one.namespace().map(str::to_owned), tags: None };
            let draft = NewRecord { text: Dismissal::TEXT.into(), scope, ..NewRecord::default() };
            let mut record = changes.draft(draft)?;
            // It goes with the pair, into exports and purges, wherever it was dismissed from.
            let project = changes.project_of(one)?.or(changes.project_of(other)?);
            Project::assign(
                project.as_ref().or(changes.call().viewer.bound_project.as_ref()),
                &mut record,
            );
            record
        }
    };
    let mut dismissal: Dismissal = record.facet().unwrap_or_default();
    dismissal.pair = [one.id.clone(), other.id.clone()];
    dismissal.count = dismissal.count.saturating_add(1);
    settle(&mut dismissal);
    record.set_facet(&dismissal)?;
    changes.put(record)?;
    Ok(dismissal)
}

fn wording(one: &Record, other: &Record) -> String {
    ids::derived_id([(&one.text).min(&other.text), (&one.text).max(&other.text)])[..16].to_owned()
}
