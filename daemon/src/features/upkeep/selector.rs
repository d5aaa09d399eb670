//! Which records a purge is about.

use waymark_engine::store::{Filter, Namespace, Snapshot};
use waymark_protocol::{
    Error, Record, RecordId, Result,
    ops::upkeep::{PurgeMemory, RemovalReason},
    record::{FacetData, ProjectRule},
};

use super::plan::Plan;
use crate::call::Call;

/// All that is given must match.
pub(super) struct Selector {
    /// Empty for any.
    pub(super) ids: Vec<RecordId>,
    pub(super) source: Option<String>,
    scope: Filter,
}

impl Selector {
    pub(super) fn of_ids(ids: &[RecordId]) -> Self {
        Self { ids: ids.to_vec(), source: None, scope: Filter::everything() }
    }

    pub(super) fn new(call: &Call, request: &PurgeMemory) -> Result<Self> {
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
        Ok(Self { ids, source, scope })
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
            && self.scope.created_before.is_none_or(|before| record.created_at < before)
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
