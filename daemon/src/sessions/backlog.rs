//! Captured turns that no conclusion has been drawn from yet.

use waymark_engine::store::{DocNumber, Filter, Life, Namespace, Place, Snapshot, tiers::NO_TIER};
use waymark_protocol::{Result, Standing, Timestamp, ops::Scope, tags};

use crate::call::Call;

pub(crate) const DEFAULT_DAYS: u32 = 90;
/// A rejected proposal counts, so that the person is not asked the same thing again.
pub(crate) const CONSIDERED: [Standing; 3] =
    [Standing::Approved, Standing::Pending, Standing::Rejected];

/// How many turns since this time wait for consolidation in the caller's project and namespace.
pub(crate) fn count(call: &Call, since: Option<Timestamp>) -> Result<usize> {
    let filter = evidence_filter(call, &Scope::default(), DEFAULT_DAYS)?;
    let Some(filter) = filter else { return Ok(0) };
    let filter = Filter { created_from: filter.created_from.max(since), ..filter };
    call.read(|snapshot| Ok(uncited(snapshot, &filter, &CONSIDERED)?.len()))
}

/// What the nudges to consolidate in the caller's project and namespace are noted under.
pub(crate) fn nudge_key(call: &Call) -> Result<String> {
    let project = call.project.as_ref().map_or("", |project| &project.stamp.id);
    Ok(format!("{project} {}", call.own_namespace()?.unwrap_or_default()))
}

/// Where evidence is taken from: the scope that was given, else the caller's project. `None` if there
/// is neither, since turns of unrelated projects must not meet unasked.
pub(crate) fn evidence_filter(call: &Call, scope: &Scope, days: u32) -> Result<Option<Filter>> {
    let place = match &call.project {
        _ if scope.is_given() => Place::Anywhere,
        Some(project) => Place::Project(project.clone()),
        None if call.settings.namespace.is_some() => Place::Global,
        None => return Ok(None),
    };
    Ok(Some(Filter {
        place,
        namespace: Namespace::Exactly(call.namespace(scope)?),
        created_from: (days > 0).then(|| call.now().minus_days(days)),
        ..call.filter(scope)?
    }))
}

/// The prompts and answers within `filter`, in the order of the log.
pub(crate) fn turns(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Vec<DocNumber>> {
    let mut filter =
        Filter { standings: vec![Standing::Captured], skip_quarantined: true, ..filter.clone() };
    let mut turns = snapshot.select(&filter)?;
    filter.tags.push(tags::ROLE_TOOL.into());
    let of_tools = snapshot.select(&filter)?;
    turns.retain(|number| of_tools.binary_search(number).is_err());
    Ok(turns)
}

/// Those of [`turns`] that no conclusion of these standings cites.
pub(crate) fn uncited(
    snapshot: &Snapshot<'_>,
    filter: &Filter,
    standings: &[Standing],
) -> Result<Vec<DocNumber>> {
    let mut turns = turns(snapshot, filter)?;
    if turns.is_empty() {
        return Ok(turns);
    }
    let place = match &filter.place {
        Place::Project(project) => Place::ProjectOrGlobal(project.clone()),
        _ => Place::Anywhere,
    };
    // A forgotten conclusion counts, or its evidence would have it proposed again.
    let citing =
        Filter { standings: standings.to_vec(), place, life: Life::Any, ..Filter::default() };
    let tiers = snapshot.tiers(&[&citing])?;
    let counts = |doc: DocNumber| tiers.get(doc as usize).is_some_and(|tier| *tier != NO_TIER);
    let doc_table = snapshot.doc_table();
    turns.retain(|turn| !doc_table.evidence().citing(*turn).any(counts));
    Ok(turns)
}
