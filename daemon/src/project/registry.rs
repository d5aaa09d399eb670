//! The known projects, worked out from the stamps on the records and a person's rules.

use std::collections::{BTreeMap, HashMap, HashSet};

use waymark_protocol::{Error, Result, ids, record::ProjectStamp, tags};

use super::{Checkout, Owner, Project, ProjectRule};

#[derive(Debug, Default)]
pub(crate) struct Projects {
    /// By id, each with its own stamp.
    projects: BTreeMap<String, Project>,
    /// Ids that turned out to name another project.
    merged: HashMap<String, String>,
    by_remote: HashMap<String, String>,
    by_folder: HashMap<String, String>,
    /// Checkouts that were split off, by folder and remote.
    split: HashMap<(Option<String>, Option<String>), String>,
    /// The names and workspaces that occur together on records without a stamp.
    tagged: HashSet<(String, String)>,
}

impl Projects {
    pub(crate) fn new(owners: &[Owner], rules: &[ProjectRule]) -> Self {
        let mut known = Self::default();
        for rule in rules {
            if let ProjectRule::Split { project } = rule {
                known
                    .split
                    .insert((project.folder.clone(), project.remote.clone()), project.id.clone());
                known.register(project, &project.id);
            }
        }
        for owner in owners {
            match owner {
                Owner::Stamped(stamp) => known.learn(stamp),
                Owner::Tagged { name: Some(name), workspace: Some(workspace) } => {
                    known.tagged.insert((name.clone(), workspace.clone()));
                }
                _ => {}
            }
        }
        for rule in rules {
            if let ProjectRule::Link { from, into } = rule {
                known.learn(into);
                known.merge(from, &known.id_of(into));
                let id = known.id_of(into);
                known
                    .projects
                    .entry(id)
                    .and_modify(|project| project.stamp.name.clone_from(&into.name));
            }
        }
        known
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Project> {
        self.projects.values()
    }

    /// The project of a checkout. One that has no records yet gets the id that its records will have.
    pub(crate) fn of_checkout(&self, checkout: &Checkout) -> Project {
        let folder = checkout.main.to_string_lossy().into_owned();
        let remote = checkout.remote.as_ref();
        let id = remote
            .and_then(|remote| self.by_remote.get(remote))
            .or_else(|| self.by_folder.get(&folder))
            // A clone of a local repository has that repository's folder as its remote.
            .or_else(|| self.by_folder.get(remote?))
            .or_else(|| self.by_remote.get(&folder))
            .cloned()
            .unwrap_or_else(|| ids::derived_id([remote.unwrap_or(&folder)])[..16].to_owned());
        let mut stamp = ProjectStamp {
            id,
            name: checkout.name(),
            remote: remote.cloned(),
            folder: Some(folder),
            ..ProjectStamp::default()
        };
        stamp.id = self.id_of(&stamp);
        let mut workspaces = [&checkout.root, &checkout.folder, &checkout.main]
            .map(|dir| tags::workspace_hash(dir))
            .to_vec();
        if let Some(known) = self.projects.get(&stamp.id) {
            stamp.name.clone_from(&known.stamp.name);
            workspaces.extend(known.workspaces.iter().cloned());
        }
        Project { stamp, workspaces }
    }

    /// The project that has this id or name, if one does. A name that several have is an error.
    pub(crate) fn find(&self, name_or_id: &str) -> Result<Option<Project>> {
        if let Some(project) = self.projects.get(&self.canonical(name_or_id)) {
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
    pub(crate) fn of_owner(&self, owner: &Owner) -> Option<Project> {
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

    pub(crate) fn owns(&self, project: &Project, owner: &Owner) -> bool {
        let id = self.canonical(&project.stamp.id);
        match owner {
            Owner::Global => false,
            Owner::Stamped(stamp) => self.id_of(stamp) == id,
            Owner::Tagged { workspace: Some(own), .. } if project.workspaces.contains(own) => true,
            Owner::Tagged { name: None, .. } => false,
            Owner::Tagged { name: Some(name), workspace } => {
                // A record from another folder of the same name is ours only if nothing shows that
                // there are two: it may be this project before it was moved.
                let is_other_folder = |workspace: &String| {
                    self.all().any(|other| other.workspaces.contains(workspace))
                        || project
                            .workspaces
                            .iter()
                            .any(|own| self.tagged.contains(&(name.clone(), own.clone())))
                };
                *name == project.stamp.name
                    && (id.is_empty() || self.named(name).all(|other| other.stamp.id == id))
                    && !workspace.as_ref().is_some_and(is_other_folder)
            }
        }
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Project> {
        self.all().filter(move |project| project.stamp.name == name)
    }

    fn id_of(&self, stamp: &ProjectStamp) -> String {
        self.canonical(self.split_id(stamp).unwrap_or(&stamp.id))
    }

    fn split_id(&self, stamp: &ProjectStamp) -> Option<&String> {
        if self.split.is_empty() {
            return None;
        }
        self.split.get(&(stamp.folder.clone(), stamp.remote.clone()))
    }

    fn canonical(&self, id: &str) -> String {
        let mut id = id;
        while let Some(other) = self.merged.get(id) {
            id = other;
        }
        id.to_owned()
    }

    fn learn(&mut self, stamp: &ProjectStamp) {
        let id = self.id_of(stamp);
        self.register(stamp, &id);
        if self.split_id(stamp).is_some() {
            return;
        }
        if let Some(folder) = &stamp.folder {
            self.by_folder.entry(folder.clone()).or_insert_with(|| id.clone());
        }
        if let Some(remote) = &stamp.remote {
            // Two machines may each have made an id for one repository.
            let first = self.by_remote.entry(remote.clone()).or_insert_with(|| id.clone()).clone();
            self.merge(&id, &first);
        }
    }

    fn register(&mut self, stamp: &ProjectStamp, id: &str) {
        let project = self.projects.entry(id.to_owned()).or_insert_with(|| Project {
            stamp: ProjectStamp { id: id.to_owned(), ..stamp.clone() },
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
