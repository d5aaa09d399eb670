//! The entries that make a harness run `waymark-shim hook`.

use serde_json::{Value, json};
use waymark_protocol::{
    Harness,
    harness::{DELEGATING_TOOL, Dialect, OWN_TOOLS, Trigger},
};

use super::hook_command::{as_installed, is_only_ours, is_ours};
use crate::install::{
    document::{Table, list_at, table_at},
    launch::{Launch, command_line},
};

/// The hook ends itself within a second. This only bounds a machine that is too busy to start it.
const TIMEOUT_SECONDS: u32 = 10;

/// One command that a harness runs on an event.
pub(in crate::install) struct Hook<'a> {
    pub(in crate::install) event: &'a str,
    /// The place of its group among the event's, and its own place in the group.
    pub(in crate::install) position: (usize, usize),
    pub(in crate::install) command: String,
}

/// Codex trusts a hook by its position, so ours go last and are then changed where they stand. A
/// command that the person has changed stays, and an event that lacks a hook gets one like it.
pub(super) fn add(settings: &mut Table, harness: Harness, launch: &Launch) -> Result<(), String> {
    let dialect = harness.facts().dialect.ok_or("this harness has no hooks")?;
    if matches!(dialect, Dialect::Cursor | Dialect::CopilotCli) {
        settings.entry("version").or_insert(1.into());
    }
    let command = command_line(launch.hook_words(harness));
    let updated =
        |present: &str| as_installed(present).map(|variables| format!("{variables}{command}"));
    let mut ours: Vec<String> = list(settings).into_iter().map(|hook| hook.command).collect();
    ours.retain(|present| is_ours(present));
    let common = ours
        .first()
        .filter(|first| is_only_ours(first) && ours.iter().all(|other| other == *first));
    let new = common.map_or(command.clone(), |common| updated(common).unwrap_or(common.clone()));

    for &(event, trigger) in harness.facts().events {
        let entries = match dialect {
            Dialect::KimiCode => list_at(settings, "hooks")?,
            _ => list_at(table_at(settings, "hooks")?, event)?,
        };
        let present = entries.iter_mut().flat_map(handlers_mut).find(|handler| {
            handler["event"].as_str().is_none_or(|its| its == event)
                && is_ours(&command_of(handler))
        });
        match present {
            None => entries.push(entry(dialect, event, trigger, &new)),
            Some(handler) => {
                if let Some(updated) = handler["command"].as_str().and_then(updated) {
                    handler["command"] = updated.into();
                }
            }
        }
    }
    Ok(())
}

fn entry(dialect: Dialect, event: &str, trigger: Trigger, command: &str) -> Value {
    let plain = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
    let handler = match dialect {
        Dialect::ClaudeCode | Dialect::Codex | Dialect::Opencode => plain,
        Dialect::GeminiCli => {
            let timeout = TIMEOUT_SECONDS * 1000;
            json!({"name": "waymark", "type": "command", "command": command, "timeout": timeout})
        }
        // The unit of Cursor's timeout is in doubt, so its default stands.
        Dialect::Cursor => return json!({"command": command}),
        Dialect::CopilotCli => return plain,
        // With any other key, Kimi Code refuses the whole file.
        Dialect::KimiCode => {
            return json!({"event": event, "command": command, "timeout": TIMEOUT_SECONDS});
        }
    };
    match trigger {
        Trigger::ManualCompaction => json!({"matcher": "manual", "hooks": [handler]}),
        Trigger::Delegation => json!({"matcher": DELEGATING_TOOL, "hooks": [handler]}),
        Trigger::OwnCall => json!({"matcher": format!("{OWN_TOOLS}.*"), "hooks": [handler]}),
        _ => json!({"hooks": [handler]}),
    }
}

/// Every hook in a file, whoever put it there.
pub(in crate::install) fn list(settings: &Table) -> Vec<Hook<'_>> {
    // Kimi Code has one list, in which each entry names its event.
    let lists: Vec<(&str, &Value)> = match settings.get("hooks") {
        Some(Value::Object(events)) => {
            events.iter().map(|(event, list)| (event.as_str(), list)).collect()
        }
        other => other.map(|list| ("", list)).into_iter().collect(),
    };
    let mut hooks = Vec::new();
    for (event, entries) in lists {
        for (group, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let handlers =
                entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
            hooks.extend(handlers.iter().enumerate().map(|(index, handler)| Hook {
                event: handler["event"].as_str().unwrap_or(event),
                position: (group, index),
                command: command_of(handler),
            }));
        }
    }
    hooks
}

/// Removes the hooks whose command matches, and each group that held nothing else.
pub(in crate::install) fn remove(settings: &mut Table, matches: fn(&str) -> bool) {
    let stays = |handler: &Value| !matches(&command_of(handler));
    let lists: Vec<&mut Value> = match settings.get_mut("hooks") {
        Some(Value::Object(events)) => events.values_mut().collect(),
        other => other.into_iter().collect(),
    };
    for entries in lists.into_iter().filter_map(Value::as_array_mut) {
        entries.retain_mut(|entry| match entry.get_mut("hooks") {
            Some(Value::Array(handlers)) if !handlers.is_empty() => {
                handlers.retain(stays);
                !handlers.is_empty()
            }
            _ => stays(entry),
        });
    }
}

/// Claude Code also takes a program with a list of arguments, and Copilot CLI a line for each shell.
fn command_of(handler: &Value) -> String {
    let line = ["command", "bash", "powershell"].iter().find_map(|key| handler[key].as_str());
    let line = line.unwrap_or_default();
    match handler["args"].as_array() {
        Some(args) => command_line([line].into_iter().chain(args.iter().filter_map(Value::as_str))),
        None => line.to_owned(),
    }
}

/// Some harnesses list handlers directly; the others list groups of them.
fn handlers_mut(entry: &mut Value) -> &mut [Value] {
    if entry["hooks"].is_array() {
        entry["hooks"].as_array_mut().map(Vec::as_mut_slice).unwrap_or_default()
    } else {
        std::slice::from_mut(entry)
    }
}
