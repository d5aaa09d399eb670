//! The entries that make a harness run `waymark-shim hook`.

use serde_json::{Value, json};
use waymark_protocol::{
    Harness,
    harness::{DELEGATING_TOOL, Dialect, Trigger},
};

use crate::install::{
    document::{Table, list_at, table_at},
    launch::{Launch, command_line, program_name},
};

/// The hook ends itself within a second. This only bounds a machine that is too busy to start it.
const TIMEOUT_SECONDS: u32 = 10;

/// One command that a harness runs on an event.
pub(in crate::install) struct Hook<'a> {
    pub(in crate::install) event: &'a str,
    /// The place of its group among the event's, and its own place in the group.
    pub(in crate::install) position: (usize, usize),
    pub(in crate::install) command: &'a str,
}

/// Codex trusts a hook by its position, so ours go last and are then changed where they stand.
pub(super) fn add(settings: &mut Table, harness: Harness, launch: &Launch) -> Result<(), String> {
    let dialect = harness.facts().dialect.ok_or("this harness has no hooks")?;
    if dialect == Dialect::Cursor {
        settings.entry("version").or_insert(1.into());
    }
    let command = command_line(launch.hook_words(harness));
    let events = table_at(settings, "hooks")?;
    for &(event, trigger) in harness.facts().events {
        let entries = list_at(events, event)?;
        let mut commands =
            entries.iter_mut().flat_map(handlers_mut).filter_map(|h| h.get_mut("command"));
        match commands.find(|present| present.as_str().is_some_and(is_ours)) {
            // The person may have put a variable before it.
            Some(present) if present.as_str().is_some_and(|text| text.ends_with(&command)) => {}
            Some(present) => *present = command.as_str().into(),
            None => entries.push(entry(dialect, trigger, &command)),
        }
    }
    Ok(())
}

fn entry(dialect: Dialect, trigger: Trigger, command: &str) -> Value {
    let handler = match dialect {
        Dialect::ClaudeCode | Dialect::Codex | Dialect::Opencode => {
            json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS})
        }
        Dialect::GeminiCli => {
            let timeout = TIMEOUT_SECONDS * 1000;
            json!({"name": "waymark", "type": "command", "command": command, "timeout": timeout})
        }
        // The unit of Cursor's timeout is in doubt, so its default stands.
        Dialect::Cursor => return json!({"command": command}),
    };
    match trigger {
        Trigger::ManualCompaction => json!({"matcher": "manual", "hooks": [handler]}),
        Trigger::Delegation => json!({"matcher": DELEGATING_TOOL, "hooks": [handler]}),
        _ => json!({"hooks": [handler]}),
    }
}

/// Every hook in a file, whoever put it there.
pub(in crate::install) fn list(settings: &Table) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    for (event, entries) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        for (group, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let handlers =
                entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
            hooks.extend(handlers.iter().enumerate().filter_map(|(index, handler)| {
                Some(Hook {
                    event,
                    position: (group, index),
                    command: handler["command"].as_str()?,
                })
            }));
        }
    }
    hooks
}

/// Removes the hooks whose command matches, and each group that held nothing else.
pub(in crate::install) fn remove(settings: &mut Table, matches: fn(&str) -> bool) {
    let stays = |handler: &Value| !handler["command"].as_str().is_some_and(matches);
    let Some(Value::Object(events)) = settings.get_mut("hooks") else { return };
    for entries in events.values_mut().filter_map(Value::as_array_mut) {
        entries.retain_mut(|entry| match entry.get_mut("hooks") {
            Some(Value::Array(handlers)) if !handlers.is_empty() => {
                handlers.retain(stays);
                !handlers.is_empty()
            }
            _ => stays(entry),
        });
    }
}

pub(in crate::install) fn is_ours(command: &str) -> bool {
    let words = words(command);
    let mut words = words.iter().skip_while(|word| *word == "env" || is_assignment(word));
    words.next().is_some_and(|program| program_name(program) == "waymark-shim")
        && words.any(|word| word == "hook")
}

pub(in crate::install) fn words(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_default()
}

pub(in crate::install) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
}

/// Cursor lists handlers directly; the others list groups of them.
fn handlers_mut(entry: &mut Value) -> &mut [Value] {
    if entry["hooks"].is_array() {
        entry["hooks"].as_array_mut().map(Vec::as_mut_slice).unwrap_or_default()
    } else {
        std::slice::from_mut(entry)
    }
}

#[cfg(test)]
mod tests {
    use super::is_ours;

    #[test]
    fn only_a_run_of_the_shim_is_our_hook() {
        assert!(is_ours("'/home/Test User/bin/waymark-shim' hook codex --store /x"));
        assert!(is_ours("WAYMARK_NAMESPACE=work waymark-shim hook codex"));
        assert!(!is_ours("echo waymark-shim hook"));
        assert!(!is_ours("/home/me/waymark-shim/notify.sh hook"));
        assert!(!is_ours("waymark remember 'a session began'"));
    }
}
