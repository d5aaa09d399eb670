//! The items of an injection as they were then. Its audit record holds ids and no text, so that
//! erasing a record leaves no copy.

use waymark_engine::store::{Filter, Life};
use waymark_protocol::{
    ErrorCode, Record, RecordView, Result, Timestamp,
    ops::inspector::{Change, Given},
    record::Injected,
};

use crate::{
    call::Call,
    context,
    records::{
        self,
        mutes::{self, Mutes},
    },
};

/// `call` must be in the checkout that they were given in, or its commits seem to be gone.
pub(super) fn describe(call: &Call, injected: &[Injected], at: Timestamp) -> Result<Vec<Given>> {
    let stopped = call.read(|snapshot| Mutes::of(call, snapshot))?;
    let describe = |item: &[Injected]| {
        let main = &item[0];
        let mut given = Given {
            id: main.id.clone(),
            reason: main.reason.clone(),
            chars: main.chars,
            pointer: main.pointer,
            since: Some(Change::Gone),
            ..Given::default()
        };
        // A pointer's companions were checked with it, but not shown.
        for part in if main.pointer { &item[..1] } else { item } {
            let Some(record) = find(call, &part.id)? else { continue };
            let is_passage = mutes::applies_to(&record) && main.reason != context::CORRECTION;
            let (then, since) = as_it_was(record, part, at);
            if part.id == main.id {
                given.is_stopped = is_passage.then(|| stopped.names(&main.id));
                given.since = since;
            }
            given.quoted.push(then);
        }
        given.quoted.sort_by_key(|record| record.created_at);
        Ok(given)
    };
    // What an agent asked for has no sizes, and no companions either.
    let is_sized = injected.iter().any(|item| !item.is_companion());
    injected.chunk_by(|_, next| is_sized && next.is_companion()).map(describe).collect()
}

fn find(call: &Call, id: &str) -> Result<Option<Record>> {
    let filter = Filter { standings: Vec::new(), life: Life::Any, ..call.visible()? };
    match records::whole(call, id, &filter) {
        Ok(record) => Ok(Some(record).filter(|record| !record.meta.purged)),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn as_it_was(mut record: Record, item: &Injected, at: Timestamp) -> (RecordView, Option<Change>) {
    let mut versions = std::mem::take(&mut record.history);
    versions.push(record.as_history());
    let then = versions.into_iter().rfind(|version| match &item.wording {
        Some(wording) => *wording == Injected::wording_of(&version.text),
        None => version.updated_at <= at,
    });
    let since = match &then {
        None if item.wording.is_some() => Some(Change::Overwritten),
        _ if record.successor().is_some() => Some(Change::Replaced),
        _ if record.deleted_at.is_some() => Some(Change::Deleted),
        Some(then) if then.text != record.text => Some(Change::Edited),
        _ => None,
    };
    if let Some(then) = then {
        (record.text, record.updated_at) = (then.text, then.updated_at);
    }
    (record.into(), since)
}
