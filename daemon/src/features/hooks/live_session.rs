//! What a session's agent has in its context already, and how its current turn has gone.
//!
//! This lives in memory. A daemon that meets a session for the first time reads it back from what
//! was captured, so a restart repeats nothing.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Instant};

use parking_lot::Mutex;
use waymark_engine::{
    project::Checkout,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Record, Result, Timestamp,
    ops::hooks::{HookEvent, Moment},
    record::Activity,
    tags,
};

use super::{capture::Capture, stop_check::TurnSoFar};
use crate::{
    call::Call,
    context::InContext,
    sessions::{Role, Session},
};

const MAX_SESSIONS: usize = 256;
/// More records than fit in a context.
const MAX_RESTORED: usize = 2_000;

#[derive(Default)]
pub(super) struct LiveSession {
    pub(super) in_context: InContext,
    /// Whether the context still lacks what a session starts with.
    pub(super) lacks_opening: bool,
    turn: TurnSoFar,
    /// When the latest hook ran, by its own clock.
    last_event: Timestamp,
    /// The top of the checkout that gave it its project.
    root: Option<PathBuf>,
}

type Shared = Arc<Mutex<LiveSession>>;

/// By tag, with the time of the last use.
#[derive(Default)]
struct LiveSessions(Mutex<HashMap<String, (Instant, Shared)>>);

/// The call as its session makes it: a step into a scratch folder does not leave the project.
pub(super) fn in_its_project(call: &Call, event: &HookEvent) -> Result<Call> {
    let mut call = call.clone();
    let Some(id) = &call.caller.session else { return Ok(call) };
    let session = LiveSession::of(&call, id)?;
    let mut session = session.lock();
    let is_step = |root: &&PathBuf| {
        !matches!(event.moment, Moment::Start | Moment::Resume)
            && call.checkout.as_ref().is_none_or(|here| here.root != **root)
    };
    if let Some(before) =
        session.root.as_ref().filter(is_step).and_then(|root| Checkout::find(root))
    {
        let projects = call.read(|snapshot| snapshot.projects())?;
        if projects.keeps_session(&before, call.checkout.as_ref()) {
            call.project = Some(projects.of_checkout(&before));
            call.checkout = Some(before);
        }
    }
    session.root = call.checkout.as_ref().map(|checkout| checkout.root.clone());
    Ok(call)
}

impl LiveSession {
    pub(super) fn of(call: &Call, id: &str) -> Result<Shared> {
        let (sessions, tag) = (call.daemon.state::<LiveSessions>(), tags::session(id));
        if let Some((used, session)) = sessions.0.lock().get_mut(&tag) {
            *used = Instant::now();
            return Ok(Arc::clone(session));
        }
        let restored = call.read(|snapshot| Self::restore(snapshot, id))?;
        let mut sessions = sessions.0.lock();
        if sessions.len() >= MAX_SESSIONS {
            let oldest = sessions.values().map(|(used, _)| *used).min();
            sessions.retain(|_, (used, _)| Some(*used) != oldest);
        }
        let (_, session) =
            sessions.entry(tag).or_insert((Instant::now(), Arc::new(restored.into())));
        Ok(Arc::clone(session))
    }

    pub(super) fn follow(&mut self, event: &HookEvent, capture: &Capture) {
        self.last_event = event.at;
        match event.moment {
            Moment::Start | Moment::Compacted | Moment::Compacting => {
                self.in_context.begin_anew(capture.at());
                self.lacks_opening = true;
            }
            Moment::Resume => self.lacks_opening = true,
            Moment::Prompt => self.turn = TurnSoFar::beginning(capture.at()),
            Moment::Tool | Moment::Answer | Moment::Stop => {}
        }
        if let Some(record) = capture.happened() {
            self.turn.observe(record);
        }
    }

    /// An event that comes out of the spool after its successors says nothing about the present.
    pub(super) fn follow_late(&mut self, event: &HookEvent, capture: &Capture) {
        if event.at >= self.last_event {
            self.follow(event, capture);
        }
    }

    pub(super) fn end_turn(&mut self) -> TurnSoFar {
        std::mem::take(&mut self.turn)
    }

    fn restore(snapshot: &Snapshot<'_>, id: &str) -> Result<Self> {
        let captured = Session::load(snapshot, id, &Filter::default())?;
        let latest: Vec<Record> =
            captured.records().rev().take(MAX_RESTORED).collect::<Result<_>>()?;
        let mut session = Self { in_context: InContext::of_session(id), ..Self::default() };
        for record in latest.into_iter().rev() {
            if let Some(stamp) = &record.meta.project {
                session.root =
                    stamp.checkout.worktree.as_ref().or(stamp.folder.as_ref()).map(Into::into);
            }
            match (&record.activity, Role::of(&record)) {
                (Some(Activity::Recall(recall)), _) => {
                    session.in_context.replay(recall, record.created_at)
                }
                (_, Role::Answer) => session.turn = TurnSoFar::default(),
                (_, Role::Prompt) => {
                    session.turn = TurnSoFar::beginning(record.created_at);
                    session.turn.observe(&record);
                }
                (_, Role::Activity) => session.turn.observe(&record),
            }
        }
        Ok(session)
    }
}
