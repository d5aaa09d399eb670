//! Saves an event's records once and in order, without making its hook wait for upkeep.
//!
//! Records that cannot be written at once go to the spool. There they hold no thread, outlast the
//! daemon, and are within the reach of a purge.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use waymark_capture::{health, spool};
use waymark_engine::store::Stamping;
use waymark_protocol::{
    Error, Harness, IoContext, Record, RecordId, Result, StorePaths, ids, json, paths,
    record::Activity,
};

use super::replay;
use crate::{
    call::Call,
    gate::{Changes, aside},
};

/// What the daemon adds to the spool while it is not empty. A long rewrite under busy agents needs
/// more room than the hooks allow themselves.
const MAX_EVENTS: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;

/// What one event leaves, redacted and placed in its project.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Event {
    pub(super) records: Vec<Record>,
}

/// How much the daemon has spooled since it last found the spool empty.
#[derive(Default)]
struct Spooled {
    events: usize,
    bytes: usize,
}

impl Event {
    /// Returns when the records are in the log, or in the spool because of upkeep or after `timeout`.
    pub(super) fn save(self, call: &Call, timeout: Duration) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        let (store, began) = (&call.daemon.store, Instant::now());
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

    /// Puts the records that the store does not have yet.
    pub(super) fn put(&self, changes: &mut Changes<'_, '_>) -> Result<()> {
        for record in &self.records {
            if let Some(id) = unused_id(changes, record)? {
                changes.put_foreign(Record { id, ..record.clone() }, Stamping::KeepTimes)?;
            }
        }
        Ok(())
    }

    pub(super) fn note_captured(&self, store: &StorePaths) {
        let happened = self
            .records
            .iter()
            .find(|record| !matches!(record.activity, Some(Activity::Recall(_))));
        if let Some(harness) = happened.and_then(|record| Harness::named(&record.source))
            && let Err(error) = health::note_capture(store, harness)
        {
            tracing::warn!(%error, "cannot note a capture");
        }
    }

    /// Whether the records were written in time.
    fn write_within(&self, call: &Call, timeout: Duration) -> Result<bool> {
        let (event, given_up) = (self.clone(), Arc::new(AtomicBool::new(false)));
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
        let created = paths::private_file().create_new(true).write(true).open(&unfinished);
        created
            .and_then(|mut open| open.write_all(json.as_bytes()))
            .and_then(|()| fs::rename(&unfinished, &file))
            .cannot("write", &file)?;
        Ok(file)
    }
}

/// `None` if the record is there already, or was and has been removed. A text that was said in other
/// turns of the session gets the next id in line.
fn unused_id(changes: &Changes<'_, '_>, record: &Record) -> Result<Option<RecordId>> {
    let turn = record.meta.origin.as_ref().and_then(|origin| origin.turn.as_deref());
    let mut times_before = 0;
    loop {
        let id = waymark_capture::repeat_id(&record.id, times_before);
        let Some(saved) = changes.get(&id)? else { return Ok(Some(id)) };
        let its_turn = saved.meta.origin.and_then(|origin| origin.turn);
        if its_turn.as_deref().zip(turn).is_none_or(|(its, ours)| its == ours) {
            return Ok(None);
        }
        times_before += 1;
    }
}
