//! The harnesses that Waymark knows: one table for the installer, the importers and the shim.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::Trigger::*;
use crate::{
    Result,
    paths::{home, variable, variable_or},
};

/// One row of the table.
pub struct Facts {
    pub title: &'static str,
    /// Other names that the command line takes.
    pub aliases: &'static [&'static str],
    /// Its program, unless unrelated programs have that name too.
    pub program: Option<&'static str>,
    /// Finds the folder of its settings.
    folder: fn() -> Result<PathBuf>,
    /// The files in that folder that can list MCP servers. The first that exists has the last word.
    server_files: &'static [&'static str],
    /// The variables that it sets for the commands that its agent runs.
    pub shell_variables: &'static [&'static str],
    /// Whether its editor can set them in the person's own terminals too.
    pub marks_persons_terminals: bool,
    /// Whether its settings can make it ask the person before one tool and not before another.
    pub can_ask: bool,
    /// `None` if it has no hooks.
    pub dialect: Option<Dialect>,
    /// The hook events that Waymark registers for. It has none if it only runs another harness's hooks.
    pub events: &'static [(&'static str, Trigger)],
    /// The keys of the setting that turns all of its hooks off, and the value that does.
    pub hook_switch: Option<(&'static [&'static str], bool)>,
}

/// The format of a harness's hook settings, payloads and replies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    Cursor,
    CopilotCli,
    KimiCode,
}

/// What a hook event reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    SessionStart,
    SubagentStart,
    /// The call of the tool that starts a subagent, where nothing else tells of one.
    Delegation,
    /// One of Waymark's tools is about to be called.
    OwnCall,
    Prompt,
    Tool,
    ToolFailure,
    Answer,
    /// The end of a turn, with its answer.
    AnswerAndStop,
    /// The end of a turn whose answer had an event of its own.
    Stop,
    Compaction,
    /// A compaction if its trigger is `manual`. With `auto` it fires before every request.
    ManualCompaction,
}

/// Declares the enum together with its rows, so that no harness can be missing from either.
macro_rules! harnesses {
    ($($variant:ident $name:literal { $($field:ident: $value:expr,)* })*) => {
        /// A coding agent.
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
        )]
        pub enum Harness {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Harness {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// Its name on the command line and in a record's origin.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            #[expect(clippy::needless_update, reason = "a row may say everything")]
            pub fn facts(self) -> &'static Facts {
                match self { $(Self::$variant => &const { Facts { $($field: $value,)* ..TOOLS_ONLY } },)* }
            }
        }
    };
}

/// What a row leaves unsaid.
const TOOLS_ONLY: Facts = Facts {
    title: "",
    aliases: &[],
    program: None,
    folder: home,
    server_files: &["mcp.json"],
    shell_variables: &[],
    marks_persons_terminals: false,
    can_ask: false,
    dialect: None,
    events: &[],
    hook_switch: None,
};

