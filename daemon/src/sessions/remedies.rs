//! Learns from a command that failed and a changed one that then did the same job.

use std::sync::LazyLock;

use regex::Regex;
use waymark_protocol::{
    ids,
    ops::hooks::ToolCall,
    record::{Remedy, ToolStatus},
    text,
};

use super::{
    commands::{self, Command, program_name},
    harmless::ErrorOutput,
};

const MAX_FAILURES: usize = 4;
/// A longer command is a script, written for its moment.
const COMMAND_CHARS: usize = 250;
const OUTPUT_CHARS: usize = 8_000;

static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "error|not found|no such|no module|cannot|can't|could not|denied|unknown|unrecogni|invalid|fatal|missing";
    Regex::new(&format!("(?i-u){words}")).expect("the pattern is constant")
});
static FAILED_CHECK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?-u)\bFAILED\b|--- FAIL|\b[1-9]\d* (?:failed|failing)|AssertionError|\.\w+:\d+:\d+",
    )
    .expect("the pattern is constant")
});

/// The failures of a session since it last changed anything.
#[derive(Default)]
pub(crate) struct Failures(Vec<Failure>);

struct Failure {
    line: String,
    job: Command,
    output: String,
}

impl Failures {
    /// What this call teaches, if anything.
    pub(crate) fn observe(&mut self, tool: &ToolCall) -> Vec<Remedy> {
        if tool.files_changed == Some(true) {
            self.0.clear();
        }
        let Some(job) = commands::job(&tool.command) else { return Vec::new() };
        let line = waymark_redact::redact(tool.command.trim()).into_owned();
        let is_plain = line == tool.command.trim()
            && line.chars().count() <= COMMAND_CHARS
            && !line.contains('\n');
        if tool.status == ToolStatus::Error {
            let output = text::first_chars(&tool.output, OUTPUT_CHARS).to_owned();
            self.0.extend(is_plain.then_some(Failure { line, job, output }));
            self.0.drain(..self.0.len().saturating_sub(MAX_FAILURES));
            return Vec::new();
        }
        // Any other command may have mended the cause itself, as an install does.
        let failures = std::mem::take(&mut self.0);
        let has_worked = is_plain && tool.status == ToolStatus::Success && !job.is_masked;
        let mended = failures.into_iter().filter(|failure| {
            has_worked && failure.line != line && failure.is_mended_by(&job, &line)
        });
        let remedy = |failure: Failure| {
            Some(Remedy {
                error: error_of(&failure.output)?,
                failed: failure.line,
                worked: line.clone(),
            })
        };
        mended.filter_map(remedy).collect()
    }
}

impl Failure {
    /// A check that passes on fewer files, or with a flag that skips it, has not done the same job.
    fn is_mended_by(&self, new: &Command, line: &str) -> bool {
        let old = &self.job;
        let added = || new.words.iter().filter(|word| !old.words.contains(word));
        let error = ErrorOutput(&self.output);
        if !self.is_set_up_harmlessly(new, line) {
            return false;
        }
        let is_named = |word: &String| self.output.contains(word.as_str());
        let is_of_the_call = !FAILED_CHECK.is_match(&self.output);
        if new.words == old.words {
            let is_set_up = new.variables != old.variables
                || line.matches("&&").count() > self.line.matches("&&").count();
            return if new.folder == old.folder { is_set_up } else { is_of_the_call };
        }
        if let Some(launcher) = new.words.strip_suffix(&old.words[1..]) {
            let is_replaced = launcher.len() == 1
                && is_of_the_call
                && (is_named(&old.words[0]) || is_named(&launcher[0]));
            let installs = launcher.iter().any(|word| only_prepares(word));
            let starts_it = !installs
                && launcher.last().is_some_and(|word| program_name(word) == old.program());
            return (is_replaced || starts_it) && error.allows_launcher(launcher, old.program());
        }
        // `python -m pytest` and `npx jest` are other ways to start `pytest` and `jest`.
        let started = match &old.words[..] {
            [_, flag, started @ ..] if flag == "-m" => started,
            [_, started @ ..] if matches!(old.program(), "npx" | "bunx") => started,
            _ => &[],
        };
        if let Some(launcher) = new.words.strip_suffix(started)
            && !started.is_empty()
        {
            let with_program = &new.words[..=launcher.len()];
            return is_of_the_call
                && !launcher.iter().any(|word| only_prepares(word))
                && error.allows_launcher(with_program, program_name(&started[0]));
        }
        let removed: Vec<_> = old.words.iter().filter(|word| !new.words.contains(word)).collect();
        let is_flag = |word: &String| word.starts_with('-');
        let is_explained = match removed.as_slice() {
            [] => added().all(is_flag) || added().any(is_named),
            [word] => is_named(word) && added().count() <= 3,
            _ => false,
        };
        is_of_the_call
            && is_explained
            && error.allows_launcher(&new.words[..1], old.program())
            && error.allows_arguments(&old.words[1..], &new.words[1..])
    }

