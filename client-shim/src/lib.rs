//! `waymark-shim`: turns a harness's MCP calls and hooks into requests to the daemon.
//!
//! A harness starts it for every session and every hook, so it stays tiny: no SQLite, TLS,
//! cryptography or model. [`Client`] is the connection that the `waymark` command uses too.

mod arguments;
mod connection;
mod hook;
mod mcp;

use std::{ffi::OsString, process::ExitCode};

use waymark_protocol::{Caller, Channel, Error, Result, StorePaths, paths};

use self::arguments::{Arguments, Command};
pub use self::connection::Client;
pub use self::connection::service::{Manager, Service};
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use self::hook::fuzz;

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let arguments = match Arguments::parse(&words) {
        Ok(arguments) => arguments,
        Err(error) => {
            report(&error);
            // A harness takes any other status of a hook as a reason to drop or fail the prompt.
            return ExitCode::from(if words.iter().any(|word| word == "hook") { 0 } else { 2 });
        }
    };
    match arguments.command {
        Command::Help => println!("{}", arguments::HELP),
        Command::Version => println!("waymark-shim {}", waymark_protocol::VERSION),
        Command::Hook(ref harness) => hook::run(harness, &arguments),
        Command::Serve => {
            if let Err(error) = serve(&arguments) {
                report(&error);
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

/// Runs a future on this thread. Clients need no other.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Error::internal)?;
    let result = runtime.block_on(work);
    // A read of standard input may still be waiting, and would hold up an orderly shutdown for good.
    runtime.shutdown_background();
    result
}

/// Prints an error and its hint on standard error.
pub fn report(error: &Error) {
    use std::io::Write;
    let hint = error.hint.as_ref().map(|hint| format!("hint: {hint}\n")).unwrap_or_default();
    let _ = write!(std::io::stderr(), "error: {error}\n{hint}");
}

fn serve(arguments: &Arguments) -> Result<()> {
    let mut caller = Caller::this_process(Channel::Mcp);
    // With no folder open, an editor leaves its variable empty or as it is.
    let folder = arguments.folder.as_deref().and_then(|folder| paths::expand_home(folder).ok());
    caller.folder = folder.filter(|folder| folder.is_absolute()).or(caller.folder);
    if let Some(project) = &arguments.project {
        caller.bind(project)?;
    }
    mcp::serve(StorePaths::resolve(arguments.store.as_deref())?, caller, arguments.tools.as_deref())
}
