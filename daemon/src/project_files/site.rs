//! Which projects keep their own files, and in which folder.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use waymark_engine::{
    project::{Checkout, Owner, Project},
    store::{Filter, Place, Snapshot},
};
use waymark_project_files::AGENTS;
use waymark_protocol::{
    Error, Record, Result,
    ops::Scope,
    paths,
    record::{FacetData, OptIn},
    tags,
};

use super::Folder;
use crate::{
    call::Call,
    gate::{Changes, NewRecord},
};

/// Folders below the projects root that are never projects, besides hidden ones.
const NOT_PROJECTS: [&str; 4] = ["node_modules", "screenshots", "dist", "build"];

/// A folder whose files are the truth for their entries.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    /// Absent for the projects root, whose entries are global.
    pub(crate) project: Option<Project>,
    pub(crate) folder: Folder,
}

/// The project that a call is about, and its files if it keeps any.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub(crate) project: Option<Project>,
    pub(crate) site: Option<Site>,
}

/// The record that says that the project keeps its own files, if it does.
pub(crate) fn opt_in(snapshot: &Snapshot<'_>, project: &Project) -> Result<Option<Record>> {
    let filter = Filter { place: Place::Project(project.clone()), ..Filter::facet::<OptIn>() };
    snapshot.by_key::<OptIn>(OptIn::NAME, &filter)
}

impl Site {
    pub(crate) fn own(call: &Call) -> Result<Option<Self>> {
        call.checkout.as_ref().map_or(Ok(None), |checkout| Self::of(call, checkout))
    }

    /// The projects root, if one is set and the caller is not confined.
    pub(crate) fn root(call: &Call) -> Option<Self> {
        if call.caller.bound {
            return None;
        }
        Some(Self { project: None, folder: projects_root(call)? })
    }

    /// One checkout of each project that keeps files and that the caller may see: its own first.
    pub(crate) fn all(call: &Call) -> Result<Vec<Self>> {
        let mut sites = Vec::from_iter(Self::own(call)?);
        if call.caller.bound {
            return Ok(sites);
        }
        let opted_in = call.read(|snapshot| snapshot.matching(&Filter::facet::<OptIn>()))?;
        let mut folders = Self::root(call).map(|root| children(&root.folder)).unwrap_or_default();
        for record in opted_in {
            let main =
                record.meta.project.clone().and_then(|stamp| stamp.folder).map(PathBuf::from);
            let known = record.facet::<OptIn>().map(|opt_in| opt_in.folder).into_iter().chain(main);
            folders.extend(known.filter(|folder| folder.is_dir()));
        }
        for checkout in folders.iter().filter_map(|folder| Checkout::find(folder)) {
            let site = Self::of(call, &checkout)?;
            sites.extend(site.filter(|site| sites.iter().all(|known| known.id() != site.id())));
        }
        Ok(sites)
    }

    /// Every worktree and clone that is known of the projects that keep files, and the projects root.
    pub(crate) fn in_every_checkout(call: &Call) -> Result<Vec<Self>> {
        let mut sites = Self::all(call)?;
        let stamped = stamped_folders(call)?;
        let roots = sites.iter().map(|site| site.folder.root().to_path_buf());
        let folders: BTreeSet<PathBuf> = roots.chain(stamped).filter(|at| at.is_dir()).collect();
        for checkout in folders.iter().filter_map(|folder| Checkout::find(folder)) {
            for folder in checkout.worktrees().into_iter().chain([checkout.main]) {
                let site = Checkout::find(&folder).map_or(Ok(None), |its| Self::of(call, &its))?;
                sites.extend(
                    site.filter(|site| sites.iter().all(|known| known.folder != site.folder)),
                );
            }
        }
        sites.extend(Self::root(call));
        Ok(sites)
    }

    /// Its project's id; empty for the projects root.
    pub(crate) fn id(&self) -> &str {
        self.project.as_ref().map_or("", |project| &project.stamp.id)
    }

    pub(crate) fn is_of(&self, project: &Project) -> bool {
        self.project.is_some() && self.id() == project.stamp.id
    }

    fn of(call: &Call, checkout: &Checkout) -> Result<Option<Self>> {
        let listed = projects_root(call).and_then(|root| below_root(&root, checkout));
        let listed =
            listed.filter(|listed| !call.caller.bound || listed.root.starts_with(&checkout.root));
        let checkout = listed.as_ref().unwrap_or(checkout);
        let project = call.read(|snapshot| {
            let project = snapshot.projects()?.of_checkout(checkout);
            Ok((listed.is_some() || opt_in(snapshot, &project)?.is_some()).then_some(project))
        })?;
        project
            .map(|project| Ok(Self { project: Some(project), folder: Folder::at(&checkout.root)? }))
            .transpose()
    }

    fn is_called(&self, slug: &str) -> bool {
        let folder_name = self.folder.root().file_name().unwrap_or_default().to_string_lossy();
        tags::slug(&folder_name) == slug
            || self.project.as_ref().is_some_and(|project| project.stamp.name == slug)
    }
}

