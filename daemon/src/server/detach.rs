//! Leaves the process that started us, so completely that no harness can end the daemon with it.
//!
//! A client runs `waymarkd --detach`, which starts a new session, runs itself again and ends at once.
//! The second process is then nobody's descendant. It reports on the standard output that it inherited,
//! and lets go of that too.

use std::{
    env,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use waymark_protocol::{IoContext, Result, StorePaths, control::StartReport};

/// All that the daemon keeps of its first caller's environment, which may hold keys and settings that
/// are that caller's alone.
const KEPT_VARIABLES: [&str; 7] = [
    "HOME",
    "TZ",
    "RUST_BACKTRACE",
    "USERPROFILE",
    "SYSTEMROOT",
    "TEMP",
    crate::clock::CLOCK_VARIABLE,
];

/// Where the daemon looks for git. A caller's own `PATH` may lead into its project.
const PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/run/current-system/sw/bin:/usr/bin:/bin";

pub(super) fn respawn(paths: &StorePaths) -> Result<()> {
    let program = env::current_exe().cannot("locate", Path::new("waymarkd"))?;
    let mut command = Command::new(&program);
    command
        .args(["--detached", "--store"])
        .arg(paths.dir())
        // Staying in the caller's folder would keep it from being removed or unmounted.
        .current_dir(paths.dir().ancestors().last().unwrap_or(paths.dir()))
        .stdin(Stdio::null())
        .stderr(Stdio::null());
    if cfg!(unix) {
        command
            .env_clear()
            .env("PATH", PATH)
            .envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    }
    #[cfg(unix)]
    {
        // This fails only for a process that leads a group already, as one started from a shell does.
        if rustix::process::setsid().is_err() {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        close_fds::set_fds_cloexec(3, &[]);
    }
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP,
        );
    }
    command.spawn().map(drop).cannot("run", &program)
}

/// Tells the client how the start went. The client may have given up by now, which is no fault.
pub(super) fn report(report: &StartReport) {
    let mut out = std::io::stdout().lock();
    let _ = serde_json::to_writer(&mut out, report);
    let _ = out.write_all(b"\n").and_then(|()| out.flush());
    #[cfg(unix)]
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(null);
    }
}
