//! The known projects, worked out from the stamps on the records and a person's rules.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use waymark_protocol::{
    Error, ProjectId, Result, ids,
    record::{ProjectRule, ProjectStamp},
    remote, tags,
};

use super::{Owner, Project};

#[derive(Debug, Default)]
pub struct Projects {
    /// By id, each with its own stamp.
    projects: BTreeMap<ProjectId, Project>,
    /// In the order of the log.
    stamps: Vec<ProjectStamp>,
    /// Ids that turned out to name another project.
    merged: HashMap<ProjectId, ProjectId>,
    by_remote: HashMap<String, ProjectId>,
    /// By its [`digest`], the latest stamp of the checkout that made an earlier one.
    successors: HashMap<String, ProjectStamp>,
    /// Checkouts that were split off, by folder and remote.
    split: HashMap<(Option<String>, Option<String>), ProjectId>,
    /// The names and workspaces that occur together on records without a stamp.
    tagged: HashSet<(ProjectId, String)>,
}

/// Names one state of one checkout, whatever project it was in.
pub(super) fn digest(stamp: &ProjectStamp) -> String {
    let marks = &stamp.checkout;
    let fields = [&stamp.folder, &stamp.remote, &marks.folder_id, &marks.first_commit];
    let fields = fields.into_iter().map(|field| field.as_deref().unwrap_or_default());
    ids::hex(&ids::digest(fields.chain(marks.follows.iter().map(String::as_str)))[..6])
}

/// A stored remote may be in any of its service's forms.
pub(super) fn remote_of(stamp: &ProjectStamp) -> Option<String> {
    stamp.remote.as_deref().map(remote::usual_form)
}

impl Projects {
    pub(crate) fn new(owners: &[Owner], rules: &[ProjectRule]) -> Self {
        let mut known = Self::default();
        let mut stamps = Vec::new();
        for owner in owners {
            match owner {
                Owner::Stamped(stamp) => stamps.push(stamp.clone()),
                Owner::Tagged { name: Some(name), workspace: Some(workspace) } => {
                    known.tagged.insert((name.clone().into(), workspace.clone()));
                }
                _ => {}
            }
        }
        let mut split_ids = HashSet::new();
        for rule in rules {
            match rule {
                ProjectRule::Split { project } => {
                    known.split.insert(split_key(project), project.id.clone());
                    known.register(project, &project.id);
                    split_ids.insert(&project.id);
                    stamps.push(project.clone());
                }
                ProjectRule::Link { into, .. } => stamps.push(into.clone()),
            }
        }

        // A project takes its name and folder from the stamp that knows most about a checkout.
        let mut best_first: Vec<&ProjectStamp> = stamps.iter().collect();
        best_first.sort_by_key(|stamp| {
            (Reverse(stamp.checkout.follows.len()), stamp.checkout.is_empty())
        });
        for stamp in &best_first {
            for earlier in &stamp.checkout.follows {
                known.successors.entry(earlier.clone()).or_insert_with(|| (*stamp).clone());
            }
            if !stamp.checkout.follows.is_empty() && split_ids.contains(&stamp.id) {
                known.split.entry(split_key(stamp)).or_insert_with(|| stamp.id.clone());
            }
        }
        for stamp in best_first {
            known.register(stamp, &known.id_of(stamp));
        }
        stamps.iter().for_each(|stamp| known.learn_remotes(stamp));
        for rule in rules {
            if let ProjectRule::Link { from, into } = rule {
                known.merge(from, &known.id_of(into));
                let id = known.id_of(into);
                known
                    .projects
                    .entry(id)
                    .and_modify(|project| project.stamp.name.clone_from(&into.name));
            }
        }
        Self { stamps, ..known }
    }

    pub fn all(&self) -> impl Iterator<Item = &Project> {
        self.projects.values()
    }

    /// Whether any record has been saved in the project.
    pub fn is_known(&self, project: &Project) -> bool {
        self.get(&project.stamp.id).is_some()
    }

