//! Compaction: what is no longer needed leaves the log.

use std::collections::{HashMap, HashSet};

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{
    Record, Result, Standing,
    ops::upkeep::{CompactMemory, Removal, RemovalReason},
    record::Tidied,
};

use super::{
    back_up,
    plan::{Plan, counted},
    retention::Activity,
};
use crate::{call::Call, sessions::echoes};

pub(super) fn compact(call: &Call, request: CompactMemory) -> Result<Removal> {
    let store = &call.daemon.store;
    let removal = if request.confirm {
        mark_echoes(call, &request)?;
        store.rewrite(&call.viewer, |snapshot, draft| {
            let plan = plan(call, snapshot, &request)?;
            let backup_file = Some(back_up(call)?);
            plan.write(store, snapshot, draft)?;
            Ok(Removal { backup_file, ..plan.describe(snapshot, true)? })
        })
    } else {
        call.read(|snapshot| plan(call, snapshot, &request)?.describe(snapshot, false))
    };
    counted(call, removal?)
}

/// Once a forgotten record's text is dropped, nothing else could tell which turns repeat it.
fn mark_echoes(call: &Call, request: &CompactMemory) -> Result<()> {
    let mut leaving = call.read(|snapshot| {
        let mut removed = plan(call, snapshot, request)?.removed;
        removed.retain(|number, reason| {
            *reason == RemovalReason::Deleted && snapshot.doc(*number).standing().is_recallable()
        });
        snapshot.records(&Vec::from_iter(removed.into_keys()))
    })?;
    leaving.retain(|record| record.was_deleted() && !record.meta.undone);
    call.write(|changes| leaving.iter().try_for_each(|record| echoes::mark(changes, record)))
}

fn plan(call: &Call, snapshot: &Snapshot<'_>, request: &CompactMemory) -> Result<Plan<'static>> {
    let now = call.now();
    let mut plan = Plan::default();
    let activity = Activity::of(snapshot)?;
    let stale = activity.stale(snapshot, &call.settings, now)?;
    plan.removed.extend(stale.iter().map(|(_, number)| (*number, RemovalReason::OldActivity)));

    let days = request.retention_days.unwrap_or(call.settings.retention_days);
    let turns_from = if days == 0 { i64::MIN } else { now.minus_days(days).millis() };
    let links = Links::of(snapshot)?;
    for number in snapshot.select(&Filter::everything())? {
        let doc = snapshot.doc(number);
        let is_folded_elsewhere =
            doc.is_deleted() && snapshot.record(number)?.meta.tidied == Some(Tidied::Folded);
        let reason = match doc.standing() {
            Standing::Purged => continue,
            _ if is_folded_elsewhere && request.dedupe == Some(false) => continue,
            _ if is_folded_elsewhere => RemovalReason::Duplicate,
            Standing::Captured
                if doc.is_active(now)
                    && doc.updated < turns_from
                    && !links.cited.contains(&number) =>
            {
                RemovalReason::OldTurn
            }
            _ if doc.is_active(now)
                || request.drop_deleted == Some(false)
                || links.lineage.contains(&number) =>
            {
                continue;
            }
            Standing::Activity if !doc.is_deleted() => RemovalReason::OldActivity,
            _ if doc.is_deleted() => RemovalReason::Deleted,
            _ => RemovalReason::Expired,
        };
        plan.removed.entry(number).or_insert(reason);
    }
    if request.dedupe != Some(false) {
        fold_duplicates(snapshot, &mut plan)?;
    }
    Ok(plan)
}

/// The records that active ones lead to.
struct Links {
    /// Evidence of a conclusion.
    cited: HashSet<DocNumber>,
    /// Superseded, at any remove, by an active record.
    lineage: HashSet<DocNumber>,
}

impl Links {
    fn of(snapshot: &Snapshot<'_>) -> Result<Self> {
        let locate = |id: &str| -> Result<_> {
            Ok(snapshot.locate(id, &Filter::everything())?.map(|(number, _)| number))
        };
        let mut links = Self { cited: HashSet::new(), lineage: HashSet::new() };
        let mut predecessors: HashMap<DocNumber, Vec<DocNumber>> = HashMap::new();
        for number in snapshot.select(&Filter::everything())? {
            let doc = snapshot.doc(number);
            if doc.is_active(snapshot.now())
                && matches!(doc.standing(), Standing::Captured | Standing::Activity)
            {
                continue;
            }
            let record = snapshot.record(number)?;
            if let Some(earlier) = record.supersedes.as_deref().map(locate).transpose()?.flatten() {
                predecessors.entry(number).or_default().push(earlier);
            }
            // Several records may have been merged into one, which names at most one of them.
            if let Some(later) = record.superseded_by.as_deref().map(locate).transpose()?.flatten()
            {
                predecessors.entry(later).or_default().push(number);
            }
            if doc.is_active(snapshot.now()) {
                for id in &record.evidence_ids {
                    links.cited.extend(locate(id)?);
                }
            }
        }
        let is_active = |number: &DocNumber| snapshot.doc(*number).is_active(snapshot.now());
        let mut reached: Vec<DocNumber> = predecessors.keys().copied().filter(is_active).collect();
        while let Some(number) = reached.pop() {
            let earlier = predecessors.remove(&number).unwrap_or_default();
            links.lineage.extend(&earlier);
            reached.extend(earlier);
        }
        Ok(links)
    }
}

/// The oldest of each set of exact duplicates takes the place of the others.
fn fold_duplicates(snapshot: &Snapshot<'_>, plan: &mut Plan<'_>) -> Result<()> {
    let projects = snapshot.project_groups()?;
    let mut alike: HashMap<_, Vec<DocNumber>> = HashMap::new();
    for number in snapshot.select(&Filter::default())? {
        let doc = snapshot.doc(number);
        if !plan.removed.contains_key(&number) {
            let content = (
                doc.fingerprint,
                projects[doc.owner as usize],
                doc.standing(),
                doc.is_quarantined(),
            );
            alike.entry(content).or_default().push(number);
        }
    }
    for numbers in alike.into_values().filter(|numbers| numbers.len() > 1) {
        let whole = |number: DocNumber| Ok((number, snapshot.with_history(number)?));
        let mut records = numbers.into_iter().map(whole).collect::<Result<Vec<_>>>()?;
        // The same order on every machine, so that two which sync keep the same one.
        records.sort_by(|(_, one), (_, other)| {
            (one.created_at, &one.id).cmp(&(other.created_at, &other.id))
        });
        let mut kept: Vec<(DocNumber, Record)> = Vec::new();
        for (number, record) in records {
            match kept.iter().find(|(_, earlier)| loses_nothing(earlier, &record)) {
                Some((survivor, _)) => {
                    plan.removed.insert(number, RemovalReason::Duplicate);
                    plan.absorbed.entry(*survivor).or_default().push(number);
                }
                None => kept.push((number, record)),
            }
        }
    }
    Ok(())
}

/// Two issues may have one symptom and different fixes, and two notes different expiries or pasts.
fn loses_nothing(kept: &Record, duplicate: &Record) -> bool {
    duplicate.history.iter().all(|version| version.text == duplicate.text || kept.holds(version))
        && (
            &kept.meta.facet,
            kept.expires_at,
            &kept.supersedes,
            &kept.unknown,
            &kept.meta.citations,
        ) == (
            &duplicate.meta.facet,
            duplicate.expires_at,
            &duplicate.supersedes,
            &duplicate.unknown,
            &duplicate.meta.citations,
        )
}
