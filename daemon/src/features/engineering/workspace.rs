//! The project that an engineering tool's `cwd` means.

use std::{
    cmp::Reverse,
    collections::HashMap,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use sha1::{Digest, Sha1};
use waymark_engine::{
    project::{Checkout, Project},
    store::{Filter, Namespace, Place},
};
use waymark_protocol::{
    Error, ProjectId, Record, Result, Timestamp, ids,
    ops::engineering::{Answer, InProject, ListMemoryProjects, MemoryProject, MemoryProjects},
    record::FacetData,
    text,
};

use crate::{
    call::Call,
    gate::Changes,
    project_files::{self, Target},
};

const SLUG_CHARS: usize = 60;

#[derive(Clone)]
pub(super) struct Workspace {
    pub(super) project: Project,
    pub(super) checkout: Checkout,
    pub(super) slug: String,
    /// Its active records that the caller may see.
    pub(super) filter: Filter,
}

/// When each kind of scan last began, for each project and namespace.
#[derive(Default)]
struct Scans(Mutex<HashMap<ScanKey, Timestamp>>);

type ScanKey = (&'static str, ProjectId, Option<String>);

impl Workspace {
    pub(super) fn of(call: &Call, cwd: Option<&str>) -> Result<Self> {
        let cwd = text::given(cwd);
        let folder = cwd.map(|cwd| project_files::folder_named(call, cwd)).transpose()?.flatten();
        let project = call.read(|snapshot| {
            call.project_named(snapshot, folder.as_deref().and_then(Path::to_str).or(cwd))
        })?;
        let checkout = match (&folder, &project) {
            (Some(folder), _) => Checkout::find(folder),
            (None, project) if *project == call.project => call.checkout.clone(),
            (None, project) => project
                .as_ref()
                .and_then(|project| Checkout::find(Path::new(project.stamp.folder.as_ref()?))),
        };
        let (project, checkout) = project.zip(checkout).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a project",
                text::preview(cwd.unwrap_or("this folder"), 200)
            ))
            .hint("give `cwd` the absolute path of a project's folder")
        })?;
        let filter = Filter { place: Place::Project(project.clone()), ..call.visible()? };
        Ok(Self { slug: slug_of(&project), project, checkout, filter })
    }

    /// The caller's own project and exact namespace, which is all that a hook may use.
    pub(super) fn for_hook(call: &Call) -> Result<Self> {
        let mut workspace = Self::of(call, None)?;
        workspace.filter.namespace = Namespace::Exactly(call.own_namespace()?);
        Ok(workspace)
    }

    pub(super) fn answer<T>(&self, result: T) -> InProject<T> {
        InProject {
            slug: self.slug.clone(),
            project_root: self.checkout.root.clone(),
            answer: result.into(),
        }
    }

    /// Its records of one facet, the one changed last first.
    pub(super) fn records<F: FacetData>(&self, call: &Call, limit: usize) -> Result<Vec<Record>> {
        call.read(|snapshot| snapshot.latest(&self.filter.of_facet::<F>(), limit))
    }

    pub(super) fn draft(&self, changes: &mut Changes<'_, '_>, text: String) -> Result<Record> {
        Target { project: Some(self.project.clone()), site: None }.draft(changes, text, Vec::new())
    }

    /// The record that has this facet's key, or else a new one, with the facet and the text set. Also
    /// says whether that differs from what is stored.
    pub(super) fn keyed<F: FacetData>(
        &self,
        changes: &mut Changes<'_, '_>,
        facet: &F,
        text: &str,
    ) -> Result<(Record, bool)> {
        let new = self.draft(changes, text.into())?;
        let known =
            changes.by_key::<F>(&facet.key().unwrap_or_default(), &changes.beside(&new)?)?;
        let mut record = known.clone().unwrap_or(new);
        crate::gate::set_text(&mut record, text)?;
        record.set_facet(facet)?;
        changes.screen(&mut record);
        let has_changed = known.is_none_or(|known| {
            (&known.text, &known.meta.facet) != (&record.text, &record.meta.facet)
        });
        Ok((record, has_changed))
    }

    /// Whether the last scan of this kind is at least `seconds` old. If so, one counts as begun now.
    pub(super) fn begin_scan(&self, call: &Call, kind: &'static str, seconds: u32) -> bool {
        let scans = call.daemon.state::<Scans>();
        let mut begun = scans.0.lock();
        let key = self.scan_key(call, kind);
        let is_due = begun
            .get(&key)
            .is_none_or(|last| call.now().since(*last).as_secs() >= u64::from(seconds));
        if is_due {
            begun.insert(key, call.now());
        }
        is_due
    }

    pub(super) fn last_scan(&self, call: &Call, kind: &'static str) -> Option<Timestamp> {
        call.daemon.state::<Scans>().0.lock().get(&self.scan_key(call, kind)).copied()
    }

    fn scan_key(&self, call: &Call, kind: &'static str) -> ScanKey {
        (kind, self.project.stamp.id.clone(), call.settings.namespace.clone())
    }
}

