//! How the person likes things done. An agent only heard it, so it waits for approval.

use waymark_protocol::{
    Error, Result,
    ops::{
        Scope,
        conclusions::RememberPreference,
        memory::{PreferenceScope, Proposed},
        notes::{Note, Section},
    },
};

use crate::{call::Call, gate::NewRecord, project_files, records::approval};

pub(super) fn remember(call: &Call, preference: RememberPreference) -> Result<Proposed> {
    let project = preference.project.filter(|name| !name.trim().is_empty());
    let is_global = match preference.scope {
        Some(scope) => scope == PreferenceScope::Global,
        None => project.is_none() && !call.caller.bound,
    };
    if !is_global && project.is_none() && call.project.is_none() {
        return Err(Error::invalid("the working folder is not a project")
            .hint("name one in `project`, or set `scope` to \"global\""));
    }
    let tag = if is_global { "global-preference" } else { "preference" };
    let scope = Scope { tags: Some(vec![tag.into()]), namespace: None };
    let proposed = call.write(|changes| {
        let mut record = changes.draft(NewRecord {
            text: preference.text,
            scope,
            project,
            ..NewRecord::default()
        })?;
        record.set_facet(&Note { section: Section::Preference })?;
        approval::propose(changes, record, None)
    })?;
    if let Proposed::Approved { record } | Proposed::AlreadyApproved { proposal: record, .. } =
        &proposed
    {
        project_files::mirror_preference(call, &record.id)?;
    }
    Ok(proposed)
}