harnesses! {
    ClaudeCode "claude-code" {
        title: "Claude Code", aliases: &["claude"], program: Some("claude"),
        folder: || variable_or(CLAUDE_FOLDER_VARIABLE, ".claude"), server_files: &[".claude.json"],
        shell_variables: &["CLAUDECODE"], marks_persons_terminals: true, can_ask: true,
        dialect: Some(Dialect::ClaudeCode), hook_switch: Some((&["disableAllHooks"], true)),
        events: &[
            ("SessionStart", SessionStart), ("SubagentStart", SubagentStart),
            ("UserPromptSubmit", Prompt), ("PreToolUse", OwnCall), ("PostToolUse", Tool),
            ("PostToolUseFailure", ToolFailure), ("Stop", AnswerAndStop),
        ],
    }
    Codex "codex" {
        title: "Codex", program: Some("codex"),
        folder: || variable_or("CODEX_HOME", ".codex"), server_files: &["config.toml"],
        shell_variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"], can_ask: true,
        dialect: Some(Dialect::Codex), hook_switch: Some((&["features", "hooks"], false)),
        events: &[
            ("SessionStart", SessionStart), ("SubagentStart", SubagentStart),
            ("UserPromptSubmit", Prompt), ("PostToolUse", Tool),
            ("Stop", AnswerAndStop),
        ],
    }
    GeminiCli "gemini-cli" {
        title: "Gemini CLI", aliases: &["gemini"], program: Some("gemini"),
        folder: || Ok(variable_or("GEMINI_CLI_HOME", "")?.join(".gemini")),
        server_files: &["settings.json"], shell_variables: &["GEMINI_CLI"], can_ask: true,
        dialect: Some(Dialect::GeminiCli), hook_switch: Some((&["hooksConfig", "enabled"], false)),
        events: &[
            ("SessionStart", SessionStart), ("BeforeAgent", Prompt), ("BeforeTool", Delegation),
            ("AfterTool", Tool),
            ("AfterAgent", AnswerAndStop), ("PreCompress", ManualCompaction),
        ],
    }
    Opencode "opencode" {
        title: "opencode", aliases: &["open-code"], program: Some("opencode"),
        folder: || Ok(variable_or("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        server_files: &["opencode.jsonc", "opencode.json", "config.json"],
        shell_variables: &["OPENCODE"], can_ask: true,
        dialect: Some(Dialect::Opencode),
        events: &[
            ("SessionStart", SessionStart), ("SubagentStart", SubagentStart),
            ("UserPromptSubmit", Prompt), ("PostToolUse", Tool),
            ("PostToolUseFailure", ToolFailure), ("Stop", AnswerAndStop),
        ],
    }
    Cursor "cursor" {
        title: "Cursor", program: Some("cursor-agent"), folder: || Ok(home()?.join(".cursor")),
        shell_variables: &["CURSOR_AGENT"], marks_persons_terminals: true,
        dialect: Some(Dialect::Cursor),
        events: &[
            ("sessionStart", SessionStart), ("beforeSubmitPrompt", Prompt), ("postToolUse", Tool),
            ("postToolUseFailure", ToolFailure), ("afterAgentResponse", Answer), ("stop", Stop),
            ("preCompact", Compaction),
        ],
    }
    ClaudeDesktop "claude-desktop" {
        title: "Claude Desktop", folder: claude_desktop_folder,
        server_files: &["claude_desktop_config.json"],
    }
    Vscode "vscode" {
        title: "VS Code", aliases: &["vs-code"], folder: || Ok(applications()?.join("Code/User")),
        dialect: Some(Dialect::ClaudeCode),
    }
    CopilotCli "copilot-cli" {
        title: "Copilot CLI", aliases: &["copilot"],
        folder: || variable_or("COPILOT_HOME", ".copilot"), server_files: &["mcp-config.json"],
        shell_variables: &["COPILOT_CLI"],
        dialect: Some(Dialect::CopilotCli),
        events: &[
            ("SessionStart", SessionStart), ("SubagentStart", SubagentStart),
            ("UserPromptSubmit", Prompt), ("PostToolUse", Tool),
            ("PostToolUseFailure", ToolFailure), ("Stop", AnswerAndStop), ("PreCompact", Compaction),
        ],
    }
    Windsurf "windsurf" {
        title: "Windsurf", folder: || Ok(home()?.join(".codeium/windsurf")),
        server_files: &["mcp_config.json"],
    }
    KimiCode "kimi-code" {
        title: "Kimi Code", aliases: &["kimi"], program: Some("kimi"), folder: kimi_folder,
        dialect: Some(Dialect::KimiCode),
        events: &[
            ("SessionStart", SessionStart), ("UserPromptSubmit", Prompt), ("PostToolUse", Tool),
            ("PostToolUseFailure", ToolFailure), ("Stop", AnswerAndStop), ("PostCompact", Compaction),
        ],
    }
    Antigravity "antigravity" {
        title: "Antigravity", aliases: &["agy"], program: Some("agy"),
        folder: || Ok(home()?.join(".gemini/config")), server_files: &["mcp_config.json"],
    }
    Devin "devin" {
        title: "Devin", program: Some("devin"), folder: devin_folder,
        server_files: &["mcp_config.json"], dialect: Some(Dialect::ClaudeCode),
    }
}

/// The tool with which Gemini CLI starts a subagent.
pub const DELEGATING_TOOL: &str = "invoke_agent";
/// How the names of Waymark's tools begin in Claude Code.
pub const OWN_TOOLS: &str = "mcp__waymark__";
const CLAUDE_FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

impl Harness {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|harness| harness.name() == name)
    }

    pub fn with_hooks() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|harness| harness.facts().dialect.is_some())
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    pub fn folder(self) -> Result<PathBuf> {
        (self.facts().folder)()
    }

    /// The files that can list its MCP servers, whether or not they exist.
    pub fn server_files(self) -> Result<Vec<PathBuf>> {
        // Claude Code keeps this one file beside its folder, unless the folder was moved.
        let is_beside = self == Self::ClaudeCode && variable(CLAUDE_FOLDER_VARIABLE).is_none();
        let folder = if is_beside { home()? } else { self.folder()? };
        Ok(self.facts().server_files.iter().map(|name| folder.join(name)).collect())
    }

    /// Whether a hook can show the person a line that the model does not get.
    pub fn shows_messages(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::GeminiCli | Self::Opencode)
    }

    /// Whether it drops what a hook says at any moment but a prompt.
    pub fn listens_only_at_prompts(self) -> bool {
        self == Self::KimiCode
    }

    /// What an event reports. Other harnesses' names count too, since some run each other's hooks.
    pub fn trigger(self, event: &str) -> Option<Trigger> {
        let borrowed = Self::ALL.into_iter().flat_map(|one| one.facts().events);
        // Claude Code tells of a compaction by a start, and must not be taken to tell twice.
        let borrowed = borrowed.filter(|(name, _)| !matches!(*name, "PreCompact" | "PostCompact"));
        let mut events = self.facts().events.iter().chain(borrowed);
        events.find(|(name, _)| *name == event).map(|(_, trigger)| *trigger)
    }
}

/// Where desktop applications keep their settings.
fn applications() -> Result<PathBuf> {
    if cfg!(target_os = "macos") {
        Ok(home()?.join("Library/Application Support"))
    } else if cfg!(windows) {
        variable_or("APPDATA", "AppData/Roaming")
    } else {
        variable_or("XDG_CONFIG_HOME", ".config")
    }
}

/// Kimi Code's early releases use `~/.kimi`.
fn kimi_folder() -> Result<PathBuf> {
    let is_early = home()?.join(".kimi").is_dir() && !home()?.join(".kimi-code").is_dir();
    variable_or("KIMI_CODE_HOME", if is_early { ".kimi" } else { ".kimi-code" })
}

/// On Windows it is a Store package, whose own copy of `%APPDATA%` hides the real one.
fn claude_desktop_folder() -> Result<PathBuf> {
    let packages = variable("LOCALAPPDATA").and_then(|dir| dir.join("Packages").read_dir().ok());
    let packaged = (packages.into_iter().flatten().flatten())
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming/Claude"))
        .find(|folder| folder.is_dir());
    packaged.map_or_else(|| Ok(applications()?.join("Claude")), Ok)
}

fn devin_folder() -> Result<PathBuf> {
    let settings =
        if cfg!(windows) { applications() } else { variable_or("XDG_CONFIG_HOME", ".config") };
    Ok(settings?.join("devin"))
}
