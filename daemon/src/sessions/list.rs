//! Which sessions there are, worked out without reading a record.

use std::cmp::Reverse;

use foldhash::HashMap;
use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{Result, Timestamp, tags};

pub(crate) struct Summary {
    /// The session's id, as it is spelled in its tag.
    pub(crate) id: String,
    pub(crate) first: DocNumber,
    pub(crate) first_prompt: Option<DocNumber>,
    pub(crate) last_at: Timestamp,
    pub(crate) prompts: usize,
    last: DocNumber,
}

/// The sessions that have records within `filter`, the one that was active last first.
pub(crate) fn list(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Vec<Summary>> {
    let mut numbers = snapshot.select(filter)?;
    let prompts =
        snapshot.select(&Filter { tags: vec![tags::ROLE_USER.into()], ..filter.clone() })?;
    let doc_table = snapshot.doc_table();
    let docs = snapshot.docs();
    numbers.sort_by_key(|number| docs[*number as usize].created);
    let mut sessions: HashMap<&str, Summary> = HashMap::default();
    for number in numbers {
        let doc = &docs[number as usize];
        let Some(id) = doc_table.label(doc.session) else { continue };
        let at = Timestamp::from_millis(doc.created);
        let session = sessions.entry(id).or_insert_with(|| Summary {
            id: id.to_owned(),
            first: number,
            first_prompt: None,
            last_at: at,
            prompts: 0,
            last: number,
        });
        session.last_at = at;
        session.last = number;
        if prompts.binary_search(&number).is_ok() {
            session.prompts += 1;
            session.first_prompt.get_or_insert(number);
        }
    }
    let mut sessions: Vec<Summary> = sessions.into_values().collect();
    sessions.sort_unstable_by_key(|session| Reverse((session.last_at, session.last)));
    Ok(sessions)
}
