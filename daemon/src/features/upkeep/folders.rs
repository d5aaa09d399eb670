//! The store's folders for copies of records.

use std::{fs, path::PathBuf, time::Duration};

use waymark_engine::store::FileDraft;
use waymark_protocol::{Result, StorePaths, ids, paths::create_private_dir};

use crate::call::Call;

pub(super) const BACKUPS: &str = "backups";
pub(crate) const EXPORTS: &str = "exports";
pub(crate) const IMPORTS: &str = "imports";
/// Work that has made no progress for this long has lost its client or its daemon.
const ABANDONED_AFTER: Duration = Duration::from_secs(6 * 3600);

/// A file in a folder of the store, named by the time. It appears when the draft is finished.
pub(crate) fn new_file(call: &Call, folder: &str) -> Result<(PathBuf, FileDraft)> {
    let dir = call.daemon.store.paths().dir().join(folder);
    create_private_dir(&dir)?;
    let time = call.now().to_jiff().strftime("%Y%m%dT%H%M%SZ");
    let file = dir.join(format!("memory-{time}-{}.jsonl", ids::random_hex(4)?));
    let draft = FileDraft::beside(&file)?;
    Ok((file, draft))
}

/// Removes the parts of imports, and the drafts of backups and exports, that were never finished.
pub(crate) fn remove_abandoned(paths: &StorePaths) {
    let old_in = |folder: &str| {
        let entries = fs::read_dir(paths.dir().join(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| {
            let age = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            (age > ABANDONED_AFTER).then(|| entry.path())
        })
    };
    // What cannot be removed now does no harm, and is tried again.
    old_in(IMPORTS).for_each(|parts| drop(fs::remove_dir_all(parts)));
    let copies = old_in(BACKUPS).chain(old_in(EXPORTS));
    let drafts = copies.filter(|file| *file == FileDraft::path_for(&file.with_extension("")));
    drafts.for_each(|draft| drop(fs::remove_file(draft)));
}
