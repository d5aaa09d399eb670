//! What a session's agent has in its context already, and how its current turn has gone.
//!
//! This lives in memory. A daemon that meets a session for the first time reads it back from what
//! was captured, so a restart repeats nothing.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Instant};

use parking_lot::Mutex;
use waymark_protocol::{
    Record, Result, Standing, Timestamp,
    ops::hooks::{HookEvent, Moment},
    record::{Activity, Trigger},
    tags,
};
use xxhash_rust::xxh3::xxh3_64;

use super::{capture::Capture, injection::Injection, stop_check::TurnSoFar};
use crate::{
    call::Call,
    project::Checkout,
    store::{Filter, Snapshot},
};

const MAX_SESSIONS: usize = 256;
/// More records than fit in a context.
const MAX_RESTORED: usize = 2_000;

#[derive(Default)]
pub(super) struct Session {
    tag: String,
    /// When each record was injected.
    injected: HashMap<String, Timestamp>,
    /// When the context last began anew. The session's turns since then are in it.
    context_began: Timestamp,
    /// Whether the context still lacks what a session starts with.
    pub(super) lacks_opening: bool,
    /// The hash of the engineering context that it was last given.
    engineering: Option<u64>,
    turn: TurnSoFar,
    /// When the latest hook ran, by its own clock.
    last_event: Timestamp,
    /// The top of the checkout that gave it its project.
    root: Option<PathBuf>,
}

type Shared = Arc<Mutex<Session>>;

/// By tag, with the time of the last use.
#[derive(Default)]
struct Sessions(Mutex<HashMap<String, (Instant, Shared)>>);

/// The call as its session makes it: a step into a scratch folder does not leave the project.
pub(super) fn in_its_project(call: &Call, event: &HookEvent) -> Result<Call> {
    let mut call = call.clone();
    let Some(id) = &call.caller.session else { return Ok(call) };
    let session = Session::of(&call, id)?;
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

impl Session {
    pub(super) fn of(call: &Call, id: &str) -> Result<Shared> {
        let (sessions, tag) = (call.daemon.state::<Sessions>(), tags::session(id));
        if let Some((used, session)) = sessions.0.lock().get_mut(&tag) {
            *used = Instant::now();
            return Ok(Arc::clone(session));
        }
        let restored = call.read(|snapshot| Self::restore(snapshot, &tag))?;
        let mut sessions = sessions.0.lock();
        if sessions.len() >= MAX_SESSIONS {
            let oldest = sessions.values().map(|(used, _)| *used).min();
            sessions.retain(|_, (used, _)| Some(*used) != oldest);
        }
        let (_, session) =
            sessions.entry(tag).or_insert((Instant::now(), Arc::new(restored.into())));
        Ok(Arc::clone(session))
    }

    /// Whether the agent can see this state of the record without our help.
    pub(super) fn has_seen(&self, record: &Record) -> bool {
        self.injected.get(&record.id).is_some_and(|at| *at >= record.updated_at)
            || self.has_said(record)
    }

    /// Whether the record is a turn of this session that is still in its context.
    pub(super) fn has_said(&self, record: &Record) -> bool {
        record.standing() == Standing::Captured
            && record.has_tag(&self.tag)
            && record.created_at >= self.context_began
    }

    pub(super) fn follow(&mut self, event: &HookEvent, capture: &Capture) {
        self.last_event = event.at;
        match event.moment {
            Moment::Start | Moment::Compacted | Moment::Compacting => {
                self.injected.clear();
                self.engineering = None;
                (self.context_began, self.lacks_opening) = (capture.at(), true);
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

    pub(super) fn note_injected(&mut self, injection: &Injection, now: Timestamp) {
        // A record from another machine may be dated ahead of this one's clock.
        let noted =
            injection.records().map(|record| (record.id.clone(), now.max(record.updated_at)));
        self.injected.extend(noted);
    }

    /// Whether this engineering context differs from the last, which it then becomes.
    pub(super) fn is_news(&mut self, engineering: &str) -> bool {
        let hash = xxh3_64(engineering.as_bytes());
        self.engineering.replace(hash) != Some(hash)
    }

    pub(super) fn end_turn(&mut self) -> TurnSoFar {
        std::mem::take(&mut self.turn)
    }

    fn restore(snapshot: &Snapshot<'_>, tag: &str) -> Result<Self> {
        let filter = Filter {
            standings: vec![Standing::Captured, Standing::Activity],
            tags: vec![tag.to_owned()],
            ..Filter::default()
        };
        let mut session = Self { tag: tag.to_owned(), ..Self::default() };
        for number in snapshot.newest(&filter, MAX_RESTORED)?.into_iter().rev() {
            let record = snapshot.record(number)?;
            if let Some(stamp) = &record.meta.project {
                session.root =
                    stamp.checkout.worktree.as_ref().or(stamp.folder.as_ref()).map(Into::into);
            }
            if let Some(Activity::Recall(recall)) = &record.activity {
                if recall.trigger == Some(Trigger::Compaction) {
                    session.injected.clear();
                    session.context_began = record.created_at;
                }
                let injected =
                    recall.injected.iter().map(|item| (item.id.clone(), record.created_at));
                session.injected.extend(injected);
            } else if record.has_tag(tags::ROLE_ASSISTANT) {
                session.end_turn();
            } else {
                if record.has_tag(tags::ROLE_USER) {
                    session.turn = TurnSoFar::beginning(record.created_at);
                }
                session.turn.observe(&record);
            }
        }
        Ok(session)
    }
}
