//! Serving MCP is left to the shim, so that only one program links the server.

use std::{path::PathBuf, process::Command};

use waymark_protocol::{IoContext, Result};

/// Hands this process over to the shim. It returns only if that fails.
pub(crate) fn serve(
    store: Option<PathBuf>,
    project: Option<PathBuf>,
    tools: Option<String>,
) -> Result<()> {
    let program = crate::locate::installed_program("waymark-shim")?;
    let mut shim = Command::new(&program);
    let flags = [("--store", store), ("--project", project), ("--tools", tools.map(Into::into))];
    for (flag, value) in flags {
        if let Some(value) = value {
            shim.arg(flag).arg(value);
        }
    }
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut shim)).cannot("run", &program);
    #[cfg(not(unix))]
    std::process::exit(shim.status().cannot("run", &program)?.code().unwrap_or(1))
}
