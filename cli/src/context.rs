//! What every command works with: the daemon, the caller, and the form of the output.

use std::io::{IsTerminal, stdin, stdout};

use serde::Serialize;
use waymark_protocol::{Caller, Channel, Error, Harness, Operation, Result, Settings, StorePaths};
use waymark_shim::Client;

use crate::{Global, ServiceFiles, output};

/// Several agents set this for the commands that they run, without saying which they are.
const AGENT_VARIABLE: &str = "AI_AGENT";

pub(crate) fn has_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// Whether the person may be the one who types here, even if the shell is marked as an agent's.
pub(crate) fn may_be_persons_terminal() -> bool {
    let mut marks = Harness::ALL.into_iter().filter(has_marked_shell);
    has_terminal()
        && !is_set(AGENT_VARIABLE)
        && marks.all(|harness| harness.facts().marks_persons_terminals)
}

fn has_marked_shell(harness: &Harness) -> bool {
    harness.facts().shell_variables.iter().any(|name| is_set(name))
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

pub(crate) struct Context {
    pub(crate) client: Client,
    pub(crate) caller: Caller,
    /// Whether `--json` was given.
    pub(crate) json: bool,
    pub(crate) service_files: ServiceFiles,
    runtime: tokio::runtime::Runtime,
}

impl Context {
    pub(crate) fn new(global: &Global, service_files: ServiceFiles) -> Result<Self> {
        let mut caller =
            Caller::this_process(if has_terminal() { Channel::Terminal } else { Channel::Cli });
        // Some harnesses give an agent's commands a terminal, so that alone proves nothing.
        let harness = Harness::ALL.into_iter().find(has_marked_shell);
        if harness.is_some() || is_set(AGENT_VARIABLE) {
            caller.channel = Channel::Shell;
            caller.harness = harness.map(|harness| harness.name().to_owned());
        }
        Ok(Self {
            client: Client::new(StorePaths::resolve(global.store.as_deref())?),
            caller,
            json: global.json,
            service_files,
            runtime: tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(Error::internal)?,
        })
    }

    pub(crate) fn paths(&self) -> &StorePaths {
        self.client.paths()
    }

    /// The settings in force here, secrets included.
    pub(crate) fn settings(&self) -> Settings {
        Settings::for_client(self.paths(), &self.caller.overrides)
    }

    /// Whether the daemon lets this caller speak for the person.
    pub(crate) fn may_decide(&self) -> bool {
        // A file that cannot be read may have forbidden it.
        let settings = Settings::read(&self.paths().config());
        self.caller.channel.may_decide(settings.is_ok_and(|(read, _)| read.agent_approval))
    }

    /// The daemon's half of an operation.
    pub(crate) fn call<O: Operation>(&self, arguments: &O) -> Result<O::Output> {
        self.wait(self.client.call(&self.caller, arguments))
    }

    pub(crate) fn call_json(&self, operation: &str, arguments: Vec<u8>) -> Result<String> {
        self.wait(self.client.call_json(&self.caller, operation, arguments))
    }

    pub(crate) fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// Prints a result for reading, or as JSON if that was asked for.
    pub(crate) fn print<T: Serialize>(
        &self,
        result: &T,
        readable: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if self.json { output::json(result) } else { output::text(&readable(result)) }
    }

    /// Prints a result for reading only on a terminal, and otherwise as JSON, as Pathmark does.
    pub(crate) fn print_for_scripts<T: Serialize>(
        &self,
        result: &T,
        readable: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if stdout().is_terminal() { self.print(result, readable) } else { output::json(result) }
    }
}
