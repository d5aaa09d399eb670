//! What every command works with: the daemon, the caller, and the form of the output.

use std::io::{IsTerminal, stdin, stdout};

use serde::Serialize;
use waymark_protocol::{Caller, Channel, Error, Operation, Result, Settings, StorePaths};
use waymark_shim::Client;

use crate::{Global, ServiceFiles, output};

/// What harnesses put into the environment of the commands that their agents run.
const AGENT_VARIABLES: [(&str, Option<&str>); 8] = [
    ("CLAUDECODE", Some("claude-code")),
    ("CODEX_THREAD_ID", Some("codex")),
    ("CODEX_SANDBOX", Some("codex")),
    ("GEMINI_CLI", Some("gemini-cli")),
    ("OPENCODE", Some("opencode")),
    ("CURSOR_AGENT", Some("cursor")),
    ("COPILOT_CLI", Some("copilot-cli")),
    ("AI_AGENT", None),
];

pub(crate) fn has_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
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
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        if let Some((_, harness)) = AGENT_VARIABLES.iter().find(|(name, _)| is_set(name)) {
            caller.channel = Channel::Shell;
            caller.harness = harness.map(str::to_owned);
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

    /// The daemon's half of an operation.
    pub(crate) fn call<O: Operation>(&self, arguments: &O) -> Result<O::Output> {
        self.wait(self.client.call(&self.caller, arguments))
    }

    /// A whole operation, with its client step if it has one.
    pub(crate) fn perform<O: Operation>(&self, arguments: &O) -> Result<O::Output> {
        let json = waymark_protocol::json::to_string(arguments)?;
        serde_json::from_str(&self.perform_json(&O::SPEC, json.into())?).map_err(Error::internal)
    }

    pub(crate) fn perform_json(
        &self,
        spec: &waymark_protocol::catalogue::Spec,
        arguments: Vec<u8>,
    ) -> Result<String> {
        if spec.client_step.is_needed(&self.settings()) {
            return crate::client_step::run(self, spec, arguments);
        }
        self.wait(self.client.call_json(&self.caller, spec.name, arguments))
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

    /// The same, but also as JSON when piped, which scripts written for Pathmark expect.
    pub(crate) fn print_for_scripts<T: Serialize>(
        &self,
        result: &T,
        readable: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if stdout().is_terminal() { self.print(result, readable) } else { output::json(result) }
    }
}
