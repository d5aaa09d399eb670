//! The store's side of a sync: what to send, and what to do with what arrives.

mod folds;
mod incoming;
mod merge;
mod outgoing;
mod settle;

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result};

use crate::{
    operations::Operations,
    records,
    screening::{Redaction, screen},
};

pub(super) fn register(operations: &mut Operations) {
    operations.add(outgoing::list);
    operations.add(outgoing::read);
    operations.add(incoming::take_in);
    operations.add(settle::settle);
}

/// The record with this very id, not an alias, and its history.
fn whole(snapshot: &Snapshot<'_>, id: &str) -> Result<Option<Record>> {
    Ok(records::with_history(snapshot, id, &Filter::everything())?.filter(|record| record.id == id))
}

/// The record as another machine sees it. Secrets stay out of git even where the store keeps them.
fn screened(mut record: Record) -> Record {
    screen(&mut record, Redaction::On);
    record.meta.write = None;
    record
}
