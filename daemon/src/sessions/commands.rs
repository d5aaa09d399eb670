//! What a shell command does, as far as its words tell. Nothing here runs one.

use std::path::PathBuf;

/// Programs that print the files that they are given.
const PRINTERS: &str = "cat bat head tail less more nl sed awk type get-content";
/// Those that only look around, besides the printers.
const LOOKERS: &str = "cd ls pwd echo grep rg find fd which where command wc tree stat file sort uniq \
    cut diff jq env printenv test true sleep date";
const GIT_LOOKERS: &str = "status log diff show blame grep ls-files rev-parse branch remote";
const MAX_FILES: usize = 8;

/// One program and its arguments.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Command {
    /// The folders that `cd` went to before it.
    pub(super) folder: PathBuf,
    pub(super) variables: Vec<String>,
    /// The program first. It is never empty.
    pub(super) words: Vec<String>,
    writes: bool,
    /// Whether the line's status is that of a later command, even if this one fails.
    pub(super) is_masked: bool,
}

impl Command {
    pub(super) fn program(&self) -> &str {
        program_name(&self.words[0])
    }

    fn only_looks(&self) -> bool {
        let in_place =
            self.program() == "sed" && self.words.iter().any(|word| word.starts_with("-i"));
        let is_git_look = self.program() == "git"
            && self.words.get(1).is_some_and(|verb| lists(GIT_LOOKERS, verb));
        !self.writes
            && !in_place
            && (is_git_look || lists(PRINTERS, self.program()) || lists(LOOKERS, self.program()))
    }
}

/// Without its folder and its version: `python` for `.venv/bin/python3.12`.
pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// The last command of a line that does more than look. What comes before it sets it up.
pub(super) fn job(line: &str) -> Option<Command> {
    parse(line).into_iter().rfind(|command| !command.only_looks())
}

/// What may be the files that a line prints.
pub(crate) fn files_read(line: &str) -> Vec<PathBuf> {
    let mut commands = parse(line);
    commands.retain(|command| command.only_looks() && lists(PRINTERS, command.program()));
    let is_file = |word: &&String| {
        !word.starts_with(['-', '+'])
            && !word.contains([',', '{', '*'])
            && word.parse::<u64>().is_err()
    };
    let files = commands.iter().flat_map(|command| {
        command.words[1..].iter().filter(is_file).map(|file| command.folder.join(file))
    });
    files.take(MAX_FILES).collect()
}

pub(super) fn parse(line: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut folder = PathBuf::new();
    for (part, is_masked) in parts(without_shell(line)) {
        let words = shlex::split(part)
            .unwrap_or_else(|| part.split_whitespace().map(str::to_owned).collect());
        let mut command = Command { folder: folder.clone(), is_masked, ..Command::default() };
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if let Some(target) = word.trim_start_matches(['1', '2', '&']).strip_prefix('>') {
                let target = Some(target.trim_start_matches('>').to_owned())
                    .filter(|target| !target.is_empty());
                command.writes |= target
                    .or_else(|| words.next())
                    .is_some_and(|to| !to.starts_with('&') && to != "/dev/null");
            } else if command.words.is_empty() && word.contains('=') {
                command.variables.push(word);
            } else {
                command.words.push(word);
            }
        }
        match command.words.as_slice() {
            [] => {}
            [program, to] if program == "cd" => folder.push(to),
            _ => commands.push(command),
        }
    }
    commands
}

/// Codex reports some commands with the shell that runs them.
fn without_shell(line: &str) -> &str {
    let mut words = line.trim().splitn(3, ' ');
    match (words.next().map(program_name), words.next(), words.next()) {
        (Some("bash" | "zsh" | "sh"), Some("-lc" | "-c"), Some(script)) => {
            let unquoted = |quote: char| script.strip_prefix(quote)?.strip_suffix(quote);
            unquoted('\'').or_else(|| unquoted('"')).unwrap_or(script)
        }
        _ => line.trim(),
    }
}

/// The line cut at its operators. With each part: whether an operator other than `&&` follows.
fn parts(line: &str) -> Vec<(&str, bool)> {
    let mut parts = Vec::<(&str, bool)>::new();
    let mut start = 0;
    let mut quote = None;
    for (at, character) in line.char_indices() {
        let is_and = line[at..].starts_with("&&");
        match character {
            _ if at < start => {}
            '\'' | '"' if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character))
            }
            '&' | '|' | ';' | '\n' if quote.is_none() && (is_and || character != '&') => {
                parts.push((&line[start..at], false));
                parts.iter_mut().for_each(|(_, is_masked)| *is_masked |= !is_and);
                start = at + 1 + usize::from(is_and);
            }
            _ => {}
        }
    }
    parts.push((&line[start..], false));
    parts
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_printed_files_are_read() {
        for (line, expected) in [
            ("bash -lc \"sed -n '1,80p' src/a.rs\"", &["src/a.rs"][..]),
            (
                "cd src && nl -ba 'my file.py' | head -n 40; cat b.py 2>/dev/null",
                &["src/my file.py", "src/b.py"],
            ),
            ("cat > a.py <<EOF", &[]),
            ("sed -i s/a/b/ a.py && ls b.py && echo 'cat c.py; cat d.py'", &[]),
        ] {
            assert_eq!(
                files_read(line),
                Vec::from_iter(expected.iter().map(PathBuf::from)),
                "{line}"
            );
        }
    }
}
