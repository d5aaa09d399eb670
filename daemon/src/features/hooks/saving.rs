//! Saves an event's records once and in order, without making its hook wait for upkeep.
//!
//! Records that cannot be written at once go to the spool. There they hold no thread, outlast the
//! daemon, and are within the reach of a purge.

use std::{
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use waymark_capture::spool;
use waymark_protocol::{Error, IoContext, Record, Result, ids, json, paths, record::Activity};

use super::{event::Event, replay};
use crate::{call::Call, gate::aside};

/// What the daemon adds to the spool while it is not empty. A long rewrite under busy agents needs
/// more room than the hooks allow themselves.
const MAX_EVENTS: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;

/// What the daemon has spooled.
#[derive(Default)]
struct Spooled {
    /// Since it started. This orders the events of one millisecond.
    events: usize,
    /// Since it last found the spool empty.
    bytes: usize,
}

impl Event {
    /// Returns when the records are in the log, or in the spool because of upkeep or after `timeout`.
    pub(super) fn save(self, call: &Call, timeout: Duration) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        let store = &call.daemon.store;
        let began = Instant::now();
        let waiting = spool::waiting(store.paths()).len();
        // Behind a spool that cannot be saved, only a write of its own tells the hook why.
        let is_behind_others = waiting > 0 && !replay::is_failing(&call.daemon);
        if !is_behind_others && !store.is_in_upkeep() && self.write_within(call, timeout)? {
            self.note_captured(store.paths());
            return Ok(());
        }
        let file = self.spool(call, waiting)?;
        replay::wake(&call.daemon);
        // Waiting lets the spool catch up, and the agent's next read see the event.
        while began.elapsed() < timeout && !store.is_in_upkeep() && file.exists() {
            thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    /// Whether the records were written in time.
    fn write_within(&self, call: &Call, timeout: Duration) -> Result<bool> {
        let event = self.clone();
        let given_up = Arc::new(AtomicBool::new(false));
        let is_given_up = Arc::clone(&given_up);
        let written = aside::write(call, timeout, move |changes| {
            // The spool has the event by then, and a purge may have taken it out.
            if is_given_up.load(Ordering::SeqCst) { Ok(()) } else { event.put(changes) }
        })?;
        given_up.store(true, Ordering::SeqCst);
        Ok(written.is_some())
    }

    fn spool(&self, call: &Call, waiting: usize) -> Result<PathBuf> {
        let json = json::to_string(self)?;
        // Tool calls are many and matter least, so they may fill only half.
        let is_tool = |record: &Record| matches!(record.activity, Some(Activity::Tool(_)));
        let share = if self.records.iter().any(is_tool) { 2 } else { 1 };
        let place = {
            let spooled = call.daemon.state::<Mutex<Spooled>>();
            let mut spooled = spooled.lock();
            if waiting == 0 {
                spooled.bytes = 0;
            }
            if waiting >= MAX_EVENTS / share || spooled.bytes + json.len() > MAX_BYTES / share {
                return Err(Error::too_large("the spool is full, so new events are dropped")
                    .hint("run `waymark status`"));
            }
            spooled.bytes += json.len();
            spooled.events += 1;
            spooled.events
        };
        let dir = spool::dir(call.daemon.store.paths());
        paths::create_private_dir(&dir)?;
        // Files are saved in the order of their names, which the hooks begin with the time too.
        let at = self.records.first().map_or(0, |record| record.created_at.millis());
        let file = dir.join(format!("{at:015}-{place:010}-{}.json", ids::random_hex(4)?));
        let unfinished = file.with_extension("tmp");
        paths::write_private(&unfinished, &json)?;
        fs::rename(&unfinished, &file).cannot("write", &file)?;
        Ok(file)
    }
}
