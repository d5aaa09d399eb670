//! The unit files, filled in for one store.

use std::path::PathBuf;

use waymark_protocol::{Result, StorePaths, ids::sha256_hex, paths};
use waymark_shim::{Manager, Service};

use crate::{
    context::Context,
    files,
    locate::{installed_program, on_path, path_text},
};

pub(super) struct Units {
    pub(super) service: Service,
    /// The content of each of the service's files.
    pub(super) texts: Vec<String>,
}

impl Units {
    /// Having `systemctl` is not enough: containers and some remote logins have no user manager.
    pub(super) fn for_running_manager(context: &Context) -> Result<Option<Self>> {
        let answers =
            |service: &Service, question: &[&str]| context.wait(service.control(question)).is_ok();
        if let Some(program) = on_path("systemctl").next() {
            let service = systemd_service(context.paths(), program)?;
            if answers(&service, &["show-environment"]) {
                return Self::new(context, service).map(Some);
            }
        }
        if let Some((program, domain)) = on_path("launchctl").next().zip(launchd_domain()) {
            let service = launchd_service(context.paths(), program, &domain)?;
            if answers(&service, &["print", &domain]) {
                return Self::new(context, service).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn new(context: &Context, service: Service) -> Result<Self> {
        let templates = context.service_files;
        let daemon = path_text(&installed_program("waymarkd")?)?;
        let store = path_text(context.paths().dir())?;
        let texts = if service.manager == Manager::Systemd {
            let socket = path_text(&context.paths().endpoint())?.replace('%', "%%");
            // systemd expands variables in the arguments, though not in the program's path.
            let command =
                format!("{} --store {}", quote(&daemon), quote(&store).replace('$', "$$"));
            let socket_unit = service.unit("socket");
            let values =
                [("ExecStart", &*command), ("Requires", &socket_unit), ("After", &socket_unit)];
            vec![
                with_values(templates.systemd_socket, &[("ListenStream", &socket)]),
                with_values(templates.systemd_service, &values),
            ]
        } else {
            let label = service.name.rsplit('/').next().unwrap_or_default();
            let values = [("@LABEL@", label), ("@PROGRAM@", &daemon), ("@STORE@", &store)];
            let fill = |text: String, (slot, value)| text.replacen(slot, &escape_xml(value), 1);
            vec![values.into_iter().fold(templates.launchd_agent.to_owned(), fill)]
        };
        Ok(Self { service, texts })
    }

    pub(super) fn are_installed(&self, store: &StorePaths) -> Result<bool> {
        for (file, text) in self.service.files.iter().zip(&self.texts) {
            if files::read(file)?.as_deref() != Some(text.as_bytes()) {
                return Ok(false);
            }
        }
        Ok(Service::installed(store).as_ref() == Some(&self.service))
    }
}

fn systemd_service(store: &StorePaths, program: PathBuf) -> Result<Service> {
    let name = name_for(store, "waymark")?;
    let folder = paths::variable_or("XDG_CONFIG_HOME", ".config")?.join("systemd/user");
    Ok(Service {
        manager: Manager::Systemd,
        program,
        files: ["socket", "service"].map(|ending| folder.join(format!("{name}.{ending}"))).into(),
        name,
        store: store.dir().into(),
        runtime_dir: paths::variable("XDG_RUNTIME_DIR"),
    })
}

fn launchd_service(store: &StorePaths, program: PathBuf, domain: &str) -> Result<Service> {
    let label = name_for(store, "dev.waymark.daemon")?;
    Ok(Service {
        manager: Manager::Launchd,
        program,
        name: format!("{domain}/{label}"),
        files: vec![paths::home()?.join(format!("Library/LaunchAgents/{label}.plist"))],
        store: store.dir().into(),
        runtime_dir: None,
    })
}

fn launchd_domain() -> Option<String> {
    #[cfg(unix)]
    return Some(format!("gui/{}", rustix::process::geteuid().as_raw()));
    #[cfg(not(unix))]
    None
}

/// Each store has a service of its own, and the default store has the plain name.
fn name_for(store: &StorePaths, plain: &str) -> Result<String> {
    if *store == StorePaths::default_store()? {
        return Ok(plain.to_owned());
    }
    Ok(format!("{plain}-{}", &sha256_hex(store.dir().as_os_str().as_encoded_bytes())[..8]))
}

fn with_values(unit: &str, values: &[(&str, &str)]) -> String {
    let fill = |line: &str| match values.iter().find(|(key, _)| line.split('=').next() == Some(key))
    {
        Some((key, value)) => format!("{key}={value}\n"),
        None => format!("{line}\n"),
    };
    unit.lines().map(fill).collect()
}

/// One word of a systemd command line.
fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}

/// `@` is escaped too, so that a path is never taken for one of the template's slots.
fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "&#64;")
}
