//! One run of Codex, under the person's login and model provider, without tools, hooks, memories or a
//! saved session.

use std::time::Instant;

use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, Item};
use waymark_protocol::{Harness, Result, Settings, json, text};

use super::{Limit, process};
use crate::context::Context;

const VARIABLES: [&str; 4] = ["CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"];
const FEATURES_OFF: &str = "hooks memories shell_tool unified_exec code_mode_host apps plugins multi_agent \
    view_image image_generation browser_use computer_use goals sleep_tool tool_suggest shell_snapshot \
    unbounded_connection_retries";
const OVERRIDES: [&str; 6] = [
    "approval_policy=never",
    "web_search=disabled",
    "notify=[]",
    "project_doc_max_bytes=0",
    "agents.enabled=false",
    "skills.include_instructions=false",
];

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "item.completed")]
    Completed { item: Output },
    #[serde(rename = "turn.failed")]
    Failed { error: Failure },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Output {
    AgentMessage { text: String },
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

pub(super) fn complete(
    context: &Context,
    settings: &Settings,
    prompt: &str,
    limit: Limit,
) -> Result<String> {
    let folder = process::empty_folder()?;
    let config = Config::read();
    let started = Instant::now();
    let mut overrides: Vec<String> =
        FEATURES_OFF.split(' ').map(|name| format!("features.{name}=false")).collect();
    overrides.extend(OVERRIDES.map(str::to_owned).into_iter().chain(config.servers_off()));
    let key_variables = config.key_variables();
    loop {
        let is_needed = |name: &str| VARIABLES.contains(&name) || key_variables.contains(&name);
        let mut command = process::isolated(&settings.codex_command, folder.path(), is_needed);
        command
            .args([
                "exec",
                "--json",
                "--ephemeral",
                "--skip-git-repo-check",
                "--ignore-rules",
                "--sandbox",
                "read-only",
            ])
            .args(overrides.iter().flat_map(|setting| ["--config", setting]))
            .args(settings.codex_model.iter().flat_map(|model| ["--model", model]))
            .arg("-");
        let ran = process::run(context, "codex", &mut command, prompt, limit)?;
        // Codex refuses a key that its release does not know, and then has no such thing to turn off.
        let is_unknown = |setting: &String| {
            let key = setting.split('=').next().unwrap_or_default();
            !ran.status.success()
                && ran.stderr.contains(&format!("unknown configuration field `{key}`"))
        };
        match overrides.iter().position(is_unknown) {
            Some(index) if started.elapsed() < limit.time => drop(overrides.remove(index)),
            _ => return answer(&ran),
        }
    }
}

fn answer(ran: &process::Ran) -> Result<String> {
    match ran.stdout.lines().rev().find_map(|line| json::parse(line.as_bytes()).ok()) {
        Some(Event::Completed { item: Output::AgentMessage { text } }) if ran.status.success() => {
            Ok(text)
        }
        Some(Event::Failed { error }) => Err(ran.failure("codex", Some(error.message))),
        _ => Err(ran.failure("codex", None)),
    }
}

/// The person's `config.toml`. It stays in force, because it says which model provider they use.
#[derive(Default)]
struct Config(DocumentMut);

impl Config {
    /// What is wrong with the file is left for Codex to say.
    fn read() -> Self {
        let home = Harness::Codex.folder().ok();
        let bytes = home.and_then(|home| std::fs::read(home.join("config.toml")).ok());
        bytes.and_then(|bytes| text::decode(&bytes).parse().ok()).map(Self).unwrap_or_default()
    }

    fn servers_off(&self) -> Option<String> {
        let off = || InlineTable::from_iter([("enabled", false)]);
        let servers: InlineTable =
            entries(self.0.get("mcp_servers")).map(|(name, _)| (name, off())).collect();
        (!servers.is_empty()).then(|| format!("mcp_servers={servers}"))
    }

    /// The variables that its model providers take keys and headers from.
    fn key_variables(&self) -> Vec<&str> {
        let named = entries(self.0.get("model_providers")).flat_map(|(_, provider)| {
            entries(provider.get("env_http_headers"))
                .map(|(_, variable)| variable)
                .chain(provider.get("env_key"))
        });
        named.filter_map(Item::as_str).collect()
    }
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}
