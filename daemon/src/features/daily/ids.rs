//! From the start of an id to the whole of it.

use std::fmt::Display;

use waymark_engine::store::{Filter, Life};
use waymark_protocol::{
    Error, Result, Standing,
    ops::daily::{ResolveId, ResolvedId, SHORTEST_PREFIX},
    text,
};

use crate::{call::Call, history, project_files, records};

const CANDIDATES_NAMED: usize = 6;

pub(super) fn resolve(call: &Call, ResolveId { id }: ResolveId) -> Result<ResolvedId> {
    let id = cleaned(&id);
    if let Some(record) = call.read(|snapshot| snapshot.get(id))? {
        return Ok(ResolvedId { id: record.id, in_file: false });
    }
    if let Some(entry) = project_files::entry(call, id)? {
        return Ok(ResolvedId { id: entry.id, in_file: true });
    }
    if id.chars().count() < SHORTEST_PREFIX {
        return Err(records::unknown(id)
            .hint(format!("give at least {SHORTEST_PREFIX} of its first characters")));
    }
    let standings = [
        &Standing::RECALLABLE[..],
        &[Standing::Pending, Standing::Rejected, Standing::Activity, Standing::Unlisted],
    ];
    let filter = Filter { standings: standings.concat(), life: Life::Any, ..call.visible()? };
    let mut found = call.read(|snapshot| snapshot.ids_starting_with(id, &filter))?;
    let mut in_files = Vec::new();
    for entry in project_files::entries(call, &filter)? {
        if entry.record.id.starts_with(id) && !found.contains(&entry.record.id) {
            in_files.push(entry.record.id.clone());
            found.push(entry.record.id.clone());
        }
    }
    if let Some(all) = history::commits(call) {
        let named = all.places().filter(|place| all.get(*place).name.starts_with(id));
        found.extend(named.map(|place| all.record(place).id));
    }
    let id = the_only(id, found)?.ok_or_else(|| records::unknown(id))?;
    Ok(ResolvedId { in_file: in_files.contains(&id), id })
}

/// The id without the `…` that a list shortened it with.
pub(super) fn cleaned(id: &str) -> &str {
    id.trim().trim_end_matches('…')
}

/// The one id that was found to begin with `prefix`, if any. Several are an error.
pub(super) fn the_only<T: Display + Ord>(prefix: &str, mut found: Vec<T>) -> Result<Option<T>> {
    if found.len() <= 1 {
        return Ok(found.pop());
    }
    found.sort();
    let mut named: Vec<String> = found.iter().take(CANDIDATES_NAMED).map(T::to_string).collect();
    if found.len() > CANDIDATES_NAMED {
        named.push("…".into());
    }
    Err(Error::invalid(format!("{} ids begin with {}", found.len(), text::preview(prefix, 80)))
        .hint(format!("give more of it: {}", named.join(", "))))
}
