//! Copies of the log, byte for byte, so that putting one back restores the store.

use std::path::PathBuf;

use waymark_protocol::{
    Result,
    ops::upkeep::{BackedUp, BackupMemory},
};

use super::folders::{BACKUPS, new_file};
use crate::call::Call;

/// Moving it to a `destination` is the client step.
pub(super) fn backup(call: &Call, _: BackupMemory) -> Result<BackedUp> {
    Ok(BackedUp { file: call.daemon.store.with_writes_paused(|| back_up(call))? })
}

/// Copies the log. The caller must have paused writes.
pub(crate) fn back_up(call: &Call) -> Result<PathBuf> {
    let (file, mut draft) = new_file(call, BACKUPS)?;
    draft.keep_file(&call.daemon.store.paths().log())?;
    draft.finish()?;
    Ok(file)
}
