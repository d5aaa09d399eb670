//! Printing, for people and for programs.

use std::io::{self, IsTerminal, Write};

use console::style;
use serde::Serialize;
use waymark_protocol::{Error, IoContext, Result, text};

/// Prints text and a line break. A reader that has gone, as `head` does, is no error.
pub(crate) fn text(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.cannot("write to", "standard output".as_ref()),
    }
}

/// Prints JSON: indented on a terminal, else on one line.
pub(crate) fn json<T: Serialize + ?Sized>(value: &T) -> Result<()> {
    let json = if io::stdout().is_terminal() {
        serde_json::to_string_pretty(value)
    } else {
        serde_json::to_string(value)
    };
    text(&escaped(&json.map_err(Error::internal)?))
}

/// JSON leaves some characters as they are that a terminal obeys. They occur only in its strings.
fn escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_shown(character) {
            escaped.push(character);
        } else {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units).iter();
            escaped.extend(units.map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}

fn is_shown(character: char) -> bool {
    matches!(character, '\n' | '\t') || !(character.is_control() || text::is_invisible(character))
}

/// Stored text without the control characters that could take over a terminal.
pub(crate) fn plain(stored: &str) -> String {
    stored.replace("\r\n", "\n").chars().map(|c| if is_shown(c) { c } else { '\u{FFFD}' }).collect()
}

/// Stored text that is to stay within one line of ours.
pub(crate) fn line(stored: &str) -> String {
    plain(stored).replace(['\n', '\t'], " ")
}

/// An id as one word that is safe to paste into a shell. An imported id may hold anything.
pub(crate) fn pasteable(id: &str) -> String {
    let id = line(id);
    shlex::try_quote(&id).map_or_else(|_| id.clone(), Into::into)
}

/// Indents each line, so that stored text cannot pass for a heading or a question of ours.
pub(crate) fn indented(text: &str) -> String {
    let indent = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    text.lines().map(indent).collect::<Vec<_>>().join("\n")
}

/// Something that is wrong, and below it how to mend it.
pub(crate) fn problem(message: &str, fix: &str) -> String {
    format!("{} {}\n  fix: {}", style("problem:").yellow(), plain(message), plain(fix))
}

/// Names and values in two columns.
pub(crate) fn table<N: AsRef<str>>(rows: &[(N, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.as_ref().chars().count()).max().unwrap_or(0);
    let row = |(name, value): &(N, String)| {
        format!("{}  {}", style(format!("{:width$}", name.as_ref())).dim(), plain(value))
    };
    rows.iter().map(row).collect::<Vec<_>>().join("\n")
}

/// An error may quote what is stored.
pub(crate) fn error(error: &Error) {
    let hint = error.hint.as_deref().map(plain);
    waymark_shim::report(&Error { code: error.code, message: plain(&error.message), hint });
}
