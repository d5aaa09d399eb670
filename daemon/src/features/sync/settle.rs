//! What a merge of single records cannot see: relations between records, and purged text in the log.
//!
//! Each step looks only at the store as it is, so it also completes an earlier sync that was cut short.

use std::collections::BTreeMap;

use waymark_engine::store::{DocNumber, Filter, Snapshot, Stamping};
use waymark_protocol::{
    Kind, Record, RecordId, Result, Standing,
    facets::FACETS,
    ops::sync::{SyncSettle, SyncSettled},
    record::ApprovalStatus,
};

use super::merge;
use crate::{call::Call, gate::Changes, records};

pub(super) fn settle(call: &Call, _: SyncSettle) -> Result<SyncSettled> {
    let conflicts = call.write(|changes| {
        reinstate_wrongly_replaced(changes)?;
        let rivals = rivals(changes)?;
        rivals.into_iter().map(|numbers| unite(changes, &numbers)).collect::<Result<Vec<_>>>()
    })?;
    let purged = call.read(purged_with_text)?;
    crate::features::upkeep::erase_purged(call, &purged)?;
    Ok(SyncSettled { conflicts, erased: purged.len() })
}

/// Approving a proposal retires what it replaces. If a later rejection on another machine has
/// overruled that approval, the old record is in force again, unless another one replaced it too.
fn reinstate_wrongly_replaced(changes: &mut Changes<'_, '_>) -> Result<()> {
    let conclusions = |changes: &Changes<'_, '_>, standing: Standing| {
        let standings = vec![standing, Standing::Purged];
        let filter = Filter { standings, kind: Some(Kind::Conclusion), ..Filter::everything() };
        changes.matching(&filter)
    };
    for proposal in conclusions(changes, Standing::Rejected)? {
        let replaced =
            proposal.supersedes.as_deref().map(|id| changes.get(id)).transpose()?.flatten();
        let Some(mut old) = replaced else { continue };
        if proposal.approval_status() != Some(ApprovalStatus::Rejected)
            || old.superseded_by.as_ref() != Some(&proposal.id)
            || old.meta.purged
        {
            continue;
        }
        let successor = conclusions(changes, Standing::Approved)?.into_iter().find(|other| {
            other.approval_status() == Some(ApprovalStatus::Approved)
                && other.supersedes.as_ref() == Some(&old.id)
        });
        old.superseded_by = successor.map(|successor| successor.id);
        if old.superseded_by.is_none() {
            old.deleted_at = None;
        }
        changes.put(old)?;
    }
    Ok(())
}

/// Groups of active records that share a natural key: each machine saved, say, one task's checkpoint
/// before it knew of the other's.
fn rivals(snapshot: &Snapshot<'_>) -> Result<Vec<Vec<DocNumber>>> {
    let projects = snapshot.project_groups()?;
    let mut groups = BTreeMap::<_, Vec<DocNumber>>::new();
    for (facet, _) in FACETS.iter().filter(|(_, behaviour)| behaviour.is_upserted) {
        let standings = vec![Standing::Unreviewed, Standing::Unlisted];
        for number in snapshot.select(&Filter {
            standings,
            facet: Some((*facet).into()),
            ..Filter::default()
        })? {
            let key = snapshot.record(number)?.meta.facet.and_then(|facet| facet.key);
            let doc = snapshot.doc(number);
            if let Some(key) = key {
                groups
                    .entry((facet, key, projects[doc.owner as usize], doc.namespace))
                    .or_default()
                    .push(number);
            }
        }
    }
    Ok(groups.into_values().filter(|group| group.len() > 1).collect())
}

/// Leaves one record that says what was said last, and gives its id. The oldest lives on, so that two
/// machines can never retire each other's choice.
fn unite(changes: &mut Changes<'_, '_>, numbers: &[DocNumber]) -> Result<RecordId> {
    let mut rivals =
        numbers.iter().map(|number| changes.with_history(*number)).collect::<Result<Vec<_>>>()?;
    rivals.sort_by(|one, other| (one.created_at, &one.id).cmp(&(other.created_at, &other.id)));
    let oldest = &rivals[0];
    let latest = rivals.iter().max_by_key(|rival| rival.updated_at).unwrap_or(oldest);
    let mut united =
        Record { id: oldest.id.clone(), created_at: oldest.created_at, ..latest.clone() };
    united = rivals.iter().fold(united, merge::with_versions_of);
    united.meta.aliases.clone_from(&oldest.meta.aliases);
    united.meta.folded.clone_from(&oldest.meta.folded);
    united.meta.tidied = None;
    united.meta.revision = Some(changes.call().daemon.store.revision_after(oldest));
    let id = changes.put_foreign(united, Stamping::KeepRevision)?.id;
    for rival in rivals.into_iter().skip(1) {
        records::retire(changes, rival, &id)?;
    }
    Ok(id)
}

/// The ids of purged records whose earlier lines are still in the log.
fn purged_with_text(snapshot: &Snapshot<'_>) -> Result<Vec<RecordId>> {
    let mut tombstones =
        snapshot.select(&Filter { standings: vec![Standing::Purged], ..Filter::everything() })?;
    tombstones.retain(|number| snapshot.doc(*number).previous().is_some());
    let purges = snapshot.records(&tombstones)?.into_iter().filter(Record::is_purge);
    Ok(purges.map(|purge| purge.id).collect())
}
