//! What the person has said about a project itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Behaviour, FacetData, ProjectStamp};
use crate::ProjectId;

/// A person's correction to which folders are one project.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
pub enum ProjectRule {
    /// The project with the id `from` is part of `into`.
    Link { from: ProjectId, into: ProjectStamp },
    /// The checkout with this stamp's folder and remote is a project of its own.
    Split { project: ProjectStamp },
}

impl FacetData for ProjectRule {
    const NAME: &'static str = "project-rule";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("link_project");
}

/// Says that `waymark project init` was run in the record's project.
#[derive(Debug, Serialize, Deserialize)]
pub struct OptIn {
    /// The checkout that callers in other projects read.
    pub folder: PathBuf,
}

impl FacetData for OptIn {
    const NAME: &'static str = "project-files";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("init_project");

    fn key(&self) -> Option<String> {
        Some(Self::NAME.into())
    }
}
