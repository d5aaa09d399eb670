//! The background process.

use serde::Serialize;
use waymark_protocol::{Result, control::DaemonStatus};

use crate::{context::Context, output};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Start it now; any other command does so when it needs to
    Start,
    /// Let it finish the requests under way, and end it
    Stop,
    /// Stop it and start it again; open agents carry on
    Restart,
    /// Say whether it runs, without starting it
    Status,
    /// Print the end of its log
    Logs {
        /// How many lines
        #[arg(long, short = 'n', default_value_t = 50)]
        lines: usize,
    },
}

#[derive(Serialize)]
struct Stopped {
    running: bool,
    /// False if none was running.
    stopped: bool,
}

#[derive(Serialize)]
struct Logs {
    file: std::path::PathBuf,
    lines: Vec<String>,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let client = &context.client;
        let status = match self {
            Self::Start => context.wait(client.start())?,
            Self::Status => context.wait(client.status())?,
            Self::Restart => {
                context.wait(client.stop())?;
                context.wait(client.start())?
            }
            Self::Stop => {
                let stopped = Stopped { running: false, stopped: context.wait(client.stop())? };
                return context.print(&stopped, |result| {
                    if result.stopped {
                        "The daemon has stopped."
                    } else {
                        "The daemon is not running."
                    }
                    .into()
                });
            }
            Self::Logs { lines } => {
                return context.print(&logs(context, lines), |logs| match logs.lines.is_empty() {
                    true => format!("Nothing is in {} yet.", logs.file.display()),
                    false => output::plain(&logs.lines.join("\n")),
                });
            }
        };
        context.print(&status, describe)
    }
}

fn logs(context: &Context, count: usize) -> Logs {
    let file = context.paths().daemon_log();
    // Just after a rotation, the last lines are in the file before.
    let bytes = [file.with_extension("log.1"), file.clone()]
        .map(|file| std::fs::read(file).unwrap_or_default())
        .concat();
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().collect();
    let last = &lines[lines.len().saturating_sub(count)..];
    Logs { lines: last.iter().map(|line| (*line).to_owned()).collect(), file }
}

fn describe(status: &DaemonStatus) -> String {
    if status.starting {
        return format!("The daemon is starting, and still reads {}.", status.store);
    }
    let Some((pid, version)) = status.pid.zip(status.version.as_ref()) else {
        return format!(
            "The daemon for {} is not running. It starts when it is needed.",
            status.store
        );
    };
    let mut rows = vec![
        ("daemon", format!("running, version {version}, process {pid}")),
        ("store", status.store.clone()),
        ("endpoint", status.endpoint.clone()),
        ("records", status.records.unwrap_or(0).to_string()),
    ];
    if let Some(count @ 1..) = status.pending_embeddings {
        rows.push(("to embed", count.to_string()));
    }
    output::table(&rows)
}
