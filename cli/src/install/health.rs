//! What a harness's own files say about its connection to Waymark.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use waymark_protocol::{Error, Harness, Result};

use super::{
    document::{Table, lookup},
    harness,
    launch::Launch,
    parts::{OwnFile, Part, hook_command, hooks, server},
    target::{Content, Target},
};
use crate::{files::read, locate::shown, output};

#[derive(Debug, Default)]
pub(super) struct Health {
    pub(super) registered: bool,
    pub(super) hooks_installed: bool,
    pub(super) hooks_switched_off: bool,
    /// The files that list its hooks, or should.
    pub(super) hook_files: Vec<PathBuf>,
    /// Whether Codex has yet to be told to trust a hook of ours.
    pub(super) awaits_review: bool,
    pub(super) problems: Vec<Problem>,
    /// The events that have no hook, if others have one, as after an upgrade.
    unhooked_events: Vec<&'static str>,
    is_outdated: bool,
    missing_program: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Problem {
    /// A sentence.
    pub(super) message: String,
    /// What to do, as it would follow "To mend it,".
    pub(super) fix: String,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }

    pub(super) fn unreviewed_hooks() -> Self {
        Self::new(
            "Codex skips Waymark's hooks until you have reviewed them.",
            "start `codex` and trust them when it asks",
        )
    }

    pub(super) fn describe(&self) -> String {
        output::problem(&self.message, &self.fix)
    }

    pub(super) fn from_error(subject: &str, error: Error) -> Self {
        let fix = error.hint.as_deref().unwrap_or("see `waymark daemon logs`");
        Self::new(format!("{subject}: {}.", error.message), fix)
    }
}

impl Health {
    pub(super) fn of(harness: Harness, launch: &Launch) -> Self {
        let mut health = Self::default();
        if let Err(error) = health.examine(harness, launch) {
            health.problems.push(Problem::from_error(harness.title(), error));
        }
        health
    }

    fn examine(&mut self, harness: Harness, launch: &Launch) -> Result<()> {
        let targets = harness::targets(harness)?;
        targets.iter().try_for_each(|target| self.examine_file(target, launch))?;
        let title = harness.title();
        let wiring = if !self.registered {
            Some(format!("{title} is not connected."))
        } else if let Some(program) = &self.missing_program {
            Some(format!("{title} is set to run {program}, which is gone."))
        } else if !self.unhooked_events.is_empty() {
            let events = self.unhooked_events.join(" or ");
            Some(format!("{title} has no hook for {events}, so Waymark misses those moments."))
        } else if !harness.facts().events.is_empty() && !self.hooks_installed {
            Some(format!("{title} lacks hooks, so it does not capture and recall by itself."))
        } else {
            self.is_outdated
                .then(|| format!("{title} is set up for another store, program or list of tools."))
        };
        let install = launch.install_command(harness);
        self.problems
            .extend(wiring.map(|message| Problem::new(message, format!("run `{install}`"))));

        if let (Harness::Codex, [config, hooks]) = (harness, &targets[..]) {
            self.awaits_review = awaits_review(&config.settings()?, hooks)?;
            self.problems.extend(self.awaits_review.then(Problem::unreviewed_hooks));
        }
        Ok(())
    }

    fn examine_file(&mut self, target: &Target, launch: &Launch) -> Result<()> {
        let is_plugin = matches!(target.content, Content::Own(OwnFile::OpencodePlugin));
        if is_plugin || target.parts().contains(&Part::Hooks) {
            self.hook_files.push(target.path.clone());
        }
        let present = read(&target.path)?;
        let settings = target.settings()?;
        self.is_outdated |= target.with_waymark(&present, launch)? != present;
        if is_plugin {
            self.hooks_installed = present.is_some();
        }
        if target.parts().contains(&Part::Hooks) {
            let hooks = hooks::list(&settings);
            let is_hooked = |event: &&str| {
                hooks
                    .iter()
                    .any(|hook| hook.event == *event && hook_command::is_ours(&hook.command))
            };
            let events = target.harness.facts().events.iter().map(|(event, _)| *event);
            let (hooked, unhooked): (Vec<_>, Vec<_>) = events.partition(is_hooked);
            self.hooks_installed = unhooked.is_empty();
            if !hooked.is_empty() {
                self.unhooked_events = unhooked;
            }
            let fault = hooks.iter().find_map(|hook| hook_command::fault(&hook.command, launch));
            self.problems.extend(fault.map(|fault| {
                Problem::new(
                    format!(
                        "A hook of {} that was changed by hand {fault}.",
                        target.harness.title()
                    ),
                    format!(
                        "correct it in {}, or remove it and install again",
                        shown(&target.path)
                    ),
                )
            }));
        }
        let mut report_switch = |what: &str, key: &str| {
            let message = format!("{} has {what} turned off.", target.harness.title());
            self.problems.push(Problem::new(
                message,
                format!("remove `{key}` from {}", shown(&target.path)),
            ));
        };
        if let Some((keys, off)) = target.harness.facts().hook_switch
            && lookup(&settings, keys).and_then(Value::as_bool) == Some(off)
        {
            self.hooks_switched_off = true;
            report_switch("all hooks", &keys.join("."));
        }
        if let Some(entry) =
            target.parts().iter().find_map(|part| part.server_style()?.find(&settings))
        {
            self.registered = true;
            let program = server::words(entry).next().map(Path::new);
            self.missing_program =
                program.filter(|path| path.is_absolute() && !path.exists()).map(shown);
            for (key, off) in [("enabled", false), ("disabled", true)] {
                if entry.get(key).and_then(Value::as_bool) == Some(off) {
                    report_switch("Waymark's server", key);
                }
            }
        }
        Ok(())
    }
}

/// What to tell the person if an uninstall leaves a hook, because it does other work too.
pub(super) fn mixed_hooks(harness: Harness) -> Option<String> {
    let is_mixed = |hook: &hooks::Hook| {
        hook_command::is_ours(&hook.command) && !hook_command::is_only_ours(&hook.command)
    };
    let has_one =
        |target: &Target| hooks::list(&target.settings().unwrap_or_default()).iter().any(is_mixed);
    let file = harness::targets(harness).ok()?.into_iter().find(has_one)?.path;
    Some(format!(
        "A hook in {} runs Waymark among commands of your own. Take it out by hand.",
        shown(&file)
    ))
}

/// Codex notes each review under the hook's file, event and position.
fn awaits_review(config: &Table, hooks_file: &Target) -> Result<bool> {
    let reviews = lookup(config, &["hooks", "state"]).and_then(Value::as_object);
    let is_reviewed = |hook: &hooks::Hook| {
        let (group, index) = hook.position;
        let ending = format!("hooks.json:{}:{group}:{index}", hook.event.to_lowercase());
        let is_for_hook = |key: &str| {
            let file = key.rsplitn(4, ':').last().map(Path::new);
            key.replace('_', "").ends_with(&ending)
                && file.is_some_and(|file| {
                    dunce::canonicalize(file).ok() == dunce::canonicalize(&hooks_file.path).ok()
                })
        };
        reviews
            .into_iter()
            .flatten()
            .any(|(key, review)| is_for_hook(key) && review["trusted_hash"].is_string())
    };
    let settings = hooks_file.settings()?;
    Ok(!hooks::list(&settings)
        .iter()
        .filter(|hook| hook_command::is_ours(&hook.command))
        .all(is_reviewed))
}
