//! Conclusions, and the approval that they wait for.

mod consolidate;
mod decide;
mod preference;
mod propose;
mod snapshot;

use waymark_engine::{recall::Match, store::Filter};
use waymark_protocol::{
    Result, Standing,
    ops::conclusions::{
        Conclusions, ListConclusions, ListPendingConclusions, Pagination, PendingConclusions,
    },
};

use crate::{
    call::Call,
    operations::Operations,
    view::{self, DIGEST_CHARS},
};

const DEFAULT_LIMIT: usize = 50;

pub(super) fn register(operations: &mut Operations) {
    operations.add(propose::create);
    operations.add(propose::declare);
    operations.add(preference::remember);
    operations.add(decide::approve);
    operations.add(decide::reject);
    operations.add(list_approved);
    operations.add(list_pending);
    operations.add(snapshot::get);
    operations.add(consolidate::consolidate);
    operations.add(consolidate::submit);
}

fn list_approved(call: &Call, list: ListConclusions) -> Result<Conclusions> {
    let filter = Filter { standings: vec![Standing::Approved], ..call.filter(&list.scope)? };
    let limit = list.limit.unwrap_or(DEFAULT_LIMIT);
    let records = call.read(|snapshot| snapshot.latest(&filter, limit))?;
    let hits = view::hits(call, records.into_iter().map(Match::from).collect());
    Ok(view::fit_hits(call, &hits, |shown| Conclusions {
        records: shown.records(),
        summary: shown.digest(DIGEST_CHARS, call.now()),
        left_out: shown.left_out,
    }))
}

fn list_pending(call: &Call, list: ListPendingConclusions) -> Result<PendingConclusions> {
    let (limit, offset) = (list.limit.unwrap_or(DEFAULT_LIMIT), list.offset.unwrap_or(0));
    let filter = Filter { standings: vec![Standing::Pending], ..call.filter(&list.scope)? };
    let records = call.read(|snapshot| {
        let newest = snapshot.newest(&filter, offset.saturating_add(limit + 1))?;
        snapshot.records(newest.get(offset..).unwrap_or_default())
    })?;
    let records: Vec<_> = records.into_iter().map(|record| view::record(call, record)).collect();
    let asked = records.len().min(limit);
    // The person decides on the whole text, so the page gets shorter and the texts do not.
    Ok(view::fit(call, 0..=0, 1..=asked, |_, count| PendingConclusions {
        records: records[..count].to_vec(),
        pagination: Pagination {
            offset,
            limit: if count < asked { count } else { limit },
            has_more: count < records.len(),
        },
    }))
}
