//! How sessions are captured, by hooks and by importers alike: what is kept of a turn, what is left out,
//! and where events wait while the daemon is away.

pub mod connected;
pub mod health;
pub mod nudge;
mod opt_out;
pub mod own_calls;
pub mod replies;
pub mod spool;
mod tool_call;
pub mod transcript;
mod turn;
pub mod withheld;
pub mod wrappers;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

pub use self::opt_out::{OptOuts, SessionNotes, asks_for_no_capture};
pub use self::tool_call::reduce;
pub use self::turn::{Role, Turn, Turns, head_and_tail, repeat_id};
use waymark_protocol::{IoContext, Result, StorePaths, ids, paths};

/// While this variable is `off`, hooks do nothing. A model that Waymark itself runs gets it, so that
/// the run is not captured.
pub const SILENCE_VARIABLE: &str = "WAYMARK_HOOKS";

/// Whether this is the first time that anyone asks about `subject`, for what is to be said only once.
pub fn is_first_mention(store: &StorePaths, subject: &[&str]) -> bool {
    let note = state_dir(store).join(format!("{}.mentioned", ids::derived_id(subject)));
    paths::create_private_dir(&state_dir(store)).is_ok()
        && paths::private_file().create_new(true).write(true).open(note).is_ok()
}

/// Holds what hooks must know even when there is no daemon. None of it is memory.
fn state_dir(store: &StorePaths) -> PathBuf {
    store.dir().join("hooks")
}

/// Writes a file, and makes its folder, so that no reader meets half of it. It is not synced: a process
/// cannot end while it waits for a stalled disk, and a hook must.
fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), paths::create_private_dir)?;
    let unfinished = path.with_extension(format!("{}.tmp", ids::random_hex(4)?));
    let write = || {
        let mut file = paths::private_file().create_new(true).write(true).open(&unfinished)?;
        file.write_all(bytes)?;
        fs::rename(&unfinished, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&unfinished))).cannot("write", path)
}
