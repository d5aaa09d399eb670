//! Finds the entries of project files, alone or together with the store's records.

use std::sync::Arc;

use foldhash::HashSet;
use waymark_engine::{
    project::Project,
    store::{Filter, Life, Namespace, Place, Unlogged},
};
use waymark_project_files::{AGENTS, INITIATIVES, ISSUE_LOG, markdown};
use waymark_protocol::{
    Record, Result,
    ops::{
        issues::Issue,
        notes::{Initiative, Note},
    },
    record::FacetData,
};

use super::{
    Site, built_in,
    parse::{initiative_file, of_file},
};
use crate::{call::Call, doc_cache};

type Entries = Vec<Arc<Unlogged>>;

/// A record that is shared with a cache.
#[derive(Clone)]
pub(crate) enum Cached {
    InFile(Arc<Unlogged>),
    Stored(Arc<Record>),
}

impl std::ops::Deref for Cached {
    type Target = Record;

    fn deref(&self) -> &Record {
        match self {
            Self::InFile(entry) => &entry.record,
            Self::Stored(record) => record,
        }
    }
}

/// The entries of project files that lie within `filter`, for ranking beside the log's records. One
/// that the store holds too, as it does an approved preference, is left out.
pub(crate) fn entries(call: &Call, filter: &Filter) -> Result<Entries> {
    let mut entries = in_files(call, filter)?;
    if !entries.is_empty() {
        let stored = [stored::<Note>(call, filter)?, stored::<Issue>(call, filter)?].concat();
        let stored: HashSet<_> = stored.iter().map(|record| content(record)).collect();
        entries.retain(|entry| stored.is_empty() || !stored.contains(&content(&entry.record)));
    }
    if filter.facet.is_none() && call.is_within(filter)? {
        entries.extend(
            built_in::entries(call)?.into_iter().filter(|entry| admits(filter, &entry.record)),
        );
    }
    Ok(entries)
}

/// The entry of a project file, or of a harness's own memory, that has this id.
pub(crate) fn entry(call: &Call, id: &str) -> Result<Option<Record>> {
    if id.starts_with(built_in::ID_PREFIX) {
        let found = built_in::entries(call)?.into_iter().find(|entry| entry.record.id == id);
        return Ok(found.map(|entry| entry.record.clone()));
    }
    Ok(entry_in_files(call, id)?.map(|(_, record)| record))
}

/// The entry of a project file that has this id, and the site that holds it.
pub(crate) fn entry_in_files(call: &Call, id: &str) -> Result<Option<(Site, Record)>> {
    let namespace = call.own_namespace()?;
    Ok(sites_within(call, &call.visible()?)?.into_iter().find_map(|site| {
        let found = of_site(call, &site, None, namespace.as_deref())
            .into_iter()
            .find(|entry| entry.record.id == id.trim())?;
        Some((site, found.record.clone()))
    }))
}

/// The records of one facet within `filter`, from the files and from the store.
pub(crate) fn of_facet<F: FacetData>(call: &Call, filter: &Filter) -> Result<Vec<Record>> {
    Ok(cached::<F>(call, filter)?.iter().map(|record| Record::clone(record)).collect())
}

/// Like [`of_facet`] without copying the records, for what runs at every prompt.
pub(crate) fn cached<F: FacetData>(call: &Call, filter: &Filter) -> Result<Vec<Cached>> {
    let filter = Filter { facet: Some(F::NAME.into()), ..filter.clone() };
    let entries = in_files(call, &filter)?;
    let mut stored = stored::<F>(call, &filter)?;
    stored.retain(|record| admits(&filter, record));
    if !entries.is_empty() && !stored.is_empty() {
        // Where both have an entry, the file's is the truth.
        let contents: HashSet<_> = entries.iter().map(|entry| content(&entry.record)).collect();
        let ids: HashSet<_> =
            entries.iter().map(|entry| (&entry.record.id, entry.record.project_name())).collect();
        stored.retain(|record| {
            let is_known_by_id =
                record.meta.aliases.iter().any(|id| ids.contains(&(id, record.project_name())));
            !is_known_by_id && !contents.contains(&content(record))
        });
    }
    Ok(entries
        .into_iter()
        .map(Cached::InFile)
        .chain(stored.into_iter().map(Cached::Stored))
        .collect())
}

