//! Sessions that are left out of capture, and the word with which a person asks for that.
//!
//! Each is noted in a small file, which a hook can read without a daemon and an import long afterwards.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use waymark_protocol::{Result, StorePaths, ids, json, settings::ExcludedFolders, tags};

use crate::{Role, Turn, state_dir, wrappers, write_whole};

/// After these words the marker is being talked about, as in "what does #no-capture do".
const MENTIONING_WORDS: [&str; 7] = ["does", "the", "about", "of", "how", "why", "whether"];

/// Whether a prompt, as the harness gives it, says `#no-capture` in any case, place and punctuation.
pub fn asks_for_no_capture(prompt: &str) -> bool {
    let prompt = wrappers::possibly_typed(prompt);
    prompt.match_indices(['#', '＃']).any(|(at, sign)| {
        let before = &prompt[..at];
        let Some(after) = after_marker(&prompt[at + sign.len()..]) else { return false };
        let is_in_sentence = after.starts_with([' ', '`'])
            && after.trim_start_matches([' ', '`']).starts_with(char::is_alphanumeric);
        let word = before.trim_end_matches([' ', '`']).rsplit(' ').next().unwrap_or_default();
        !(is_in_sentence && MENTIONING_WORDS.iter().any(|own| word.eq_ignore_ascii_case(own)))
    })
}

/// What follows the marker, if the text after a `#` is one.
fn after_marker(text: &str) -> Option<&str> {
    fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        let text = text.trim_start_matches([' ', '-', '_', '‐', '‑', '–', '—']);
        let (start, rest) = text.split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    }
    let rest = after_word(text, "no")?;
    // With both spaces it is a comment in pasted code, as in `# no capture group`.
    if text.starts_with(' ') && rest.starts_with(' ') {
        return None;
    }
    after_word(rest, "capture")
        .filter(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
}

/// What has been noted about one session.
pub struct SessionNotes<'a> {
    store: &'a StorePaths,
    name: String,
}

impl<'a> SessionNotes<'a> {
    pub fn of(store: &'a StorePaths, session: &str) -> Self {
        Self { store, name: ids::derived_id([tags::session(session)]) }
    }

    /// Leaves the rest of the session out of capture, and all of it out of imports.
    pub fn opt_out(&self) -> Result<()> {
        self.note("excluded")
    }

    pub fn has_opted_out(&self) -> bool {
        self.has("excluded")
    }

    /// Leaves the session out of imports, because one run of it was not to be saved.
    pub fn note_private_run(&self) -> Result<()> {
        self.note("private-run")
    }

    pub fn may_be_imported(&self) -> bool {
        !self.has_opted_out() && !self.has("private-run")
    }

    /// Whether a hook has seen the session in a folder that is excluded now.
    pub fn has_been_in(&self, excluded: &ExcludedFolders) -> bool {
        if excluded.is_empty() {
            return false;
        }
        match fs::read(self.file("folder")) {
            Ok(bytes) => {
                json::parse::<PathBuf>(&bytes).map_or(true, |seen| excluded.contains(&seen))
            }
            Err(cause) => !is_absent(&cause),
        }
    }

    /// Whether the session is or has been in an excluded folder. What an agent read there stays in its
    /// context, so leaving the folder does not end that.
    pub fn enters(&self, excluded: &ExcludedFolders, folders: &[&Path]) -> bool {
        if self.has_been_in(excluded) {
            return true;
        }
        let Some(folder) = folders.iter().find(|folder| excluded.contains(folder)) else {
            return false;
        };
        // A failure is harmless: a store that cannot be written to captures nothing.
        let _ = json::to_string(folder).and_then(|json| self.write("folder", &json));
        true
    }

    fn note(&self, kind: &str) -> Result<()> {
        if self.file(kind).exists() { Ok(()) } else { self.write(kind, "") }
    }

    fn write(&self, kind: &str, content: &str) -> Result<()> {
        write_whole(&self.file(kind), content.as_bytes())
    }

    /// If the check fails, the note is taken to exist.
    fn has(&self, kind: &str) -> bool {
        fs::metadata(self.file(kind)).map_or_else(|cause| !is_absent(&cause), |_| true)
    }

    fn file(&self, kind: &str) -> PathBuf {
        state_dir(self.store).join(format!("{}.{kind}", self.name))
    }
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The sessions in which an import has read `#no-capture`.
#[derive(Debug, Default)]
pub struct OptOuts(HashSet<String>);

impl OptOuts {
    pub fn read(&mut self, turn: &Turn<'_>) {
        if turn.role == Role::User && asks_for_no_capture(turn.text) {
            self.0.insert(turn.session.to_owned());
        }
    }

    /// Whether none of the session may be imported. That is known once all its turns have been read.
    pub fn cover(&self, session: &str) -> bool {
        self.0.contains(session)
    }
}
