//! The list of projects, a project's page, and the registry table in the projects root.

use std::{cmp::Reverse, path::PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use waymark_engine::{
    project::{Owner, Project},
    store::Filter,
};
use waymark_project_files::{AGENTS, TextFile, markdown};
use waymark_protocol::{
    Error, Result,
    ops::{
        issues::Issue,
        notes::{
            GetProject, ListProjects, Note, ProjectList, ProjectPage, ProjectSummary,
            RegistryReport, Section, SyncRegistry,
        },
    },
    text,
};
use waymark_redact::redact;

use crate::{
    call::Call,
    project_files::{self, Site, Target, of_facet},
};

/// What would end a link or a table cell early.
const NOT_IN_LINK: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')').add(b'|').add(b'%');

pub(super) fn list(call: &Call, _: ListProjects) -> Result<ProjectList> {
    let sites = Site::all(call)?;
    let known = call.read(|snapshot| snapshot.projects())?;
    let mut open = of_facet::<Issue>(call, &call.visible()?)?;
    open.retain(|record| record.facet::<Issue>().is_some_and(|issue| !issue.is_resolved()));
    let owners: Vec<Owner> = open.iter().map(Owner::of).collect();

    let mut all: Vec<Project> = sites.iter().filter_map(|site| site.project.clone()).collect();
    let named_only = owners.iter().filter_map(|owner| known.of_owner(owner));
    for project in known.all().cloned().chain(named_only) {
        let is_visible = !call.caller.bound || call.is_own(&project);
        let is_same = |listed: &Project| {
            listed.stamp.id == project.stamp.id && !project.stamp.id.is_empty()
                || listed.stamp.name == project.stamp.name && project.stamp.id.is_empty()
        };
        if is_visible && !all.iter().any(is_same) {
            all.push(project);
        }
    }
    let summarise = |project: Project| {
        let site = sites.iter().find(|site| site.is_of(&project));
        let page = site.and_then(|site| site.folder.read(AGENTS).ok().flatten());
        ProjectSummary {
            summary: page.as_ref().and_then(summary),
            open_issues: owners.iter().filter(|owner| known.owns(&project, owner)).count(),
            keeps_files: site.is_some(),
            folder: site
                .map(|site| site.folder.root().to_path_buf())
                .or(project.stamp.folder.map(PathBuf::from)),
            name: project.stamp.name,
        }
    };
    let mut projects: Vec<_> = all.into_iter().map(summarise).collect();
    projects.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(ProjectList { projects })
}

pub(super) fn get(call: &Call, get: GetProject) -> Result<ProjectPage> {
    let target = Target::of(call, get.project.as_deref())?;
    let project = target.name().to_owned();
    if let Some(site) = &target.site
        && let Some(file) = site.folder.read(AGENTS)?
    {
        return Ok(ProjectPage {
            project,
            file: Some(site.folder.root().join(AGENTS)),
            text: redact(&file.text()).into_owned(),
        });
    }
    let mut notes =
        of_facet::<Note>(call, &Filter { skip_quarantined: true, ..target.own_filter(call)? })?;
    if notes.is_empty()
        && target.project.as_ref().is_some_and(|project| project.stamp.id.is_empty())
    {
        let known: Vec<String> =
            list(call, ListProjects {})?.projects.into_iter().map(|known| known.name).collect();
        if !known.contains(&project) {
            return Err(Error::not_found(format!("there is no project called {project}"))
                .hint(format!("the projects are: {}", known.join(", "))));
        }
    }
    notes.reverse();
    notes.sort_by_key(|record| Reverse(record.created_at));
    let mut page = TextFile::from(format!("# {project}\n").as_str());
    for section in Section::ALL {
        let own = notes.iter().filter(|record| record.facet() == Some(Note { section }));
        let bullets = own.map(|record| {
            format!("- {}: {}", record.created_at.date(), markdown::inline(&record.text))
        });
        markdown::add_items(&mut page, section.heading(), bullets.collect());
    }
    Ok(ProjectPage { project, file: None, text: page.text() })
}

pub(super) fn sync_registry(call: &Call, sync: SyncRegistry) -> Result<RegistryReport> {
    let root = Site::root(call).ok_or_else(|| {
        Error::invalid("there is no projects root to hold the registry")
            .hint("set projects_root in config.toml, or PROJECT_MEMORY_ROOT")
    })?;
    let names: Vec<String> = project_files::children(&root.folder)
        .iter()
        .filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned()))
        .collect();
    let applied = sync.apply.unwrap_or(true);
    let (rows, missing_rows) = root.folder.edit(AGENTS, |file| {
        let (end, rows) = registry(file).ok_or_else(|| {
            Error::not_found(format!(
                "{} has no registry",
                root.folder.root().join(AGENTS).display()
            ))
            .hint("add a table with the header | Project | Purpose | Stack | Status | Notes |")
        })?;
        let missing: Vec<String> =
            names.iter().filter(|name| !rows.contains(&cell(name))).cloned().collect();
        let row = |name: &String| {
            let page = root.folder.read(&format!("{name}/{AGENTS}")).ok().flatten();
            let purpose = page.as_ref().and_then(summary).unwrap_or_else(|| "?".into());
            format!(
                "| **{}** | {} | ? | ? | [{AGENTS}]({}/{AGENTS}) |",
                cell(name),
                cell(&purpose),
                utf8_percent_encode(name, NOT_IN_LINK)
            )
        };
        if applied {
            file.splice(end..end, missing.iter().map(row));
        }
        Ok((rows, missing))
    })?;
    let mut projects = list(call, ListProjects {})?.projects;
    projects.retain(|project| project.keeps_files);
    let stale_rows =
        rows.iter().filter(|row| names.iter().all(|name| cell(name) != **row)).cloned().collect();
    Ok(RegistryReport { applied, rows: rows.len(), missing_rows, stale_rows, projects })
}

/// The first table whose first column is `Project`: the index of the line after it, and its names.
fn registry(file: &TextFile) -> Option<(usize, Vec<String>)> {
    let lines = file.lines();
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let is_header = |line: &str| {
        is_row(line)
            && line
                .split('|')
                .nth(1)
                .is_some_and(|first| first.trim().eq_ignore_ascii_case("project"))
    };
    let (header, _) = markdown::prose(&lines).into_iter().find(|(_, line)| is_header(line))?;
    let rows: Vec<&str> = lines[header..].iter().copied().take_while(|line| is_row(line)).collect();
    let name = |row: &&str| {
        row.split('|')
            .find_map(|cell| cell.trim().strip_prefix("**")?.strip_suffix("**"))
            .map(str::to_owned)
    };
    Some((header + rows.len(), rows.iter().filter_map(name).collect()))
}

fn cell(text: &str) -> String {
    markdown::inline(text).replace('|', "&#124;")
}

fn summary(page: &TextFile) -> Option<String> {
    waymark_project_files::summary(page).map(|line| text::preview(&redact(&line), 300))
}
