//! The daemon's half of the hooks: what is injected at each moment of a session, and what is kept.

mod capture;
mod event;
mod injection;
mod live_session;
pub(super) mod preview;
mod replay;
mod saving;
mod stop_check;

use std::time::{Duration, Instant};

use waymark_capture::health;
use waymark_protocol::{
    ErrorCode, Record, Result, Timestamp,
    health::CaptureHealth,
    ops::hooks::{GetCaptureHealth, HookEvent, HookReply, Moment},
};

use self::{capture::Capture, event::Event, live_session::LiveSession};
use super::engineering;
use crate::{
    asking,
    call::Call,
    gate::aside,
    history,
    operations::Operations,
    records::{self, corrections},
};

pub(super) use self::replay::{save_waiting, start};

pub(super) fn register(operations: &mut Operations) {
    operations.add(hook_event);
    operations.add(preview::preview_recall);
    operations.add(capture_health);
}

fn hook_event(call: &Call, event: HookEvent) -> Result<HookReply> {
    if is_too_late(&event) {
        // Nobody is waiting, so nothing may count as injected.
        return take_late(call, &event)?.save(call, Duration::ZERO).map(|()| HookReply::default());
    }
    let mut call = live_session::in_its_project(call, &event)?;
    if let Some(deadline) = event.deadline {
        call.patience = Instant::now() + deadline.since(Timestamp::now()) / 4;
    }
    let call = &call;
    let mut capture = Capture::new(call, &event, call.now())?;
    note(call, &event, &capture);
    let mut reply = HookReply::default();
    {
        let session = LiveSession::of(call, capture.session())?;
        // Held throughout, so that a hook that is registered twice injects once.
        let mut session = session.lock();
        session.follow(&event, &capture);
        if let Some(tool) = &event.tool {
            capture.add_remedies(call, session.agent(&event).1.failures.observe(tool))?;
        }
        match injection::inject(call, &event, &mut capture, &mut session) {
            Ok(told) => reply = told,
            Err(error) if error.code == ErrorCode::IndexDamaged => return Err(error),
            Err(error) => tracing::warn!(code = ?error.code, "a hook's recall failed"),
        }
        if event.moment == Moment::Stop {
            reply.before_stopping = stop_check::request(call, &session.end_turn())?;
        }
    }
    let timeout =
        event.deadline.map_or(aside::TIMEOUT, |deadline| deadline.since(Timestamp::now()) / 8);
    let (mut prompt, mut summary) = (None, None);
    if let Some(said) = capture.said()
        && capture.has_work(call)
    {
        match event.moment {
            Moment::Prompt => prompt = Some(said.clone()),
            _ => summary = engineering::turn_line(call, &said.text),
        }
    }
    match capture.into_records(call).and_then(|records| Event { records }.save(call, timeout)) {
        Ok(()) => reply.message = reply.message.or(summary),
        Err(error) => reply.unsaved = Some(error),
    }
    if let Some(Err(error)) = prompt.map(|prompt| renew_corrections(call, &prompt, timeout)) {
        tracing::warn!(code = ?error.code, "cannot renew a correction");
    }
    Ok(reply)
}

/// Whether the hook has stopped waiting for the reply.
fn is_too_late(event: &HookEvent) -> bool {
    event.deadline.is_some_and(|deadline| deadline <= Timestamp::now())
}

/// Tells the rest of the daemon what the session is at.
fn note(call: &Call, event: &HookEvent, capture: &Capture) {
    match event.moment {
        Moment::Prompt => {
            asking::note_event(call, Some(capture.said().map_or("", |said| &said.text)))
        }
        Moment::Tool => asking::note_event(call, None),
        Moment::Answer | Moment::Stop => drop(asking::close(call)),
        _ => {}
    }
    // Of all tools, only a shell can make a commit.
    if event.tool.as_ref().is_none_or(|tool| !tool.command.is_empty()) {
        history::follow(call);
    }
}

/// A correction that the person repeats counts from then on.
fn renew_corrections(call: &Call, prompt: &Record, timeout: Duration) -> Result<()> {
    for correction in call.read(|snapshot| corrections::waiting(call, snapshot))? {
        let Some(said) = correction.repeated_in(prompt) else { continue };
        aside::write(call, timeout, move |changes| {
            let mut proposal = records::existing(changes, &correction.proposal)?;
            proposal.meta.said = Some(Box::new(said));
            changes.put(proposal).map(drop)
        })?;
    }
    Ok(())
}

/// What there is to save of an event whose hook has ended.
fn take_late(call: &Call, event: &HookEvent) -> Result<Event> {
    let call = &live_session::in_its_project(call, event)?;
    let mut capture = Capture::new(call, event, event.at.min(call.now()))?;
    LiveSession::of(call, capture.session())?.lock().follow_late(event, &capture);
    capture.add_recall(event, None, Vec::new());
    Ok(Event { records: capture.into_records(call)? })
}

fn capture_health(call: &Call, _: GetCaptureHealth) -> Result<CaptureHealth> {
    Ok(health::read(call.daemon.store.paths()))
}
