//! The entry that makes a harness start the shim as an MCP server.

use std::path::Path;

use serde_json::{Value, json};
use waymark_protocol::{
    Harness,
    settings::{Reach, SETTINGS},
};

use crate::install::{
    document::{Table, list_at, lookup, table_at},
    launch::{Launch, SERVER_NAME, program_name},
};

/// Besides the settings: the store, and where the agents that write answers keep their logins.
const PASSED_ON: [&str; 4] =
    ["WAYMARK_STORE_DIR", "PATHMARK_STORE_DIR", "CODEX_HOME", "CLAUDE_CONFIG_DIR"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::install) enum ServerStyle {
    Plain,
    ClaudeCode,
    Codex,
    Opencode,
    Vscode,
    CopilotCli,
    Cursor,
}

impl ServerStyle {
    /// The key under which the servers are listed.
    pub(in crate::install) fn key(self) -> &'static str {
        match self {
            Self::Plain | Self::ClaudeCode | Self::CopilotCli | Self::Cursor => "mcpServers",
            Self::Codex => "mcp_servers",
            Self::Opencode => "mcp",
            Self::Vscode => "servers",
        }
    }

    /// Waymark's entry, if the file has it.
    pub(in crate::install) fn find(self, settings: &Table) -> Option<&Table> {
        lookup(settings, &[self.key(), SERVER_NAME])?.as_object().filter(|entry| is_ours(entry))
    }

    /// Keys and arguments that the person added to the entry stay.
    pub(super) fn add(
        self,
        settings: &mut Table,
        harness: Harness,
        launch: &Launch,
    ) -> Result<(), String> {
        let entry = table_at(table_at(settings, self.key())?, SERVER_NAME)?;
        if (entry.contains_key("command") || entry.contains_key("url")) && !is_ours(entry) {
            return Err(format!("another server is already called `{SERVER_NAME}`"));
        }
        let mut args: Vec<String> = words(entry).skip(1).map(str::to_owned).collect();
        remove_flag(&mut args, "--store");
        if !harness.facts().can_ask {
            remove_flag(&mut args, "--tools");
        }
        if self == Self::Cursor {
            // It starts a person's servers in the home folder, where notes would belong to no project.
            remove_flag(&mut args, "--folder");
            args.push("--folder=${workspaceFolder}".into());
        }
        args.extend(launch.server_args(harness));
        let is_portable =
            |program: &&str| !Path::new(program).is_absolute() && launch.is_shim(program);
        let shim = words(entry).next().filter(is_portable).unwrap_or(&launch.shim).to_owned();

        match self {
            Self::ClaudeCode | Self::Vscode => entry.insert("type".into(), "stdio".into()),
            Self::Opencode | Self::CopilotCli => entry.insert("type".into(), "local".into()),
            Self::Plain | Self::Codex | Self::Cursor => None,
        };
        if self == Self::Opencode {
            args.insert(0, shim);
            entry.insert("command".into(), args.into());
        } else {
            entry.insert("command".into(), shim.into());
            entry.insert("args".into(), args.into());
        }
        match self {
            Self::Codex => add_codex_keys(entry, launch)?,
            Self::CopilotCli => drop(entry.entry("tools").or_insert(json!(["*"]))),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn remove(self, settings: &mut Table) {
        if self.find(settings).is_some()
            && let Some(Value::Object(servers)) = settings.get_mut(self.key())
        {
            servers.shift_remove(SERVER_NAME);
        }
    }
}

/// The program that an entry runs, then its arguments.
pub(in crate::install) fn words(entry: &Table) -> impl Iterator<Item = &str> {
    let values = ["command", "args"].into_iter().filter_map(|key| entry.get(key));
    values
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(Value::as_str)
}

fn is_ours(entry: &Table) -> bool {
    words(entry)
        .next()
        .is_some_and(|program| matches!(program_name(program), "waymark-shim" | "waymark"))
}

fn remove_flag(args: &mut Vec<String>, flag: &str) {
    while let Some(index) = args.iter().position(|arg| arg == flag) {
        args.drain(index..args.len().min(index + 2));
    }
    args.retain(|arg| arg.split_once('=').is_none_or(|(name, _)| name != flag));
}

/// Codex gives its hooks the whole environment but a server only the variables that are listed, so
/// without the list the two would follow different settings.
fn add_codex_keys(entry: &mut Table, launch: &Launch) -> Result<(), String> {
    let listed = list_at(entry, "env_vars")?;
    let settings = SETTINGS.iter().filter(|setting| setting.reach != Reach::Store);
    for name in PASSED_ON.map(str::to_owned).into_iter().chain(settings.flat_map(|s| s.variables()))
    {
        if !listed.iter().any(|present| *present == name) {
            listed.push(name.into());
        }
    }
    let tools = table_at(entry, "tools")?;
    let allowed = launch.allowed().map(|tool| (tool, "approve"));
    for (tool, mode) in allowed.chain(launch.not_allowed().map(|tool| (tool, "prompt"))) {
        table_at(tools, tool)?.entry("approval_mode").or_insert(mode.into());
    }
    Ok(())
}