pub(super) fn list(call: &Call, list: ListMemoryProjects) -> Result<Answer<MemoryProjects>> {
    let filter = Filter { standings: Vec::new(), ..call.visible()? };
    let mut projects = call.read(|snapshot| {
        let numbers = snapshot.select(&filter)?;
        let known = snapshot.projects()?;
        let mut spans: HashMap<u32, (i64, i64)> = HashMap::new();
        let docs = snapshot.docs();
        for doc in numbers.iter().map(|number| &docs[*number as usize]) {
            let span = spans.entry(doc.owner).or_insert((doc.created, doc.updated));
            *span = (span.0.min(doc.created), span.1.max(doc.updated));
        }
        drop(docs);
        let mut projects: HashMap<String, MemoryProject> = HashMap::new();
        for (owner, (first, last)) in spans {
            let Some(project) = known.of_owner(&snapshot.doc_table().owners()[owner as usize])
            else {
                continue;
            };
            let (created_at, last_seen) =
                (Timestamp::from_millis(first), Timestamp::from_millis(last));
            let slug = slug_of(&project);
            let project_root = project.stamp.folder.map(PathBuf::from).unwrap_or_default();
            let listed = projects.entry(slug.clone()).or_insert(MemoryProject {
                slug,
                project_root,
                created_at,
                last_seen,
            });
            listed.created_at = listed.created_at.min(created_at);
            listed.last_seen = listed.last_seen.max(last_seen);
        }
        Ok(Vec::from_iter(projects.into_values()))
    })?;
    projects.sort_by_key(|project| (Reverse(project.last_seen), project.slug.clone()));
    projects.truncate(list.query.limit.unwrap_or(200));
    Ok(MemoryProjects { projects }.into())
}

/// The folder's name and a hash of its path. All worktrees share it.
pub(super) fn slug_of(project: &Project) -> String {
    let folder = project.stamp.folder.as_deref().unwrap_or(&project.stamp.name);
    let name = Path::new(folder).file_name().unwrap_or_default().to_string_lossy();
    format!(
        "{}-{}",
        dashed(&name, SLUG_CHARS),
        &ids::hex(&Sha1::digest(folder.to_lowercase()))[..10]
    )
}

/// Lower case, with each run of anything but ASCII letters, digits and Chinese as one `-`.
pub(super) fn dashed(name: &str, max_chars: usize) -> String {
    let name = name.to_lowercase();
    let is_kept = |c: char| c.is_ascii_alphanumeric() || ('\u{4E00}'..='\u{9FFF}').contains(&c);
    let words: Vec<&str> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "untitled".into()
    } else {
        text::first_chars(&words.join("-"), max_chars).trim_end_matches('-').into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_is_the_folder_name_and_a_hash_of_its_path() {
        let mut project = Project::named("sensor_gw");
        project.stamp.folder = Some("/home/dev/code/sensor_gw".into());
        assert_eq!(slug_of(&project), "sensor-gw-16d8ea9735");
    }
}
