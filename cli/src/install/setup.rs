//! What to put into a harness's settings by hand. Nothing is written.

use std::{collections::BTreeMap, path::PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;
use waymark_protocol::{Harness, Result};

use super::{
    document::{Document, Table},
    harness,
    launch::Launch,
    parts::{Part, ServerStyle},
    stored_tools,
    target::{Content, Target},
};
use crate::{context::Context, locate::shown, output};

/// Print what to put into an agent's settings by hand
#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// An agent or a provider of answers; `list` shows them all
    #[arg(default_value = "list", value_parser = Subject::parse)]
    target: Subject,
}

#[derive(Debug, Clone, Copy)]
enum Subject {
    Harness(Harness),
    Other(Other),
    List,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Other {
    #[value(aliases = ["mcp", "openclaw", "hermes", "grok"])]
    Generic,
    #[value(aliases = ["openai", "kimi", "glm", "z-ai", "zai"])]
    OpenaiCompatible,
    #[value(alias = "cli")]
    Command,
}

#[derive(Serialize)]
struct Targets {
    targets: Vec<String>,
}

#[derive(Default, Serialize)]
struct Guide {
    target: String,
    title: &'static str,
    summary: &'static str,
    /// What does all of it at once.
    commands: Vec<String>,
    /// The settings of the file that lists the servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<Table>,
    files: Vec<Snippet>,
    env: BTreeMap<&'static str, &'static str>,
    notes: Vec<&'static str>,
}

#[derive(Serialize)]
struct Snippet {
    path: PathBuf,
    text: String,
}

impl Subject {
    /// `kimi` is the provider here, as it was in Pathmark; the agent is `kimi-code`.
    fn parse(name: &str) -> Result<Self, String> {
        let name = name.replace('_', "-");
        let other = Other::from_str(&name, true).map(Self::Other);
        let found = other.ok().or_else(|| harness::find(&name.to_lowercase()).map(Self::Harness));
        found
            .or((name == "list").then_some(Self::List))
            .ok_or_else(|| format!("choose one of {}", names().join(", ")))
    }
}

impl Setup {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let launch = || Launch::new(context.paths(), &stored_tools(context));
        let guide = match self.target {
            Subject::List => {
                return context
                    .print(&Targets { targets: names() }, |list| list.targets.join("\n"));
            }
            Subject::Harness(harness) => for_harness(harness, &launch()?)?,
            Subject::Other(other) => {
                Guide { target: name_of(&other), ..for_other(other, &launch()?)? }
            }
        };
        context.print(&guide, describe)
    }
}

fn for_harness(harness: Harness, launch: &Launch) -> Result<Guide> {
    let mut files = Vec::new();
    for target in harness::targets(harness)? {
        if let Some(bytes) = target.with_waymark(&None, launch)? {
            files.push(Snippet {
                path: target.path,
                text: String::from_utf8_lossy(&bytes).into_owned(),
            });
        }
    }
    let config = files.first().map(|file| Document::parse(&file.path, file.text.as_bytes()));
    Ok(Guide {
        target: harness.name().into(),
        title: harness.title(),
        summary: "Merge each piece into the file named above it.",
        commands: vec![launch.install_command(harness)],
        config: config.transpose()?.map(|document| document.value),
        files,
        notes: Vec::from_iter((!harness.facts().can_ask).then_some(LEFT_OUT)),
        ..Guide::default()
    })
}

const LEFT_OUT: &str = "The tools that approve, reject or delete are left out: use `waymark review` and \
    `waymark forget`.";
const IN_CONFIG: &str = "Set these where your agents start, or in the store's config.toml in lower case and \
    without WAYMARK_. They affect only the answers of ask_memory.";

fn for_other(other: Other, launch: &Launch) -> Result<Guide> {
    Ok(match other {
        Other::Generic => {
            let content = Content::Shared(&[Part::Server(ServerStyle::Plain)]);
            // Claude Desktop's entry is the one that most clients copy.
            let target =
                Target { harness: Harness::ClaudeDesktop, path: "mcp.json".into(), content };
            let bytes = target.with_waymark(&None, launch)?.unwrap_or_default();
            Guide {
                title: "Any MCP client",
                summary: "Add this server to the client's settings.",
                config: Some(Document::parse(&target.path, &bytes)?.value),
                notes: vec![LEFT_OUT],
                ..Guide::default()
            }
        }
        Other::OpenaiCompatible => Guide {
            title: "An OpenAI-compatible API",
            summary: "Let a model behind such an API write answers from memory.",
            env: BTreeMap::from([
                ("WAYMARK_SYNTHESIS_PROVIDER", "openai-compatible"),
                ("WAYMARK_OPENAI_BASE_URL", "https://api.example.com/v1"),
                ("WAYMARK_OPENAI_API_KEY", "YOUR_KEY"),
                ("WAYMARK_OPENAI_MODEL", "YOUR_MODEL"),
            ]),
            notes: vec![IN_CONFIG, "For the Kimi Code agent, see `waymark setup kimi-code`."],
            ..Guide::default()
        },
        Other::Command => Guide {
            title: "A command of your own",
            summary: "Let a command write answers from memory: it reads the prompt and prints the answer.",
            env: BTreeMap::from([
                ("WAYMARK_SYNTHESIS_PROVIDER", "command"),
                ("WAYMARK_CHAT_COMMAND", "YOUR_COMMAND"),
            ]),
            notes: vec![IN_CONFIG],
            ..Guide::default()
        },
    })
}

fn describe(guide: &Guide) -> String {
    let mut parts = vec![format!("{}\n{}", guide.title, guide.summary)];
    parts.extend(guide.commands.iter().map(|command| format!("Or let `{command}` do it.")));
    for file in &guide.files {
        parts.push(format!("==> {} <==\n{}", shown(&file.path), file.text.trim()));
    }
    if guide.files.is_empty() {
        parts.extend(guide.config.clone().map(|config| format!("{:#}", Value::from(config))));
    }
    if !guide.env.is_empty() {
        let lines: Vec<_> =
            guide.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
        parts.push(lines.join("\n"));
    }
    parts.extend(guide.notes.iter().map(|note| (*note).to_owned()));
    output::plain(&parts.join("\n\n"))
}

fn names() -> Vec<String> {
    let harnesses = Harness::ALL.into_iter().map(|harness| harness.name().to_owned());
    harnesses.chain(Other::value_variants().iter().map(name_of)).collect()
}

fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
