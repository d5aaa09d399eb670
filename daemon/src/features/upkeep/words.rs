//! Erasing for a person. A secret is seldom a whole record, so they may name its words as well.

use waymark_engine::store::Filter;
use waymark_protocol::{
    Error, Record, Result, json,
    ops::upkeep::{EraseText, Erased, PurgeMemory, Scrubbed},
    text,
};

use super::{
    erase::{EXPORTS_STAY, erase},
    erasure::Erasure,
    plan::Plan,
    project_copies, read_only,
    selector::Selector,
    store_files::{StoreFiles, SyncCache},
};
use crate::{
    call::Call,
    features::hooks,
    records::{self, quotes::Quotes},
};

/// Fewer characters than this stand inside too many other words.
const FEWEST_CHARS: usize = 6;
const SHOWN_RECORDS: usize = 100;

pub(super) fn erase_text(call: &Call, request: EraseText) -> Result<Erased> {
    let (id, words) = (text::given(request.id.as_deref()), text::given(request.words.as_deref()));
    if !call.caller.channel.is_person() {
        return Err(Error::forbidden("only the person can erase words")
            .hint("ask them to open `waymark inspect`"));
    } else if words.map_or(id.is_none(), |words| words.chars().count() < FEWEST_CHARS) {
        return Err(Error::invalid(format!("give at least {FEWEST_CHARS} characters to erase"))
            .hint("fewer would be cut out of other words too"));
    }
    let purge = |id: &str| PurgeMemory { id: Some(id.into()), ..PurgeMemory::default() };
    let selector = id.map(|id| Selector::new(call, &purge(id))).transpose()?;
    let upkeep = &call.for_upkeep()?;
    let apply = request.confirm;
    if apply {
        hooks::save_waiting(&call.daemon)?;
    }
    let mut places = Scrubbed::default();
    if let Some(selector) = &selector {
        let removal = erase(upkeep, selector, SyncCache::Remove, apply)?;
        places = removal.and_then(|removal| removal.scrub).ok_or_else(|| {
            Error::not_found("that record has been erased already").hint("reload the list")
        })?;
    }
    if let Some(words) = words {
        erase_words(upkeep, words, apply, &mut places)?;
    }
    for ids in [&mut places.quoted_by, &mut places.still_held_by] {
        ids.retain(|other| id != Some(other));
        keep_distinct(ids);
    }
    keep_distinct(&mut places.files);
    keep_distinct(&mut places.not_scrubbed);
    keep_distinct(&mut places.out_of_reach);
    let named = places.still_held_by.iter().chain(&places.quoted_by);
    let shown = named.take(if apply { 0 } else { SHOWN_RECORDS });
    let found: Vec<Record> = call.read(|snapshot| {
        let found = shown.map(|id| records::with_history(snapshot, id, &Filter::everything()));
        found.filter_map(Result::transpose).collect()
    })?;
    Ok(Erased { places, records: found.into_iter().map(Into::into).collect() })
}

/// Cuts the words out of every record and every copy of one, or only finds them.
fn erase_words(call: &Call, words: &str, apply: bool, places: &mut Scrubbed) -> Result<()> {
    let store = &call.daemon.store;
    let mut erasure = Erasure { quotes: Quotes::of_words(words), ..Erasure::default() };
    let in_quotes = json::to_string(&words)?;
    let as_in_json = &in_quotes[1..in_quotes.len() - 1];
    call.read(|snapshot| {
        for doc in snapshot.select(&Filter::everything())? {
            let mut record = snapshot.with_history(doc)?;
            if !record.meta.purged && erasure.cut_quotes(&mut record) {
                erasure.quoting.insert(record.id.clone());
            }
            // A tag or a path that holds them says what the record is, so it cannot be cut.
            record.activity = None;
            if json::to_string(&record)?.contains(as_in_json) {
                places.still_held_by.push(record.id);
            }
        }
        Ok(())
    })?;
    places.quoted_by.extend(erasure.quoting.iter().cloned());
    project_copies::erase_copies(call, &[], &erasure.quotes, apply, places)?;
    read_only::stop_copies(call, &erasure.quotes, apply, places)?;
    let files = || StoreFiles::of(store.paths(), SyncCache::Remove);
    if apply {
        erasure.cut_from_records(call)?;
        store.rewrite(&call.viewer, |snapshot, draft| {
            files()?.clean(&erasure, snapshot.now(), true, places);
            Plan { erasure: Some(&erasure), ..Plan::default() }.write(store, snapshot, draft)
        })?;
    } else {
        files()?.clean(&erasure, call.now(), false, places);
    }
    if store.paths().dir().join("sync").is_dir() {
        places.out_of_reach.push(
            "Sync remotes and other machines keep the words in each record's history. Only erasing \
             the whole record reaches those."
                .into(),
        );
    }
    places.out_of_reach.push(
        "Your agents' own transcripts and memory files, and git's history, are not changed.".into(),
    );
    places.out_of_reach.push(EXPORTS_STAY.into());
    Ok(())
}

fn keep_distinct<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
