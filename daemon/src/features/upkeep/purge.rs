//! Removing chosen records for good. Each leaves a tombstone, so that no import brings it back.

use waymark_engine::store::{Filter, Namespace, Snapshot};
use waymark_protocol::{
    Error, Record, RecordId, Result, Standing, Timestamp,
    ops::upkeep::{PurgeMemory, Removal, RemovalReason},
    record::{FacetData, ProjectRule},
};

use super::{
    back_up,
    erase::erase,
    plan::{Plan, counted},
    project_copies,
    store_files::SyncCache,
};
use crate::{call::Call, features::hooks, records::quotes, sessions::echoes};

/// All that is given must match.
pub(super) struct Selector {
    /// Empty for any.
    pub(super) ids: Vec<RecordId>,
    source: Option<String>,
    before: Option<Timestamp>,
    scope: Filter,
}

pub(super) fn purge(call: &Call, request: PurgeMemory) -> Result<Removal> {
    let selector = Selector::new(call, &request)?;
    let call = &call.for_upkeep()?;
    if request.confirm {
        hooks::save_waiting(&call.daemon)?;
    }
    let removal = if request.scrub || !selector.ids.is_empty() {
        erase(call, &selector, SyncCache::Remove, request.confirm)?
    } else {
        remove_in_bulk(call, &selector, request.confirm)?
    };
    let removal = removal.unwrap_or_else(|| Removal {
        applied: request.confirm,
        note: Some(match &selector.ids[..] {
            [] => "No record matches, so there is nothing to purge.".into(),
            _ => "No record matches that id, so there is nothing to purge. `waymark search` \
                shows each record's id."
                .into(),
        }),
        ..Removal::default()
    });
    counted(call, removal)
}

/// Erases what is left of records whose tombstones were just saved. Their earlier lines must still be
/// in the log, since those say what to look for.
pub(crate) fn erase_purged(call: &Call, ids: &[RecordId]) -> Result<()> {
    let selector =
        Selector { ids: ids.to_vec(), source: None, before: None, scope: Filter::everything() };
    if !ids.is_empty() {
        erase(&call.for_upkeep()?, &selector, SyncCache::Keep, true)?;
    }
    Ok(())
}

/// Selectors can be wrong, so this keeps a backup. Besides, it does what forgetting each record does.
fn remove_in_bulk(call: &Call, selector: &Selector, apply: bool) -> Result<Option<Removal>> {
    let (preview, saved) = call.read(|snapshot| {
        let plan = selector.plan(snapshot)?;
        let is_saved = |standing| matches!(standing, Standing::Approved | Standing::Unreviewed);
        let mut numbers: Vec<_> = plan.removed.keys().copied().collect();
        numbers.retain(|number| apply && is_saved(snapshot.doc(*number).standing()));
        Ok((plan.describe(snapshot, false)?, snapshot.records(&numbers)?))
    })?;
    if preview.removed_records == 0 {
        return Ok(None);
    } else if !apply {
        return Ok(Some(preview));
    }
    let store = &call.daemon.store;
    // Undoing an import says nothing against what it brought, so what repeats that stays as it is.
    if selector.source.is_none() {
        call.write(|changes| {
            saved.iter().try_for_each(|record| {
                echoes::mark(changes, record)?;
                quotes::cut_from_checkpoints(changes, record).map(drop)
            })
        })?;
        project_copies::remove_preferences(call, &saved)?;
    }
    store.rewrite(&call.viewer, |snapshot, draft| {
        let backup_file = Some(back_up(call)?);
        let plan = selector.plan(snapshot)?;
        plan.write(store, snapshot, draft)?;
        Ok(Some(Removal { backup_file, ..plan.describe(snapshot, true)? }))
    })
}

impl Selector {
    fn new(call: &Call, request: &PurgeMemory) -> Result<Self> {
        // An empty value, as from a shell variable that is not set, must not widen a purge.
        let labels = [&request.id, &request.source, &request.scope.namespace].into_iter().flatten();
        if labels.chain(request.scope.tags.iter().flatten()).any(|label| label.trim().is_empty()) {
            return Err(Error::invalid("a selector of the purge is empty")
                .hint("give it a value, or leave it out"));
        }
        let ids: Vec<RecordId> = request.id.iter().map(|id| id.trim().into()).collect();
        let source = request.source.as_deref().map(|source| source.trim().to_owned());
        let before = request.before;
        if ids.is_empty() && source.is_none() && before.is_none() && !request.scope.is_given() {
            return Err(Error::invalid("a purge needs a selector").hint(
                "give an id, a tag, a namespace, a source or a time before which records were made",
            ));
        }
        let Filter { tags, namespace, .. } = call.filter(&request.scope)?;
        let scope = Filter { tags, namespace, created_before: before, ..Filter::everything() };
        Ok(Self { ids, source, before, scope })
    }

    pub(super) fn matches(&self, record: &Record) -> bool {
        let is_named = if self.ids.is_empty() {
            // Which folders are one project is not something that a bulk purge means to forget.
            record.facet_name() != Some(ProjectRule::NAME)
        } else {
            self.ids.iter().any(|id| record.id == *id || record.meta.aliases.contains(id))
        };
        let is_in_namespace = match &self.scope.namespace {
            Namespace::Any => true,
            Namespace::Exactly(name) => record.namespace() == name.as_deref(),
        };
        is_named
            && is_in_namespace
            // What a compaction left can be restored from another machine until it is purged by id.
            && !(if self.ids.is_empty() { record.meta.purged } else { record.is_purge() })
            && self.scope.tags.iter().all(|tag| record.has_tag(tag))
            && self.source.as_ref().is_none_or(|source| {
                record.source == *source
                    || record.meta.imported.as_ref().is_some_and(|mark| mark.by == *source)
            })
            && self.before.is_none_or(|before| record.created_at < before)
    }

    pub(super) fn plan<'a>(&self, snapshot: &Snapshot<'_>) -> Result<Plan<'a>> {
        let mut numbers =
            if self.ids.is_empty() { snapshot.select(&self.scope)? } else { Vec::new() };
        for id in &self.ids {
            numbers.extend(snapshot.locate(id, &self.scope)?.map(|(number, _)| number));
        }
        let mut plan = Plan::default();
        for number in numbers {
            if self.matches(&snapshot.record(number)?) {
                plan.removed.insert(number, RemovalReason::Selected);
            }
        }
        Ok(plan)
    }
}
