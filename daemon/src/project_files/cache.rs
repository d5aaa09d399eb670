//! Keeps what was read from a file until the file changes.

use std::hash::Hash;

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::store::FileStamp;
use waymark_protocol::Result;

use crate::call::Call;

/// Past so many files, a cache starts anew.
const MAX_FILES: usize = 4096;

/// What was read under `key` from a file with this stamp, or else what `read` gives now.
pub(super) fn get_or_read<K, V>(
    call: &Call,
    key: K,
    stamp: FileStamp,
    read: impl FnOnce(&K) -> Result<V>,
) -> Result<V>
where
    K: Eq + Hash + Send + 'static,
    V: Clone + Send + 'static,
{
    let cache = call.daemon.state::<Mutex<HashMap<K, (FileStamp, V)>>>();
    if let Some((_, value)) = cache.lock().get(&key).filter(|(known, _)| *known == stamp) {
        return Ok(value.clone());
    }
    let value = read(&key)?;
    let mut files = cache.lock();
    if files.len() >= MAX_FILES {
        files.clear();
    }
    files.insert(key, (stamp, value.clone()));
    Ok(value)
}
