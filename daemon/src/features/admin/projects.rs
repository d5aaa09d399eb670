//! A person's corrections to which folders are one project.

use waymark_protocol::{
    Error, Result, ids,
    ops::admin::{LinkProject, ProjectChanged, SplitProject},
    record::{ProjectRule, ProjectStamp},
    tags,
};

use crate::{
    call::Call,
    gate::{Changes, NewRecord},
};

pub(super) fn link(call: &Call, link: LinkProject) -> Result<ProjectChanged> {
    let (checkout, own) = call.in_project()?;
    call.write(|changes| {
        // The other project often has the same name as this one, so this one is not a candidate.
        let projects = changes.projects()?;
        let others: Vec<_> = projects
            .all()
            .filter(|p| p.stamp.name == tags::slug(&link.to) && p.stamp.id != own.stamp.id)
            .collect();
        let other = match others[..] {
            [only] => Some(only.clone()),
            _ => call.project_named(changes, Some(&link.to))?,
        };
        let other = other.filter(|other| !other.stamp.id.is_empty()).ok_or_else(|| {
            Error::not_found(format!("there is no project called {}", link.to))
                .hint("give the path of its folder")
        })?;
        if other.stamp.id != own.stamp.id {
            let text = format!("The project {} is part of {}.", own.stamp.name, other.stamp.name);
            save(
                changes,
                text,
                &ProjectRule::Link { from: own.stamp.id.clone(), into: other.stamp },
            )?;
        }
        Ok(ProjectChanged { project: changes.projects()?.of_checkout(checkout).stamp })
    })
}

pub(super) fn split(call: &Call, split: SplitProject) -> Result<ProjectChanged> {
    let (checkout, own) = call.in_project()?;
    let name = split
        .name
        .as_deref()
        .map(tags::slug)
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| checkout.name());
    let id = ids::random_hex(8)?;
    call.write(|changes| {
        let text = format!("{} is a project of its own, {name}.", checkout.main.display());
        save(
            changes,
            text,
            &ProjectRule::Split {
                project: ProjectStamp { id: id.into(), name, ..own.stamp.clone() },
            },
        )?;
        Ok(ProjectChanged { project: changes.projects()?.of_checkout(checkout).stamp })
    })
}

fn save(changes: &mut Changes<'_, '_>, text: String, rule: &ProjectRule) -> Result<()> {
    let mut record = changes.draft(NewRecord { text, ..NewRecord::default() })?;
    record.set_facet(rule)?;
    changes.put(record).map(drop)
}
