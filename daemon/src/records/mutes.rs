//! The passages and commits that are not to be injected again.

use std::ops::RangeInclusive;

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result, Standing, Timestamp, record::Mute, tags};

use crate::{
    call::Call,
    doc_cache,
    gate::{Changes, NewRecord},
};

pub(crate) struct Mutes(Vec<Mute>);

impl Mutes {
    pub(crate) fn of(call: &Call, snapshot: &Snapshot<'_>) -> Result<Self> {
        let docs = snapshot.select(&Filter::facet::<Mute>())?;
        let mutes = doc_cache::derived(call, snapshot, &docs, |record| record.facet::<Mute>())?;
        Ok(Self(mutes.into_iter().flatten().collect()))
    }

    pub(crate) fn names(&self, id: &str) -> bool {
        self.0.iter().any(|mute| mute.target == id)
    }

    /// Whether a turn of this session and of these times is among them.
    pub(crate) fn covers(&self, session: &str, times: &RangeInclusive<Timestamp>) -> bool {
        let turns = self.0.iter().filter_map(|mute| mute.turn.as_ref());
        turns.filter(|(its, _)| its == session).any(|(_, at)| times.contains(at))
    }
}

/// Whether the record is a prompt, an answer or a commit.
pub(crate) fn applies_to(record: &Record) -> bool {
    record.standing() == Standing::Captured && record.facet_name().is_none()
}

/// Does nothing for a record that it does not [apply to](applies_to).
pub(crate) fn add(changes: &mut Changes<'_, '_>, record: &Record) -> Result<()> {
    if !applies_to(record) || find(changes, &record.id)?.is_some() {
        return Ok(());
    }
    let session = tags::value(&record.tags, tags::SESSION).map(str::to_owned);
    let text = format!("{} is not to be injected.", record.id);
    let mut mute = changes.draft(NewRecord { text, ..NewRecord::default() })?;
    mute.set_facet(&Mute {
        target: record.id.clone(),
        turn: session.map(|id| (id, record.created_at)),
    })?;
    changes.put(mute).map(drop)
}

pub(crate) fn remove(changes: &mut Changes<'_, '_>, id: &str) -> Result<()> {
    let Some(mute) = find(changes, id)? else { return Ok(()) };
    changes.put(Record { deleted_at: Some(changes.now()), ..mute }).map(drop)
}

fn find(snapshot: &Snapshot<'_>, id: &str) -> Result<Option<Record>> {
    snapshot.by_key::<Mute>(id, &Filter::facet::<Mute>())
}
