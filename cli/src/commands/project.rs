//! Projects.

use std::path::PathBuf;

use waymark_protocol::{
    Caller, Error, Moment, Result,
    ops::{
        admin::{LinkProject, ProjectChanged, SplitProject},
        notes::{GetStandup, InitProject, Initialised},
    },
    paths,
};

use crate::{context::Context, output, work_log};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Keep this project's notes and issues in its own AGENTS.md and issues.jsonl, to travel with git
    Init {
        /// A folder of the project [default: this one]
        folder: Option<PathBuf>,
        /// Go back to keeping them in the store; the files stay as they are
        #[arg(long)]
        undo: bool,
    },
    /// Make this folder's project part of another, with all its records
    Link {
        /// The other project: its folder, name or id
        other: String,
    },
    /// Make this checkout a project of its own, with the records that were saved in it
    Split {
        /// The new project's name [default: the folder's]
        #[arg(long)]
        name: Option<String>,
    },
    /// Show what was done on one day, in all projects
    Standup {
        /// 2026-03-01, yesterday or tuesday [default: the last day in the work log before today]
        #[arg(value_name = "DAY", value_parser = super::days::past)]
        date: Option<Moment>,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Init { folder, undo } => {
                let folder =
                    existing(folder.unwrap_or_else(|| ".".into()), "give the project's folder")?;
                let caller = Caller { folder: Some(folder), ..context.caller.clone() };
                context.print(
                    &context.wait(context.client.call(&caller, &InitProject { undo }))?,
                    initialised,
                )
            }
            Self::Link { mut other } => {
                // A bare word is a name, even if a subfolder happens to be called the same.
                if other.contains(['/', '\\']) || other.starts_with(['.', '~']) {
                    other = existing(other.into(), "give the other project's folder, name or id")?
                        .display()
                        .to_string();
                }
                context.print(&context.call(&LinkProject { to: other })?, moved)
            }
            Self::Split { name } => context.print(&context.call(&SplitProject { name })?, moved),
            Self::Standup { date } => context.print(
                &context.call(&GetStandup { date: date.map(|date| date.day.to_string()) })?,
                |standup| work_log::readable(&standup.day),
            ),
        }
    }
}

fn existing(folder: PathBuf, hint: &str) -> Result<PathBuf> {
    let folder = paths::real_path(&folder)?;
    if folder.is_dir() {
        Ok(folder)
    } else {
        Err(Error::not_found(format!("{} is not a folder", folder.display())).hint(hint))
    }
}

fn moved(changed: &ProjectChanged) -> String {
    output::line(&format!(
        "This folder now belongs to the project {} ({}).",
        changed.project.name, changed.project.id
    ))
}

fn initialised(result: &Initialised) -> String {
    let mut lines = vec![match result.keeps_files {
        true => {
            format!("{} keeps its notes and issues in {}.", result.project, result.folder.display())
        }
        false => format!(
            "{} keeps its notes and issues in the store. Its files are no longer read or written.",
            result.project
        ),
    }];
    if !result.changed.is_empty() {
        lines.push(format!("Made or added to: {}", result.changed.join(", ")));
    }
    lines.extend(result.warning.iter().map(|warning| format!("warning: {warning}")));
    output::plain(&lines.join("\n"))
}
