//! The captured sessions.

use foldhash::{HashMap, HashSet};
use waymark_engine::{
    recall::Match,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Result, Standing,
    ops::inspector::{BrowseSessions, SessionPage, SessionSummary},
    tags, text,
};

use super::browse;
use crate::{
    call::Call,
    find::{Find, Matching},
    sessions::{self, Summary, recalls},
};

const PAGE: usize = 50;
const TITLE_CHARS: usize = 200;

pub(super) fn browse(call: &Call, list: BrowseSessions) -> Result<SessionPage> {
    call.read(|snapshot| {
        let filter = Filter {
            standings: vec![Standing::Captured, Standing::Activity],
            place: browse::place(call, snapshot, list.project.as_deref())?,
            harness: list.agent.filter(|agent| !agent.trim().is_empty()),
            ..call.visible()?
        };
        let mut sessions = sessions::list(snapshot, &filter)?;
        let in_time =
            Filter { created_from: list.active_from, created_before: list.active_before, ..filter };
        if list.active_from.or(list.active_before).is_some() {
            let active = sessions::list(snapshot, &in_time)?;
            let active: HashSet<_> = active.iter().map(|session| &session.id).collect();
            sessions.retain(|session| active.contains(&session.id));
        }
        let found = matching(call, snapshot, sessions, list.query.trim(), in_time)?;

        let mut recalled: HashMap<String, usize> = HashMap::default();
        for recall in recalls::all(call, snapshot)? {
            let label = snapshot.doc(recall.doc).session;
            let session = snapshot.doc_table().label(label).unwrap_or_default().to_owned();
            *recalled.entry(session).or_default() += recall.items;
        }
        let summary = |(session, turn): (Summary, Option<Match>)| {
            let record = snapshot.record(session.first_prompt.unwrap_or(session.first))?;
            Ok(SessionSummary {
                title: session.first_prompt.map(|_| text::preview(&record.text, TITLE_CHARS)),
                agent: record.harness().map(str::to_owned),
                project: record.project_name().map(str::to_owned),
                last_at: session.last_at,
                prompts: session.prompts,
                recalled: recalled.get(&session.id).copied().unwrap_or(0),
                matched: turn.map(|turn| browse::matched(call, turn)),
                id: session.id.into(),
            })
        };
        let total = found.len();
        let page = found.into_iter().skip(list.offset).take(list.limit.unwrap_or(PAGE));
        Ok(SessionPage { sessions: page.map(summary).collect::<Result<_>>()?, total })
    })
}

/// The session that the query names, or those that match it, each with its best turn, the best first.
fn matching(
    call: &Call,
    snapshot: &Snapshot<'_>,
    sessions: Vec<Summary>,
    query: &str,
    within: Filter,
) -> Result<Vec<(Summary, Option<Match>)>> {
    if query.is_empty() {
        return Ok(sessions.into_iter().map(|session| (session, None)).collect());
    }
    let mut by_id: HashMap<_, _> = sessions.into_iter().map(|own| (own.id.clone(), own)).collect();
    if let Some(named) =
        tags::session(query).strip_prefix(tags::SESSION).and_then(|id| by_id.remove(id))
    {
        return Ok(vec![(named, None)]);
    }
    let turns = Find::new(call, Filter { standings: vec![Standing::Captured], ..within })?;
    let query = browse::completed(snapshot, query)?;
    let matches = turns.by_text(&query, Matching::Any, browse::DEEPEST_MATCH)?;
    let with_session =
        |turn: Match| Some((by_id.remove(sessions::id_of(&turn.record)?)?, Some(turn)));
    Ok(matches.into_iter().filter_map(with_session).collect())
}
