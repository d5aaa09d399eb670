//! What Waymark writes into each harness's files, and which harnesses are on this machine.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use waymark_protocol::{Harness, Result};

use super::{
    parts::{OwnFile, Part, ServerStyle},
    target::{Content, Target},
};
use crate::locate::on_path;

/// The files that Waymark has a share in. The one that lists the servers is first.
pub(super) fn targets(harness: Harness) -> Result<Vec<Target>> {
    use Content::{Own, Shared};
    use Part::{ClaudeRules, Hooks, OpencodeRules, Server};
    let (with_server, other): (&[Part], _) = match harness {
        Harness::ClaudeCode => (
            &[Server(ServerStyle::ClaudeCode)],
            Some(("settings.json", Shared(&[Hooks, ClaudeRules]))),
        ),
        Harness::Codex => (&[Server(ServerStyle::Codex)], Some(("hooks.json", Shared(&[Hooks])))),
        Harness::GeminiCli => (
            &[Server(ServerStyle::Plain), Hooks],
            Some(("policies/waymark.toml", Own(OwnFile::GeminiPolicy))),
        ),
        Harness::Opencode => (
            &[Server(ServerStyle::Opencode), OpencodeRules],
            Some(("plugins/waymark.ts", Own(OwnFile::OpencodePlugin))),
        ),
        Harness::Cursor => (&[Server(ServerStyle::Cursor)], Some(("hooks.json", Shared(&[Hooks])))),
        Harness::Vscode => (&[Server(ServerStyle::Vscode)], None),
        Harness::CopilotCli => {
            (&[Server(ServerStyle::CopilotCli)], Some(("hooks/waymark.json", Shared(&[Hooks]))))
        }
        Harness::KimiCode => {
            (&[Server(ServerStyle::Plain)], Some(("config.toml", Shared(&[Hooks]))))
        }
        Harness::ClaudeDesktop | Harness::Windsurf | Harness::Antigravity | Harness::Devin => {
            (&[Server(ServerStyle::Plain)], None)
        }
    };
    let folder = harness.folder()?;
    let files = harness.server_files()?;
    let mut existing = files.iter().filter(|file| file.exists());
    // Of several names for a file that is yet to be made, every release reads the plain JSON one.
    let new = files.iter().find(|file| file.extension().is_none_or(|ending| ending != "jsonc"));
    let main = existing.next().or(new).map(|file| (file.clone(), Shared(with_server)));
    let other = other.map(|(name, content)| (folder.join(name), content));
    let outranked = existing.map(|file| (file.clone(), Content::Outranked(with_server)));
    let all = main.into_iter().chain(other).chain(outranked);
    Ok(all.map(|(path, content)| Target { harness, path, content }).collect())
}

/// The harnesses that have been used here, or whose program is on the `PATH`.
pub(super) fn present() -> Result<Vec<Harness>> {
    let mut present = Vec::new();
    for harness in Harness::ALL {
        if has_folder(harness)?
            || targets(harness)?.iter().any(|target| target.path.exists())
            || harness.facts().program.is_some_and(|program| on_path(program).next().is_some())
        {
            present.push(harness);
        }
    }
    Ok(present)
}

/// Antigravity lives inside Gemini CLI's folder, which therefore does not tell of Gemini CLI.
fn has_folder(harness: Harness) -> Result<bool> {
    let folder = harness.folder()?;
    let antigravity = Harness::Antigravity.folder()?;
    let has_antigravity = ["config", "antigravity", "antigravity-cli"]
        .iter()
        .any(|dir| antigravity.with_file_name(dir).is_dir());
    Ok(match harness {
        Harness::Antigravity => has_antigravity,
        Harness::GeminiCli if has_antigravity && antigravity.starts_with(&folder) => {
            folder.join("projects.json").exists()
        }
        _ => folder.is_dir(),
    })
}

/// The harness that has this name or alias.
pub(super) fn find(name: &str) -> Option<Harness> {
    Harness::named(name).or_else(|| {
        Harness::ALL.into_iter().find(|harness| harness.facts().aliases.contains(&name))
    })
}

pub(super) fn parser() -> impl TypedValueParser<Value = Harness> {
    let value =
        |harness: Harness| PossibleValue::new(harness.name()).aliases(harness.facts().aliases);
    PossibleValuesParser::new(Harness::ALL.map(value))
        .try_map(|name| find(&name).ok_or("no such harness"))
}
