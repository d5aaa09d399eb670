//! What Waymark puts into a harness's settings, and how it knows its own entries again.

pub(super) mod hook_command;
pub(super) mod hooks;
mod own_file;
mod rules;
pub(super) mod server;

use waymark_protocol::Harness;

pub(super) use self::{own_file::OwnFile, server::ServerStyle};
use super::{document::Table, launch::Launch};

/// Waymark's share of a file that also holds the person's settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Server(ServerStyle),
    Hooks,
    ClaudeRules,
    OpencodeRules,
}

impl Part {
    pub(super) fn server_style(&self) -> Option<ServerStyle> {
        if let Self::Server(style) = self { Some(*style) } else { None }
    }

    /// Adds the part or brings it up to date. On failure, says what in the file is in the way.
    pub(super) fn add(
        self,
        settings: &mut Table,
        harness: Harness,
        launch: &Launch,
    ) -> Result<(), String> {
        match self {
            Self::Server(style) => style.add(settings, harness, launch),
            Self::Hooks => hooks::add(settings, harness, launch),
            Self::ClaudeRules => rules::add_to_claude(settings, launch),
            Self::OpencodeRules => rules::add_to_opencode(settings, launch),
        }
    }

    pub(super) fn remove(self, settings: &mut Table) {
        match self {
            Self::Server(style) => style.remove(settings),
            Self::Hooks => hooks::remove(settings, hook_command::is_only_ours),
            Self::ClaudeRules => rules::remove_from_claude(settings),
            Self::OpencodeRules => rules::remove_from_opencode(settings),
        }
    }
}