impl Target {
    /// What a `project` argument means. Without one it is the caller's project.
    pub(crate) fn of(call: &Call, name: Option<&str>) -> Result<Self> {
        let name = name.map(str::trim).filter(|name| !name.is_empty() && *name != ".");
        let Some(name) = name else { return Ok(Self::new(call.project.clone(), Site::own(call)?)) };
        if let Some(folder) = folder_named(call, name)? {
            let project = call.read(|snapshot| call.project_named(snapshot, folder.to_str()))?;
            let site =
                Checkout::find(&folder).map_or(Ok(None), |checkout| Site::of(call, &checkout))?;
            return Ok(Self::new(project, site));
        }
        let sites = Site::all(call)?;
        let slug = tags::slug(name);
        let is_own = call.project.as_ref().is_some_and(|own| own.stamp.name == slug);
        if let [only] = sites.iter().filter(|site| site.is_called(&slug)).collect::<Vec<_>>()[..]
            && !is_own
        {
            return Ok(Self::new(None, Some(only.clone())));
        }
        let project = call.read(|snapshot| call.project_named(snapshot, Some(name)))?;
        let site = sites
            .into_iter()
            .find(|site| project.as_ref().is_some_and(|project| site.is_of(project)));
        Ok(Self::new(project, site))
    }

    /// Where a read with this `project` argument looks. Without one it looks everywhere.
    pub(crate) fn filter(call: &Call, name: Option<&str>) -> Result<Filter> {
        match name.filter(|name| !name.trim().is_empty()) {
            Some(_) => Self::of(call, name)?.own_filter(call),
            None => call.visible(),
        }
    }

    pub(crate) fn own_filter(&self, call: &Call) -> Result<Filter> {
        Ok(Filter { place: Place::of(self.project.as_ref()), ..call.visible()? })
    }

    pub(crate) fn name(&self) -> &str {
        self.project.as_ref().map_or("global", |project| &project.stamp.name)
    }

    /// A new record of this project, unless its tags make it global.
    pub(crate) fn draft(
        &self,
        changes: &mut Changes<'_, '_>,
        text: String,
        tags: Vec<String>,
    ) -> Result<Record> {
        let scope = Scope { tags: Some(tags), namespace: None };
        let mut record = changes.draft(NewRecord { text, scope, ..NewRecord::default() })?;
        if !tags::any_global(&record.tags) {
            Project::assign(self.project.as_ref(), &mut record);
        }
        Ok(record)
    }

    fn new(project: Option<Project>, site: Option<Site>) -> Self {
        Self { project: site.as_ref().map_or(project, |site| site.project.clone()), site }
    }
}

/// The folder that a `project` or `cwd` argument names, if it is a path rather than a name.
pub(crate) fn folder_named(call: &Call, name: &str) -> Result<Option<PathBuf>> {
    if name.split(['/', '\\']).any(|part| part.trim() == "..") {
        return Err(Error::invalid("a project's name or path cannot hold `..`").hint(
            "give its name or its absolute folder, or leave it out to mean the current one",
        ));
    }
    let path = paths::expand_home(Path::new(name))?;
    let base = if name.starts_with("./") { call.caller.folder.as_deref() } else { None };
    Ok(if path.is_absolute() { Some(path) } else { base.map(|base| base.join(path)) })
}

/// The folders of the projects that records were saved in. They may no longer exist.
pub(crate) fn stamped_folders(call: &Call) -> Result<BTreeSet<PathBuf>> {
    let folder = |owner: &Owner| match owner {
        Owner::Stamped(stamp) => stamp.folder.as_ref().map(PathBuf::from),
        Owner::Global | Owner::Tagged { .. } => None,
    };
    call.read(|snapshot| Ok(snapshot.doc_table().owners().iter().filter_map(folder).collect()))
}

/// The projects directly below the projects root, in order. Links do not count.
pub(crate) fn children(root: &Folder) -> Vec<PathBuf> {
    let folders = root.stems("", "").into_iter().map(|name| root.root().join(name));
    folders.filter(|folder| !folder.is_symlink() && is_listed(root, folder)).collect()
}

fn projects_root(call: &Call) -> Option<Folder> {
    Folder::at(&call.caller.resolve(call.settings.projects_root.as_deref()?)).ok()
}

/// The checkout as the projects root sees it, if that opts it in.
fn below_root(root: &Folder, checkout: &Checkout) -> Option<Checkout> {
    if is_listed(root, &checkout.root) || is_listed(root, &checkout.main) {
        return Some(checkout.clone());
    }
    // Without a repository of its own, a project is the root's child folder that the caller is in.
    let child = root.root().join(checkout.folder.strip_prefix(root.root()).ok()?.iter().next()?);
    let has_own_repository =
        checkout.root.starts_with(&child) && checkout.root.join(".git").exists();
    (is_listed(root, &child) && !has_own_repository)
        .then(|| Checkout::without_git(&child, &checkout.folder))
}

/// Whether a folder has an `AGENTS.md` and is a child of the root or a repository further below.
fn is_listed(root: &Folder, folder: &Path) -> bool {
    let Ok(below) = folder.strip_prefix(root.root()) else { return false };
    let may_hold_project = |part: &str| !part.starts_with('.') && !NOT_PROJECTS.contains(&part);
    let depth = below.iter().count();
    below.iter().all(|part| may_hold_project(&part.to_string_lossy()))
        && (depth == 1 || (depth > 1 && folder.join(".git").exists()))
        && folder.join(AGENTS).symlink_metadata().is_ok()
}
