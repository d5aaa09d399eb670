//! Keeps what has been worked out from records, so that none is read twice.

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_protocol::{Record, Result};

use crate::call::Call;

/// A cache starts anew past this many docs, unless that many are being asked for.
const MAX_DOCS: usize = 100_000;
const DOCS_PER_READ: usize = 512;

/// What `derive` makes of each doc. A doc never changes within a generation of the index. The daemon
/// has one cache for each `T`, so a type must always come with the same `derive`.
pub(crate) fn derived<T: Clone + Send + 'static>(
    call: &Call,
    snapshot: &Snapshot<'_>,
    docs: &[DocNumber],
    derive: fn(Record) -> T,
) -> Result<Vec<T>> {
    let cache = call.daemon.state::<Mutex<(u64, HashMap<DocNumber, T>)>>();
    let (generation, known) = &mut *cache.lock();
    if *generation != snapshot.generation() || known.len() > MAX_DOCS.max(2 * docs.len()) {
        (*generation, *known) = (snapshot.generation(), HashMap::default());
    }
    let unread: Vec<_> = docs.iter().copied().filter(|doc| !known.contains_key(doc)).collect();
    for docs in unread.chunks(DOCS_PER_READ) {
        known.extend(docs.iter().copied().zip(snapshot.records(docs)?.into_iter().map(derive)));
    }
    Ok(docs.iter().filter_map(|doc| known.get(doc).cloned()).collect())
}
