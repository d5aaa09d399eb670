//! Wiring Waymark into coding agents, and out again.
//!
//! `harness` lists each harness's files (`target`), which take some `parts`. `wiring` works out
//! the new content through `document`, and `changes` writes it.

mod changes;
mod checkup;
mod codex;
mod document;
mod harness;
mod health;
mod launch;
mod offer;
mod parts;
mod pathmark;
mod report;
mod setup;
mod status;
pub(crate) mod store_settings;
mod take_over;
mod target;
mod wiring;

use serde_json::Value;
use waymark_capture::connected;
use waymark_protocol::{
    Harness, Result, Settings, catalogue::ToolSelection, model, settings::Overrides,
};

pub(crate) use self::checkup::{Checkup, describe_problems};
use self::{
    launch::Launch,
    report::{Action, Model, Report},
    wiring::Writer,
};
use crate::{context::Context, service};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Install(Install),
    Uninstall(Uninstall),
    /// Check that all works, and say how to mend what does not
    Status,
    Setup(setup::Setup),
    /// Connect Codex alone, or bind a server to one project
    #[command(subcommand)]
    Codex(codex::Command),
    /// Let systemd or launchd run the daemon, or stop that
    #[command(subcommand)]
    Service(service::Command),
}

/// Connect your coding agents to Waymark
#[derive(Debug, clap::Args)]
pub(crate) struct Install {
    /// The agents to connect [default: those found on this machine]
    #[arg(value_name = "HARNESS", value_parser = harness::parser())]
    harnesses: Vec<Harness>,
    #[command(flatten)]
    options: InstallOptions,
}

#[derive(Debug, clap::Args)]
pub(crate) struct InstallOptions {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not install the systemd or launchd service
    #[arg(long)]
    no_service: bool,
    /// Do not download the model that finds memories by meaning
    #[arg(long)]
    no_model: bool,
    /// The tool sets and tools to offer, such as daily,beliefs; kept in config.toml
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    tools: Option<String>,
    /// Ask an agent once to save what it learned, if it changed code and saved nothing
    #[arg(long, overrides_with = "no_stop_check")]
    stop_check: bool,
    /// Turn that off again
    #[arg(long)]
    no_stop_check: bool,
    /// Import past sessions and other programs' memory, without asking
    #[arg(long, overrides_with = "no_import")]
    import: bool,
    /// Import none of it, without asking
    #[arg(long)]
    no_import: bool,
    /// Import Pathmark's store and settings, and remove its servers and hooks, without asking
    #[arg(long, overrides_with = "no_take_over")]
    take_over: bool,
    /// Leave Pathmark as it is, without asking
    #[arg(long)]
    no_take_over: bool,
    /// Remove the hooks of the memory adapters that came before Pathmark
    #[arg(long)]
    replace_legacy_hooks: bool,
}

/// Disconnect your coding agents; no memory is removed
#[derive(Debug, clap::Args)]
pub(crate) struct Uninstall {
    /// The agents to disconnect [default: all of them, and the service too]
    #[arg(value_name = "HARNESS", value_parser = harness::parser())]
    harnesses: Vec<Harness>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub(crate) fn run(self, context: &mut Context) -> Result<()> {
        match self {
            Self::Install(install) => install.run(context),
            Self::Uninstall(uninstall) => uninstall.run(context),
            Self::Status => status::run(context),
            Self::Setup(setup) => setup.run(context),
            Self::Codex(command) => command.run(context),
            Self::Service(command) => command.run(context),
        }
    }
}

impl Install {
    fn run(self, context: &Context) -> Result<()> {
        let Self { mut harnesses, options } = self;
        if harnesses.is_empty() {
            harnesses = harness::present()?;
        }
        harnesses.sort();
        harnesses.dedup();
        let writer = Writer::new(context.paths(), options.dry_run);
        let mut report = Report::new(Action::Install, context.paths(), options.dry_run);

        let mut settings = options.settings()?;
        let taken_over =
            take_over::offer(context, &harnesses, &options, &mut settings, &mut report)?;
        let tools = settings.get("tools").and_then(Value::as_str).map(|list| vec![list.to_owned()]);
        let launch = Launch::new(context.paths(), &tools.unwrap_or_else(|| stored_tools(context)))?;
        store_settings::write(context.paths(), settings, options.dry_run)?;

        for harness in harnesses {
            report.add(harness, || {
                let mut changed = Vec::new();
                if taken_over {
                    changed.extend(pathmark::remove(harness, &writer)?);
                }
                if options.replace_legacy_hooks {
                    changed.extend(pathmark::remove_legacy_hooks(harness, &writer)?);
                }
                changed.extend(writer.install(harness, &launch)?);
                if !options.dry_run {
                    connected::add(context.paths(), harness)?;
                }
                Ok(changed)
            });
        }
        // Memory works without the service and without the model, so their failures only warn.
        if !options.no_service {
            report.service = report.or_warn(service::install(context, options.dry_run)).flatten();
        }
        report.model =
            Some(match (model::is_installed(context.paths()), options.no_model, options.dry_run) {
                (true, ..) => Model::Installed,
                (_, true, _) => Model::Missing,
                (.., true) => Model::WouldDownload,
                _ => report
                    .or_warn(crate::model::install(context.paths(), None))
                    .map_or(Model::Missing, |_| Model::Installed),
            });
        if !options.dry_run {
            report.daemon_answered(context.wait(context.client.start()));
            report.add_next_steps(&launch);
        }
        offer::report_and_import(context, &options, report)
    }
}

impl InstallOptions {
    /// What the flags put into `config.toml`.
    fn settings(&self) -> Result<document::Table> {
        let mut settings = document::Table::new();
        if let Some(list) = &self.tools {
            ToolSelection::parse(list)?;
            settings.insert("tools".into(), list.as_str().into());
        }
        if self.stop_check || self.no_stop_check {
            settings.insert("stop_check".into(), self.stop_check.into());
        }
        Ok(settings)
    }
}

impl Uninstall {
    fn run(self, context: &Context) -> Result<()> {
        let is_complete = self.harnesses.is_empty();
        let writer = Writer::new(context.paths(), self.dry_run);
        let mut report = Report::new(Action::Uninstall, context.paths(), self.dry_run);
        for harness in if is_complete { harness::present()? } else { self.harnesses } {
            report.add(harness, || {
                if !self.dry_run {
                    connected::remove(context.paths(), harness)?;
                }
                writer.uninstall(harness)
            });
            report.next_steps.extend(health::mixed_hooks(harness));
        }
        if is_complete {
            report.service = service::uninstall(context, self.dry_run)?;
        }
        if is_complete && !self.dry_run {
            report.or_warn(context.wait(context.client.stop()));
        }
        report.print(context)
    }
}

/// The `tools` setting of the store. This terminal's environment is not the harnesses'.
fn stored_tools(context: &Context) -> Vec<String> {
    Settings::for_client(context.paths(), &Overrides::default()).tools
}
