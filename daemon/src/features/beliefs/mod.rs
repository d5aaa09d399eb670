//! Beliefs: claims with a certainty and evidence, which fade until they are confirmed.

mod dismiss;
mod overview;
mod proximity;
mod reply;
mod retire;
mod revise;
mod search;

use waymark_protocol::{
    Result,
    ops::{
        Scope,
        beliefs::{
            Belief, BeliefDetail, BeliefEventKind, BeliefInContext, Envelope, InspectBelief,
            InspectedBelief, Outcome, RememberBelief, RememberedBelief, VersionDiff,
        },
    },
};

use self::reply::envelope;
use crate::{
    call::Call,
    citations,
    gate::NewRecord,
    operations::Operations,
    records::{
        approval,
        beliefs::{self, BeliefSet, StoredBelief},
    },
    view::Presenter,
};

pub(crate) use self::revise::{confirm, correct, corrected};

pub(super) fn register(operations: &mut Operations) {
    operations.add(remember);
    operations.add(inspect);
    operations.add(search::search);
    operations.add(overview::review);
    operations.add(revise::revise);
    operations.add(retire::retire);
    operations.add(dismiss::dismiss);
}

fn remember(call: &Call, remember: RememberBelief) -> Result<Envelope<RememberedBelief>> {
    let RememberBelief { claim, source, category, certainty, provenance, files, scope } = remember;
    let cited = citations::take(call, &files, &claim);
    let (stored, created) = call.write(|changes| {
        let mut record = changes.draft(NewRecord { text: claim, scope, ..NewRecord::default() })?;
        let belief = Belief {
            category,
            provenance: provenance.filter(|provenance| !provenance.trim().is_empty()),
            ..revise::stated(call, source, certainty, BeliefEventKind::Remembered)
        };
        record.set_facet(&belief)?;
        let known = changes.duplicates_of(&record, &changes.beside(&record)?)?;
        if let Some(known) = known.into_iter().find_map(StoredBelief::new) {
            return Ok((known, false));
        }
        cited.attach(&mut record);
        let stored = StoredBelief { record, belief }.save(changes)?;
        approval::propose_if_corrected(changes, &stored.record).map(|()| (stored, true))
    })?;

    let mut presenter = Presenter::new(call);
    let proximity = proximity::close_to(call, &mut presenter, &stored)?;
    let advice = reply::advice(call, &stored, &proximity);
    let belief = presenter.belief(&stored);
    let mut reply = match created {
        true => envelope("Saved the belief.", [&belief]),
        false => Envelope {
            outcome: Outcome::NoOp,
            next: vec![reply::confirm_step(&belief.id)],
            ..envelope("That belief is held already, and is left as it was.", [&belief])
        },
    };
    reply::warn_of_proximity(&mut reply, &belief, &proximity);
    reply::warn_of_citations(&mut reply, cited.warnings);
    reply.data = Some(RememberedBelief { belief: BeliefInContext { belief, proximity }, advice });
    Ok(reply)
}

fn inspect(call: &Call, inspect: InspectBelief) -> Result<Envelope<InspectedBelief>> {
    let (stored, set) = call.read(|snapshot| {
        let stored = beliefs::find(call, snapshot, &inspect.belief_id)?;
        Ok((stored, BeliefSet::load(snapshot, &beliefs::all(call, &Scope::default())?)?))
    })?;
    let mut presenter = Presenter::new(call);
    let lineage = set.lineage(&stored.record.id);
    let version_diff = set.predecessors(&stored.record.id).last().map(|before| VersionDiff {
        before: before.record.text.clone(),
        after: stored.record.text.clone(),
    });
    let detail = BeliefDetail {
        belief: presenter.belief(&stored),
        lineage_depth: lineage.len(),
        proximity: proximity::close_to(call, &mut presenter, &stored)?,
        version_diff,
        events: stored.belief.events,
    };
    let lineage = lineage.into_iter().map(|stored| presenter.belief(stored)).collect();
    let summary =
        if detail.belief.is_active { "An active belief." } else { "A belief that has ended." };
    let reply = envelope(summary, [&detail.belief]);
    Ok(Envelope { data: Some(InspectedBelief { detail, lineage }), ..reply })
}
