//! Turns the entries of one project file into records.

use std::{path::PathBuf, sync::Arc};

use foldhash::HashSet;
use waymark_engine::{
    project::Project,
    store::{FileStamp, Unlogged},
};
use waymark_project_files::{AGENTS, INITIATIVES, ISSUE_LOG, InitiativeState, IssueLine, TextFile};
use waymark_protocol::{
    Record, Result, Timestamp, ids,
    ops::notes::{Initiative, Note, Section},
    record::FacetData,
    tags,
};

use super::{Site, cache};
use crate::{
    call::Call,
    screening::{self, Redaction},
};

#[derive(Clone, Default)]
pub(super) struct Parsed {
    pub(super) entries: Vec<Arc<Unlogged>>,
    /// What in the file could not be read.
    pub(super) fault: Option<String>,
}

/// All that a file's records depend on, besides its content.
#[derive(PartialEq, Eq, Hash)]
struct FileKey {
    path: PathBuf,
    name: String,
    project: String,
    namespace: Option<String>,
}

pub(super) fn of_file(
    call: &Call,
    site: &Site,
    name: &str,
    namespace: Option<&str>,
) -> Result<Parsed> {
    let path = site.folder.resolve(name)?;
    let Some(stamp) = FileStamp::of(&path) else { return Ok(Parsed::default()) };
    let key = FileKey {
        path,
        name: name.into(),
        project: site.id().into(),
        namespace: namespace.map(str::to_owned),
    };
    cache::get_or_read(call, key, stamp, |key| {
        let modified = Timestamp::of_file(&key.path).unwrap_or(call.now());
        let file = site.folder.read(name)?.unwrap_or_default();
        let (mut records, fault) = parse(site, name, &file, modified)?;
        let mut seen = HashSet::default();
        records.retain(|record| seen.insert(record.id.clone()));
        for record in &mut records {
            record.tags.extend(namespace.map(|name| format!("{}{name}", tags::NAMESPACE)));
        }
        Ok(Parsed {
            entries: records.into_iter().map(Unlogged::new).map(Arc::new).collect(),
            fault,
        })
    })
}

fn parse(
    site: &Site,
    name: &str,
    file: &TextFile,
    modified: Timestamp,
) -> Result<(Vec<Record>, Option<String>)> {
    let mut fault = None;
    let records: Result<Vec<Record>> = match name {
        AGENTS => waymark_project_files::bullets(file)
            .iter()
            .map(|bullet| {
                // The file's time is that of the last checkout, and says nothing about one bullet.
                let day = bullet.date.unwrap_or(Timestamp::UNKNOWN);
                note_record(site, bullet.section, &bullet.text, day)
            })
            .collect(),
        ISSUE_LOG => {
            let issues = waymark_project_files::issue_lines(file);
            fault = waymark_project_files::issue_log_fault(file, &issues);
            issues.iter().map(|line| issue_record(site, line)).collect()
        }
        page => {
            let slug = page
                .strip_prefix(INITIATIVES)
                .and_then(|rest| rest.strip_prefix('/')?.strip_suffix(".md"));
            slug.map(|slug| initiative_record(site, slug, file, modified)).into_iter().collect()
        }
    };
    Ok((records?, fault))
}

pub(crate) fn note_id(site: &Site, section: Section, text: &str) -> String {
    format!("note-{}", &ids::derived_id([site.id(), section.name(), text])[..12])
}

pub(crate) fn note_record(
    site: &Site,
    section: Section,
    text: &str,
    day: Timestamp,
) -> Result<Record> {
    let record = Record {
        id: note_id(site, section, text).into(),
        text: text.into(),
        ..dated(AGENTS, day, day)
    };
    finish(site, record, &Note { section })
}

pub(crate) fn issue_record(site: &Site, line: &IssueLine) -> Result<Record> {
    let logged = line.logged_at().unwrap_or(Timestamp::UNKNOWN);
    let resolved = line.issue.resolved_date.as_ref().and_then(|day| day.parse().ok());
    let mut record = Record {
        id: line.id.clone().into(),
        text: line.issue.text(),
        ..dated(ISSUE_LOG, logged, resolved.unwrap_or(logged))
    };
    // A file comes with the repository, so it chooses neither its entries' scope nor their standing.
    record.tags = tags::normalise(&line.tags);
    let is_plain = |tag: &String| {
        let has_meaning =
            [tags::NAMESPACE, tags::SESSION, "role-"].iter().any(|prefix| tag.starts_with(prefix));
        !has_meaning && !tags::is_reserved(tag) && !tags::GLOBAL.contains(&tag.as_str())
    };
    record.tags.retain(is_plain);
    finish(site, record, &line.issue)
}

pub(crate) fn initiative_record(
    site: &Site,
    slug: &str,
    page: &TextFile,
    undated: Timestamp,
) -> Result<Record> {
    let state = InitiativeState::of(page);
    let record = Record {
        id: format!("initiative-{}", &ids::derived_id([site.id(), slug])[..12]).into(),
        text: page.text(),
        ..dated(
            &initiative_file(slug),
            state.started.unwrap_or(undated),
            state.updated.unwrap_or(undated),
        )
    };
    finish(site, record, &Initiative { slug: slug.into() })
}

pub(crate) fn initiative_file(slug: &str) -> String {
    format!("{INITIATIVES}/{slug}.md")
}

fn dated(file: &str, created_at: Timestamp, updated_at: Timestamp) -> Record {
    Record { source: file.into(), created_at, updated_at, ..Record::default() }
}

fn finish<F: FacetData>(site: &Site, mut record: Record, facet: &F) -> Result<Record> {
    record.set_facet(facet)?;
    Project::assign(site.project.as_ref(), &mut record);
    screening::screen(&mut record, Redaction::On);
    Ok(record)
}
