//! What a person's daily commands read.

mod ids;
mod saved;
mod sessions;
mod why;

use waymark_engine::store::{Filter, Place};
use waymark_protocol::{Result, ops::daily::Selection};

use crate::{call::Call, operations::Operations};

pub(super) fn register(operations: &mut Operations) {
    operations.add(ids::resolve);
    operations.add(saved::list);
    operations.add(saved::echoes);
    operations.add(sessions::list);
    operations.add(sessions::read);
    operations.add(why::explain);
}

fn filter(call: &Call, selection: &Selection) -> Result<Filter> {
    let place = match &call.project {
        Some(project) if !selection.all_projects => Place::Project(project.clone()),
        _ => Place::Anywhere,
    };
    Ok(Filter {
        place,
        created_from: selection.from,
        created_before: selection.before,
        ..call.filter(&selection.scope)?
    })
}

fn project_name(filter: &Filter) -> Option<String> {
    match &filter.place {
        Place::Project(project) | Place::ProjectOrGlobal(project) => {
            Some(project.stamp.name.clone())
        }
        Place::Anywhere | Place::Global => None,
    }
}
