//! What the latest decisions in the inspector changed, so that each can be taken back whole.
//!
//! It lives in memory. The page that could ask for an undo ends with the daemon too.

use std::{collections::VecDeque, path::PathBuf};

use parking_lot::Mutex;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_project_files::TextFile;
use waymark_protocol::{Record, Result};

use crate::{call::Call, daemon::Daemon};

const MAX_DECISIONS: usize = 200;

#[derive(Clone)]
pub(crate) enum Step {
    /// There is no `before` if the record is new.
    Record { before: Option<Box<Record>>, after: Box<Record> },
    /// An edit of a file in a project's folder.
    File { folder: PathBuf, name: &'static str, before: TextFile, after: TextFile },
}

/// Each decision's name and steps, the oldest first.
#[derive(Default)]
struct Journal(Mutex<VecDeque<(String, Vec<Step>)>>);

/// Does nothing unless the call is a decision.
pub(crate) fn add(call: &Call, steps: impl IntoIterator<Item = Step>) {
    let Some(decision) = &call.decision else { return };
    let journal = call.daemon.state::<Journal>();
    let mut decisions = journal.0.lock();
    match decisions.iter_mut().find(|(name, _)| name == decision) {
        Some((_, known)) => known.extend(steps),
        None => decisions.push_back((decision.clone(), steps.into_iter().collect())),
    }
    if decisions.len() > MAX_DECISIONS {
        decisions.pop_front();
    }
}

pub(crate) fn steps_of(daemon: &Daemon, decision: &str) -> Option<Vec<Step>> {
    let journal = daemon.state::<Journal>();
    let decisions = journal.0.lock();
    decisions.iter().find(|(name, _)| name == decision).map(|(_, steps)| steps.clone())
}

/// For an erasure, whose text no undo may bring back.
pub(crate) fn clear(daemon: &Daemon) {
    daemon.state::<Journal>().0.lock().clear();
}

/// What a write has saved from the doc `first` on, if the call is a decision.
pub(super) fn steps_from(
    call: &Call,
    snapshot: &Snapshot<'_>,
    first: DocNumber,
) -> Result<Vec<Step>> {
    if call.decision.is_none() {
        return Ok(Vec::new());
    }
    let read = |doc| snapshot.record(doc).map(Box::new);
    let step = |doc| {
        let before = snapshot.doc(doc).previous().map(read).transpose()?;
        Ok(Step::Record { before, after: read(doc)? })
    };
    (first..snapshot.horizon()).map(step).collect()
}