/// What could not be read in the issue logs within `filter`, so that a list never seems whole when it
/// is not.
pub(crate) fn issue_log_faults(call: &Call, filter: &Filter) -> Result<Vec<String>> {
    let namespace = call.own_namespace()?;
    let fault = |site: &Site| match of_file(call, site, ISSUE_LOG, namespace.as_deref()) {
        Ok(parsed) => {
            Some(format!("{}: {}", site.folder.root().join(ISSUE_LOG).display(), parsed.fault?))
        }
        Err(error) => Some(error.message),
    };
    Ok(sites_within(call, filter)?
        .iter()
        .filter(|site| site.project.is_some())
        .filter_map(fault)
        .collect())
}

/// Whether a record is an entry of a project file. Only those have neither an origin nor a revision.
pub(crate) fn is_in_file(record: &Record) -> bool {
    record.meta.revision.is_none() && record.meta.origin.is_none() && record.facet_name().is_some()
}

/// Like [`entries`], whatever the store holds.
pub(crate) fn in_files(call: &Call, filter: &Filter) -> Result<Entries> {
    let namespace = call.own_namespace()?;
    let sites = sites_within(call, filter)?;
    let entries = sites
        .iter()
        .flat_map(|site| of_site(call, site, filter.facet.as_deref(), namespace.as_deref()));
    Ok(entries.filter(|entry| admits(filter, &entry.record)).collect())
}

/// Files have no namespace. The caller's own checkout counts as in the caller's default one.
fn sites_within(call: &Call, filter: &Filter) -> Result<Vec<Site>> {
    let default = call.own_namespace()?;
    if matches!(&filter.namespace, Namespace::Exactly(wanted) if *wanted != default) {
        return Ok(Vec::new());
    }
    let own = Site::own(call)?;
    let is_own = |project: &Project| {
        call.is_own(project) || own.as_ref().is_some_and(|own| own.is_of(project))
    };
    let mut sites = match &filter.place {
        Place::Global => Vec::new(),
        Place::Project(project) | Place::ProjectOrGlobal(project) if is_own(project) => {
            Vec::from_iter(own.clone())
        }
        Place::Project(project) | Place::ProjectOrGlobal(project) => Site::all(call)?
            .into_iter()
            .filter(|site| default.is_none() && site.is_of(project))
            .collect(),
        _ if default.is_some() => Vec::from_iter(own.clone()),
        _ => Site::all(call)?,
    };
    if default.is_none() && !matches!(filter.place, Place::Project(_)) {
        sites.extend(Site::root(call));
    }
    Ok(sites)
}

/// Whether a record passes the parts of a filter that are not about where it is.
fn admits(filter: &Filter, record: &Record) -> bool {
    matches!(filter.life, Life::Active | Life::Any)
        && (filter.standings.is_empty() || filter.standings.contains(&record.standing()))
        && filter.kind.is_none_or(|kind| kind == record.kind)
        && filter.harness.is_none()
        && filter.tags.iter().all(|tag| record.has_tag(tag))
        && filter.created_from.is_none_or(|from| record.created_at >= from)
        && filter.created_before.is_none_or(|before| record.created_at < before)
        && !(filter.skip_quarantined && record.is_quarantined())
}

fn of_site(call: &Call, site: &Site, facet: Option<&str>, namespace: Option<&str>) -> Entries {
    let is_wanted = |name: &str| {
        facet.is_none_or(|wanted| wanted == name) && (site.project.is_some() || name == Note::NAME)
    };
    let mut names = Vec::from_iter(is_wanted(Note::NAME).then(|| AGENTS.to_owned()));
    names.extend(is_wanted(Issue::NAME).then(|| ISSUE_LOG.to_owned()));
    if is_wanted(Initiative::NAME) {
        names
            .extend(site.folder.stems(INITIATIVES, ".md").iter().map(|slug| initiative_file(slug)));
    }
    // One project's unreadable file must not fail a search of all. Its own tools name the fault.
    names
        .iter()
        .flat_map(|name| of_file(call, site, name, namespace).unwrap_or_default().entries)
        .collect()
}

/// The store's records of one facet in the filter's place and namespace. Every prompt asks for them.
fn stored<F: FacetData>(call: &Call, filter: &Filter) -> Result<Vec<Arc<Record>>> {
    let filter = filter.of_facet::<F>();
    call.read(|snapshot| doc_cache::derived(call, snapshot, &snapshot.select(&filter)?, Arc::new))
}

/// Equal for an entry of a file and its copy in the store.
fn content(record: &Record) -> (Option<String>, Option<String>, String) {
    let key = record.meta.facet.as_ref().and_then(|facet| facet.key.clone());
    (record.project_name().map(str::to_owned), key, markdown::inline(&record.text))
}
