//! The unit files, filled in for one store.

use waymark_protocol::{Result, StorePaths};
use waymark_shim::{Manager, Service};

use crate::{
    context::Context,
    files,
    locate::{installed_program, path_text},
};

pub(super) struct Units {
    pub(super) service: Service,
    /// The content of each of the service's files.
    pub(super) texts: Vec<String>,
}

impl Units {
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
