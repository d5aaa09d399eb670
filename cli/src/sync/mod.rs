//! `waymark sync`: keeps machines in step through a git remote.

mod cipher;
mod exchange;
mod git;
mod layout;
mod publish;
mod published;
mod remotes;
mod setup;

use serde::Serialize;
use waymark_protocol::{Error, Result, text::counted};

use self::{
    exchange::Report,
    git::Repository,
    remotes::{Remote, Remotes},
};
use crate::{context::Context, output};

/// Keep your machines in step through a git remote
#[derive(Debug, clap::Args)]
pub(crate) struct Command {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Add a remote, or change the options that you name
    Init(setup::Init),
    /// List the remotes and what each carries
    List,
    /// Stop syncing with a remote; what it holds stays there
    Remove {
        /// The remote, as `waymark sync list` shows it
        remote: String,
    },
}

/// A remote as it is shown.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown {
    #[serde(flatten)]
    remote: Remote,
    /// For a code remote, the names of the projects that it carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    only_projects: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Each<T> {
    remotes: Vec<T>,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let mut remotes = Remotes::open(context.paths())?;
        match self.action {
            None => return sync_all(context, &mut remotes),
            Some(Action::Init(init)) => setup::init(context, &mut remotes, &init)?,
            Some(Action::Remove { remote }) => remove(&mut remotes, &remote)?,
            Some(Action::List) => {}
        }
        let show = |remote: &Remote| {
            let only_projects = context.call(&remote.listing_request())?.only_projects;
            Ok(Shown { remote: Remote { url: remote.name(), ..remote.clone() }, only_projects })
        };
        let shown = remotes.list.iter().map(show).collect::<Result<_>>()?;
        context.print(&Each { remotes: shown }, |each| describe_remotes(&each.remotes))
    }
}

fn remove(remotes: &mut Remotes, typed: &str) -> Result<()> {
    let url = remotes::resolve(typed)?;
    let is_named = |remote: &Remote| remote.url == url || remote.name() == url;
    let place = remotes.list.iter().position(is_named).ok_or_else(|| {
        Error::not_found("this store does not sync with that remote")
            .hint("`waymark sync list` shows its remotes")
    })?;
    let removed = remotes.list.remove(place);
    remotes.save()?;
    crate::files::remove_folder(&remotes.cache_of(&removed))
}

/// A remote that cannot be reached does not hold up the others.
fn sync_all(context: &Context, remotes: &mut Remotes) -> Result<()> {
    if remotes.list.is_empty() {
        return Err(Error::not_found("this store has no remote to sync with")
            .hint("add one with `waymark sync init REMOTE`"));
    }
    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for remote in remotes.list.clone() {
        match sync_one(context, remotes, remote) {
            Ok(report) => reports.push(report),
            Err(failure) => failures.push(failure),
        }
    }
    let last_failure = failures.pop();
    failures.iter().for_each(output::error);
    // With --json, standard output holds one object: the reports or the error.
    if last_failure.is_none() || !(context.json || reports.is_empty()) {
        context.print(&Each { remotes: reports }, |each| {
            each.remotes.iter().map(describe_report).collect()
        })?;
    }
    last_failure.map_or(Ok(()), Err)
}

fn sync_one(context: &Context, remotes: &mut Remotes, mut remote: Remote) -> Result<Report> {
    let cache = remotes.cache_of(&remote);
    if remote.holds_code.is_none() {
        remote.holds_code = Some(Repository::open(cache.clone(), &remote)?.holds_code()?);
        for known in remotes.list.iter_mut().filter(|known| known.url == remote.url) {
            known.holds_code = remote.holds_code;
        }
        remotes.save()?;
    }
    exchange::run(context, &remote, &Repository::open(cache, &remote)?)
}

fn describe_confinement(projects: &[String]) -> String {
    let carried = match projects {
        [] => "no record of this store, which knows no project of that remote".to_owned(),
        names => format!("only the project {}", names.join(", ")),
    };
    format!(
        "It is a code remote, so it carries {carried}. `sync init` with --all-projects changes that."
    )
}

fn describe_remotes(remotes: &[Shown]) -> String {
    if remotes.is_empty() {
        return "This store syncs with no remote. Add one with `waymark sync init REMOTE`.".into();
    }
    let describe = |Shown { remote, only_projects }: &Shown| {
        let what = if remote.carried.sessions {
            "curated records and captured sessions"
        } else {
            "curated records"
        };
        let namespaces = match &remote.carried.namespaces[..] {
            [] => "every namespace".to_owned(),
            names => names.join(", "),
        };
        let how = if remote.encrypted { "encrypted" } else { "not encrypted" };
        let confined = only_projects.as_deref().map(describe_confinement);
        let confined = confined.map_or(String::new(), |line| format!("    {line}\n"));
        format!("  {}: {what} of {namespaces}, {how}\n{confined}", remote.url)
    };
    let list: String = remotes.iter().map(describe).collect();
    output::plain(&format!("`waymark sync` exchanges memory with:\n{list}"))
}

fn describe_report(report: &Report) -> String {
    let remote = &report.remote;
    let machines = counted(report.machines, "machine");
    let mut lines = vec![match (report.received, report.sent) {
        (0, 0) => format!("Already in step with {remote} ({machines})."),
        (received, sent) => format!(
            "Received {} and sent {sent} through {remote} ({machines}).",
            counted(received, "record")
        ),
    }];
    if !report.conflicts.is_empty() {
        lines
            .push("Changed on two machines; the other version is in each record's history:".into());
        let ids = report.conflicts.iter().map(|id| output::pasteable(id));
        lines.extend(ids.map(|id| format!("  waymark show {id}")));
    }
    lines.extend(report.skipped.iter().map(|damage| format!("Skipped {damage}")));
    lines.extend(report.unsent.iter().map(|record| format!("Not sent: {record}")));
    lines.extend(report.only_projects.as_deref().map(describe_confinement));
    lines.extend(report.not_reached.iter().map(|why| {
        format!(
            "Not reached: purged text is still in the history of {remote}, which refused a force push \
             ({why}). Allow force pushes to its branch `waymark`, and sync again."
        )
    }));
    output::plain(&lines.join("\n")) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_other_machines_named_stays_text() {
        let report = Report { conflicts: ["a; rm b".into()].into(), ..Report::default() };
        assert!(describe_report(&report).contains("  waymark show 'a; rm b'\n"));
        let shown =
            Shown { remote: Remote::default(), only_projects: Some(vec!["\u{1b}c".into()]) };
        assert!(describe_remotes(&[shown]).contains("only the project \u{FFFD}c."));
    }
}
