//! The health of the whole: daemon, store, service and each harness, with a fix for each problem.

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{
    Harness, Result, Timestamp,
    control::DaemonStatus,
    model,
    ops::admin::{AgentCheck, Diagnosis, DoctorMemory, Problem},
    text::counted,
};
use waymark_shim::Manager;

use super::{Checkup, describe_problems, report::Model};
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
    let Checkup { daemon, service, agents, problems } = Checkup::run(context);
    let mut waiting = Waiting::default();
    if daemon.is_some() {
        let Diagnosis { counts, corrections, open_checkpoints, .. } =
            context.call(&DoctorMemory {})?;
        waiting = Waiting { proposals: counts.pending_conclusions, corrections, open_checkpoints };
    }
    let daemon = daemon.unwrap_or_else(|| context.client.stopped_status());
    let of_agent = |AgentCheck { harness, registered, hooks_installed, .. }| {
        let last_capture_at = waymark_capture::health::of(store, harness).last_capture;
        HarnessStatus { harness, registered, hooks_installed, last_capture_at }
    };
    let status = Status {
        healthy: problems.is_empty(),
        store: store.dir().into(),
        daemon,
        service: service.manager,
        started_by_service: service.runs_daemon,
        model: if model::is_installed(store) { Model::Installed } else { Model::Missing },
        spooled: waymark_capture::spool::waiting(store).len(),
        waiting,
        harnesses: agents.into_iter().map(of_agent).collect(),
        problems,
    };
    context.print(&status, describe)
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
                counted(proposals, "proposed rule"),
                own.unwrap_or_default()
            ),
        ));
    }
    if open_checkpoints > 0 {
        let how = "`waymark list checkpoints --all` lists them, `waymark forget ID` closes one";
        rows.push(("open", format!("{}: {how}", counted(open_checkpoints, "checkpoint"))));
    }
    rows.extend(status.harnesses.iter().map(|found| (found.harness.title(), found.describe())));
    if status.harnesses.is_empty() {
        rows.push(("agents", "none found; see `waymark setup list`".into()));
    }
    format!("{}\n\n{}", output::table(&rows), describe_problems(&status.problems))
}

impl HarnessStatus {
    fn describe(&self) -> String {
        match (self.registered, self.last_capture_at) {
            (false, _) => "not connected".into(),
            (_, Some(at)) => format!("connected, last capture {}", at.age(Timestamp::now())),
            _ if self.harness.facts().events.is_empty() => "connected, tools only".into(),
            _ => "connected, nothing captured yet".into(),
        }
    }
}
