//! Putting the daemon under systemd or launchd, and taking it out again.

mod units;

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{Error, Result, paths};
use waymark_shim::{Manager, Service};

use self::units::Units;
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
                let outcome = install(context, dry_run)?.ok_or_else(|| {
                    Error::unavailable("neither systemd nor launchd runs for this user")
                        .hint("nothing needs doing: clients start the daemon when they need it")
                })?;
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

pub(crate) fn manager_name(manager: Manager) -> &'static str {
    if manager == Manager::Systemd { "systemd" } else { "launchd" }
}

/// `None` where there is no manager. If the daemon does not answer under it, nothing is left behind.
pub(crate) fn install(context: &Context, dry_run: bool) -> Result<Option<Outcome>> {
    let Some(units) = Units::for_running_manager(context)? else { return Ok(None) };
    let changed = !units.are_installed(context.paths())?;
    if changed && !dry_run {
        let answered =
            hand_over(context, &units).and_then(|()| context.wait(context.client.start()));
        if let Err(error) = answered {
            remove(context, &units.service)?;
            return Err(
                error.hint("the service was removed again; clients start the daemon themselves")
            );
        }
    }
    Ok(Some(Outcome::of(units.service, changed)))
}

/// `None` if no service is installed for this store.
pub(crate) fn uninstall(context: &Context, dry_run: bool) -> Result<Option<Outcome>> {
    let installed = match Service::installed(context.paths()) {
        Some(service) => Some(service),
        // The record goes when a store is deleted, but the units stay.
        None => Units::for_running_manager(context)?
            .map(|units| units.service)
            .filter(|service| service.files.iter().any(|file| file.exists())),
    };
    let Some(service) = installed else { return Ok(None) };
    if !dry_run {
        remove(context, &service)?;
    }
    Ok(Some(Outcome::of(service, true)))
}

/// Whether the installed service runs another program, or in another way, than this release's would.
pub(crate) fn is_outdated(context: &Context, service: Service) -> Result<bool> {
    Ok(!Units::new(context, service)?.are_installed(context.paths())?)
}

fn hand_over(context: &Context, Units { service, texts }: &Units) -> Result<()> {
    let store = context.paths();
    store.create()?;
    // With this lock held, no client starts a daemon between the end of the old one and the manager's.
    let _lock = loop {
        match paths::try_lock(&store.start_lock())? {
            Some(lock) => break lock,
            None => std::thread::sleep(std::time::Duration::from_millis(20)),
        }
    };
    context.wait(context.client.stop())?;
    for (file, text) in service.files.iter().zip(texts) {
        files::replace(file, text.as_bytes())?;
    }
    files::replace(
        &Service::record(store),
        &serde_json::to_vec_pretty(service).map_err(Error::internal)?,
    )?;
    context.wait(async {
        if service.manager == Manager::Systemd {
            service.control(&["daemon-reload"]).await?;
            service.control(&["enable", &service.unit("socket")]).await?;
            return service.start().await;
        }
        // This fails unless an earlier agent is loaded, in which case the next step would.
        let _ = service.control(&["bootout", &service.name]).await;
        let domain = service.name.rsplit_once('/').map_or("", |(domain, _)| domain);
        service.control(&["bootstrap", domain, &service.files[0].to_string_lossy()]).await
    })
}

/// The manager's failures are passed over: one that has stopped working is the usual reason to be here.
fn remove(context: &Context, service: &Service) -> Result<()> {
    let control = |args: &[&str]| drop(context.wait(service.control(args)));
    let is_systemd = service.manager == Manager::Systemd;
    if is_systemd {
        control(&["stop", &service.unit("socket"), &service.unit("service")]);
        control(&["disable", &service.unit("socket")]);
    } else {
        control(&["bootout", &service.name]);
    }
    paths::remove_if_present(&Service::record(context.paths()))?;
    service.files.iter().try_for_each(|file| paths::remove_if_present(file))?;
    if is_systemd {
        control(&["daemon-reload"]);
    }
    Ok(())
}
