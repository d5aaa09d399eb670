//! Which folders are one project, and which project a record belongs to.

mod checkout;
mod identity;
mod registry;
mod repo_path;
mod session;

use serde::{Deserialize, Serialize};
use waymark_protocol::{Record, record::ProjectStamp, tags};

pub use self::{
    checkout::Checkout,
    registry::Projects,
    repo_path::{RepoPath, Resolved},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// What its new records are stamped with.
    pub stamp: ProjectStamp,
    /// Pathmark's hashes of folders that are known to lie in it. The first goes on new records.
    pub workspaces: Vec<String>,
}

/// What a record says about where it belongs.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Owner {
    Global,
    Stamped(ProjectStamp),
    /// Only Pathmark's tags, of which it has at least one.
    Tagged {
        name: Option<String>,
        workspace: Option<String>,
    },
}

impl Owner {
    pub fn of(record: &Record) -> Self {
        let tag = |prefix| tags::value(&record.tags, prefix).map(str::to_owned);
        match (&record.meta.project, tag(tags::PROJECT), tag(tags::WORKSPACE)) {
            _ if tags::any_global(&record.tags) => Self::Global,
            (Some(stamp), ..) => Self::Stamped(stamp.clone()),
            (None, None, None) => Self::Global,
            (None, name, workspace) => Self::Tagged { name, workspace },
        }
    }
}

impl Project {
    /// A project that is known by nothing but its name.
    pub fn named(name: &str) -> Self {
        Self {
            stamp: ProjectStamp { name: name.to_owned(), ..ProjectStamp::default() },
            workspaces: Vec::new(),
        }
    }

    /// Puts the record into `project`, or makes it global.
    pub fn assign(project: Option<&Self>, record: &mut Record) {
        record.tags.retain(|tag| !tags::names_project(tag));
        record.meta.project =
            project.map(|project| project.stamp.clone()).filter(|s| !s.id.is_empty());
        let Some(project) = project else { return };
        if !project.stamp.name.is_empty() {
            record.add_tag(&format!("{}{}", tags::PROJECT, project.stamp.name));
        }
        if let Some(workspace) = project.workspaces.first() {
            record.add_tag(&format!("{}{workspace}", tags::WORKSPACE));
        }
    }
}
