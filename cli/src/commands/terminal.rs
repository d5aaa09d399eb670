//! Asking the person, a line at a time.

use std::{
    io::{self, BufRead, Write},
    path::Path,
};

use waymark_protocol::{IoContext, Result};

/// The person's answer, trimmed. `None` once input has ended.
pub(super) fn ask(question: &str) -> Result<Option<String>> {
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
