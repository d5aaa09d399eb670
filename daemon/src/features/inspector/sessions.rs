//! The captured sessions.

use foldhash::HashMap;
use waymark_engine::store::Filter;
use waymark_protocol::{
    Result, Standing,
    ops::inspector::{BrowseSessions, SessionPage, SessionSummary},
    text,
};

use super::browse::place;
use crate::{
    call::Call,
    sessions::{self, Summary, recalls},
};

const PAGE: usize = 50;
const TITLE_CHARS: usize = 200;

pub(super) fn browse(call: &Call, list: BrowseSessions) -> Result<SessionPage> {
    call.read(|snapshot| {
        let filter = Filter {
            standings: vec![Standing::Captured, Standing::Activity],
            place: place(call, snapshot, list.project.as_deref())?,
            harness: list.agent.filter(|agent| !agent.trim().is_empty()),
            ..call.visible()?
        };
        let sessions = sessions::list(snapshot, &filter)?;
        let mut recalled: HashMap<String, usize> = HashMap::default();
        for recall in recalls::all(call, snapshot)? {
            let label = snapshot.doc(recall.doc).session;
            let session = snapshot.doc_table().label(label).unwrap_or_default().to_owned();
            *recalled.entry(session).or_default() += recall.memory_ids.len();
        }
        let summary = |session: &Summary| {
            let record = snapshot.record(session.first_prompt.unwrap_or(session.first))?;
            Ok(SessionSummary {
                id: session.id.clone().into(),
                title: session
                    .first_prompt
                    .is_some()
                    .then(|| text::preview(&record.text, TITLE_CHARS)),
                agent: record.harness().map(str::to_owned),
                project: record.project_name().map(str::to_owned),
                last_at: session.last_at,
                prompts: session.prompts,
                recalled: recalled.get(&session.id).copied().unwrap_or(0),
            })
        };
        let page = sessions.iter().skip(list.offset).take(list.limit.unwrap_or(PAGE));
        Ok(SessionPage {
            sessions: page.map(summary).collect::<Result<_>>()?,
            total: sessions.len(),
        })
    })
}
