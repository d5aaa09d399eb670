//! One hook event: read it, hand it to the daemon, print the answer.
//!
//! **Invariant:** whatever happens, the process exits with 0 within a second. The daemon gets most
//! of that second; an event that it has not saved by then waits in the spool.

mod delivery;
mod event;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod input;
mod notice;
mod payload;
mod permission;
mod reply;
mod tool;
mod transcript;

use std::{
    env, panic,
    path::PathBuf,
    process, thread,
    time::{Duration, Instant},
};

use waymark_capture::{
    SessionNotes, health,
    own_calls::{self, CallOrigin},
    wrappers,
};
use waymark_protocol::{
    Caller, Channel, Error, Harness, Result, StorePaths, Timestamp,
    harness::{OWN_TOOLS, Trigger},
    health::FailureKind,
    ops::hooks::{HookReply, Moment},
};

use self::{payload::Payload, permission::Permission};
use crate::arguments::Arguments;

/// How long the daemon has to answer.
const TIMEOUT: Duration = Duration::from_millis(700);
/// Sets another [`TIMEOUT`], for tests on a busy machine.
const TIMEOUT_VARIABLE: &str = "WAYMARK_TEST_HOOK_MILLIS";
/// After the timeout, the watchdog waits this fraction of it more before it ends the process.
const GRACE_DIVISOR: u32 = 5;
/// It first allows this fraction of the timeout for noting the failure.
const NOTE_DIVISOR: u32 = 14;

const _: () = {
    let millis = TIMEOUT.as_millis() as u32;
    let longest = millis + millis / GRACE_DIVISOR + millis / NOTE_DIVISOR;
    assert!(longest < 1000, "a hook must end within a second");
};

/// The time that a hook has.
#[derive(Debug, Clone, Copy)]
struct Budget {
    began: Instant,
    began_at: Timestamp,
    timeout: Duration,
}

pub(crate) fn run(harness: &str, arguments: &Arguments) {
    let timeout = env::var(TIMEOUT_VARIABLE).ok().and_then(|millis| millis.parse().ok());
    let budget = Budget {
        began: Instant::now(),
        began_at: Timestamp::now(),
        timeout: timeout.map_or(TIMEOUT, Duration::from_millis),
    };
    let sender = with_hooks(harness);
    let store = arguments.store.clone();
    let _ = thread::Builder::new().spawn(move || watchdog(budget, sender, store));
    if let Ok(Err(error)) = panic::catch_unwind(|| handle(harness, arguments, budget)) {
        crate::report(&error);
    }
}

/// Ends the process when it is stuck where no timeout applies: on an open pipe or a hanging disk.
fn watchdog(budget: Budget, harness: Option<Harness>, store: Option<PathBuf>) {
    thread::sleep(budget.timeout + budget.timeout / GRACE_DIVISOR);
    // The failure is noted on another thread, since the disk may be what hangs.
    let _ = thread::Builder::new().spawn(move || {
        let error = Error::unavailable("a hook could not read and pass on its input in time")
            .hint("look for very large tool output, or a busy disk");
        if let Some((harness, store)) = harness.zip(StorePaths::resolve(store.as_deref()).ok()) {
            let kind = FailureKind::Unreadable;
            let _ = health::note_failure(&store, harness, kind, &error, budget.began_at);
        }
        process::exit(0);
    });
    thread::sleep(budget.timeout / NOTE_DIVISOR);
    process::exit(0);
}

fn with_hooks(name: &str) -> Option<Harness> {
    Harness::with_hooks().find(|harness| harness.name() == name)
}

fn handle(harness: &str, arguments: &Arguments, budget: Budget) -> Result<()> {
    let payload = input::read::<Payload>();
    let harness = with_hooks(harness).ok_or_else(|| {
        let names: Vec<_> = Harness::with_hooks().map(Harness::name).collect();
        Error::invalid(format!("there is no harness called {harness:?} that has hooks"))
            .hint(format!("use one of {}", names.join(", ")))
    })?;
    let store = StorePaths::resolve(arguments.store.as_deref())?;
    let payload = payload.inspect_err(|error| {
        reply::print(harness, &Payload::default(), &HookReply::default());
        let _ =
            health::note_failure(&store, harness, FailureKind::Unreadable, error, budget.began_at);
    })?;
    let payload = payload.unwrap_or_default();
    let harness = payload.sender(harness);
    let reply = answer(&store, harness, &payload, budget);
    reply::print(harness, &payload, reply.as_ref().unwrap_or(&HookReply::default()));
    reply.map(drop)
}

