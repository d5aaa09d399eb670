//! What the running service manager says about itself and about a service.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use waymark_protocol::{Error, Result, StorePaths, ids::sha256_hex, paths};
use waymark_shim::{Manager, Service};

use crate::{context::Context, locate::on_path};

/// How a manager holds an installed service.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// The manager does not answer.
    Away,
    /// It is disabled, or not loaded.
    Off,
    On {
        pid: Option<u32>,
    },
}

pub(crate) fn name(manager: Manager) -> &'static str {
    if manager == Manager::Systemd { "systemd" } else { "launchd" }
}

/// The service that this store would have, or why it can have none. Having `systemctl` is not enough:
/// containers and some remote logins have no user manager.
pub(super) fn find(context: &Context) -> Result<Service> {
    let none = |why: String| {
        Error::unavailable(why)
            .hint("nothing needs doing: clients start the daemon when they need it")
    };
    let found = match systemd(context)? {
        Some(found) => Some(found),
        None => launchd(context)?,
    };
    let (service, home) =
        found.ok_or_else(|| none("neither systemd nor launchd runs for this user".into()))?;
    // A service's name is the manager's, so one from another `HOME` would take the real one's place.
    if paths::real_path(&home)? != paths::real_path(&paths::home()?)? {
        return Err(none(format!(
            "{} runs for another home folder, {}",
            name(service.manager),
            home.display()
        )));
    }
    Ok(service)
}

pub(super) fn state(context: &Context, service: &Service) -> State {
    let ask = |question: &[&str]| context.wait(service.control(question)).ok();
    let pid = |text: &str| text.trim().parse().ok().filter(|pid| *pid != 0);
    match service.manager {
        Manager::Systemd => {
            let show = |ending, name| ask(&["show", &service.unit(ending), "--value", "-p", name]);
            match show("socket", "UnitFileState").as_deref().map(str::trim) {
                None => State::Away,
                Some("enabled") => {
                    State::On { pid: show("service", "MainPID").as_deref().and_then(pid) }
                }
                Some(_) => State::Off,
            }
        }
        Manager::Launchd => match ask(&["print", &service.name]) {
            Some(job) => {
                let line = job.lines().find_map(|line| line.trim().strip_prefix("pid = "));
                State::On { pid: line.and_then(pid) }
            }
            None if ask(&["print", service.domain()]).is_some() => State::Off,
            None => State::Away,
        },
    }
}

/// The service under a systemd that answers, and the home folder that the manager runs for.
fn systemd(context: &Context) -> Result<Option<(Service, PathBuf)>> {
    let Some(program) = on_path("systemctl").next() else { return Ok(None) };
    let mut service = Service {
        manager: Manager::Systemd,
        program,
        name: name_for(context.paths(), "waymark")?,
        files: Vec::new(),
        store: context.paths().dir().into(),
        runtime_dir: paths::variable("XDG_RUNTIME_DIR"),
    };
    let ask = |question: &[&str]| context.wait(service.control(question)).unwrap_or_default();
    let Some(home) = home_in(&ask(&["show-environment"])) else { return Ok(None) };
    // The manager reads its own `XDG_CONFIG_HOME`, which a shell's profile does not reach.
    let folder = units_folder_in(&ask(&["show", "--value", "-p", "UnitPath"]))
        .unwrap_or_else(|| home.join(".config/systemd/user"));
    service.files = ["socket", "service"].map(|ending| folder.join(service.unit(ending))).into();
    Ok(Some((service, home)))
}

/// systemd writes a value with special characters as `$'…'`.
fn home_in(environment: &str) -> Option<PathBuf> {
    let value = environment.lines().find_map(|line| line.strip_prefix("HOME="))?;
    let quoted = value.strip_prefix("$'").and_then(|rest| rest.strip_suffix('\''));
    Some(quoted.map_or(value.into(), |text| text.replace(r"\'", "'").replace(r"\\", r"\").into()))
}

/// The folder for the person's own units lies beside the first that systemd searches.
fn units_folder_in(search_path: &str) -> Option<PathBuf> {
    let first = PathBuf::from(shlex::Shlex::new(search_path).next()?);
    first.ends_with("systemd/user.control").then(|| first.with_file_name("user"))
}

fn launchd(context: &Context) -> Result<Option<(Service, PathBuf)>> {
    let Some((program, domain)) = on_path("launchctl").next().zip(launchd_domain()) else {
        return Ok(None);
    };
    let label = name_for(context.paths(), "dev.waymark.daemon")?;
    let service = Service {
        manager: Manager::Launchd,
        program,
        name: format!("{domain}/{label}"),
        files: vec![paths::home()?.join(format!("Library/LaunchAgents/{label}.plist"))],
        store: context.paths().dir().into(),
        runtime_dir: None,
    };
    if context.wait(service.control(&["print", &domain])).is_err() {
        return Ok(None);
    }
    // GNU's `id` may come first, and cannot print the account.
    Ok(on_path("id").find_map(|id| account_home(&id)).map(|home| (service, home)))
}

fn launchd_domain() -> Option<String> {
    #[cfg(unix)]
    return Some(format!("gui/{}", rustix::process::geteuid().as_raw()));
    #[cfg(not(unix))]
    None
}

/// The home folder is the field before the last in the account's line.
fn account_home(id: &Path) -> Option<PathBuf> {
    let account = Command::new(id).arg("-P").output().ok()?.stdout;
    String::from_utf8_lossy(&account).rsplit(':').nth(1).map(PathBuf::from)
}

/// Each store has a service of its own, and the default store has the plain name.
fn name_for(store: &StorePaths, plain: &str) -> Result<String> {
    if *store == StorePaths::default_store()? {
        return Ok(plain.to_owned());
    }
    Ok(format!("{plain}-{}", &sha256_hex(store.dir().as_os_str().as_encoded_bytes())[..8]))
}