    /// Whether all that the line adds around its job only prepares the environment.
    fn is_set_up_harmlessly(&self, job: &Command, line: &str) -> bool {
        let error = ErrorOutput(&self.output);
        let before = commands::parse(&self.line);
        let is_harmless = |step: &Command| {
            let is_old =
                |variable: &String| before.iter().any(|old| old.variables.contains(variable));
            step.variables
                .iter()
                .all(|variable| is_old(variable) || error.allows_variable(variable))
                && (step == job
                    || before.iter().any(|old| old.words == step.words)
                    || error.allows_step(step))
        };
        // A substitution runs a command that the words do not show.
        let substitutions = |line: &str| line.replace("$(pwd)", "").matches(['(', '`']).count();
        commands::parse(line).iter().all(is_harmless)
            && substitutions(line) <= substitutions(&self.line)
    }
}

fn only_prepares(word: &str) -> bool {
    matches!(word, "install" | "add" | "i" | "get" | "show")
}

/// Whether a remedy is worth telling after this command failed with the error that has this hash.
pub(crate) fn applies(remedy: &Remedy, error: &str, command: &str) -> bool {
    let Some((failed, now)) = commands::job(&remedy.failed).zip(commands::job(command)) else {
        return false;
    };
    remedy.error == error && failed.program() == now.program() && remedy.worked != command.trim()
}

/// Equal for two outputs whose error differs only in its folders and numbers.
pub(crate) fn error_of(output: &str) -> Option<String> {
    let is_status = |line: &&str| line.to_ascii_lowercase().starts_with("exit code");
    let lines = || {
        text::first_chars(output, OUTPUT_CHARS)
            .lines()
            .filter(|line| !line.trim().is_empty() && !is_status(line))
    };
    // The frames of a trace are indented, and name errors that are not this one.
    let line = lines()
        .find(|line| !line.starts_with([' ', '\t']) && ERROR_LINE.is_match(line))
        .or_else(|| lines().next())?;
    let line = waymark_redact::redact(line).replace(|c: char| c.is_ascii_digit(), "");
    let words = line.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
    Some(ids::derived_id(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn teaches(failed: &str, output: &str, worked: &str) -> bool {
        let call = |command: &str, status| ToolCall {
            command: command.into(),
            status,
            output: output.into(),
            ..ToolCall::default()
        };
        let mut failures = Failures::default();
        failures.observe(&call(failed, ToolStatus::Error));
        !failures.observe(&call(worked, ToolStatus::Success)).is_empty()
    }

    #[test]
    fn another_way_to_run_the_same_job_is_learned() {
        for (failed, output, worked) in [
            ("pytest -q", "bash: pytest: command not found", "uv run pytest -q"),
            ("pytest -q", "No module named yaml", "source .venv/bin/activate && pytest -q"),
            ("python3 -m pytest a.py", "No module named pytest", "uv run pytest a.py"),
            ("npm test", "npm error Unsupported URL Type", "pnpm test"),
            ("make test", "2 failed: KeyError: 'DB_URL'", "DB_URL=sqlite:// make test"),
            ("cargo test", "error: could not find `Cargo.toml`", "cd server && cargo test"),
            ("npm run tests", "npm error Missing script: \"tests\"", "npm run test:unit"),
            ("cargo build", "error: no matching package", "cargo build --offline"),
            ("make test", "error: API_REGION is not set", "API_REGION=eu make test"),
            ("pytest", "No module named shop", "export PYTHONPATH=src && pytest"),
            ("npm test", "error: unsupported engine", "nvm use 22 && npm test"),
            ("jest", "jest: command not found", "npx jest"),
            ("cargo run", "error: use the `--example` option", "cargo run --example"),
        ] {
            assert!(teaches(failed, output, worked), "{worked}");
        }
    }

    #[test]
    fn doing_less_or_something_else_is_not() {
        let (tests, absent) = ("FAILED tests/a.py::x\n1 failed", "pytest: command not found");
        for (failed, output, worked) in [
            ("pytest", tests, "pytest"),
            ("pytest", tests, "pytest tests/b.py"),
            ("pytest", tests, "pytest --lf"),
            ("pytest tests/", tests, "ruff tests/"),
            ("pytest", absent, "pip install pytest"),
            ("pytest", absent, "uv run pytest || true"),
            ("pytest", absent, "uv run pytest | tail"),
            ("python3 -m pytest", absent, "python3 -m pip install pytest"),
            ("pytest", absent, "which pytest"),
            ("git commit -m x", "error: the hook refused", "git commit --no-verify -m x"),
            ("git commit -m x", "error: the hook refused", "git commit -n -m x"),
            ("git commit -m x", "error: husky failed, see HUSKY", "HUSKY=0 git commit -m x"),
            ("git pull", "error: local changes", "git reset --hard && git pull"),
            ("git pull", "error: cannot pull", "git stash"),
            ("pytest", tests, "rm -rf tests/db && pytest"),
            ("pytest", tests, "find . -name '*.db' -delete && pytest"),
            ("pytest", tests, "PYTHONPATH=$(rm a) pytest"),
            ("pytest", absent, "sudo pytest"),
            ("make test", tests, "SKIP_DB_TESTS=1 make test"),
            ("make test", tests, "export FAST=1 && make test"),
            ("npm install", "error: self signed", "NODE_TLS_REJECT_UNAUTHORIZED=0 npm install"),
            ("terraform apply", "Error: state lock", "terraform apply -lock=false -auto-approve"),
            ("deploy prod", "error: pass --now to bypass the freeze", "deploy prod --now"),
            ("mv a", "mv: missing operand", "rm a"),
            ("grep -n x a.go", "grep: a.go: No such file", "grep -n x b/a.go"),
        ] {
            assert!(!teaches(failed, output, worked), "{worked}");
        }
    }
}
