//! Every setting, declared once.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Reach, Setting,
    value::{SettingValue, read_choice},
};

macro_rules! settings {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident: $type:ty = $default:expr, $reach:ident $(, $also:literal)*;
    )*) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase", default)]
        pub struct Settings {
            $($(#[doc = $doc])+ pub $name: $type,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        pub const SETTINGS: &[Setting] = &[$(Setting {
            name: stringify!($name),
            reach: Reach::$reach,
            also: &[$($also),*],
            doc: concat!($($doc),+),
        }),*];

        impl Settings {
            /// Sets one setting from text. On failure, says what is wrong.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
                let wrong = |problem| format!("the setting `{name}` {problem}");
                match name {
                    $(stringify!($name) => self.$name = SettingValue::read(text).map_err(wrong)?,)*
                    _ => return Err(format!("there is no setting called `{name}`")),
                }
                Ok(())
            }
        }
    };
}

settings! {
    /// The namespace for calls that name none.
    namespace: Option<String> = None, Caller, "PATHMARK_NAMESPACE";
    /// The tool sets and tools that a harness is offered. `-name` leaves one out.
    tools: Vec<String> = vec!["daily".into()], Caller;
    /// How many results a search gives when it names no limit.
    max_search_results: u32 = 12, Caller, "PATHMARK_MAX_SEARCH_RESULTS";
    /// The most characters in a tool result over MCP; 0 for no limit.
    result_chars: u32 = 10_000, Caller;
    /// Seconds without a request after which a daemon that a client started ends; 0 for never.
    idle_seconds: u32 = 28_800, Store;

    /// Whether a rule that an agent proposes waits for approval before it is recalled.
    conclusion_approval: bool = true, Store, "PATHMARK_CONCLUSION_APPROVAL";
    /// Whether an agent or a script may pass on the person's decision. When off, only a terminal
    /// and the inspector can approve.
    agent_approval: bool = true, Store;
    /// Whether secrets are redacted from what is saved on purpose. Captures and imports always are.
    redact_writes: bool = true, Store, "PATHMARK_REDACT_MCP_WRITES";
    /// Days after which a compaction drops captured turns; 0 keeps them.
    retention_days: u32 = 0, Store, "PATHMARK_RETENTION_DAYS";
    /// Days for which activity is kept; 0 for no limit.
    activity_retention_days: u32 = 30, Store, "PATHMARK_ACTIVITY_RETENTION_DAYS";
    /// The most activity records that are kept; 0 for no limit.
    activity_max_records: u32 = 5000, Store, "PATHMARK_ACTIVITY_MAX_RECORDS";

    /// Whether hooks save prompts, answers and tool activity. Turn it off in a session's environment
    /// to leave that session out.
    capture: bool = true, Caller;
    /// Folders in and below which nothing is captured or imported, with their worktrees. Wildcards
    /// work, and a caller's list adds to the store's.
    capture_exclude: Vec<PathBuf> = Vec::new(), Caller;
    /// Whether the first 2,000 characters of a tool's output are kept.
    capture_tool_outputs: bool = false, Caller, "PATHMARK_CODEX_CAPTURE_TOOL_OUTPUTS";
    /// Whether memories that match a prompt are injected.
    proactive_recall: bool = true, Caller, "PATHMARK_CODEX_PROACTIVE_RECALL", "PROJECT_MEMORY_RECALL";
    /// Whether the agent is asked to show what was injected.
    visible_recall: bool = false, Caller, "PATHMARK_CODEX_VISIBLE_RECALL";
    /// Whether other projects' resolved issues and notes may be injected, labelled as such.
    cross_project_recall: bool = false, Caller;
    /// The greatest age, in days, of a captured turn or a commit that is injected.
    raw_recall_days: Option<u32> = None, Caller, "PATHMARK_CODEX_RAW_RECALL_DAYS";
    /// The most captured turns and commits injected at one prompt; 0 for none.
    raw_recall_limit: Option<u32> = None, Caller, "PATHMARK_CODEX_RAW_RECALL_LIMIT";
    /// Pathmark's stricter recall: no raw history when a session starts, and unless the two limits
    /// above say otherwise, two turns at most, of the last 30 days.
    strict_recall: bool = false, Caller;
    /// Whether rules are injected when a session starts.
    memory_snapshot: bool = true, Caller, "PATHMARK_CODEX_MEMORY_SNAPSHOT";
    /// The most characters of rules that a session starts with.
    snapshot_chars: u32 = 4000, Caller, "PATHMARK_SNAPSHOT_CHARS";
    /// Whether a session starts with a nudge to consolidate, at most weekly, once enough turns wait.
    proactive_consolidation: bool = true, Caller, "PATHMARK_CODEX_PROACTIVE_CONSOLIDATION";
    /// How many uncited turns must wait before that nudge.
    consolidation_min_evidence: u32 = 8, Caller, "PATHMARK_CONSOLIDATION_MIN_EVIDENCE";
    /// Whether an agent that changed code or was corrected, and saved nothing, is asked once to save.
    stop_check: bool = false, Caller, "PROJECT_MEMORY_HOOK";

    /// Who writes answers: `client` (the calling agent), `command`, `codex`, `claude` or
    /// `openai-compatible`.
    synthesis_provider: Provider = Provider::Client, Caller, "PATHMARK_SYNTHESIS_PROVIDER";
    /// The shell command of the `command` provider: prompt on standard input, answer on standard output.
    chat_command: Option<String> = None, Caller, "PATHMARK_CHAT_COMMAND";
    /// Milliseconds after which a provider is given up.
    chat_timeout_ms: u32 = 120_000, Caller, "PATHMARK_CHAT_TIMEOUT_MS";
    /// The program that the `codex` provider runs.
    codex_command: PathBuf = "codex".into(), Caller, "PATHMARK_CODEX_COMMAND";
    /// The model that the `codex` provider asks for.
    codex_model: Option<String> = None, Caller, "PATHMARK_CODEX_MODEL";
    /// The program that the `claude` provider runs.
    claude_command: PathBuf = "claude".into(), Caller, "PATHMARK_CLAUDE_COMMAND";
    /// The model that the `claude` provider asks for.
    claude_model: Option<String> = None, Caller, "PATHMARK_CLAUDE_MODEL";
    /// The address to which the `openai-compatible` provider appends `/chat/completions`.
    openai_base_url: Option<String> = None, Caller, "PATHMARK_OPENAI_BASE_URL";
    /// That provider's key.
    openai_api_key: Option<String> = None, Secret, "PATHMARK_OPENAI_API_KEY";
    /// That provider's model.
    openai_model: Option<String> = None, Caller, "PATHMARK_OPENAI_MODEL";
    /// A shell command that reorders the results of a search.
    rerank_command: Option<String> = None, Caller, "PATHMARK_RERANK_COMMAND";
    /// How many candidates the rerank command is given.
    hybrid_candidates: u32 = 500, Caller, "PATHMARK_HYBRID_CANDIDATES";
    /// Milliseconds after which the rerank command is given up.
    retrieval_timeout_ms: u32 = 30_000, Caller, "PATHMARK_RETRIEVAL_TIMEOUT_MS";
    /// The passphrase for encrypted exports and encrypted sync.
    export_key: Option<String> = None, Secret, "PATHMARK_EXPORT_KEY";

    /// A folder whose child folders with an `AGENTS.md` keep their notes and issues in their own files.
    projects_root: Option<PathBuf> = None, Caller, "PROJECT_MEMORY_ROOT";
    /// Days for which the work log is kept; at least 2.
    worklog_keep_days: u32 = 10, Caller, "WORKLOG_KEEP_DAYS";
    /// The engineering context at each prompt: `silent`, `alerts` (known faults) or `full`.
    context_hook_mode: ContextMode = ContextMode::Alerts, Caller, "CODEX_PROJECT_CONTEXT_HOOK_MODE";
    /// The folder of Markdown that the engineering file tools read; `~/.codex/memories` if unset.
    engineering_root: Option<PathBuf> = None, Caller, "CODEX_MEMORY_ROOT";
    /// Folders of shared documents whose paths are indexed for each project.
    resource_roots: Vec<PathBuf> = Vec::new(), Caller, "CODEX_PROJECT_RESOURCE_ROOTS";
    /// Seconds between scans of those folders.
    resource_refresh_seconds: u32 = 3600, Caller, "CODEX_PROJECT_RESOURCE_REFRESH_SECONDS";
    /// The most files that one such scan looks at.
    resource_max_scan_files: u32 = 20_000, Caller, "CODEX_PROJECT_RESOURCE_MAX_SCAN_FILES";
    /// `systemMessage` shows the person one line about each captured turn.
    turn_summary_display: Option<String> = None, Caller, "CODEX_TURN_SUMMARY_DISPLAY";

    /// The inspector's port on loopback; 0 takes a free one.
    inspector_port: u32 = 0, Caller;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    Client,
    Command,
    Codex,
    Claude,
    OpenaiCompatible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ContextMode {
    Silent,
    Alerts,
    Full,
}

impl SettingValue for Provider {
    fn read(text: &str) -> Result<Self, String> {
        read_choice(text)
    }
}

impl SettingValue for ContextMode {
    fn read(text: &str) -> Result<Self, String> {
        read_choice(text)
    }
}
