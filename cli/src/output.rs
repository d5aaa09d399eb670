//! Printing, for people and for programs.

use std::io::{self, IsTerminal, Write};

use console::style;
use serde::Serialize;
use waymark_protocol::{Error, IoContext, RecordView, Result, Timestamp, text};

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
    text(&json.map_err(Error::internal)?)
}

/// Stored text without the control characters that could take over a terminal.
pub(crate) fn plain(stored: &str) -> String {
    let is_shown = |c: char| matches!(c, '\n' | '\t') || !(c.is_control() || text::is_invisible(c));
    stored.replace("\r\n", "\n").chars().map(|c| if is_shown(c) { c } else { '\u{FFFD}' }).collect()
}

/// A record in a list: the start of its text, and below it what to know about it.
pub(crate) fn record_summary(record: &RecordView, max_chars: usize) -> String {
    let about = plain(&format!("{} · {}", record.label(Timestamp::now()), record.id));
    format!("{}\n  {}", plain(&text::preview(&record.text, max_chars)), style(about).dim())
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
