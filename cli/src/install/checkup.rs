//! Checks what the daemon cannot see, and gets the one list of problems from it.

use waymark_protocol::{
    Harness, Result,
    control::DaemonStatus,
    ops::admin::{AgentCheck, ListProblems, MachineCheck, Problem, ProblemKind},
};

use super::{
    harness,
    health::{self, Health},
    launch::Launch,
    pathmark::Pathmark,
    stored_tools,
};
use crate::{context::Context, output, service};

#[derive(Default)]
pub(crate) struct Checkup {
    /// `None` if it does not answer, which is then the first problem.
    pub(super) daemon: Option<DaemonStatus>,
    pub(super) service: service::Health,
    pub(super) agents: Vec<AgentCheck>,
    pub(crate) problems: Vec<Problem>,
}

impl Checkup {
    /// Starts the daemon if need be, since one that cannot start is the first thing to know. The
    /// inspector's Health shows what is found from then on.
    pub(crate) fn run(context: &Context) -> Self {
        let started = context.wait(context.client.start());
        let mut checkup = Self::default();
        let pid = started.as_ref().ok().and_then(|daemon| daemon.pid);
        if let Err(error) = checkup.examine_machine(context, pid) {
            let failure = health::Problem::from_error("The agents cannot be checked", error);
            checkup.problems.push(of_agent(failure));
        }
        let machine =
            MachineCheck { agents: checkup.agents.clone(), problems: checkup.problems.clone() };
        let list = ListProblems { machine: Some(machine) };
        match started.and_then(|daemon| Ok((daemon, context.call(&list)?))) {
            Ok((daemon, listed)) => {
                (checkup.daemon, checkup.problems) = (Some(daemon), listed.problems)
            }
            Err(error) => {
                let failure = health::Problem::from_error("Memory is not working", error);
                checkup
                    .problems
                    .insert(0, Problem::new(ProblemKind::Daemon, failure.message, failure.fix));
                checkup
                    .problems
                    .extend(checkup.agents.iter().flat_map(|agent| agent.problems.clone()));
            }
        }
        checkup
    }

    fn examine_machine(&mut self, context: &Context, daemon_pid: Option<u32>) -> Result<()> {
        self.service = service::examine(context, daemon_pid)?;
        self.problems.extend(self.service.fault.map(|fault| {
            let fix =
                "run `waymark service install`, or `waymark service uninstall` to do without it";
            Problem::new(ProblemKind::Service, fault, fix)
        }));
        let store = context.paths();
        let present = harness::present()?;
        if !present.is_empty() {
            let launch = Launch::new(store, &stored_tools(context))?;
            self.agents = present.iter().map(|harness| examine(*harness, &launch)).collect();
        }
        self.problems.extend(Pathmark::find(&present)?.rivalry(store).map(of_agent));
        Ok(())
    }
}

/// A paragraph for each problem, or one that says there is none.
pub(crate) fn describe_problems(problems: &[Problem]) -> String {
    let describe = |Problem { message, fix, file, .. }: &Problem| {
        let file = file.as_ref().map(|file| format!("\n  file: {}", file.display()));
        output::problem(&format!("{message}{}", file.unwrap_or_default()), fix)
    };
    if problems.is_empty() {
        return "No problems found.".into();
    }
    problems.iter().map(describe).collect::<Vec<_>>().join("\n\n")
}

fn examine(harness: Harness, launch: &Launch) -> AgentCheck {
    let Health { registered, hooks_installed, hook_files, problems, .. } =
        Health::of(harness, launch);
    let problems = problems.into_iter().map(of_agent).collect();
    AgentCheck { harness, registered, hooks_installed, hook_files, problems }
}

fn of_agent(problem: health::Problem) -> Problem {
    Problem::new(ProblemKind::Agent, problem.message, problem.fix)
}
