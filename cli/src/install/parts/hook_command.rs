//! The command line of a hook, as Waymark wrote it or as a person has changed it since.

use std::{path::PathBuf, sync::LazyLock};

use regex::Regex;
use waymark_protocol::{Harness, StorePaths, paths};

use crate::install::launch::{Launch, command_line, expanded, program_at, program_name};

const SHIM: &str = "waymark-shim";
/// The first words of commands that only decide whether the shim runs.
const GUARDS: [&str; 14] = [
    "[", "[[", "!", "test", "command", "which", "type", "hash", "if", "else", "fi", "true", ":",
    "exit",
];

static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&&|[|;\n]").expect("the pattern is constant"));
static VARIABLES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:env\s+|\w+=(?:"[^"]*"|'[^']*'|[^\s"';])*\s+)*"#)
        .expect("the pattern is constant")
});

/// Whether it runs `waymark-shim hook`, behind whatever path, guard or wrapper.
pub(in crate::install) fn is_ours(command: &str) -> bool {
    call_in(command).is_some()
}

/// Whether it does that and nothing else, so that no work of the person's goes with it.
pub(in crate::install) fn is_only_ours(command: &str) -> bool {
    let is_part_of_it = |part: &str| {
        let first = part.split_whitespace().find(|word| !matches!(*word, "then" | "{" | "}"));
        part.contains(SHIM)
            || part.contains(" hook ")
            || first.is_none_or(|word| GUARDS.contains(&word.trim_matches(['\'', '"'])))
    };
    is_ours(command) && SEPARATOR.split(command).all(is_part_of_it)
}

/// The variables before it, if the rest is just as an install writes it. Anything else is by hand.
pub(super) fn as_installed(command: &str) -> Option<&str> {
    let (variables, rest) =
        command.split_at(VARIABLES.find(command).map_or(0, |found| found.end()));
    let words = words(rest);
    let has_our_shape = match &words[..] {
        [_, hook, _] => hook == "hook",
        [_, hook, _, flag, _] => hook == "hook" && flag == "--store",
        _ => false,
    };
    (has_our_shape && PathBuf::from(&words[0]).is_absolute() && command_line(&words) == rest)
        .then_some(variables)
}

/// Why a command that was changed by hand does not reach this store, as far as can be told.
pub(in crate::install) fn fault(command: &str, launch: &Launch) -> Option<String> {
    if as_installed(command).is_some() {
        return None;
    }
    let call = call_in(command)?;
    let program = call.first()?;
    if expanded(program).is_some() && !program_at(program).is_some_and(|file| file.exists()) {
        return Some(format!("runs {program}, which is not there"));
    }
    let mut after_flag =
        call.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|word| *word != "--store");
    let store = match after_flag.nth(1) {
        Some(dir) => paths::real_path(&expanded(dir)?).ok()?,
        None if command.contains("STORE_DIR") => return None,
        None => StorePaths::default_store().ok()?.dir().into(),
    };
    let wanted = launch.store_args.last().map(PathBuf::from);
    let wanted = wanted.or_else(|| Some(StorePaths::default_store().ok()?.dir().into()))?;
    (store != wanted).then(|| "saves to another store".into())
}

pub(in crate::install) fn words(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_default()
}

pub(in crate::install) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
}

/// The words from the shim's name on.
fn call_in(command: &str) -> Option<Vec<String>> {
    let words: Vec<String> =
        words(command).iter().map(|word| word.trim_end_matches(';').into()).collect();
    let is_call = |pair: &[String]| pair[0] == "hook" && Harness::named(&pair[1]).is_some();
    let Some(hook) = words.windows(2).position(is_call) else {
        // As in `sh -c '…'`.
        let mut scripts =
            words.windows(2).filter(|pair| pair[0].starts_with('-') && pair[0].ends_with('c'));
        return scripts.find_map(|pair| call_in(&pair[1]));
    };
    let is_shim = |word: &String| {
        program_name(word) == SHIM
            || (word.starts_with('$') && command.contains(SHIM) && expanded(word).is_none())
    };
    let program = words[..hook].iter().rposition(is_shim)?;
    let is_printed = words[..program].last().is_some_and(|word| word == "echo");
    (!is_printed).then(|| words[program..].to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_the_shim_is_ours_behind_any_guard() {
        for command in [
            "WAYMARK_NAMESPACE=work waymark-shim hook codex",
            r#""$HOME"/bin/waymark-shim hook codex"#,
            "[ -x ~/bin/waymark-shim ] && ~/bin/waymark-shim hook codex || true",
            "if command -v waymark-shim >/dev/null 2>&1; then waymark-shim hook codex; fi",
            "bash -lc 'exec waymark-shim hook codex'",
            "timeout 5 /bin/waymark-shim hook codex",
            "${SHIM:-waymark-shim} hook codex",
            "S=~/bin/waymark-shim; $S hook codex",
        ] {
            assert!(is_only_ours(command) && as_installed(command).is_none(), "{command}");
        }
    }

    #[test]
    fn other_commands_are_not() {
        for command in [
            "echo waymark-shim hook codex",
            "/home/me/waymark-shim/notify.sh hook codex",
            "pathmark hook codex",
            "waymark remember 'a session began'",
        ] {
            assert!(!is_ours(command), "{command}");
        }
        let mixed = "tee -a ~/events.log | waymark-shim hook codex";
        assert!(is_ours(mixed) && !is_only_ours(mixed));
    }

    #[cfg(unix)]
    #[test]
    fn variables_before_an_installed_command_are_told_from_it() {
        let command = "A='b c' '/home/Test User/waymark-shim' hook codex --store /x";
        assert_eq!(as_installed(command), Some("A='b c' "));
    }
}
