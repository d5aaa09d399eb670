//! Turns what was said into records, leaving out what the store has and what the person excluded.

use std::collections::{HashMap, HashSet};

use waymark_capture::{Turn, Turns};
use waymark_protocol::{
    RecordId, Result,
    ops::{
        admin::{PlaceSession, Placement, SessionFolder},
        imports::{CapturedTurn, ListCapturedTurns},
    },
    record::Work,
};

use super::{
    conversation::{Conversation, Fate, Location, Said},
    exclusions::Exclusions,
    forks::Forks,
};
use crate::{context::Context, import::sink::Sink};

/// A hook and a transcript each take their own reading of the clock.
const SAME_MOMENT_MILLIS: u64 = 2_000;

pub(super) struct Importer<'sink, 'import, 'context> {
    pub(super) sink: &'sink mut Sink<'import, 'context>,
    context: &'import Context,
    /// Those of the transcript that is being read.
    sessions: HashMap<String, Session>,
    /// Once the transcript has been in an excluded folder or session, all that follows is excluded.
    is_excluded: bool,
    exclusions: Exclusions<'import>,
    turns: Turns,
    forks: Forks,
    /// Forks whose parents may be still to come.
    waiting: Vec<Conversation>,
}

struct Session {
    /// The session's last folder, and how the daemon resolved it.
    placed: Option<(SessionFolder, Placement)>,
    /// Where it got its project.
    anchor: Option<SessionFolder>,
    /// The store's turns that no line has accounted for yet, by fingerprint.
    captured: HashMap<RecordId, Vec<CapturedTurn>>,
}

impl<'sink, 'import, 'context> Importer<'sink, 'import, 'context> {
    pub(super) fn new(sink: &'sink mut Sink<'import, 'context>) -> Result<Self> {
        let (import, context) = sink.target()?;
        let exclusions = Exclusions::new(context, import.is_dry_run())?;
        Ok(Self {
            sink,
            context,
            sessions: HashMap::new(),
            is_excluded: false,
            exclusions,
            turns: Turns::default(),
            forks: Forks::default(),
            waiting: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, mut conversation: Conversation) -> Result<()> {
        conversation.turn_ends();
        if let Some(reason) = conversation.left_out {
            self.sink.skip(reason, || conversation.name);
        } else if !conversation.parents.is_empty() {
            self.waiting.push(conversation);
        } else {
            self.import_all(conversation)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        while !self.waiting.is_empty() {
            let waiting: HashSet<&String> =
                self.waiting.iter().map(|fork| fork.session_of(&fork.location)).collect();
            let is_ready =
                |fork: &Conversation| fork.parents.iter().all(|id| !waiting.contains(id));
            let next = self.waiting.iter().position(is_ready);
            let fork = self.waiting.remove(next.unwrap_or(0));
            self.import_all(fork)?;
        }
        Ok(())
    }

    fn import_all(&mut self, mut conversation: Conversation) -> Result<()> {
        self.forks.mark_copies(&mut conversation, self.context)?;
        (self.sessions, self.turns) = Default::default();
        self.is_excluded = self.exclusions.cover(&conversation)?;
        conversation.said.iter().try_for_each(|said| self.import(said, &conversation))?;
        if self.is_excluded { self.exclusions.add(&conversation) } else { Ok(()) }
    }

    fn import(&mut self, said: &Said, conversation: &Conversation) -> Result<()> {
        let id = conversation.session_of(&said.location);
        let turn = Turn {
            harness: conversation.harness.name(),
            session: id,
            role: said.role,
            text: &said.text,
            at: said.at,
        };
        let context = self.context;
        let placement = self.session(id)?.place(context, id, &said.location)?;
        self.is_excluded |= placement.excluded;
        let is_excluded = self.is_excluded;
        if matches!(said.fate, Fate::RolledBack | Fate::Copied) {
            let is_copy = said.fate == Fate::Copied;
            let reason = if is_copy { "a copy of another session's turn" } else { "rolled back" };
            self.sink.skip(reason, || format!("session {id}"));
            return Ok(());
        }
        let session = self.session(id)?;
        let twins = match session.captured.is_empty() {
            true => None,
            false => turn.record().and_then(|first| session.captured.get_mut(&first.id)),
        };
        if said.fate == Fate::Commentary {
            let is_it = |twin: &mut CapturedTurn| {
                twin.at.millis().abs_diff(said.at.millis()) <= SAME_MOMENT_MILLIS
            };
            let stale = twins.and_then(|twins| twins.extract_if(.., is_it).next());
            self.sink.commentary.extend(stale.filter(|twin| !twin.deleted).map(|twin| twin.id));
            return Ok(());
        }
        let twin = twins.and_then(Vec::pop);
        // The record is made even if it is skipped, because the id of a later repeat counts it.
        let Some(mut entry) = self.sink.turn(&mut self.turns, turn) else { return Ok(()) };
        match twin {
            _ if is_excluded => self.sink.skip("excluded from capture", || format!("session {id}")),
            Some(twin) => {
                self.sink.skip(if twin.deleted { "deleted here" } else { "already here" }, || {
                    twin.id.into()
                })
            }
            None => {
                entry.record.meta.project = placement.project;
                entry.record.meta.work =
                    (said.work != Work::default()).then(|| said.work.clone().into());
                entry.record.tags.extend(placement.tags);
                self.sink.add(entry.said_in(Some(id.clone()), said.location.branch.clone()))?;
            }
        }
        Ok(())
    }

    fn session(&mut self, id: &str) -> Result<&mut Session> {
        let session = match self.sessions.remove(id) {
            Some(session) => session,
            None => {
                let mut captured = HashMap::<_, Vec<_>>::new();
                for turn in
                    self.context.call(&ListCapturedTurns { session_id: id.to_owned() })?.turns
                {
                    captured.entry(turn.fingerprint.clone()).or_default().push(turn);
                }
                Session { placed: None, anchor: None, captured }
            }
        };
        Ok(self.sessions.entry(id.to_owned()).or_insert(session))
    }
}

impl Session {
    /// Follows the session to where something was said.
    fn place(&mut self, context: &Context, id: &str, location: &Location) -> Result<Placement> {
        let now = SessionFolder {
            folder: location.folder.clone(),
            remote_url: location.remote_url.clone(),
            commit: location.commit.clone(),
            branch: location.branch.clone(),
        };
        if let Some((_, placement)) = self.placed.as_ref().filter(|(last, _)| *last == now) {
            return Ok(placement.clone());
        }
        let placement = context.call(&PlaceSession {
            session_id: id.to_owned(),
            now: now.clone(),
            before: self.anchor.clone(),
            workspace: location.folder_hash.as_ref().and_then(|hash| Some(hash.get(..12)?.into())),
        })?;
        if !placement.stays {
            self.anchor = Some(now.clone());
        }
        self.placed = Some((now, placement.clone()));
        Ok(placement)
    }
}
