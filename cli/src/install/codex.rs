//! The `codex` commands: three that manage its connection, and four for a server bound to one project.

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{
    Harness, Result,
    ops::{
        admin::DoctorMemory,
        checkpoints::{CodexContext, CodexDiagnostics, ResumeWork},
    },
};

use super::{
    Install, InstallOptions, Uninstall, harness,
    health::{Health, Problem},
    launch::{Launch, command_line},
    parts::hooks,
    pathmark::{self, Pathmark},
    stored_tools,
};
use crate::{context::Context, locate::path_text, output};

const BOUND_TOOLS: &str = "checkpoints";

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Connect Codex
    Install(InstallOptions),
    /// Say whether Codex is connected, and count the records
    Status,
    /// Disconnect Codex; no memory is removed
    Uninstall {
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print the command that registers a checkpoint server for one project; nothing is written
    Setup(Project),
    /// Be that server: MCP on standard input and output, confined to the project
    Serve(Project),
    /// Print the project's checkpoints and latest memories as JSON
    Context {
        #[command(flatten)]
        project: Project,
        /// Only this task's checkpoint
        #[arg(long)]
        task: Option<String>,
        /// The most memories
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Describe that server and its storage as JSON
    Diagnostics(Project),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Project {
    /// The project's folder
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
}

/// The fields that Pathmark prints, with its two that name itself under Waymark's name too.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    hooks_installed: bool,
    mcp_registered: bool,
    pathmark_hooks_installed: bool,
    pathmark_mcp_registered: bool,
    hooks_await_review: bool,
    codex_hooks_feature_enabled: bool,
    legacy_hooks_present: bool,
    store_dir: PathBuf,
    memory_file: PathBuf,
    index_file: PathBuf,
    record_count: usize,
    invalid_record_count: usize,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Registration {
    command: String,
}

impl Command {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let harnesses = vec![Harness::Codex];
        match self {
            Self::Install(options) => Install { harnesses, options }.run(context),
            Self::Uninstall { dry_run } => Uninstall { harnesses, dry_run }.run(context),
            Self::Status => context.print_for_scripts(&status(context)?, describe),
            Self::Setup(Project { project }) => {
                context.caller.bind(&project)?;
                context.print(&registration(context)?, |registration| registration.command.clone())
            }
            Self::Context { project: Project { project }, task, limit } => {
                context.caller.bind(&project)?;
                output::json(&context.call(&CodexContext { request: ResumeWork { task, limit } })?)
            }
            Self::Diagnostics(Project { project }) => {
                context.caller.bind(&project)?;
                output::json(&context.call(&CodexDiagnostics {})?)
            }
            Self::Serve(Project { project }) => {
                let store = context.paths().dir().into();
                crate::mcp::serve(Some(store), Some(project), Some(BOUND_TOOLS.into()))
            }
        }
    }
}

fn registration(context: &Context) -> Result<Registration> {
    let launch = Launch::new(context.paths(), &[BOUND_TOOLS.into()])?;
    let project = path_text(&context.caller.folder.clone().unwrap_or_default())?;
    let server = [&launch.shim, "--tools", BOUND_TOOLS, "--project", &project];
    let words = ["codex", "mcp", "add", "waymark-project", "--"].into_iter().chain(server);
    Ok(Registration {
        command: command_line(words.chain(launch.store_args.iter().map(String::as_str))),
    })
}

fn status(context: &Context) -> Result<Status> {
    let store = context.paths();
    let mut health = Health::of(Harness::Codex, &Launch::new(store, &stored_tools(context))?);
    health.problems.extend(Pathmark::find(&[Harness::Codex])?.rivalry(store));
    let legacy_hooks_present = harness::targets(Harness::Codex)?.iter().any(|target| {
        hooks::list(&target.settings().unwrap_or_default())
            .iter()
            .any(|hook| pathmark::is_legacy_hook(&hook.command))
    });
    health.problems.extend(legacy_hooks_present.then(|| {
        Problem::new(
            "Codex still runs the hooks of an earlier memory adapter.",
            "run `waymark codex install --replace-legacy-hooks`",
        )
    }));
    let diagnosis = context.call(&DoctorMemory {})?;
    Ok(Status {
        hooks_installed: health.hooks_installed,
        mcp_registered: health.registered,
        pathmark_hooks_installed: health.hooks_installed,
        pathmark_mcp_registered: health.registered,
        hooks_await_review: health.awaits_review,
        codex_hooks_feature_enabled: !health.hooks_switched_off,
        legacy_hooks_present,
        store_dir: store.dir().into(),
        memory_file: diagnosis.memory_file,
        index_file: diagnosis.counts.index_file,
        record_count: diagnosis.counts.active_records,
        invalid_record_count: diagnosis.counts.invalid_record_count,
        problems: health.problems,
    })
}

fn describe(status: &Status) -> String {
    let state =
        |is_installed: bool| if is_installed { "installed" } else { "not installed" }.to_owned();
    let table = output::table(&[
        ("server", state(status.mcp_registered)),
        ("hooks", state(status.hooks_installed)),
        ("log", status.memory_file.display().to_string()),
        ("records", status.record_count.to_string()),
        ("malformed lines", status.invalid_record_count.to_string()),
    ]);
    let parts: Vec<_> =
        [table].into_iter().chain(status.problems.iter().map(Problem::describe)).collect();
    parts.join("\n\n")
}
