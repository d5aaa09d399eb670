//! Any operation, by name.

use serde::Serialize;
use waymark_protocol::{
    Caller, Error, Result,
    catalogue::{self, Spec},
    json,
};

use crate::{context::Context, output};

/// Run any operation, with arguments and result in JSON
#[derive(Debug, clap::Args)]
pub(crate) struct Call {
    /// The operation, such as search_memory
    #[arg(required_unless_present = "list")]
    name: Option<String>,
    /// Its arguments as a JSON object, or - to read them from standard input
    #[arg(default_value = "{}")]
    arguments: String,
    /// List the operations
    #[arg(long)]
    list: bool,
    /// On whose behalf the shim hands this call over.
    #[arg(long, hide = true)]
    caller: Option<String>,
}

#[derive(Serialize)]
struct Listed {
    name: &'static str,
    description: String,
}

impl Call {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let (Some(name), false) = (self.name, self.list) else {
            let listed = |spec: &Spec| Listed { name: spec.name, description: spec.description() };
            return context.print(&catalogue::public().map(listed).collect::<Vec<_>>(), |all| {
                let rows = all.iter().map(|entry| (entry.name, entry.description.clone()));
                output::table(&rows.collect::<Vec<_>>())
            });
        };
        if let Some(caller) = self.caller {
            let overrides = std::mem::take(&mut context.caller.overrides);
            context.caller = Caller { overrides, ..json::parse(caller.as_bytes())? };
        }
        let arguments = if self.arguments == "-" { super::read_stdin()? } else { self.arguments };
        let result = crate::client_step::perform_json(
            context,
            catalogue::find(&name)?,
            arguments.into_bytes(),
        )?;
        output::json(&serde_json::from_str::<serde_json::Value>(&result).map_err(Error::internal)?)
    }
}
