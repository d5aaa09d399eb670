//! What was saved on purpose, and the turns that repeat it.

use waymark_engine::store::{Filter, Life};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        checkpoints::Checkpoint,
        daily::{Echoes, Group, Latest, ListEchoes, ListSaved, Remarked, SavedGroup, SavedList},
        issues::Issue,
    },
    record::FacetData,
};

use crate::{
    call::Call,
    citations::Checker,
    find::Find,
    records,
    sessions::{echoes, passing::Passing},
    view::Presenter,
};

pub(super) fn list(call: &Call, list: ListSaved) -> Result<SavedList> {
    let mut filter = super::filter(call, &list.selection)?;
    filter.place = filter.place.or_global();
    let proposed = Filter { standings: vec![Standing::Pending], ..filter.clone() };
    let proposed_rules = call.read(|snapshot| snapshot.select(&proposed))?.len();
    if list.ended {
        filter.life = Life::Ended;
    }
    let mut presenter = Presenter::with(call, Checker::in_any_checkout(call));
    let mut groups = Vec::new();
    for group in list.groups {
        let (records, total) = newest(call, group, &filter, list.limit)?;
        let mut items = Vec::new();
        for record in records {
            let remark = passed_by(call, &record)?;
            items.push(Remarked { record: presenter.view(record), remark });
        }
        groups.push(SavedGroup { group, records: Latest { items, total } });
    }
    Ok(SavedList { project: super::project_name(&filter), groups, proposed_rules })
}

fn newest(
    call: &Call,
    group: Group,
    within: &Filter,
    limit: usize,
) -> Result<(Vec<Record>, usize)> {
    let of = |standing: Standing, facet: Option<&str>, limit: usize| {
        let facet = facet.map(str::to_owned);
        Find::new(call, Filter { standings: vec![standing], facet, ..within.clone() })?
            .newest(0..limit)
    };
    match group {
        Group::Rules => of(Standing::Approved, None, limit),
        Group::Checkpoints => of(Standing::Unlisted, Some(Checkpoint::NAME), limit),
        Group::Issues => of(Standing::Unreviewed, Some(Issue::NAME), limit),
        Group::Notes => {
            // A filter cannot leave a facet out, so enough are read to drop the issues from.
            let (_, issues) = of(Standing::Unreviewed, Some(Issue::NAME), 0)?;
            let (mut notes, total) = of(Standing::Unreviewed, None, limit.saturating_add(issues))?;
            notes.retain(|note| note.facet_name() != Some(Issue::NAME));
            notes.truncate(limit);
            Ok((notes, total.saturating_sub(issues)))
        }
    }
}

/// Only the work of the caller's own project can be seen from here.
fn passed_by(call: &Call, record: &Record) -> Result<Option<String>> {
    if record.facet_name() != Some(Checkpoint::NAME) || !record.is_active(call.now()) {
        return Ok(None);
    }
    call.read(|snapshot| match snapshot.project_of(record)? {
        Some(project) if call.is_own(&project) => {
            Ok(Passing::of(call, snapshot, record)?.describe())
        }
        _ => Ok(None),
    })
}

pub(super) fn echoes(call: &Call, ListEchoes { id }: ListEchoes) -> Result<Echoes> {
    let filter = Filter { life: Life::Any, ..call.visible()? };
    let original = records::whole(call, &id, &filter)?;
    let turns = Filter { standings: vec![Standing::Captured], life: Life::Active, ..filter };
    let turns = call.read(|snapshot| echoes::of(snapshot, &original, turns))?;
    Ok(Echoes { turns: turns.into_iter().map(Into::into).collect() })
}
