//! Text that a person has written, which is kept in a file if it cannot be saved.

use std::{
    env, fs,
    io::{self, Write},
    path::Path,
    process::Command,
};

use tempfile::TempPath;
use waymark_protocol::{Error, IoContext, Result};

use crate::{context::has_terminal, files, locate, output};

const USUAL_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

pub(super) struct Draft {
    text: String,
    /// Only its owner can read it, and it is removed with the draft.
    file: TempPath,
}

pub(super) fn chosen_editor() -> Option<String> {
    let chosen = |name| env::var(name).ok().filter(|editor| !editor.trim().is_empty());
    chosen("VISUAL").or_else(|| chosen("EDITOR"))
}

/// The chosen editor or, at a terminal, the system's usual one.
pub(super) fn any_editor() -> Option<String> {
    chosen_editor().or_else(|| has_terminal().then(|| USUAL_EDITOR.to_owned()))
}

impl Draft {
    pub(super) fn new(text: &str) -> Result<Self> {
        let made = tempfile::Builder::new().prefix("waymark-").suffix(".md").tempfile();
        let mut file = made.cannot("create a file in", &env::temp_dir())?;
        writeln!(file, "{}", text.trim()).cannot("write", file.path())?;
        Ok(Self { text: text.trim().to_owned(), file: file.into_temp_path() })
    }

    /// What the person makes of `old` in their editor.
    pub(super) fn edited(editor: &str, old: &str) -> Result<Self> {
        let mut draft = Self::new(old)?;
        let ended = run(editor, &draft.file);
        match (ended, read(&draft.file)) {
            (Ok(()), Ok(text)) => {
                draft.text = text;
                Ok(draft)
            }
            (Err(error), Ok(text)) if text == draft.text => Err(error),
            (Err(error), _) | (_, Err(error)) => Err(draft.keep(error)),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn differs_from(&self, old: &str) -> bool {
        self.text.replace("\r\n", "\n") != old.replace("\r\n", "\n").trim()
    }

    pub(super) fn save<T>(self, save: impl FnOnce(String) -> Result<T>) -> Result<T> {
        save(self.text.clone()).map_err(|error| self.keep(error))
    }

    fn keep(self, error: Error) -> Error {
        if let Ok(path) = self.file.keep() {
            let path = output::line(&path.to_string_lossy());
            let _ = writeln!(io::stderr(), "Your text is kept in {path}");
        }
        error
    }
}

fn run(editor: &str, file: &Path) -> Result<()> {
    let words = locate::command_words(editor);
    let failed = |cause: String| {
        Error::external(format!("the editor `{editor}` {cause}"))
            .hint("nothing was changed; VISUAL or EDITOR names the editor to use")
    };
    let (program, arguments) = words.split_first().ok_or_else(|| failed("is no command".into()))?;
    match Command::new(program).args(arguments).arg(file).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(failed(format!("ended with {status}"))),
        Err(cause) => Err(failed(format!("could not be started: {cause}"))),
    }
}

fn read(file: &Path) -> Result<String> {
    let text = files::decode_strictly(&fs::read(file).cannot("read", file)?).ok_or_else(|| {
        Error::invalid("the editor did not save the text as UTF-8")
            .hint("nothing was changed; set the editor to save UTF-8")
    })?;
    Ok(text.replace("\r\n", "\n").trim().to_owned())
}
