//! Writes that an answer does not depend on, such as the audit record of a read.

use std::{
    sync::mpsc::{self, RecvTimeoutError, SendError},
    time::{Duration, Instant},
};

use waymark_protocol::{Error, Result};

use super::Changes;
use crate::call::Call;

/// How long a tool's answer waits for such a write, so that the caller's next read sees it.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(1);
/// How soon a waiting request notices that upkeep has begun.
const LOOK_AGAIN: Duration = Duration::from_millis(5);

/// Writes on another thread. `None` if upkeep is under way or `timeout` has run out, in which case
/// the write goes on regardless.
pub(crate) fn write<T: Send + 'static>(
    call: &Call,
    timeout: Duration,
    write: impl FnOnce(&mut Changes<'_, '_>) -> Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let fork = call.fork()?;
    let (finished, outcome) = mpsc::channel();
    call.daemon.writers.start(move || {
        if let Err(SendError(Err(error))) = finished.send(fork.write(write)) {
            tracing::warn!(code = ?error.code, "a write failed after its request was answered");
        }
    })?;
    let began = Instant::now();
    while began.elapsed() < timeout && !call.daemon.store.is_in_upkeep() {
        match outcome.recv_timeout(LOOK_AGAIN) {
            Ok(written) => return written.map(Some),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::unavailable("the write was abandoned").hint("try again"));
            }
        }
    }
    Ok(None)
}
