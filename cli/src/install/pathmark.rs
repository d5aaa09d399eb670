//! Finding Pathmark in the harnesses' settings, and taking its place.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::PathBuf,
};

use serde_json::Value;
use waymark_protocol::{
    Harness, Result, Settings, StorePaths, paths,
    settings::{Reach, SETTINGS, parse_switch},
};

use super::{
    changes::Change,
    document::{Table, drop_emptied},
    harness,
    health::Problem,
    launch::program_name,
    parts::{Part, hook_command, hooks, server},
    target::Target,
    wiring::{ChangedFile, Writer},
};
use crate::{files::read, locate::shown};

const STORE_VARIABLE: &str = "PATHMARK_STORE_DIR";
/// Pathmark brackets its entry in Codex's settings with these.
const CODEX_MARKS: [&str; 2] = ["# >>> pathmark MCP >>>", "# <<< pathmark MCP <<<"];

#[derive(Default)]
pub(super) struct Pathmark {
    /// The harnesses that run its server or its hooks.
    pub(super) harnesses: BTreeSet<Harness>,
    /// The stores that those write.
    stores_in_use: BTreeSet<PathBuf>,
    /// Those and its default store, where they hold a log.
    pub(super) logs: BTreeSet<PathBuf>,
    /// The variables of each registered server.
    environments: Vec<BTreeMap<String, String>>,
}

/// Pathmark's settings under Waymark's names.
#[derive(Default)]
pub(super) struct CarriedSettings {
    pub(super) values: Table,
    /// Those that differ between harnesses or cannot be read, and so are left to the person.
    pub(super) unclear: Vec<&'static str>,
}

impl Pathmark {
    /// Files that cannot be read are passed over here; installing into them reports it.
    pub(super) fn find(harnesses: &[Harness]) -> Result<Self> {
        let default = env::var(STORE_VARIABLE).ok().filter(|dir| !dir.is_empty());
        let default = default.unwrap_or_else(|| "~/.pathmark/memory".into());
        let default = paths::real_path(default.as_ref())?;
        let mut found = Self::default();
        for &harness in harnesses {
            for target in harness::targets(harness)? {
                let mut settings = target.settings().unwrap_or_default();
                let mut stores = Vec::new();
                for entry in
                    server_lists(&target, &mut settings).flat_map(|servers| servers.values())
                {
                    if let Some(entry) = entry.as_object().filter(|entry| is_server(entry)) {
                        let environment = environment_of(entry);
                        stores.push(environment.get(STORE_VARIABLE).cloned());
                        found.environments.push(environment);
                    }
                }
                let commands = hooks::list(&settings).into_iter().map(|hook| hook.command);
                stores.extend(
                    commands
                        .filter(|command| is_hook(command))
                        .map(|command| store_of_hook(&command)),
                );
                stores.extend(enabled_plugins(&mut settings).map(|_| None));
                for store in stores {
                    let store = store.map(|dir| paths::real_path(dir.as_ref())).transpose()?;
                    found.stores_in_use.insert(store.unwrap_or_else(|| default.clone()));
                    found.harnesses.insert(harness);
                }
            }
        }
        let logs =
            found.stores_in_use.iter().chain([&default]).map(|store| store.join("memory.jsonl"));
        found.logs = logs.filter(|log| log.is_file()).collect();
        Ok(found)
    }

    /// Pathmark does not heed the daemon's lock, and rewrites the whole log at an update.
    pub(super) fn rivalry(&self, store: &StorePaths) -> Option<Problem> {
        self.stores_in_use.contains(store.dir()).then(|| {
            Problem::new(
                format!(
                    "Pathmark and Waymark both write {}, and Pathmark can overwrite new records.",
                    shown(store.dir())
                ),
                "run `waymark install --take-over`, which disconnects Pathmark",
            )
        })
    }

    /// What its registrations set, and what only `config.toml` can set but this environment does.
    /// Its other variables keep working wherever they are set.
    pub(super) fn settings(&self) -> CarriedSettings {
        let mut carried = CarriedSettings::default();
        for setting in SETTINGS {
            let variables = || setting.also.iter().filter(|name| name.starts_with("PATHMARK_"));
            let mut values: BTreeSet<String> = variables()
                .flat_map(|name| self.environments.iter().filter_map(|set| set.get(*name).cloned()))
                .collect();
            if setting.reach == Reach::Store {
                values.extend(variables().filter_map(|name| env::var(name).ok()));
            }
            let mut settings = Settings::default();
            match Vec::from_iter(values).as_slice() {
                [] => {}
                // `${NAME}` and `{env:NAME}` are filled in by the harness.
                [text]
                    if !text.starts_with(['$', '{'])
                        && settings.set(setting.name, text).is_ok() =>
                {
                    if settings != Settings::default() {
                        carried.values.insert(setting.name.into(), typed(text));
                    }
                }
                _ => carried.unclear.push(setting.name),
            }
        }
        carried
    }
}

/// Takes its servers and hooks out of a harness, and turns its Claude Code plugin off.
pub(super) fn remove(harness: Harness, writer: &Writer) -> Result<Vec<ChangedFile>> {
    edit_all(harness, writer, |target, settings| {
        for servers in server_lists(target, settings) {
            servers.retain(|_, entry| !entry.as_object().is_some_and(is_server));
        }
        hooks::remove(settings, is_hook);
        enabled_plugins(settings).for_each(|enabled| *enabled = false.into());
    })
}

