//! The daemon's half of the hooks: what is injected at each moment of a session, and what is kept.

mod capture;
mod earlier_turns;
mod injection;
mod opening;
mod prompt;
mod replay;
mod saving;
mod session;
mod stop_check;

use std::time::Duration;

use waymark_protocol::{
    Caller, Error, ErrorCode, Result, Standing, Timestamp,
    capture::health::{self, CaptureHealth},
    ops::{
        Scope,
        hooks::{GetCaptureHealth, HookEvent, HookReply, Moment, PreviewRecall, RecallPreview},
    },
    record::{ToolStatus, Trigger},
};

pub(super) use self::replay::{save_waiting, start};
use self::{capture::Capture, injection::Injection, saving::Event, session::Session};
use super::{Operations, aside, engineering, issues};
use crate::{
    call::Call,
    store::{Filter, Namespace, Place},
};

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
    let call = &session::in_its_project(call, &event)?;
    let mut capture = Capture::new(call, &event, call.now())?;
    let mut reply = HookReply::default();
    {
        let session = Session::of(call, capture.session())?;
        // Held throughout, so that a hook that is registered twice injects once.
        let mut session = session.lock();
        session.follow(&event, &capture);
        match inject(call, &event, &capture, &mut session) {
            Ok(injection) => {
                capture.add_recall(&event, trigger(event.moment), &injection);
                reply.context = injection.text();
            }
            Err(error) if error.code == ErrorCode::IndexDamaged => return Err(error),
            Err(error) => tracing::warn!(code = ?error.code, "a hook's recall failed"),
        }
        if event.moment == Moment::Stop {
            reply.before_stopping = stop_check::request(call, &session.end_turn())?;
        }
    }
    let patience =
        event.deadline.map_or(aside::PATIENCE, |deadline| deadline.since(Timestamp::now()) / 8);
    let answer = capture.said().filter(|_| event.moment != Moment::Prompt);
    let summary = answer.and_then(|answer| engineering::turn_line(call, &answer.text));
    let summary = summary.filter(|_| capture.has_work(call));
    match capture.into_records(call).and_then(|records| Event { records }.save(call, patience)) {
        Ok(()) => reply.message = summary,
        Err(error) => reply.unsaved = Some(error),
    }
    Ok(reply)
}

/// What there is to save of an event whose hook has ended.
fn take_late(call: &Call, event: &HookEvent) -> Result<Event> {
    let call = &session::in_its_project(call, event)?;
    let mut capture = Capture::new(call, event, event.at.min(call.now()))?;
    Session::of(call, capture.session())?.lock().follow_late(event, &capture);
    capture.add_recall(event, trigger(event.moment), &Injection::default());
    Ok(Event { records: capture.into_records(call)? })
}

fn inject(
    call: &Call,
    event: &HookEvent,
    capture: &Capture,
    session: &mut Session,
) -> Result<Injection> {
    let mut injection = Injection::new(call.settings.visible_recall);
    if session.lacks_opening && (event.moment.opens_context() || event.moment == Moment::Prompt) {
        opening::add(call, session, &mut injection)?;
        session.lacks_opening = false;
    }
    if let Some(said) = capture.said().filter(|_| event.moment == Moment::Prompt) {
        prompt::add(call, session, &said.text, &mut injection)?;
    }
    if event.moment == Moment::Prompt {
        let block = engineering::prompt_context(call, injection.room())?;
        injection.append(block.filter(|block| session.is_news(block)));
    }
    let failed =
        event.tool.as_ref().filter(|tool| tool.status != ToolStatus::Success && !tool.is_ours());
    if let Some(tool) = failed.filter(|_| call.settings.proactive_recall) {
        prompt::add_known_errors(
            call,
            session,
            issues::known_errors(call, &tool.output)?,
            &mut injection,
        );
    }
    session.note_injected(&injection, call.now());
    Ok(injection)
}

/// The records of one standing that automatic recall may use: this project's and the global ones, in
/// exactly the caller's namespace.
fn in_reach(call: &Call, standing: Standing) -> Result<Filter> {
    Ok(Filter {
        standings: vec![standing],
        place: call.project.clone().map_or(Place::Global, Place::ProjectOrGlobal),
        namespace: Namespace::Exactly(call.namespace(&Scope::default())?),
        skip_quarantined: true,
        ..Filter::default()
    })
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
    let mut injection = Injection::new(call.settings.visible_recall);
    if let Some(said) = capture::as_prompt(&preview.prompt, call.now()) {
        prompt::add(&call, &Session::default(), &said.text, &mut injection)?;
    }
    injection.append(engineering::prompt_context(&call, injection.room())?);
    Ok(injection.into_preview())
}

fn capture_health(call: &Call, _: GetCaptureHealth) -> Result<CaptureHealth> {
    Ok(health::read(call.daemon.store.paths()))
}
