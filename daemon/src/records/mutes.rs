//! The passages, commits and built-in notes that are not to be injected again.

use std::ops::RangeInclusive;

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result, Standing, Timestamp, ids, record::Mute, tags};

use crate::{
    call::Call,
    doc_cache,
    gate::{Changes, NewRecord},
    project_files::built_in,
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
    if !applies_to(record) {
        return Ok(());
    }
    let session = tags::value(&record.tags, tags::SESSION).map(str::to_owned);
    put(
        changes,
        &Mute { target: record.id.clone(), turn: session.map(|id| (id, record.created_at)) },
    )
}

/// Holds back a harness's own note for as long as it says what it says now.
pub(crate) fn add_note(changes: &mut Changes<'_, '_>, note: &Record) -> Result<()> {
    put(changes, &Mute { target: wording_of(note).into(), turn: None })
}

pub(crate) fn holds_back_note(snapshot: &Snapshot<'_>, record: &Record) -> Result<bool> {
    Ok(record.id.starts_with(built_in::ID_PREFIX) && find(snapshot, &wording_of(record))?.is_some())
}

/// The digest is too short to guess erased words from.
fn wording_of(note: &Record) -> String {
    format!("{}-{}", note.id, &ids::sha256_hex(&note.text)[..4])
}

fn put(changes: &mut Changes<'_, '_>, mute: &Mute) -> Result<()> {
    if find(changes, &mute.target)?.is_some() {
        return Ok(());
    }
    let text = format!("{} is not to be injected.", mute.target);
    let mut record = changes.draft(NewRecord { text, ..NewRecord::default() })?;
    record.set_facet(mute)?;
    changes.put(record).map(drop)
}

pub(crate) fn remove(changes: &mut Changes<'_, '_>, id: &str) -> Result<()> {
    let Some(mute) = find(changes, id)? else { return Ok(()) };
    changes.put(Record { deleted_at: Some(changes.now()), ..mute }).map(drop)
}

fn find(snapshot: &Snapshot<'_>, id: &str) -> Result<Option<Record>> {
    snapshot.by_key::<Mute>(id, &Filter::facet::<Mute>())
}
