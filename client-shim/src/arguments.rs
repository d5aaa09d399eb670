//! The shim's few arguments. It does without clap, which exits with 2 on misuse: from a hook, that
//! status would discard the person's prompt.

use std::{ffi::OsString, path::PathBuf};

use waymark_protocol::{Error, Result};

pub(crate) const HELP: &str = "\
Connects a coding agent to Waymark. `waymark install` sets it up.

Usage: waymark-shim [OPTIONS]               serve MCP on standard input and output
       waymark-shim hook HARNESS [OPTIONS]  handle the hook event on standard input

Options:
      --store DIR    The store's folder [default: $WAYMARK_STORE_DIR, else ~/.waymark]
      --tools LIST   Tool sets and tools to offer, such as daily,beliefs,-destructive [default: daily]
      --project DIR  Confine every call to this project
      --folder DIR   The folder that is being worked in, if the harness starts servers elsewhere
  -h, --help         Print help
  -V, --version      Print the version";

#[derive(Debug, Default)]
pub(crate) struct Arguments {
    pub(crate) command: Command,
    pub(crate) store: Option<PathBuf>,
    pub(crate) tools: Option<String>,
    pub(crate) project: Option<PathBuf>,
    pub(crate) folder: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) enum Command {
    #[default]
    Serve,
    Hook(String),
    Help,
    Version,
}

impl Arguments {
    pub(crate) fn parse(words: &[OsString]) -> Result<Self> {
        let misuse = |message: String| Error::invalid(message).hint("see `waymark-shim --help`");
        let mut arguments = Self::default();
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            let word = word.to_string_lossy().into_owned();
            let (name, attached) = match word.split_once('=') {
                Some((name, value)) => (name, Some(OsString::from(value))),
                None => (word.as_str(), None),
            };
            let value = || {
                attached
                    .or_else(|| words.next())
                    .ok_or_else(|| misuse(format!("{name} needs a value")))
            };
            match name {
                "--store" => arguments.store = Some(value()?.into()),
                "--project" => arguments.project = Some(value()?.into()),
                "--folder" => arguments.folder = Some(value()?.into()),
                "--tools" => arguments.tools = Some(value()?.to_string_lossy().into_owned()),
                "hook" => {
                    arguments.command = Command::Hook(value()?.to_string_lossy().into_owned())
                }
                "-h" | "--help" => arguments.command = Command::Help,
                "-V" | "--version" => arguments.command = Command::Version,
                _ => return Err(misuse(format!("unexpected argument {word:?}"))),
            }
        }
        Ok(arguments)
    }
}
