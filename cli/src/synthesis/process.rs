//! Runs a program once, with input and a time limit, and leaves none of it running if it overruns.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::ExitStatus,
    time::Duration,
};

use tokio::process::{Child, Command};
use waymark_capture::SILENCE_VARIABLE;
use waymark_protocol::{Error, IoContext, Result, settings::Setting, text};

use super::Limit;
use crate::context::Context;

/// The exit status that shells give after a Ctrl-C.
const INTERRUPTED: i32 = 130;
const OUTPUT_BYTES: u64 = 8 << 20;
/// How many of its last lines of complaint a failure quotes.
const QUOTED_LINES: usize = 3;
/// What any program needs in order to start, to find the person's login and to reach the network.
const BASIC_VARIABLES: &str = "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR TEMP TMP \
    XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA";

pub(super) struct Ran {
    pub(super) status: ExitStatus,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

/// The output of a command line that the person wrote. `name` is for messages.
pub(crate) fn shell(
    context: &Context,
    name: &str,
    line: &str,
    input: &str,
    limit: Limit,
) -> Result<String> {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(windows)]
    command.raw_arg(format!("/d /s /c \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    for variable in Setting::named("export_key").into_iter().flat_map(Setting::variables) {
        command.env_remove(variable);
    }
    let ran = run(context, name, &mut command, input, limit)?;
    if ran.status.success() { Ok(ran.stdout) } else { Err(ran.failure(name, None)) }
}

/// A coding agent in `folder`, with only the basic variables and those that `is_needed` names.
pub(super) fn isolated(program: &Path, folder: &Path, is_needed: impl Fn(&str) -> bool) -> Command {
    let is_kept = |name: &str| {
        is_needed(name) || BASIC_VARIABLES.split(' ').any(|basic| basic.eq_ignore_ascii_case(name))
    };
    // A relative path is meant from here, not from `folder`. On Windows a bare name may be a script.
    let found = which::which(program).ok().and_then(|found| std::path::absolute(found).ok());
    let mut command = Command::new(found.as_deref().unwrap_or(program));
    command.current_dir(folder).env_clear();
    command.envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)));
    command
}

pub(super) fn empty_folder() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("waymark-").tempdir().cannot("write to", &std::env::temp_dir())
}

pub(super) fn run(
    context: &Context,
    name: &str,
    command: &mut Command,
    input: &str,
    limit: Limit,
) -> Result<Ran> {
    // Unlike pipes, files cannot fill up, or be held open by something that the program left behind.
    let mut connect = || -> io::Result<[File; 2]> {
        let [mut stdin, stdout, stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        Ok([stdout, stderr])
    };
    let outputs = connect().cannot("write to", &std::env::temp_dir())?;
    command.env(SILENCE_VARIABLE, "off");
    #[cfg(unix)]
    command.process_group(0);
    let status = context.wait(async {
        let mut child = command.spawn().map_err(|cause| {
            Error::external(format!("cannot start {name}: {cause}")).hint("install it, or give its full path in the settings")
        })?;
        let failure = tokio::select! {
            status = child.wait() => return status.map_err(Error::internal),
            () = tokio::time::sleep(limit.time) => Some(limit.exceeded_by(name)),
            () = overflow(&outputs) => Some(Error::external(format!("{name} printed more than the limit of 8 MiB"))),
            () = interruption() => None,
        };
        end(&mut child).await;
        Err(failure.unwrap_or_else(|| std::process::exit(INTERRUPTED)))
    })?;
    let [stdout, stderr] = outputs.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.take(OUTPUT_BYTES).read_to_end(&mut bytes))
            .map_err(Error::internal)?;
        Ok(text::decode(&bytes).replace("\r\n", "\n"))
    });
    Ok(Ran { status, stdout: stdout?, stderr: stderr? })
}

/// Runs slow work so that a Ctrl-C ends it. After [`run`], signals no longer do that by themselves.
pub(super) fn interruptible(
    context: &Context,
    work: impl FnOnce() -> Result<String> + Send + 'static,
) -> Result<String> {
    context.wait(async {
        tokio::select! {
            result = tokio::task::spawn_blocking(work) => result.map_err(Error::internal)?,
            () = interruption() => std::process::exit(INTERRUPTED),
        }
    })
}

impl Ran {
    /// The failure, with `cause` if the output gave one, else with the end of what it complained.
    pub(super) fn failure(&self, name: &str, cause: Option<String>) -> Error {
        let complaint = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let lines: Vec<&str> = complaint.lines().filter(|line| !line.trim().is_empty()).collect();
        let cause =
            cause.unwrap_or_else(|| lines[lines.len().saturating_sub(QUOTED_LINES)..].join(" "));
        let cause = if cause.is_empty() { cause } else { format!(": {cause}") };
        Error::external(format!("{name} failed ({}){cause}", self.status))
            .hint("run it by hand, and check its login and its settings")
    }
}

async fn overflow(outputs: &[File]) {
    while outputs.iter().all(|file| file.metadata().is_ok_and(|found| found.len() <= OUTPUT_BYTES))
    {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// The child has a process group of its own, so a Ctrl-C does not reach it unless it is passed on.
async fn interruption() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        if let [Ok(mut interrupt), Ok(mut terminate), Ok(mut hangup)] = kinds.map(signal) {
            tokio::select! {
                _ = interrupt.recv() => return,
                _ = terminate.recv() => return,
                _ = hangup.recv() => return,
            }
        }
    }
    std::future::pending().await
}

/// Ends the child and whatever it started.
async fn end(child: &mut Child) {
    #[cfg(unix)]
    if let Some(group) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()))
    {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(windows)]
    if let Some(id) = child.id() {
        let _ = Command::new("taskkill").args(["/f", "/t", "/pid", &id.to_string()]).output().await;
    }
    let _ = child.kill().await;
}
