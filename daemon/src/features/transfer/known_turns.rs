//! Recognises the turns of an import that were stored, or purged, under other rules of redaction.

use std::collections::HashMap;

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, RecordId, Result, Standing, ops::transfer::Incoming, tags};
use waymark_redact::former::has_more_redacted;

use crate::call::Call;

/// A hook and a transcript each take their own reading of the clock.
const SAME_MOMENT_MILLIS: u64 = 2_000;

/// Gives each such turn the id that the store knows it by, so that it is skipped like any other.
pub(super) fn keep_known_ids(call: &Call, incoming: &mut [Incoming]) -> Result<()> {
    let known = call.read(|snapshot| {
        let mut redacted = HashMap::new();
        let known = incoming.iter().map(|new| known_id(snapshot, &new.record, &mut redacted));
        known.collect::<Result<Vec<_>>>()
    })?;
    for (new, id) in incoming.iter_mut().zip(known) {
        if let Some(id) = id {
            new.record.id = id;
        }
    }
    Ok(())
}

/// `redacted` keeps the stored turns that had a secret, for each session that was asked about.
fn known_id(
    snapshot: &Snapshot<'_>,
    turn: &Record,
    redacted: &mut HashMap<String, Vec<Record>>,
) -> Result<Option<RecordId>> {
    for id in &turn.meta.former_ids {
        if snapshot.get(id)?.is_some() {
            return Ok(Some(id.clone()));
        }
    }
    // A record with a revision comes from another store, and has its id for good.
    if turn.standing() != Standing::Captured || turn.meta.revision.is_some() {
        return Ok(None);
    }
    let Some(session) = turn.tags.iter().find(|tag| tag.starts_with(tags::SESSION)) else {
        return Ok(None);
    };
    if !redacted.contains_key(session) {
        let filter = Filter {
            standings: vec![Standing::Captured],
            tags: vec![session.clone(), tags::REDACTED.to_owned()],
            ..Filter::everything()
        };
        redacted.insert(session.clone(), snapshot.matching(&filter)?);
    }
    let same = redacted[session].iter().find(|stored| {
        stored.created_at.millis().abs_diff(turn.created_at.millis()) <= SAME_MOMENT_MILLIS
            && stored.has_tag(tags::ROLE_USER) == turn.has_tag(tags::ROLE_USER)
            && has_more_redacted(&stored.text, &turn.text)
    });
    match same {
        Some(stored) if snapshot.get(&turn.id)?.is_none() => Ok(Some(stored.id.clone())),
        _ => Ok(None),
    }
}
