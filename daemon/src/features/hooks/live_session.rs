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
    harness::DELEGATING_TOOL,
    ops::hooks::{HookEvent, Moment},
    record::Activity,
    tags,
};

use super::{capture::Capture, stop_check::TurnSoFar};
use crate::{
    call::Call,
    context::{InContext, Opening},
    sessions::{Role, Session, remedies::Failures},
};

const MAX_SESSIONS: usize = 256;
const MAX_SUBAGENTS: usize = 128;
/// More records than fit in a context.
const MAX_RESTORED: usize = 2_000;

#[derive(Default)]
pub(super) struct LiveSession {
    own: Agent,
    subagents: HashMap<String, Agent>,
    /// The subagent that is at work, where the harness does not mark its events.
    delegated: Option<String>,
    pub(super) has_answered: bool,
    turn: TurnSoFar,
    /// When the latest hook ran, by its own clock.
    last_event: Timestamp,
    /// The top of the checkout that gave it its project.
    root: Option<PathBuf>,
}

/// A session's own agent, or one of its subagents. What one is told, no other knows.
#[derive(Default)]
pub(super) struct Agent {
    pub(super) in_context: InContext,
    /// Present while the context lacks what it should start with.
    pub(super) opening: Option<Opening>,
    /// The turn's prompt and how many more reads may confirm a passage for it.
    pub(super) lead: Option<(String, usize)>,
    pub(super) failures: Failures,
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
        let sessions = call.daemon.state::<LiveSessions>();
        let tag = tags::session(id);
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
        if event.tool.as_ref().is_none_or(|tool| tool.name == DELEGATING_TOOL) {
            self.delegated = None;
        }
        match event.moment {
            Moment::Start | Moment::Compacted | Moment::Compacting => {
                self.own.in_context.begin_anew(capture.at());
                self.own.opening = Some(if event.moment == Moment::Start {
                    Opening::NewSession
                } else {
                    Opening::Again
                });
            }
            Moment::Resume => self.own.opening = Some(Opening::Again),
            Moment::SubagentStart => {
                self.delegated = event.subagent.is_none().then(|| event.at.to_string());
                self.agent(event).1.opening = Some(Opening::Subagent);
            }
            Moment::Prompt => self.turn = TurnSoFar::beginning(capture.at()),
            Moment::Answer | Moment::Stop => self.has_answered = true,
            Moment::Tool => {}
        }
        if let Some(record) = capture.happened() {
            self.turn.observe(record);
        }
    }

    /// The agent that an event is of, and its name if it is a subagent.
    pub(super) fn agent(&mut self, event: &HookEvent) -> (Option<String>, &mut Agent) {
        let Some(name) = event.subagent.clone().or_else(|| self.delegated.clone()) else {
            return (None, &mut self.own);
        };
        if self.subagents.len() >= MAX_SUBAGENTS && !self.subagents.contains_key(&name) {
            self.subagents.clear();
        }
        (Some(name.clone()), self.subagents.entry(name).or_default())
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
        let mut session = Self::default();
        session.own.in_context = InContext::of_session(
            id,
            latest.last().map_or(snapshot.now(), |first| first.created_at),
        );
        for record in latest.into_iter().rev() {
            if let Some(stamp) = &record.meta.project {
                session.root =
                    stamp.checkout.worktree.as_ref().or(stamp.folder.as_ref()).map(Into::into);
            }
            match (&record.activity, Role::of(&record)) {
                (Some(Activity::Recall(recall)), _) => {
                    let agent = match &recall.subagent {
                        Some(name) => session.subagents.entry(name.clone()).or_default(),
                        None => &mut session.own,
                    };
                    agent.in_context.replay(recall, record.created_at);
                }
                (_, Role::Answer) => {
                    (session.turn, session.has_answered) = (TurnSoFar::default(), true)
                }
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
