//! Putting the daemon under systemd or launchd, and taking it out again.

mod manager;
mod units;

use std::{fs::File, path::PathBuf};

use serde::Serialize;
use waymark_protocol::{Error, Result, paths};
use waymark_shim::{Manager, Service};

pub(crate) use self::manager::name as manager_name;
use self::{manager::State, units::Units};
use crate::{context::Context, files};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Let systemd or launchd run the daemon
    Install {
        /// Say which files would be written, and write none
        #[arg(long)]
        dry_run: bool,
    },
    /// Go back to clients starting the daemon
    Uninstall,
}

#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub(crate) manager: Manager,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) changed: bool,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Install { dry_run } => {
                let outcome = install_as(context, manager::find(context)?, dry_run)?;
                let verb = if dry_run { "Would install" } else { "Installed" };
                context.print(&outcome, |outcome| {
                    outcome.describe(if outcome.changed { verb } else { "Already has" })
                })
            }
            Self::Uninstall => {
                context.print(&uninstall(context, false)?, |outcome| match outcome {
                    Some(outcome) => outcome.describe("Removed"),
                    None => "No service is installed for this store.".into(),
                })
            }
        }
    }
}

impl Outcome {
    fn of(service: Service, changed: bool) -> Self {
        Self { manager: service.manager, files: service.files, changed }
    }

    fn describe(&self, verb: &str) -> String {
        let files: String =
            self.files.iter().map(|file| format!("\n  {}", file.display())).collect();
        format!("{verb} the {} service:{files}", manager_name(self.manager))
    }
}

/// The step of `waymark install`. `None` where there is to be no service.
pub(crate) fn install(context: &Context, dry_run: bool) -> Result<Option<Outcome>> {
    // macOS keeps an agent out of Documents, Desktop and Downloads, so one is added only on request.
    let is_wanted = |service: &Service| service.manager == Manager::Systemd || has_files(service);
    let service = manager::find(context).ok().filter(is_wanted);
    service.map(|service| install_as(context, service, dry_run)).transpose()
}

/// `None` if no service is installed for this store.
pub(crate) fn uninstall(context: &Context, dry_run: bool) -> Result<Option<Outcome>> {
    let installed = Service::installed(context.paths()).or_else(|| left_behind(context));
    let Some(service) = installed else { return Ok(None) };
    if !dry_run {
        remove(context, &service)?;
    }
    Ok(Some(Outcome::of(service, true)))
}

/// What `waymark status` says of the service.
#[derive(Debug, Default)]
pub(crate) struct Health {
    pub(crate) manager: Option<Manager>,
    pub(crate) runs_daemon: bool,
    /// A sentence. `waymark service install` mends it.
    pub(crate) fault: Option<&'static str>,
}

pub(crate) fn examine(context: &Context, daemon_pid: Option<u32>) -> Result<Health> {
    let Some(service) = Service::installed(context.paths()) else {
        let fault =
            left_behind(context).map(|_| "The service is left from a store that was deleted.");
        return Ok(Health { fault, ..Health::default() });
    };
    let (manager, state) = (Some(service.manager), manager::state(context, &service));
    let runs_daemon = daemon_pid.is_some() && state == State::On { pid: daemon_pid };
    let fault = match state {
        // That is usual under cron, in a container and over SSH, and it costs nothing.
        State::Away => None,
        _ if !Units::new(context, service)?.are_installed(context.paths())? => {
            Some("The service is set up for another copy of Waymark.")
        }
        State::Off => Some("The service is turned off."),
        State::On { .. } if daemon_pid.is_some() && !runs_daemon => {
            Some("The service did not start the daemon, so a client did.")
        }
        State::On { .. } => None,
    };
    Ok(Health { manager, runs_daemon, fault })
}

/// The record goes when a store is deleted, but the units stay.
fn left_behind(context: &Context) -> Option<Service> {
    manager::find(context).ok().filter(has_files)
}

fn has_files(service: &Service) -> bool {
    service.files.iter().any(|file| file.exists())
}

/// If the manager does not get the daemon to run, nothing is left behind.
fn install_as(context: &Context, service: Service, dry_run: bool) -> Result<Outcome> {
    let units = Units::new(context, service)?;
    let running = context.wait(context.client.status()).ok().and_then(|daemon| daemon.pid);
    let is_in_charge = matches!(
        manager::state(context, &units.service),
        State::On { pid } if running.is_none() || pid == running
    );
    let changed = !is_in_charge || !units.are_installed(context.paths())?;
    if changed && !dry_run {
        let lock = stop_daemon(context)?;
        let handed_over = hand_over(context, &units);
        drop(lock);
        let fault = match handed_over {
            Ok(()) => {
                // A daemon that a client cannot start either is no fault of the service.
                let pid = context.wait(context.client.start())?.pid;
                (manager::state(context, &units.service) != State::On { pid })
                    .then(|| does_not_start(&units.service))
            }
            Err(error) => Some(error),
        };
        if let Some(error) = fault {
            remove(context, &units.service)?;
            return Err(
                error.hint("the service was removed again; clients start the daemon themselves")
            );
        }
    }
    Ok(Outcome::of(units.service, changed))
}

fn does_not_start(service: &Service) -> Error {
    Error::unavailable(match service.manager {
        Manager::Systemd => format!(
            "systemd does not start the daemon; `journalctl --user -u {}` says why",
            service.name
        ),
        Manager::Launchd => "launchd does not start the daemon".into(),
    })
}

/// While the lock that it gives is held, no client starts another.
fn stop_daemon(context: &Context) -> Result<File> {
    context.paths().create()?;
    let lock = loop {
        match paths::try_lock(&context.paths().start_lock())? {
            Some(lock) => break lock,
            None => std::thread::sleep(std::time::Duration::from_millis(20)),
        }
    };
    context.wait(context.client.stop())?;
    Ok(lock)
}

fn hand_over(context: &Context, Units { service, texts }: &Units) -> Result<()> {
    for (file, text) in service.files.iter().zip(texts) {
        files::replace(file, text.as_bytes())?;
    }
    files::replace(
        &Service::record(context.paths()),
        &serde_json::to_vec_pretty(service).map_err(Error::internal)?,
    )?;
    context.wait(async {
        if service.manager == Manager::Launchd {
            service.control(&["enable", &service.name]).await?;
            return service.start().await;
        }
        service.control(&["daemon-reload"]).await?;
        service.control(&["enable", &service.unit("socket")]).await?;
        service.start().await?;
        // This waits for as long as the unit needs, where a client would soon start its own daemon.
        service.control(&["start", &service.unit("service")]).await.map(drop)
    })
}

/// The manager's failures are passed over: one that has stopped working is the usual reason to be here.
fn remove(context: &Context, service: &Service) -> Result<()> {
    let control = |args: &[&str]| drop(context.wait(service.control(args)));
    let is_systemd = service.manager == Manager::Systemd;
    let socket = service.unit("socket");
    let mut files = service.files.clone();
    if is_systemd {
        control(&["stop", &socket, &service.unit("service")]);
        control(&["disable", &socket]);
        // That is the link which `disable` removes if the manager is there.
        let folder = service.files.first().map(|file| file.with_file_name("sockets.target.wants"));
        files.extend(folder.map(|folder| folder.join(&socket)));
    } else {
        control(&["bootout", &service.name]);
    }
    paths::remove_if_present(&Service::record(context.paths()))?;
    files.iter().try_for_each(|file| paths::remove_if_present(file))?;
    if is_systemd {
        control(&["daemon-reload"]);
    }
    Ok(())
}
