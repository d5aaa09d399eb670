//! The changes to a command that are safe to teach. Much that makes a command pass destroys something or
//! skips a check, so only what is known to be harmless counts, and what the error itself asks for.

use std::sync::LazyLock;

use regex::Regex;

use super::commands::{Command, program_name};

const FLAGS: &str = "--offline --locked --frozen --frozen-lockfile --features --all-features --workspace \
    --bin --target --manifest-path --project --prefix --rootdir --config --import-mode --jobs -j \
    --runInBand --test-threads --no-cache --no-pager --no-daemon --init --set-upstream --verbose --quiet";
const VARIABLES: &str = "CI TZ LANG LC_ALL CC CXX CGO_ENABLED GOOS GOARCH GOTOOLCHAIN RUSTUP_TOOLCHAIN \
    VIRTUAL_ENV NODE_ENV RAILS_ENV APP_ENV DJANGO_SETTINGS_MODULE DISPLAY PORT";
/// A variable whose name ends so says where something is.
const PLACES: [&str; 7] = ["PATH", "_HOME", "_DIR", "ROOT", "_URL", "_HOST", "_PORT"];
/// Programs that start another in the project's environment.
const LAUNCHERS: &str = "uv uvx poetry pipenv pdm hatch rye pixi conda mamba micromamba python py bundle npx \
    bunx npm pnpm yarn bun corepack node mise asdf nix direnv dotenv rustup xvfb-run bash sh";
/// Each can stand in for the others of its group.
const ALTERNATIVES: [&str; 7] = [
    "npm pnpm yarn bun",
    "npx bunx pnpx",
    "python py",
    "make gmake just",
    "docker podman",
    "mvn mvnw",
    "gradle gradlew",
];

/// Errors also name the way around their own check.
static WAY_AROUND: LazyLock<Regex> = LazyLock::new(|| {
    let words = "skip|bypass|disabl|ignor|forc|overrid|overwrit|discard|delet|remov|reset|insecure|unsafe|\
        verif|approve|allow|break|risk|anyway|exclude|deselect|sudo|--help|--hard|--yes";
    Regex::new(&format!("(?i-u){words}")).expect("the pattern is constant")
});

/// The output of a command that failed.
#[derive(Clone, Copy)]
pub(super) struct ErrorOutput<'a>(pub(super) &'a str);

impl ErrorOutput<'_> {
    /// Whether a command that runs beside the job only prepares its environment.
    pub(super) fn allows_step(self, step: &Command) -> bool {
        let words: Vec<&str> = step.words.iter().map(String::as_str).collect();
        let is_environment = |file: &str| {
            let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
            name.starts_with("activate")
                || name.starts_with(".env")
                || lists("env env.sh nvm.sh", name)
        };
        match words[..] {
            ["source" | ".", file] => is_environment(file),
            ["conda" | "mamba" | "micromamba" | "pyenv", "activate", ..]
            | ["nvm" | "fnm", "use", ..] => true,
            ["export", ref variables @ ..] => variables.iter().all(|own| self.allows_variable(own)),
            _ => false,
        }
    }

    pub(super) fn allows_variable(self, assignment: &str) -> bool {
        let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
        let is_known = lists(VARIABLES, name)
            || PLACES.iter().any(|ending| name.ends_with(ending))
            || assignment.starts_with("NODE_OPTIONS=--max-old-space-size");
        let turns_off = value.is_empty() || lists("0 false off no", &value.to_lowercase());
        !WAY_AROUND.is_match(name) && (is_known || (self.asks_for(name) && !turns_off))
    }

    /// Whether these words may come before the old command, or in the place of its program.
    pub(super) fn allows_launcher(self, launcher: &[String], old_program: &str) -> bool {
        let Some((first, rest)) = launcher.split_first() else { return true };
        let program = program_name(first);
        let is_alternative = |group: &&str| lists(group, program) && lists(group, old_program);
        let is_known = match rest {
            [] => program == old_program || ALTERNATIVES.iter().any(is_alternative),
            [next, ..] => lists(LAUNCHERS, program) || (program == "docker" && next == "compose"),
        };
        let is_harmless = |word: &String| {
            !WAY_AROUND.is_match(word)
                && (word.starts_with('-') || !word.contains('=') || self.allows_variable(word))
        };
        is_known && rest.iter().all(is_harmless)
    }

    /// Whether the arguments that `new` has and `old` lacks may be added. A word that the error
    /// complains of may also be respelled.
    pub(super) fn allows_arguments(self, old: &[String], new: &[String]) -> bool {
        let name = |word: &str| word.split('=').next().unwrap_or(word).to_owned();
        let is_known =
            |word: &str| lists(FLAGS, name(word).trim_end_matches(|c: char| c.is_ascii_digit()));
        let respells =
            |word: &str| old.iter().any(|before| !new.contains(before) && is_alike(before, word));
        new.iter().enumerate().filter(|(_, word)| !old.contains(word)).all(|(at, word)| {
            let is_value = at > 0 && is_known(&new[at - 1]) && !word.starts_with('-');
            let is_free = word == "--" || is_known(word) || is_value || respells(word);
            // One letter means something else to each program.
            let is_asked_for = word.trim_start_matches('-').len() > 1
                && !word.ends_with("=false")
                && self.asks_for(&name(word));
            !WAY_AROUND.is_match(word) && (is_free || is_asked_for)
        })
    }

    /// Whether it names the word, and not as a way around itself.
    fn asks_for(self, word: &str) -> bool {
        let is_edge = |c: char| !(c.is_alphanumeric() || "-_/.:".contains(c));
        let names =
            |line: &&str| line.split(is_edge).any(|own| own.trim_end_matches(['.', ':']) == word);
        let mut lines = self.0.lines().filter(names).peekable();
        lines.peek().is_some() && lines.all(|line| !WAY_AROUND.is_match(line))
    }
}

/// Whether two words, without their folders, begin alike.
fn is_alike(one: &str, other: &str) -> bool {
    let start = |word: &str| {
        let name = word.trim_end_matches('/').rsplit('/').next().unwrap_or(word);
        name.trim_start_matches('-').chars().take(3).collect::<String>()
    };
    start(one) == start(other)
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}
