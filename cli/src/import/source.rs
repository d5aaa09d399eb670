//! The programs whose memory can be imported.

use std::fmt;

use clap::ValueEnum;
use serde::Serialize;

pub(crate) const PATHMARK: &str = "pathmark";
pub(super) const TRANSCRIPTS: &str = "transcripts";

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Source {
    /// A Pathmark store
    Pathmark,
    /// Claude Code's auto memory
    #[value(alias = "claude")]
    ClaudeCode,
    /// Codex's memories
    Codex,
    /// Gemini CLI's memory of each project
    #[value(alias = "gemini")]
    GeminiCli,
    /// claude-mem's database
    ClaudeMem,
    /// The knowledge graph of @modelcontextprotocol/server-memory
    ServerMemory,
    /// Ghostpaw Codex's beliefs
    Ghostpaw,
    /// Engram's memories, checkpoints and evidence
    Engram,
    /// The notes and issue logs of project-memory-mcp
    ProjectMemory,
    /// Codex Memory Server's engineering memory
    CodexMemoryServer,
    /// Past sessions of Claude Code, Codex, Gemini CLI, opencode, Copilot CLI and Kimi Code
    Transcripts,
    /// The store of Pathmark's predecessor
    Legacy,
}

impl Source {
    /// The name that its records are filed under. None is a harness's, which captured turns have.
    pub(super) fn importer(self) -> &'static str {
        match self {
            Self::Pathmark => PATHMARK,
            Self::ClaudeCode => "claude-code-memory",
            Self::Codex => "codex-memory",
            Self::GeminiCli => "gemini-cli-memory",
            Self::ClaudeMem => "claude-mem",
            Self::ServerMemory => "server-memory",
            Self::Ghostpaw => "ghostpaw",
            Self::Engram => "engram",
            Self::ProjectMemory => "project-memory",
            Self::CodexMemoryServer => "codex-memory-server",
            Self::Transcripts => TRANSCRIPTS,
            Self::Legacy => "legacy",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}
