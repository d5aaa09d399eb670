//! `waymark`: a person's commands, and the client steps that the daemon leaves to its caller.

mod client_step;
mod commands;
mod context;
mod files;
mod http;
mod import;
mod install;
mod locate;
mod mcp;
mod model;
mod output;
mod service;
mod sync;
mod synthesis;
mod terminal;
mod transfer;
mod work_log;

use std::{io::IsTerminal, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};
use waymark_protocol::{Result, control::ErrorBody};

#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use self::import::fuzz;
use self::{commands::Command, context::Context};

/// Files that the installable package embeds, because they live outside this crate.
#[derive(Debug, Clone, Copy)]
pub struct ServiceFiles {
    pub systemd_socket: &'static str,
    pub systemd_service: &'static str,
    pub launchd_agent: &'static str,
}

/// One local memory for all of your coding agents.
#[derive(Debug, Parser)]
#[command(
    name = "waymark",
    version,
    after_help = "Start with `waymark install`. `waymark help COMMAND` says more about each command."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    global: Global,
    /// Without a command: the tool sets and tools to offer over MCP
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    tools: Option<String>,
    /// Without a command: confine every MCP call to this project
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Options for every command")]
struct Global {
    /// The store's folder [default: $WAYMARK_STORE_DIR, else ~/.waymark]
    #[arg(long, global = true, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// The commands and flags, for generating reference pages.
pub fn command_line() -> clap::Command {
    commands::help::grouped(Cli::command())
}

pub fn main(service_files: ServiceFiles) -> ExitCode {
    let cli =
        Cli::from_arg_matches(&command_line().get_matches()).unwrap_or_else(|misuse| misuse.exit());
    let wants_json = cli.global.json;
    match run(cli, service_files) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error);
            if wants_json {
                let _ = output::json(&ErrorBody::from(error));
            }
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, service_files: ServiceFiles) -> Result<()> {
    let Some(command) = cli.command else {
        if std::io::stdin().is_terminal() {
            return output::text(&command_line().render_help().to_string());
        }
        return mcp::serve(cli.global.store, cli.project, cli.tools);
    };
    let mut context = Context::new(&cli.global, service_files)?;
    if let Some(project) = &cli.project {
        context.caller.bind(project)?;
    }
    command.run(&mut context)
}
