//! The work log's client step, which asks git for uncommitted work, and a day as a person reads it.

use std::process::{Command, Stdio};

use waymark_protocol::{
    Result,
    ops::notes::{
        CheckOut, CheckedOut, CloseWorkDay, ListProjects, ProjectSummary, Uncommitted, WorkDay,
    },
    text,
};

use crate::{context::Context, output};

pub(crate) fn check_out(context: &Context, check_out: &CheckOut) -> Result<CheckedOut> {
    let wip =
        context.call(&ListProjects {})?.projects.into_iter().filter_map(uncommitted).collect();
    context.call(&CloseWorkDay { check_out: check_out.clone(), wip })
}

pub(crate) fn readable(day: &WorkDay) -> String {
    let harvest = &day.harvest;
    let mut lines: Vec<String> = day.summary.iter().cloned().collect();
    for commit in &harvest.commits {
        lines.push(format!("{}: {} {}", commit.project, commit.sha, commit.msg));
    }
    for entry in &harvest.memory {
        lines.push(format!("{}: {} {}", entry.project, entry.kind, entry.text));
    }
    for plan in &harvest.initiatives {
        lines.push(format!(
            "{}: {}, {} of {} done",
            plan.project, plan.title, plan.done, plan.total
        ));
    }
    for wip in &harvest.wip {
        let files = text::counted(wip.files, "file");
        lines.push(format!("{}: {files} not committed on {}", wip.project, wip.branch));
    }
    if lines.is_empty() {
        lines.push("Nothing was recorded.".into());
    }
    output::plain(&format!("{}\n{}", day.date, lines.join("\n")))
}

/// `None` if all is committed, or if there is no repository or no git.
fn uncommitted(project: ProjectSummary) -> Option<Uncommitted> {
    // Neither a lock that another git could trip over, nor a monitor program that the repository names.
    let status = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(["status", "--porcelain=v2", "--branch", "."])
        .current_dir(project.folder?)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let status = String::from_utf8_lossy(&status.stdout);
    let branch = status.lines().find_map(|line| line.strip_prefix("# branch.head "))?.into();
    let files = status.lines().filter(|line| !line.starts_with('#')).count();
    (files > 0).then_some(Uncommitted { project: project.name, files, branch })
}
