//! Asking the person, a line at a time.

use std::{
    env, fs,
    io::{self, BufRead, Write},
    path::Path,
    process::Command,
};

use waymark_protocol::{Error, IoContext, Result, text};

/// The person's answer, trimmed. `None` once input has ended.
pub(in crate::commands) fn ask(question: &str) -> Result<Option<String>> {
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

/// New wording for a text, typed or written in the person's editor. `None` if they gave none.
pub(super) fn reword(old: &str) -> Result<Option<String>> {
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|e| !e.trim().is_empty()));
    let question = match editor {
        Some(_) => "New text (or Enter to open your editor):",
        None => "New text (or Enter to go back):",
    };
    let new = match (ask(question)?, editor) {
        (Some(typed), Some(editor)) if typed.is_empty() => edit(&editor, old)?,
        (typed, _) => typed.unwrap_or_default(),
    };
    Ok(if new.is_empty() || new == old { None } else { Some(new) })
}

fn edit(editor: &str, old: &str) -> Result<String> {
    let folder = tempfile::tempdir().cannot("create a folder in", &env::temp_dir())?;
    let file = folder.path().join("waymark.md");
    fs::write(&file, format!("{old}\n")).cannot("write", &file)?;
    // The variable may hold arguments, as in `code --wait`, or a path with spaces.
    let words = if Path::new(editor).is_file() { None } else { shlex::split(editor) };
    let words = words.unwrap_or_else(|| vec![editor.to_owned()]);
    let failed = |cause: String| {
        Error::external(format!("the editor `{editor}` {cause}"))
            .hint("check VISUAL and EDITOR, or type the text")
    };
    let (program, arguments) = words.split_first().ok_or_else(|| failed("is no command".into()))?;
    match Command::new(program).args(arguments).arg(&file).status() {
        Ok(status) if status.success() => {}
        Ok(status) => return Err(failed(format!("ended with {status}"))),
        Err(cause) => return Err(failed(format!("could not be started: {cause}"))),
    }
    let saved = fs::read(&file).cannot("read", &file)?;
    Ok(text::decode(&saved).replace("\r\n", "\n").trim().to_owned())
}
