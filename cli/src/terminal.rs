//! Asking the person, a line at a time.

use std::{
    io::{self, BufRead, Write},
    path::Path,
};

use waymark_protocol::{IoContext, Result, settings::parse_switch};

/// The person's answer, trimmed. `None` once input has ended.
pub(crate) fn ask(question: &str) -> Result<Option<String>> {
    let mut out = io::stdout();
    write!(out, "{question} ")
        .and_then(|()| out.flush())
        .cannot("write to", Path::new("the terminal"))?;
    let mut line = Vec::new();
    let read = io::stdin()
        .lock()
        .read_until(b'\n', &mut line)
        .cannot("read", Path::new("the terminal"))?;
    Ok((read > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned()))
}

/// The person's yes or no. `None` once input has ended.
pub(crate) fn confirm(question: &str, default: bool) -> Result<Option<bool>> {
    let choices = if default { "[Y/n]" } else { "[y/N]" };
    Ok(ask(&format!("{question} {choices}"))?.map(|answer| match answer.as_str() {
        "" => default,
        answer => answer.eq_ignore_ascii_case("y") || parse_switch(answer) == Some(true),
    }))
}
