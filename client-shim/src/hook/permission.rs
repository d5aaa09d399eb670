//! Whether an event may be captured, as far as a hook can tell by itself. The daemon also knows
//! which folders are worktrees of an excluded one.

use std::env;

use waymark_capture::{SessionNotes, withheld};
use waymark_protocol::{
    Caller, Error, Harness, Settings, StorePaths,
    ops::hooks::Moment,
    settings::{ExcludedFolders, SETTINGS, Setting, parse_switch},
};

use super::{payload::Payload, transcript};

/// Claude Code sets the first for `--no-session-persistence`. A person sets the second to the same end.
const UNSAVED_RUN_VARIABLES: [&str; 2] =
    ["CLAUDE_CODE_STARTER_SAVES_NOTHING", "CLAUDE_CODE_SKIP_PROMPT_HISTORY"];

pub(super) enum Permission {
    Granted(Box<Settings>),
    Withheld,
    /// A setting cannot be understood, and may have been meant to forbid capture.
    Paused(Error),
    /// A variable of this run cannot be understood, which `waymark status` cannot see.
    PausedHere(Error),
}

/// Also notes what later hooks and imports must know. If that fails, the store takes no capture either.
pub(super) fn ask(
    store: &StorePaths,
    harness: Harness,
    payload: &Payload,
    caller: &Caller,
    notes: &SessionNotes<'_>,
) -> Permission {
    let (mut settings, in_file) =
        Settings::read(&store.config()).unwrap_or_else(|error| (Settings::default(), vec![error]));
    let in_environment = settings.apply(&caller.overrides).into_iter().next().or_else(misspelt);
    let switch = caller.overrides.iter().find(|(name, _)| *name == "capture");
    let is_private_run = match switch {
        Some((_, value)) => parse_switch(value) != Some(true),
        None => saves_nothing(harness, payload),
    };
    let excluded = ExcludedFolders::parse(&settings.capture_exclude).unwrap_or_default();
    let is_in_excluded = notes.enters(&excluded, caller.folder.as_deref().as_slice());
    // An import would know neither this run's environment nor what that excludes.
    let excludes_more = caller.overrides.iter().any(|(name, _)| name == "capture_exclude");
    if is_private_run || in_environment.is_some() || (is_in_excluded && excludes_more) {
        let _ = notes.note_private_run();
    }
    // A fork's agent knows what its parent's did. No turn is captured before a prompt has come.
    if payload.moment(harness) == Some(Moment::Prompt)
        && let Some(parent) = payload.transcript().and_then(transcript::parent_session)
        && let parent = SessionNotes::of(store, &parent)
        && (parent.has_opted_out() || parent.has_been_in(&excluded))
    {
        let _ = notes.opt_out();
    }
    if is_in_excluded || !notes.may_be_imported() {
        note_withheld(store, harness, payload);
    }
    if let Some(problem) = in_file.into_iter().next() {
        Permission::Paused(problem)
    } else if let Some(problem) = in_environment {
        Permission::PausedHere(problem)
    } else if !settings.capture || is_private_run || is_in_excluded || notes.has_opted_out() {
        Permission::Withheld
    } else {
        Permission::Granted(settings.into())
    }
}

/// Lets an import recognise a copy of this prompt in another session's transcript.
pub(super) fn note_withheld(store: &StorePaths, harness: Harness, payload: &Payload) {
    if payload.moment(harness) == Some(Moment::Prompt)
        && let Some(prompt_id) = &payload.prompt_id
        && let Ok(session) = payload.session()
    {
        let _ = withheld::note(store, prompt_id, &session);
    }
}

pub(super) fn is_silenced() -> bool {
    variable(waymark_capture::SILENCE_VARIABLE)
        .is_some_and(|value| parse_switch(&value) == Some(false))
}

/// Whether the harness was told to keep no record of this run.
fn saves_nothing(harness: Harness, payload: &Payload) -> bool {
    (harness == Harness::Codex && payload.disclaims_transcript())
        || UNSAVED_RUN_VARIABLES
            .into_iter()
            .filter_map(variable)
            .any(|value| parse_switch(&value) != Some(false))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// A variable that seems meant to limit capture, and has no effect as it is written.
fn misspelt() -> Option<Error> {
    let switch = waymark_capture::SILENCE_VARIABLE;
    if variable(switch).is_some_and(|value| parse_switch(&value).is_none()) {
        return Some(
            Error::invalid(format!("{switch} must be on or off")).hint("correct or unset it"),
        );
    }
    let mut names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let name = names.find(|name| {
        let upper = name.to_uppercase();
        upper.starts_with("WAYMARK")
            && ["CAP", "EXCL", "PTUR"].iter().any(|part| upper.contains(part))
            && !SETTINGS.iter().flat_map(Setting::variables).any(|known| known == *name)
    })?;
    Some(
        Error::invalid(format!("there is no setting called {name}"))
            .hint("unset it; WAYMARK_CAPTURE=off leaves a run out"),
    )
}