/// The hooks of the adapters that came before Pathmark.
pub(super) fn is_legacy_hook(command: &str) -> bool {
    ["codex-legacy", "legacy-memory-adapter", "codex-memory-bridge"]
        .iter()
        .any(|name| command.contains(name))
}

pub(super) fn remove_legacy_hooks(harness: Harness, writer: &Writer) -> Result<Vec<ChangedFile>> {
    edit_all(harness, writer, |_, settings| hooks::remove(settings, is_legacy_hook))
}

fn edit_all(
    harness: Harness,
    writer: &Writer,
    edit: impl Fn(&Target, &mut Table),
) -> Result<Vec<ChangedFile>> {
    let mut changes = Vec::new();
    for target in harness::targets(harness)?.into_iter().filter(|target| !target.parts().is_empty())
    {
        let from = read(&target.path)?;
        let to = target.edited(&from, |settings| {
            let unedited = settings.clone();
            edit(&target, settings);
            // Claude Code keeps each project's list of servers even when it is empty.
            let mut kept = unedited.clone();
            kept.retain(|key, _| key == "projects");
            drop_emptied(settings, &unedited, Some(&kept));
            Ok(())
        })?;
        if to != from {
            changes.push(Change::checked(
                target.path,
                from,
                to.map(|bytes| without_marks(&bytes)),
            )?);
        }
    }
    changes.iter().map(|change| writer.write(change)).collect()
}

fn without_marks(bytes: &[u8]) -> Vec<u8> {
    let is_mark =
        |line: &&[u8]| CODEX_MARKS.iter().any(|mark| line.trim_ascii() == mark.as_bytes());
    bytes
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| !is_mark(line))
        .flatten()
        .copied()
        .collect()
}

/// The file's list of servers, and those that Claude Code keeps in it for single projects.
fn server_lists<'a>(
    target: &Target,
    settings: &'a mut Table,
) -> impl Iterator<Item = &'a mut Table> + use<'a> {
    let key = target.parts().iter().find_map(Part::server_style).map(|style| style.key());
    let mut lists = Vec::new();
    for (name, value) in settings {
        if key == Some(name) {
            lists.push(value);
        } else if let (Some(key), "projects", Value::Object(projects)) = (key, name.as_str(), value)
        {
            lists.extend(projects.values_mut().filter_map(|project| project.get_mut(key)));
        }
    }
    lists.into_iter().filter_map(Value::as_object_mut)
}

fn enabled_plugins(settings: &mut Table) -> impl Iterator<Item = &mut Value> {
    let plugins =
        settings.get_mut("enabledPlugins").and_then(Value::as_object_mut).into_iter().flatten();
    plugins
        .filter(|(name, enabled)| name.starts_with("pathmark@") && **enabled == true)
        .map(|(_, enabled)| enabled)
}

fn is_server(entry: &Table) -> bool {
    arguments_to_pathmark(server::words(entry)).is_some()
}

fn is_hook(command: &str) -> bool {
    let words = hook_command::words(command);
    let first =
        arguments_to_pathmark(words.iter().map(String::as_str)).and_then(|mut rest| rest.next());
    matches!(first, Some("hook" | "codex"))
}

/// What follows the program, if that is Pathmark: run directly, by a package runner, or by Node.
fn arguments_to_pathmark<'a>(
    words: impl Iterator<Item = &'a str>,
) -> Option<impl Iterator<Item = &'a str>> {
    const RUNNERS: [&str; 9] = ["env", "cmd", "/c", "node", "npx", "bunx", "pnpm", "yarn", "dlx"];
    let mut words = words.skip_while(|word| {
        word.starts_with('-')
            || hook_command::is_assignment(word)
            || RUNNERS.iter().any(|name| [*word, program_name(word)].contains(name))
    });
    let program = words.next()?;
    let is_pathmark = program_name(program).split('@').next() == Some("pathmark")
        || program.replace('\\', "/").ends_with("pathmark/dist/index.js");
    is_pathmark.then_some(words)
}

fn store_of_hook(command: &str) -> Option<String> {
    let words = hook_command::words(command);
    words
        .iter()
        .find_map(|word| Some(word.strip_prefix(STORE_VARIABLE)?.strip_prefix('=')?.to_owned()))
}

fn environment_of(entry: &Table) -> BTreeMap<String, String> {
    let variables =
        ["env", "environment"].into_iter().filter_map(|key| entry.get(key)?.as_object()).flatten();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    variables
        .map(|(name, value)| (name.clone(), text(value)))
        .filter(|(_, value)| !value.is_empty())
        .collect()
}

/// A number or a switch is written as one, where that reads back as the same text.
fn typed(text: &str) -> Value {
    match (text.parse::<u32>(), parse_switch(text)) {
        (Ok(number), _) if number.to_string() == text => number.into(),
        (_, Some(switch)) if switch.to_string() == text => switch.into(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::is_hook;

    #[test]
    fn a_hook_is_pathmarks_only_if_it_runs_pathmark() {
        for command in [
            "pathmark codex writeback",
            "PATHMARK_STORE_DIR='/a b' /usr/bin/pathmark hook after-tool --client=claude-code",
            "npx -y pathmark@0.2.1 hook session-start",
            "node /usr/lib/node_modules/pathmark/dist/index.js codex prompt",
        ] {
            assert!(is_hook(command), "{command}");
        }
        for command in [
            "echo pathmark hook",
            "/src/pathmark/lint.sh hook",
            "pathmark backup",
            "pathmark-notes hook",
        ] {
            assert!(!is_hook(command), "{command}");
        }
    }
}
