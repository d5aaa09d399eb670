//! The items of an injection as they were then. Its audit record holds ids and no text, so that
//! erasing a record leaves no copy.

use waymark_engine::store::{Filter, Life};
use waymark_protocol::{
    ErrorCode, Record, Result, Timestamp,
    ops::inspector::{Change, Given, Quoted},
    record::{Injected, Quote},
};

use super::browse;
use crate::{
    call::Call,
    context,
    records::{
        self,
        mutes::{self, Mutes},
    },
    sessions::Role,
};

/// `call` must be in the checkout that they were given in, or its commits seem to be gone.
pub(super) fn describe(call: &Call, injected: &[Injected], at: Timestamp) -> Result<Vec<Given>> {
    let stopped = call.read(|snapshot| Mutes::of(call, snapshot))?;
    let describe = |item: &[Injected]| {
        let main = &item[0];
        let record = find(call, &main.id)?;
        let is_passage =
            record.as_ref().is_some_and(mutes::applies_to) && main.reason != context::CORRECTION;
        let (quoted, since) = words_of(call, item, at)?;
        Ok(Given {
            id: main.id.clone(),
            reason: main.reason.clone(),
            chars: main.chars,
            pointer: main.pointer,
            quoted,
            since,
            is_relevant: None,
            is_stopped: is_passage.then(|| stopped.names(&main.id)),
            record: record.map(|record| browse::listed(call, record)),
        })
    };
    // What an agent asked for has no sizes, and no companions either.
    let is_sized = injected.iter().any(|item| !item.is_companion());
    injected.chunk_by(|_, next| is_sized && next.is_companion()).map(describe).collect()
}

/// The words of an item with its companions, and the first change to any of their records.
fn words_of(
    call: &Call,
    item: &[Injected],
    at: Timestamp,
) -> Result<(Vec<Quoted>, Option<Change>)> {
    let wanted: Vec<_> = match &item[0] {
        main if !main.quotes.is_empty() => {
            main.quotes.iter().map(|own| (&own.id, Some(own))).collect()
        }
        main if main.pointer => vec![(&main.id, None)],
        _ => item.iter().map(|part| (&part.id, None)).collect(),
    };
    let mut quoted = Vec::new();
    let mut since = None;
    for (id, quote) in wanted {
        let Some(record) = find(call, id)? else {
            since = since.or(Some(Change::Gone));
            continue;
        };
        let (words, change) = as_it_was(&record, quote, at);
        let speaker = match Role::of(&record) {
            Role::Prompt => Some("You".into()),
            Role::Answer => Some("Agent".into()),
            Role::Activity => None,
        };
        since = since.or(change);
        quoted.push((record.created_at, Quoted { id: record.id, speaker, words }));
    }
    quoted.sort_by_key(|(said_at, _)| *said_at);
    Ok((quoted.into_iter().map(|(_, quoted)| quoted).collect(), since))
}

fn find(call: &Call, id: &str) -> Result<Option<Record>> {
    let filter = Filter { standings: Vec::new(), life: Life::Any, ..call.visible()? };
    match records::whole(call, id, &filter) {
        Ok(record) => Ok(Some(record).filter(|record| !record.meta.purged)),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn as_it_was(record: &Record, quote: Option<&Quote>, at: Timestamp) -> (String, Option<Change>) {
    let earlier = record.history.iter().map(|version| (&version.text, version.updated_at));
    let then =
        earlier.chain([(&record.text, record.updated_at)]).rfind(|(text, saved)| match quote {
            Some(quote) => quote.wording == Quote::wording_of(text),
            None => *saved <= at,
        });
    let since = match then {
        None if quote.is_some() => Some(Change::Overwritten),
        _ if record.successor().is_some() => Some(Change::Replaced),
        _ if record.deleted_at.is_some() => Some(Change::Deleted),
        Some((text, _)) if *text != record.text => Some(Change::Edited),
        _ => None,
    };
    let words = match (then, quote.and_then(|quote| quote.parts.as_ref())) {
        (Some((text, _)), Some(parts)) => with_gaps(text, parts),
        (Some((text, _)), None) => text.clone(),
        (None, _) => record.text.clone(),
    };
    (words, since)
}

/// Those parts of the text, with `…` for what lies outside them.
fn with_gaps(text: &str, parts: &[(usize, usize)]) -> String {
    let mut pieces = Vec::new();
    let mut reached = 0;
    for &(from, to) in parts {
        pieces.extend((from > reached).then_some("…"));
        pieces.extend(text.get(from..to).map(str::trim));
        reached = to;
    }
    pieces.extend((reached < text.len()).then_some("…"));
    pieces.join(" ")
}
