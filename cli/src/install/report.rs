//! What an install or an uninstall did, and what is left to the person.

use std::path::PathBuf;

use console::style;
use serde::Serialize;
use waymark_protocol::{
    Error, Harness, Result, StorePaths, control::DaemonStatus, ops::transfer::Imported,
    text::counted,
};

use super::{
    health::{Health, Problem},
    launch::Launch,
    wiring::ChangedFile,
};
use crate::{
    context::Context, import::first_day::BroughtIn, locate::shown, output, service, transfer,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Action {
    #[default]
    Install,
    Uninstall,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    #[serde(skip)]
    action: Action,
    dry_run: bool,
    store: PathBuf,
    harnesses: Vec<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pathmark: Option<TakenOver>,
    pub(super) service: Option<service::Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model: Option<Model>,
    #[serde(skip_serializing_if = "Option::is_none")]
    daemon: Option<DaemonStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) imported: Option<BroughtIn>,
    warnings: Vec<Error>,
    pub(super) next_steps: Vec<String>,
    #[serde(skip)]
    failures: Vec<Error>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Model {
    Installed,
    WouldDownload,
    Missing,
}

#[derive(Debug, Serialize)]
struct Outcome {
    harness: Harness,
    changed: Vec<ChangedFile>,
}

#[derive(Debug, Serialize)]
pub(super) struct TakenOver {
    /// The logs that were read. They are left as they are.
    pub(super) logs: Vec<PathBuf>,
    /// Absent after a dry run.
    pub(super) imported: Option<Imported>,
    /// The names of the settings that were carried over.
    pub(super) settings: Vec<String>,
}

impl Report {
    pub(super) fn new(action: Action, store: &StorePaths, dry_run: bool) -> Self {
        Self { action, dry_run, store: store.dir().into(), ..Self::default() }
    }

    /// One harness that fails does not hold up the others.
    pub(super) fn add(
        &mut self,
        harness: Harness,
        work: impl FnOnce() -> Result<Vec<ChangedFile>>,
    ) {
        match work() {
            Ok(changed) => self.harnesses.push(Outcome { harness, changed }),
            Err(error) => self
                .failures
                .push(Error { message: format!("{}: {error}", harness.title()), ..error }),
        }
    }

    pub(super) fn or_warn<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warnings.push(error)).ok()
    }

    pub(super) fn daemon_answered(&mut self, answer: Result<DaemonStatus>) {
        self.daemon = answer.map_err(|error| self.failures.push(error)).ok();
    }

    pub(super) fn has_daemon(&self) -> bool {
        self.daemon.is_some()
    }

    pub(super) fn add_next_steps(&mut self, launch: &Launch) {
        for outcome in &self.harnesses {
            let Health { mut problems, awaits_review, .. } = Health::of(outcome.harness, launch);
            // A review holds only for the command that was reviewed.
            let has_new_hooks =
                outcome.changed.iter().any(|file| file.path.ends_with("hooks.json"));
            if outcome.harness == Harness::Codex && has_new_hooks && !awaits_review {
                problems.push(Problem::unreviewed_hooks());
            }
            for Problem { message, fix } in problems {
                self.next_steps.push(format!("{message} To mend it, {fix}."));
            }
        }
        if self.harnesses.iter().any(|outcome| !outcome.changed.is_empty()) {
            self.next_steps.push("Restart the agents that are open. `waymark status` then shows what each has captured.".into());
        }
        if self.harnesses.is_empty() && self.failures.is_empty() {
            self.next_steps.extend([
                "No coding agent was found. Run this again when you have one, or see `waymark setup list`.".into(),
                "Try it meanwhile: waymark remember \"We deploy on Tuesdays\", then waymark search deploy".into(),
            ]);
        }
    }

    /// Fails if any harness did, or the daemon. With `--json` that error is the only output.
    pub(super) fn print(mut self, context: &Context) -> Result<()> {
        let failure = std::mem::take(&mut self.failures).into_iter().reduce(|all, next| Error {
            message: format!("{all}\n{next}"),
            hint: next.hint.or(all.hint),
            code: all.code,
        });
        if failure.is_none() || !context.json {
            context.print(&self, Self::describe)?;
        }
        failure.map_or(Ok(()), Err)
    }

    fn describe(&self) -> String {
        let mut parts = vec![output::table(&self.rows())];
        let imported = self.pathmark.as_ref().and_then(|taken| taken.imported.as_ref());
        let has_remarks = |summary: &&Imported| summary.skipped + summary.held_for_approval > 0;
        parts.extend(imported.filter(has_remarks).map(transfer::describe));
        let mut backups = self
            .harnesses
            .iter()
            .flat_map(|outcome| &outcome.changed)
            .filter_map(|file| file.backup.as_ref()?.parent());
        if let Some(folder) = backups.next() {
            parts.push(format!("The files as they were are in {}.", shown(folder)));
        }
        parts.extend(self.warnings.iter().map(|Error { message, hint, .. }| {
            let hint = hint.as_ref().map(|hint| format!("\n  {hint}")).unwrap_or_default();
            format!("{} {message}{hint}", style("warning:").yellow())
        }));
        if !self.next_steps.is_empty() {
            parts.push(format!(
                "{}\n- {}",
                style("Left to you:").bold(),
                self.next_steps.join("\n- ")
            ));
        }
        if self.dry_run {
            parts.push("This was a dry run: nothing was changed.".into());
        } else if self.action == Action::Uninstall {
            parts.push(format!("Your memory is still in {}.", shown(&self.store)));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let (changed, unchanged) = match (self.action, self.dry_run) {
            (Action::Install, false) => ("connected", "already connected"),
            (Action::Install, true) => ("would be connected", "already connected"),
            (Action::Uninstall, false) => ("disconnected", "not connected"),
            (Action::Uninstall, true) => ("would be disconnected", "not connected"),
        };
        let with_files = |mut files: Vec<String>| {
            files.sort();
            files.dedup();
            if files.is_empty() {
                unchanged.to_owned()
            } else {
                format!("{changed}: {}", files.join(", "))
            }
        };
        let files_of =
            |outcome: &Outcome| outcome.changed.iter().map(|file| shown(&file.path)).collect();
        let mut rows: Vec<_> = self
            .harnesses
            .iter()
            .map(|outcome| (outcome.harness.title(), with_files(files_of(outcome))))
            .collect();
        rows.extend(self.pathmark.as_ref().map(|taken| {
            let (verb, records) = match &taken.imported {
                Some(summary) => ("taken over", counted(summary.imported, "record")),
                None => ("would be taken over", counted(taken.logs.len(), "store")),
            };
            let settings = counted(taken.settings.len(), "setting");
            ("Pathmark", format!("{verb}: {records} and {settings}; its own files stay"))
        }));
        rows.extend(self.service.as_ref().map(|service| {
            let written = if service.changed { &service.files[..] } else { &[] };
            let files = written.iter().map(|file| shown(file));
            (service::manager_name(service.manager), with_files(files.collect()))
        }));
        rows.extend(self.model.map(|model| ("model", model.describe().to_owned())));
        if let Some(daemon) = &self.daemon {
            let records = counted(daemon.records.unwrap_or(0), "record");
            rows.push(("daemon", format!("answers; {records} in {}", shown(&self.store))));
        }
        rows
    }
}

impl Model {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Installed => "installed",
            Self::WouldDownload => "would be downloaded",
            Self::Missing => {
                "not installed, so searches go by keywords alone; `waymark model install` adds it"
            }
        }
    }
}
