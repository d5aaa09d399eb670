//! Erasing a belief with its whole lineage.

use waymark_engine::{
    project::Project,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Error, ErrorCode, Record, RecordId, Result,
    ops::{
        Scope,
        beliefs::{Dismissal, Envelope, Outcome, RetireBelief, RetiredBeliefs, WarningCode},
    },
    text,
};

use super::reply::{self, envelope};
use crate::{
    call::Call,
    features::upkeep,
    records::beliefs::{self, BeliefSet, StoredBelief},
    view::Presenter,
};

pub(super) fn retire(call: &Call, retire: RetireBelief) -> Result<Envelope<RetiredBeliefs>> {
    if retire.preview {
        let lineage = call.read(|snapshot| lineage(call, snapshot, &retire.belief_id))?;
        let mut presenter = Presenter::new(call);
        let lineage: Vec<_> = lineage.iter().map(|stored| presenter.belief(stored)).collect();
        let summary = format!("Retiring would erase {}.", text::counted(lineage.len(), "belief"));
        let reply = envelope(summary, &lineage);
        let data = Some(RetiredBeliefs { deleted_ids: Vec::new(), lineage });
        return Ok(Envelope { outcome: Outcome::NoOp, data, ..reply });
    }
    let deleted_ids = call.write(|changes| {
        let beliefs = lineage(call, changes, &retire.belief_id)?;
        let ids: Vec<RecordId> = beliefs.iter().map(|stored| stored.record.id.clone()).collect();
        let dismissals = dismissals_of(changes, &ids)?;
        for record in beliefs.into_iter().map(|stored| stored.record).chain(dismissals) {
            let mut tombstone = record.tombstone(call.now());
            Project::assign(call.viewer.bound_project.as_ref(), &mut tombstone);
            changes.put(tombstone)?;
        }
        Ok(ids)
    })?;
    let mut reply = envelope(format!("Erased {}.", text::counted(deleted_ids.len(), "belief")), []);
    if deleted_ids.is_empty() {
        reply::warn(&mut reply, WarningCode::EmptyResult, "No belief has that id.");
    } else if let Err(error) = upkeep::erase_purged(call, &deleted_ids) {
        let message =
            format!("the beliefs are gone, but their text is still in the store: {error}");
        return Err(Error::new(error.code, message).hint(format!(
            "run `waymark purge --apply --id` with each of {}",
            deleted_ids.join(", ")
        )));
    }
    Ok(Envelope { data: Some(RetiredBeliefs { deleted_ids, lineage: Vec::new() }), ..reply })
}

/// Empty for an unknown id, so that retiring twice is no error.
fn lineage(call: &Call, snapshot: &Snapshot<'_>, id: &str) -> Result<Vec<StoredBelief>> {
    let stored = match beliefs::find(call, snapshot, id) {
        Err(error) if error.code == ErrorCode::NotFound => return Ok(Vec::new()),
        found => found?,
    };
    let set = BeliefSet::load(snapshot, &beliefs::all(call, &Scope::default())?)?;
    Ok(set.lineage(&stored.record.id).into_iter().cloned().collect())
}

fn dismissals_of(snapshot: &Snapshot<'_>, ids: &[RecordId]) -> Result<Vec<Record>> {
    let mut dismissals = snapshot.matching(&Filter::facet::<Dismissal>())?;
    let is_involved = |dismissal: Dismissal| dismissal.pair.iter().any(|id| ids.contains(id));
    dismissals.retain(|record| record.facet().is_some_and(is_involved));
    Ok(dismissals)
}