fn answer(
    store: &StorePaths,
    harness: Harness,
    payload: &Payload,
    budget: Budget,
) -> Result<HookReply> {
    if harness.trigger(payload.name()) == Some(Trigger::OwnCall) {
        return note_own_call(store, payload).map(|()| HookReply::default());
    }
    let session = payload.session()?;
    let notes = SessionNotes::of(store, &session);
    if event::asks_for_no_capture(payload, harness) {
        notes.opt_out()?;
    }
    let Some(mut event) = event::read(payload, harness, budget.began_at) else {
        return Ok(HookReply::default());
    };
    // A start whose answer would be dropped is sent as one that nobody waits for, so that its
    // context goes with the first prompt.
    let is_start = matches!(event.moment, Moment::Start | Moment::Resume);
    let (is_unheard, is_for_notices) = match harness.listens_only_at_prompts() {
        true => (event.moment.opens_context(), event.moment == Moment::Prompt),
        false => (false, is_start),
    };
    event.deadline = Some(if is_unheard { budget.began_at } else { budget.deadline() });

    if permission::is_silenced() {
        permission::note_withheld(store, harness, payload);
        return notes.note_private_run().map(|()| HookReply::default());
    }
    let mut caller = Caller::this_process(Channel::Hook);
    caller.harness = Some(harness.name().to_owned());
    caller.folder = payload.folder().or(caller.folder);
    caller.session = Some(session.into());
    let prompt = if event.moment == Moment::Prompt { event.text.as_str() } else { "" };
    let entry_point = env::var("CLAUDE_CODE_ENTRYPOINT").ok();
    if wrappers::is_observer(caller.folder.as_deref(), entry_point.as_deref(), prompt) {
        return notes.opt_out().map(|()| HookReply::default());
    }
    let permission = permission::ask(store, harness, payload, &caller, &notes);
    let capture_settings = match &permission {
        Permission::Granted(settings) => Some(&**settings),
        _ => None,
    };
    if capture_settings.is_none() {
        caller.overrides.set("capture", "off");
    }

    let delivered = delivery::deliver(store, &caller, &event, capture_settings, budget);
    if let Some((kind, error)) = &delivered.failure {
        let _ = health::note_failure(store, harness, *kind, error, budget.began_at);
    }
    let was_answered = delivered.reply.is_some();
    let mut reply = delivered.reply.unwrap_or_default();
    if is_for_notices {
        match &permission {
            Permission::Paused(problem) | Permission::PausedHere(problem) => {
                notice::add_pause(problem, &mut reply);
            }
            _ => notice::add(store, harness, was_answered, delivered.failure.as_ref(), &mut reply),
        }
    }
    if let Permission::PausedHere(problem) = &permission {
        let _ = health::note_failure(store, harness, FailureKind::Lost, problem, budget.began_at);
    }
    Ok(reply)
}

fn note_own_call(store: &StorePaths, payload: &Payload) -> Result<()> {
    // A harness that runs Claude Code's hooks may ignore the matcher, and send every call.
    let is_ours = payload.tool_name.as_deref().is_some_and(|name| name.starts_with(OWN_TOOLS));
    if !is_ours {
        return Ok(());
    }
    let Some(call) = &payload.tool_use_id else { return Ok(()) };
    let origin = CallOrigin { session: payload.session()?.into(), folder: payload.folder() };
    own_calls::note(store, call, &origin)
}

impl Budget {
    fn deadline(self) -> Timestamp {
        let millis = i64::try_from(self.timeout.as_millis()).unwrap_or(i64::MAX);
        Timestamp::from_millis(self.began_at.millis().saturating_add(millis))
    }
}
