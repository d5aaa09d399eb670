//! The one list of problems, which `waymark status`, `waymark doctor` and the inspector all show.

use parking_lot::Mutex;
use waymark_engine::store::FileStamp;
use waymark_protocol::{
    Harness, Result, Timestamp,
    health::{Failure, HarnessHealth},
    ops::admin::{
        AgentCheck, AgentHealth, CaptureState, ListProblems, MachineCheck, Problem, ProblemKind,
        Problems,
    },
};

use super::doctor;
use crate::{call::Call, project_files};

/// What a client last found on this machine.
#[derive(Clone, Default)]
struct LastCheck {
    agents: Vec<CheckedAgent>,
    problems: Vec<Problem>,
}

#[derive(Clone)]
struct CheckedAgent {
    check: AgentCheck,
    /// Of its hook files, at that time.
    stamps: Vec<Option<FileStamp>>,
}

pub(super) fn list(call: &Call, request: ListProblems) -> Result<Problems> {
    let machine = last_check(call, request.machine);
    let config = call.daemon.config.current();
    let store = call.daemon.store.paths();
    let mut problems = call.read(|snapshot| doctor::of_store(call, snapshot))?;
    for fault in project_files::issue_log_faults(call, &call.visible()?)? {
        problems.push(Problem::new(ProblemKind::ProjectFile, fault, "correct it in an editor"));
    }
    // A file with faults turns capture off too, and is listed already.
    let is_off = !config.settings.capture || !config.problems.is_empty();
    if is_off && config.problems.is_empty() {
        let message = "Capture is turned off, so no session is saved.";
        let fix = format!("remove `capture = false` from {}", store.config().display());
        problems.push(Problem::new(ProblemKind::Capture, message, fix));
    }
    problems.extend(machine.problems);

    let captures = waymark_capture::health::read(store);
    let mut agents = Vec::new();
    for harness in Harness::ALL {
        let checked = machine.agents.iter().find(|agent| agent.check.harness == harness);
        let health = captures.harnesses.iter().find(|health| health.harness == harness);
        let Some((mut capture, its_problems)) = examine(checked, health) else { continue };
        if is_off && matches!(capture, CaptureState::Working | CaptureState::NothingYet) {
            capture = CaptureState::Off;
        }
        problems.extend(its_problems);
        let last_capture = health.and_then(|health| health.last_capture);
        agents.push(AgentHealth { harness, capture, last_capture });
    }
    Ok(Problems { problems, agents, spooled: captures.spooled })
}

fn last_check(call: &Call, new: Option<MachineCheck>) -> LastCheck {
    let state = call.daemon.state::<Mutex<LastCheck>>();
    let mut last = state.lock();
    if let Some(MachineCheck { agents, problems }) = new {
        let stamped = |check| CheckedAgent { stamps: stamps_of(&check), check };
        *last = LastCheck { agents: agents.into_iter().map(stamped).collect(), problems };
    }
    last.clone()
}

fn stamps_of(check: &AgentCheck) -> Vec<Option<FileStamp>> {
    check.hook_files.iter().map(|file| FileStamp::of(file)).collect()
}

/// `None` for a harness that is not on this machine and has never run a hook.
fn examine(
    checked: Option<&CheckedAgent>,
    health: Option<&HarnessHealth>,
) -> Option<(CaptureState, Vec<Problem>)> {
    let failure = health.and_then(failure_of);
    let has_captured = health.is_some_and(|health| health.last_capture.is_some());
    let Some(CheckedAgent { check, stamps }) = checked else {
        return match failure {
            Some(failure) => Some((CaptureState::Failing, vec![failure])),
            None => has_captured.then(|| (CaptureState::NotFound, Vec::new())),
        };
    };
    if *stamps != stamps_of(check) {
        let message = format!(
            "The file with the hooks of {} has changed since it was checked.",
            check.harness.title()
        );
        let fix = "run `waymark status`, which checks it again";
        return Some((
            CaptureState::Unchecked,
            vec![Problem::new(ProblemKind::Agent, message, fix)],
        ));
    } else if !check.registered {
        return Some((CaptureState::NotConnected, check.problems.clone()));
    }
    let state = if failure.is_some() {
        CaptureState::Failing
    } else if !check.problems.is_empty() {
        CaptureState::NeedsMending
    } else if !check.hooks_installed {
        CaptureState::ToolsOnly
    } else if has_captured {
        CaptureState::Working
    } else {
        CaptureState::NothingYet
    };
    Some((state, check.problems.iter().cloned().chain(failure).collect()))
}

fn failure_of(health: &HarnessHealth) -> Option<Problem> {
    if !health.failing {
        return None;
    }
    let Failure { since, cause, fix, .. } = health.failure.as_ref()?;
    let title = health.harness.title();
    let since = since.age(Timestamp::now());
    let message = format!("Capture from {title} began to fail {since}: {cause}.");
    Some(Problem::new(ProblemKind::Capture, message, fix))
}
