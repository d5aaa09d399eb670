//! The health of the whole: daemon, store, service and each harness, with a fix for each problem.

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{
    Harness, Result, Timestamp,
    control::DaemonStatus,
    health::Failure,
    model,
    ops::admin::{Diagnosis, DoctorMemory},
    text::counted,
};
use waymark_shim::Manager;

use super::{
    harness,
    health::{Health, Problem},
    launch::Launch,
    pathmark::Pathmark,
    report::Model,
    stored_tools,
};
use crate::{context::Context, locate::shown, output, service};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    /// Whether `problems` is empty.
    healthy: bool,
    store: PathBuf,
    daemon: DaemonStatus,
    service: Option<Manager>,
    /// False if a client started the daemon.
    started_by_service: bool,
    model: Model,
    /// Captured events that wait for the daemon.
    spooled: usize,
    waiting: Waiting,
    /// The harnesses that are found on this machine.
    harnesses: Vec<HarnessStatus>,
    problems: Vec<Problem>,
}

/// What waits for the person, in all projects.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Waiting {
    proposals: usize,
    /// Those of the proposals that rest on their own words.
    corrections: usize,
    open_checkpoints: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HarnessStatus {
    harness: Harness,
    registered: bool,
    hooks_installed: bool,
    last_capture_at: Option<Timestamp>,
}

pub(super) fn run(context: &Context) -> Result<()> {
    let store = context.paths();
    let mut problems = Vec::new();
    let (daemon, waiting) = examine_daemon(context, &mut problems);
    let service = service::examine(context, daemon.pid)?;
    problems.extend(service.fault.map(|fault| {
        Problem::new(
            fault,
            "run `waymark service install`, or `waymark service uninstall` to do without it",
        )
    }));

    let (launch, present) = (Launch::new(store, &stored_tools(context))?, harness::present()?);
    let captures = waymark_capture::health::read(store);
    let mut harnesses = Vec::new();
    for &harness in &present {
        let Health { registered, hooks_installed, problems: its_problems, .. } =
            Health::of(harness, &launch);
        problems.extend(its_problems);
        let capture = captures.harnesses.iter().find(|capture| capture.harness == harness);
        let failure = capture
            .filter(|capture| capture.failing && registered)
            .and_then(|capture| capture.failure.as_ref());
        problems.extend(failure.map(|Failure { since, cause, fix, .. }| {
            let since = since.age(Timestamp::now());
            Problem::new(
                format!("Capture from {} began to fail {since}: {cause}.", harness.title()),
                fix,
            )
        }));
        let last_capture_at = capture.and_then(|capture| capture.last_capture);
        harnesses.push(HarnessStatus { harness, registered, hooks_installed, last_capture_at });
    }
    problems.extend(Pathmark::find(&present)?.rivalry(store));

    let status = Status {
        healthy: problems.is_empty(),
        store: store.dir().into(),
        daemon,
        service: service.manager,
        started_by_service: service.runs_daemon,
        model: if model::is_installed(store) { Model::Installed } else { Model::Missing },
        spooled: captures.spooled,
        waiting,
        harnesses,
        problems,
    };
    context.print(&status, describe)
}

/// Starts the daemon if need be, since one that cannot start is the first thing to know.
fn examine_daemon(context: &Context, problems: &mut Vec<Problem>) -> (DaemonStatus, Waiting) {
    let answers = context
        .wait(context.client.start())
        .and_then(|daemon| Ok((daemon, context.call(&DoctorMemory {})?)));
    match answers {
        Ok((daemon, diagnosis)) => {
            problems.extend(
                diagnosis.problems.into_iter().map(|found| Problem::new(found.message, found.fix)),
            );
            let Diagnosis { counts, corrections, open_checkpoints, .. } = diagnosis;
            (
                daemon,
                Waiting { proposals: counts.pending_conclusions, corrections, open_checkpoints },
            )
        }
        Err(error) => {
            problems.push(Problem::from_error("Memory is not working", error));
            let store = context.paths();
            let (endpoint, store) =
                (store.endpoint().display().to_string(), store.dir().display().to_string());
            (DaemonStatus { endpoint, store, ..DaemonStatus::default() }, Waiting::default())
        }
    }
}

fn describe(status: &Status) -> String {
    let starter = match status.service.map(service::manager_name) {
        Some(manager) if status.started_by_service => manager.into(),
        Some(manager) => format!("a client in place of {manager}"),
        None => "its clients".into(),
    };
    let daemon = match status.daemon.pid.zip(status.daemon.version.as_ref()) {
        Some((pid, version)) => {
            format!("running, version {version}, process {pid}, started by {starter}")
        }
        None => "not answering".into(),
    };
    let records = status.daemon.records.map(|count| format!(", {}", counted(count, "record")));
    let mut rows = vec![
        ("daemon", daemon),
        ("store", shown(&status.store) + &records.unwrap_or_default()),
        ("model", status.model.describe().into()),
    ];
    if status.spooled > 0 {
        rows.push(("spool", format!("{} waiting", counted(status.spooled, "event"))));
    }
    let Waiting { proposals, corrections, open_checkpoints } = status.waiting;
    if proposals > 0 {
        let own = (corrections > 0)
            .then(|| format!(", of which {corrections} in your own words and in force"));
        rows.push((
            "waiting",
            format!(
                "{}{}: waymark review",
                counted(proposals, "proposal"),
                own.unwrap_or_default()
            ),
        ));
    }
    if open_checkpoints > 0 {
        let how = "`waymark call resume_work` lists a project's, `waymark forget ID` closes one";
        rows.push(("open", format!("{}: {how}", counted(open_checkpoints, "checkpoint"))));
    }
    rows.extend(status.harnesses.iter().map(|found| (found.harness.title(), found.describe())));
    if status.harnesses.is_empty() {
        rows.push(("agents", "none found; see `waymark setup list`".into()));
    }
    let mut parts = vec![output::table(&rows)];
    parts.extend(status.problems.iter().map(Problem::describe));
    parts.extend(status.healthy.then(|| "No problems found.".into()));
    parts.join("\n\n")
}

impl HarnessStatus {
    fn describe(&self) -> String {
        match (self.registered, self.last_capture_at) {
            (false, _) => "not connected".into(),
            (_, Some(at)) => format!("connected, last capture {}", at.age(Timestamp::now())),
            _ if self.hooks_installed => "connected, nothing captured yet".into(),
            _ => "connected, tools only".into(),
        }
    }
}
