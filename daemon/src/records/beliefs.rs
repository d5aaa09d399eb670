//! Beliefs as they are read from the store, and how they descend from each other.

use foldhash::{HashMap, HashSet};
use waymark_engine::store::{Filter, Life, Snapshot};
use waymark_protocol::{
    Error, Record, RecordId, Result, Timestamp,
    ops::{Scope, beliefs::Belief},
    text,
};

use crate::{call::Call, gate::Changes};

/// A belief with its record.
#[derive(Debug, Clone)]
pub(crate) struct StoredBelief {
    pub(crate) record: Record,
    pub(crate) belief: Belief,
}

impl StoredBelief {
    pub(crate) fn new(record: Record) -> Option<Self> {
        Some(Self { belief: record.facet()?, record })
    }

    pub(crate) fn save(mut self, changes: &mut Changes<'_, '_>) -> Result<Self> {
        self.record.set_facet(&self.belief)?;
        // Read back, since screening may have redacted part of it.
        Self::new(changes.put(self.record)?)
            .ok_or_else(|| Error::internal("a belief became unreadable"))
    }

    /// When it was last verified or, if it has ended, when that was.
    pub(crate) fn verified_at(&self) -> Timestamp {
        self.record.deleted_at.unwrap_or(self.belief.verified_at)
    }
}

/// Every belief within the caller's scope, ended ones too.
pub(crate) fn all(call: &Call, scope: &Scope) -> Result<Filter> {
    let Filter { tags, namespace, .. } = call.filter(scope)?;
    Ok(Filter { tags, namespace, life: Life::Any, ..Filter::facet::<Belief>() })
}

/// The belief with this id, or with this number in the database that it was imported from.
pub(crate) fn find(call: &Call, snapshot: &Snapshot<'_>, id: &str) -> Result<StoredBelief> {
    let id = id.trim();
    let filter = all(call, &Scope::default())?;
    let record = match (snapshot.get_within(id, &filter)?, id.parse()) {
        (None, Ok(number)) => snapshot.get_within(&Belief::alias(number), &filter)?,
        (found, _) => found,
    };
    record.and_then(StoredBelief::new).ok_or_else(|| {
        Error::not_found(format!("no belief has the id {}", text::preview(id, 80)))
            .hint("find its id with search_codex")
    })
}

pub(crate) fn find_active(call: &Call, snapshot: &Snapshot<'_>, id: &str) -> Result<StoredBelief> {
    let stored = find(call, snapshot, id)?;
    if stored.record.is_active(snapshot.now()) {
        return Ok(stored);
    }
    let hint = match stored.record.successor() {
        Some(successor) => format!("use its successor, {successor}"),
        None => "state it anew with remember_belief".into(),
    };
    Err(Error::not_found(format!("the belief {} is no longer active", stored.record.id)).hint(hint))
}

/// Beliefs in memory, oldest first.
pub(crate) struct BeliefSet {
    pub(crate) beliefs: Vec<StoredBelief>,
    places: HashMap<RecordId, usize>,
    /// By id, the places of the beliefs that it replaced.
    replaced: HashMap<String, Vec<usize>>,
}

impl BeliefSet {
    pub(crate) fn load(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Self> {
        let records = snapshot.matching(filter)?;
        let mut beliefs: Vec<StoredBelief> =
            records.into_iter().filter_map(StoredBelief::new).collect();
        // Of two made in one millisecond, the one that was replaced came first.
        beliefs.sort_by_key(|stored| {
            (
                stored.record.created_at,
                stored.belief.corrections,
                stored.record.successor().is_none(),
            )
        });
        let mut places = HashMap::default();
        let mut replaced = HashMap::<_, Vec<_>>::default();
        for (place, stored) in beliefs.iter().enumerate() {
            places.insert(stored.record.id.clone(), place);
            if let Some(successor) = stored.record.successor() {
                replaced.entry(successor.to_owned()).or_default().push(place);
            }
        }
        Ok(Self { beliefs, places, replaced })
    }

    pub(crate) fn active(&self, now: Timestamp) -> impl Iterator<Item = &StoredBelief> {
        self.beliefs.iter().filter(move |stored| stored.record.is_active(now))
    }

    /// The beliefs that the record with this id replaced directly.
    pub(crate) fn predecessors(&self, id: &str) -> impl Iterator<Item = &StoredBelief> {
        self.replaced.get(id).into_iter().flatten().map(|place| &self.beliefs[*place])
    }

    /// This belief and every one that is connected to it by replacement, in either direction.
    pub(crate) fn lineage(&self, id: &str) -> Vec<&StoredBelief> {
        let mut seen = HashSet::default();
        let mut waiting = vec![id];
        let mut places = Vec::new();
        while let Some(id) = waiting.pop() {
            if let Some(place) = self.places.get(id)
                && seen.insert(id)
            {
                places.push(*place);
                waiting.extend(self.beliefs[*place].record.successor());
                waiting.extend(self.predecessors(id).map(|stored| stored.record.id.as_str()));
            }
        }
        places.sort_unstable();
        places.into_iter().map(|place| &self.beliefs[place]).collect()
    }
}