    /// Every folder in which a record of the project was saved.
    pub fn folders_of<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = &'a str> {
        let own = self.stamps.iter().filter(|stamp| self.has_stamp(project, stamp));
        own.filter_map(|stamp| stamp.folder.as_deref())
    }

    /// The project that has this id or name, if one does. A name that several have is an error.
    pub fn find(&self, name_or_id: &str) -> Result<Option<Project>> {
        if let Some(project) = self.get(name_or_id) {
            return Ok(Some(project.clone()));
        }
        let name = tags::slug(name_or_id);
        match self.named(&name).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [project] => Ok(Some(project.clone())),
            ref several => {
                let describe = |project: &&Project| {
                    format!(
                        "{} ({})",
                        project.stamp.id,
                        project.stamp.folder.as_deref().unwrap_or("no folder")
                    )
                };
                let choices: Vec<_> = several.iter().map(describe).collect();
                Err(Error::conflict(format!("several projects are called {name}"))
                    .hint(format!("name one by its id or folder: {}", choices.join(", "))))
            }
        }
    }

    /// `None` for a global record.
    pub fn of_owner(&self, owner: &Owner) -> Option<Project> {
        match owner {
            Owner::Global => None,
            Owner::Stamped(stamp) => Some(match self.projects.get(&self.id_of(stamp)) {
                Some(known) => known.clone(),
                None => Project { stamp: stamp.clone(), workspaces: Vec::new() },
            }),
            Owner::Tagged { name, workspace } => {
                let known = self.all().find(|project| self.owns(project, owner)).cloned();
                Some(known.unwrap_or_else(|| Project {
                    workspaces: workspace.iter().cloned().collect(),
                    ..Project::named(name.as_deref().unwrap_or_default())
                }))
            }
        }
    }

    pub fn owns(&self, project: &Project, owner: &Owner) -> bool {
        let id = self.canonical(&project.stamp.id);
        match owner {
            Owner::Global => false,
            Owner::Stamped(stamp) => self.has_stamp(project, stamp),
            Owner::Tagged { workspace: Some(own), .. } if project.workspaces.contains(own) => {
                !self.came_later(project, own)
            }
            Owner::Tagged { name: None, .. } => false,
            Owner::Tagged { name: Some(name), workspace } => {
                // A record from another folder of the same name is ours only if nothing shows that
                // there are two: it may be this project before it was moved.
                let is_other_folder = |workspace: &String| {
                    self.all().any(|other| other.workspaces.contains(workspace))
                        || project
                            .workspaces
                            .iter()
                            .any(|own| self.tagged.contains(&(name.clone().into(), own.clone())))
                };
                *name == project.stamp.name
                    && (id.is_empty() || self.named(name).all(|other| other.stamp.id == id))
                    && !workspace.as_ref().is_some_and(is_other_folder)
            }
        }
    }

    pub(super) fn get(&self, id: &str) -> Option<&Project> {
        self.projects.get(&self.canonical(id))
    }

    pub(super) fn stamps(&self) -> &[ProjectStamp] {
        &self.stamps
    }

    pub(super) fn with_remote(&self, remote: &str) -> Option<ProjectId> {
        self.by_remote.get(remote).cloned()
    }

    /// A checkout that has just changed has its earlier records before it has saved a new one.
    pub(super) fn has_stamp(&self, project: &Project, stamp: &ProjectStamp) -> bool {
        let follows = &project.stamp.checkout.follows;
        self.id_of(stamp) == self.canonical(&project.stamp.id)
            || (!follows.is_empty() && follows.contains(&digest(stamp)))
    }

    pub(super) fn id_of(&self, stamp: &ProjectStamp) -> ProjectId {
        let latest = self.successor(stamp).unwrap_or(stamp);
        self.canonical(self.split_id(latest).unwrap_or(&latest.id))
    }

    pub(super) fn is_followed(&self, stamp: &ProjectStamp) -> bool {
        self.successor(stamp).is_some()
    }

    pub(super) fn is_split_off(&self, stamp: &ProjectStamp) -> bool {
        self.split_id(stamp).is_some()
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Project> {
        self.all().filter(move |project| project.stamp.name == name)
    }

    /// Whether `workspace` is the project's own folder, and another project had that folder first.
    fn came_later(&self, project: &Project, workspace: &str) -> bool {
        let Some(folder) = &project.stamp.folder else { return false };
        let first = self.stamps.iter().find(|stamp| stamp.folder.as_ref() == Some(folder));
        first.is_some_and(|first| !self.has_stamp(project, first))
            && tags::workspace_hash(folder.as_ref()) == workspace
    }

    pub(super) fn successor(&self, stamp: &ProjectStamp) -> Option<&ProjectStamp> {
        if self.successors.is_empty() {
            return None;
        }
        self.successors.get(&digest(stamp))
    }

    fn split_id(&self, stamp: &ProjectStamp) -> Option<&ProjectId> {
        if self.split.is_empty() {
            return None;
        }
        self.split.get(&split_key(stamp))
    }

    fn canonical(&self, id: &str) -> ProjectId {
        let mut id = id;
        while let Some(other) = self.merged.get(id) {
            id = other;
        }
        id.into()
    }

    fn learn_remotes(&mut self, stamp: &ProjectStamp) {
        if self.is_split_off(stamp) || self.is_followed(stamp) {
            return;
        }
        let id = self.id_of(stamp);
        let others = stamp.checkout.other_remotes.iter().cloned();
        for remote in remote_of(stamp).into_iter().chain(others) {
            // Two machines may each have made an id for one repository.
            let first = self.by_remote.entry(remote).or_insert_with(|| id.clone()).clone();
            self.merge(&id, &first);
        }
    }

    fn register(&mut self, stamp: &ProjectStamp, id: &ProjectId) {
        let project = self.projects.entry(id.to_owned()).or_insert_with(|| Project {
            stamp: ProjectStamp { id: id.clone(), ..stamp.clone() },
            workspaces: Vec::new(),
        });
        let workspace = stamp.folder.as_ref().map(|folder| tags::workspace_hash(folder.as_ref()));
        project.workspaces.extend(workspace.filter(|hash| !project.workspaces.contains(hash)));
    }

    fn merge(&mut self, from: &str, into: &str) {
        let (from, into) = (self.canonical(from), self.canonical(into));
        if from == into {
            return;
        }
        if let Some((absorbed, project)) =
            self.projects.remove(&from).zip(self.projects.get_mut(&into))
        {
            project.workspaces.extend(absorbed.workspaces);
        }
        self.merged.insert(from, into);
    }
}

fn split_key(stamp: &ProjectStamp) -> (Option<String>, Option<String>) {
    (stamp.folder.clone(), remote_of(stamp))
}
