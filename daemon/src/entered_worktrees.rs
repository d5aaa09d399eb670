//! An MCP server stays in the folder that it was started in when its agent moves into a worktree. The
//! agent's hooks tell where it went.

use std::path::PathBuf;

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::project::Checkout;
use waymark_protocol::{
    Caller, Channel, Timestamp,
    ops::hooks::{HookEvent, Moment},
};

use crate::daemon::Daemon;

/// A turn without an event for so long was cut off.
const QUIET_SECONDS: u64 = 15 * 60;
/// Past so many sessions, the one that was heard of longest ago is dropped.
const MAX_SESSIONS: usize = 256;

/// By the session's id.
#[derive(Default)]
struct Sessions(Mutex<HashMap<String, Session>>);

struct Session {
    harness: Option<String>,
    /// The tops of the checkout that it was first heard of in, and of the one that it is in.
    first: PathBuf,
    root: PathBuf,
    /// Only an agent that is in a turn calls tools.
    is_in_turn: bool,
    last_event: Timestamp,
}

/// Notes where a hook's session is. A subagent shares its id, and may have a worktree of its own.
pub(crate) fn note(daemon: &Daemon, caller: &Caller, checkout: &Checkout, event: &HookEvent) {
    let Some(id) = caller.session.as_deref().filter(|_| event.subagent.is_none()) else { return };
    let sessions = daemon.state::<Sessions>();
    let mut sessions = sessions.0.lock();
    let first = sessions.remove(id).map_or_else(|| checkout.root.clone(), |known| known.first);
    if sessions.len() >= MAX_SESSIONS {
        let oldest = sessions.values().map(|session| session.last_event).min();
        sessions.retain(|_, session| Some(session.last_event) != oldest);
    }
    let session = Session {
        harness: caller.harness.clone(),
        first,
        root: checkout.root.clone(),
        is_in_turn: !matches!(
            event.moment,
            Moment::Start | Moment::Resume | Moment::Answer | Moment::Stop
        ),
        last_event: daemon.clock.now(),
    };
    sessions.insert(id.to_owned(), session);
}

/// The checkout that the caller's agent works in. A call seldom names its session, so it is another than
/// the server's own only if every session that may be calling has gone there.
pub(crate) fn follow(daemon: &Daemon, caller: &Caller, own: Checkout) -> Checkout {
    if caller.channel != Channel::Mcp {
        return own;
    }
    let may_be_calling = |(id, session): &(&String, &Session)| {
        caller.session.as_deref().is_none_or(|named| named == *id)
            && (&session.harness, &session.first) == (&caller.harness, &own.root)
            && session.is_in_turn
            && daemon.clock.now().since(session.last_event).as_secs() < QUIET_SECONDS
    };
    let sessions = daemon.state::<Sessions>();
    let root_of = |(_, session): (_, &Session)| session.root.clone();
    let mut roots: Vec<_> = sessions.0.lock().iter().filter(may_be_calling).map(root_of).collect();
    roots.dedup();
    match &roots[..] {
        [root] if *root != own.root => {
            Checkout::find(root).filter(|entered| entered.main == own.main).unwrap_or(own)
        }
        _ => own,
    }
}
