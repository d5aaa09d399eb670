//! The daemon's half of the hooks: what is injected at each moment of a session, and what is kept.

mod capture;
mod event;
mod live_session;
mod replay;
mod saving;
mod stop_check;

use std::time::Duration;

use waymark_capture::health;
use waymark_protocol::{
    Caller, Error, ErrorCode, Result, Timestamp,
    health::CaptureHealth,
    ops::hooks::{GetCaptureHealth, HookEvent, HookReply, Moment, PreviewRecall, RecallPreview},
    record::{Injected, ToolStatus, Trigger},
};

use self::{capture::Capture, event::Event, live_session::LiveSession};
use super::engineering;
use crate::{
    call::Call,
    context::{self, InContext, Occasion},
    gate::aside,
    operations::Operations,
};

pub(super) use self::replay::{save_waiting, start};

pub(super) fn register(operations: &mut Operations) {
    operations.add(hook_event);
    operations.add(preview_recall);
    operations.add(capture_health);
}

fn hook_event(call: &Call, event: HookEvent) -> Result<HookReply> {
    if event.deadline.is_some_and(|deadline| deadline <= Timestamp::now()) {
        // Nobody is waiting, so nothing may count as injected.
        return take_late(call, &event)?.save(call, Duration::ZERO).map(|()| HookReply::default());
    }
    let call = &live_session::in_its_project(call, &event)?;
    let mut capture = Capture::new(call, &event, call.now())?;
    let mut reply = HookReply::default();
    {
        let session = LiveSession::of(call, capture.session())?;
        // Held throughout, so that a hook that is registered twice injects once.
        let mut session = session.lock();
        session.follow(&event, &capture);
        match inject(call, &event, &capture, &mut session) {
            Ok((text, injected)) => {
                capture.add_recall(&event, trigger(event.moment), injected);
                reply.context = text;
            }
            Err(error) if error.code == ErrorCode::IndexDamaged => return Err(error),
            Err(error) => tracing::warn!(code = ?error.code, "a hook's recall failed"),
        }
        if event.moment == Moment::Stop {
            reply.before_stopping = stop_check::request(call, &session.end_turn())?;
        }
    }
    let timeout =
        event.deadline.map_or(aside::TIMEOUT, |deadline| deadline.since(Timestamp::now()) / 8);
    let summary = match capture.said() {
        Some(answer) if event.moment != Moment::Prompt && capture.has_work(call) => {
            engineering::turn_line(call, &answer.text)
        }
        _ => None,
    };
    match capture.into_records(call).and_then(|records| Event { records }.save(call, timeout)) {
        Ok(()) => reply.message = summary,
        Err(error) => reply.unsaved = Some(error),
    }
    Ok(reply)
}

/// What there is to save of an event whose hook has ended.
fn take_late(call: &Call, event: &HookEvent) -> Result<Event> {
    let call = &live_session::in_its_project(call, event)?;
    let mut capture = Capture::new(call, event, event.at.min(call.now()))?;
    LiveSession::of(call, capture.session())?.lock().follow_late(event, &capture);
    capture.add_recall(event, trigger(event.moment), Vec::new());
    Ok(Event { records: capture.into_records(call)? })
}

/// The text to hand over, and what to log of it.
fn inject(
    call: &Call,
    event: &HookEvent,
    capture: &Capture,
    session: &mut LiveSession,
) -> Result<(Option<String>, Vec<Injected>)> {
    let mut occasion = Occasion::default();
    if event.moment == Moment::Prompt {
        occasion.prompt = Some(capture.said().map_or("", |said| &said.text));
        engineering::scan_when_due(call)?;
    }
    occasion.is_opening =
        session.lacks_opening && (event.moment.opens_context() || occasion.prompt.is_some());
    let failed =
        event.tool.as_ref().filter(|tool| tool.status != ToolStatus::Success && !tool.is_ours());
    occasion.failure = failed.map(|tool| tool.output.as_str());
    let block = context::gather(call, occasion, &session.in_context)?;
    let (text, injected, given) = (block.text(), block.audit(), block.given());
    session.in_context.add(given);
    session.lacks_opening &= !occasion.is_opening;
    Ok((text, injected))
}

fn trigger(moment: Moment) -> Trigger {
    match moment {
        Moment::Start | Moment::Resume => Trigger::SessionStart,
        Moment::Compacted | Moment::Compacting => Trigger::Compaction,
        Moment::Tool => Trigger::ToolFailure,
        Moment::Prompt | Moment::Answer | Moment::Stop => Trigger::Prompt,
    }
}

fn preview_recall(call: &Call, preview: PreviewRecall) -> Result<RecallPreview> {
    let project = call.read(|snapshot| call.project_named(snapshot, preview.project.as_deref()))?;
    let mut caller: Caller = call.caller.clone();
    if project != call.project {
        // Citations are checked in the project's own folder.
        caller.folder =
            project.as_ref().and_then(|project| project.stamp.folder.clone()).map(Into::into);
    }
    if let Some(namespace) = preview.namespace.filter(|name| !name.trim().is_empty()) {
        caller.overrides.set("namespace", &namespace);
    }
    let mut call = Call::background(&call.daemon, caller)?;
    call.project = project;
    if preview.prompt.trim().is_empty() {
        return Err(
            Error::invalid("`prompt` must not be empty").hint("give it as you would type it")
        );
    }
    let said = capture::as_prompt(&preview.prompt, call.now()).unwrap_or_default();
    let occasion = Occasion { prompt: Some(&said.text), ..Occasion::default() };
    Ok(context::gather(&call, occasion, &InContext::default())?.into_preview())
}

fn capture_health(call: &Call, _: GetCaptureHealth) -> Result<CaptureHealth> {
    Ok(health::read(call.daemon.store.paths()))
}
