//! The sessions of some days, and one in full.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{
    Error, Record, Result, Standing, Timestamp,
    ops::daily::{
        Latest, ListSessions, ListedSession, Message, ReadSession, SHORTEST_PREFIX, SessionHeading,
        SessionList, SessionTurn, WholeSession,
    },
    record::{Activity, Work},
    text,
};

use super::ids;
use crate::{
    call::Call,
    sessions::{self, Role, Session, Summary, Turn, work},
};

const TITLE_CHARS: usize = 200;
const SHORT_ID_CHARS: usize = 8;
/// An id of at most this length is likely a name, and is not cut.
const NAME_CHARS: usize = 16;

/// Every session that the caller can read.
pub(super) struct Known(Vec<Summary>);

impl Known {
    pub(super) fn load(call: &Call, snapshot: &Snapshot<'_>) -> Result<Self> {
        let said = Filter { standings: vec![Standing::Captured], ..call.visible()? };
        sessions::list(snapshot, &said).map(Self)
    }

    /// The heading of the session that `turn` is from.
    pub(super) fn heading(&self, turn: &Record) -> SessionHeading {
        let id = sessions::id_of(turn).unwrap_or_default();
        SessionHeading {
            id: id.into(),
            short_id: self.short_id(id).to_owned(),
            agent: turn.harness().unwrap_or(&turn.source).to_owned(),
            project: turn.project_name().map(str::to_owned),
            branch: turn.meta.origin.as_ref().and_then(|origin| origin.branch.clone()),
        }
    }

    /// Some harnesses begin an id with the time, so sessions of one minute start alike.
    fn short_id<'a>(&self, id: &'a str) -> &'a str {
        if id.chars().count() <= NAME_CHARS {
            return id;
        }
        let shared = |other: &Summary| {
            id.chars().zip(other.id.chars()).take_while(|(one, other)| one == other).count()
        };
        let longest = self.0.iter().filter(|other| other.id != id).map(shared).max();
        text::first_chars(id, SHORT_ID_CHARS.max(longest.unwrap_or(0) + 1))
    }

    fn named(&self, given: &str) -> Result<&Summary> {
        let given = ids::cleaned(given).to_lowercase();
        let with_id = |id: &str| self.0.iter().find(|session| session.id == id);
        let mut found = with_id(&given);
        if found.is_none() && given.chars().count() >= SHORTEST_PREFIX {
            let all = self.0.iter().map(|session| session.id.as_str());
            let alike = all.filter(|id| id.starts_with(&given)).collect();
            found = ids::the_only(&given, alike)?.and_then(with_id);
        }
        found.ok_or_else(|| {
            Error::not_found(format!("no session has the id {}", text::preview(&given, 80)))
                .hint("`waymark sessions --all` lists them")
        })
    }
}

pub(super) fn list(call: &Call, list: ListSessions) -> Result<SessionList> {
    let filter =
        Filter { standings: vec![Standing::Captured], ..super::filter(call, &list.selection)? };
    call.read(|snapshot| {
        let known = Known::load(call, snapshot)?;
        let found = sessions::list(snapshot, &filter)?;
        let listed = |session: &Summary| {
            let opening = snapshot.record(session.first_prompt.unwrap_or(session.first))?;
            Ok(ListedSession {
                session: known.heading(&opening),
                title: text::preview(&opening.text, TITLE_CHARS),
                first_at: Timestamp::from_millis(snapshot.doc(session.first).created),
                last_at: session.last_at,
                prompts: session.prompts,
            })
        };
        let items = found.iter().take(list.limit).map(listed).collect::<Result<_>>()?;
        let sessions = Latest { items, total: found.len() };
        Ok(SessionList { project: super::project_name(&filter), sessions })
    })
}

pub(super) fn read(call: &Call, ReadSession { id }: ReadSession) -> Result<WholeSession> {
    call.read(|snapshot| {
        let known = Known::load(call, snapshot)?;
        let summary = known.named(&id)?;
        let session = Session::load(snapshot, &summary.id, &call.visible()?)?;
        Ok(WholeSession {
            session: known.heading(&snapshot.record(summary.first)?),
            turns: session.turns().map(whole_turn).collect::<Result<_>>()?,
        })
    })
}

fn whole_turn(turn: Turn<'_>) -> Result<SessionTurn> {
    let mut whole = SessionTurn {
        prompt: None,
        recalled: Vec::new(),
        tool_calls: 0,
        work: Work::default(),
        answer: None,
    };
    for record in turn.all_records() {
        let record = record?;
        match (Role::of(&record), &record.activity) {
            (Role::Prompt, _) => whole.prompt = Some(message(&record)),
            (Role::Answer, _) => whole.answer = Some(message(&record)),
            (_, Some(Activity::Recall(recall))) => whole.recalled.extend(recall.memory_ids.clone()),
            (_, Some(Activity::Tool(_))) => whole.tool_calls += 1,
            _ => {}
        }
        work::add(&mut whole.work, record);
    }
    Ok(whole)
}

pub(super) fn message(turn: &Record) -> Message {
    Message { id: turn.id.clone(), at: turn.created_at, text: turn.text.clone() }
}
