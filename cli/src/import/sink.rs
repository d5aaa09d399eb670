//! Where readers put what they find: into an import, or into a count.

use std::{fs, path::Path};

use indicatif::ProgressBar;
use waymark_capture::{OptOuts, Turn, Turns};
use waymark_project_files::TextFile;
use waymark_protocol::{Error, IoContext, RecordId, Result, ops::transfer::Incoming};

use super::{Source, entry::Entry, example::Examples, fields::Fields};
use crate::{
    context::Context,
    transfer::{Import, JsonItems, UNREADABLE},
};

#[derive(Default)]
pub(super) struct Sink<'a, 'context> {
    /// Without it, entries are only counted.
    target: Option<(&'a mut Import<'context>, &'a Context)>,
    /// Given to every record.
    pub(super) tags: &'a [String],
    pub(super) added: usize,
    pub(super) skipped: usize,
    /// Why the first unreadable item could not be read.
    pub(super) first_fault: Option<String>,
    /// Ids of stored records that turned out to be running commentary.
    pub(super) commentary: Vec<RecordId>,
    pub(super) examples: Examples,
    opt_outs: OptOuts,
    held: Vec<(String, Entry)>,
}

impl<'a, 'context> Sink<'a, 'context> {
    pub(super) fn new(import: &'a mut Import<'context>, context: &'a Context) -> Self {
        Self { target: Some((import, context)), ..Self::default() }
    }

    /// For the readers that ask the daemon as they go, and so are never used to count.
    pub(super) fn target(&mut self) -> Result<(&mut Import<'context>, &'a Context)> {
        let target = self
            .target
            .as_mut()
            .ok_or_else(|| Error::internal("this source cannot be counted by reading it"))?;
        Ok((&mut *target.0, target.1))
    }

    pub(super) fn add(&mut self, Entry { mut record, folder }: Entry) -> Result<()> {
        record.tags.extend_from_slice(self.tags);
        self.added += 1;
        let Some((import, _)) = &mut self.target else { return Ok(()) };
        // The legacy store's records have sources of their own, which Pathmark's import gives too.
        if let Some(importer) = import.importer().filter(|name| *name != Source::Legacy.importer())
        {
            importer.clone_into(&mut record.source);
        }
        self.examples.consider(&record, folder.as_deref());
        import.add(Incoming { record, folder })
    }

    /// Adds the entries of one item of the source, or reports why it has none.
    pub(super) fn add_or_skip(
        &mut self,
        entries: Result<Vec<Entry>>,
        place: impl FnOnce() -> String,
    ) -> Result<()> {
        match entries {
            Ok(entries) => entries.into_iter().try_for_each(|entry| self.add(entry)),
            Err(cause) => {
                self.skip_unreadable(&cause, place);
                Ok(())
            }
        }
    }

    pub(super) fn skip(&mut self, reason: &str, example: impl FnOnce() -> String) {
        self.skipped += 1;
        if let Some((import, _)) = &mut self.target {
            import.skip(reason, example);
        }
    }

    pub(super) fn skip_unreadable(&mut self, cause: &Error, place: impl FnOnce() -> String) {
        let fault = format!("{}: {cause}", place());
        if let Some((import, _)) = &mut self.target {
            import.skip(UNREADABLE, || fault.clone());
        }
        self.first_fault.get_or_insert(fault);
    }

    /// The entry of a prompt or an answer, with the id that a hook gives it.
    pub(super) fn turn(&mut self, turns: &mut Turns, turn: Turn<'_>) -> Option<Entry> {
        self.opt_outs.read(&turn);
        let record = turns.record(turn);
        if record.is_none() {
            self.skip("only an acknowledgement, or text that the harness added", || {
                format!("session {}", turn.session)
            });
        }
        record.map(Entry::from)
    }

    /// Keeps a turn back, because a later prompt may yet exclude its session.
    pub(super) fn hold(&mut self, session: &str, turn: Entry) {
        self.held.push((session.to_owned(), turn));
    }

    pub(super) fn add_held(&mut self) -> Result<()> {
        for (session, turn) in std::mem::take(&mut self.held) {
            if self.opt_outs.cover(&session) {
                self.skip("excluded from capture", || format!("session {session}"));
            } else {
                self.add(turn)?;
            }
        }
        Ok(())
    }

    /// A file's text. One that cannot be read or decoded is reported.
    pub(super) fn read_text(&mut self, file: &Path) -> Option<TextFile> {
        let bytes =
            fs::read(file).cannot("read", file).inspect(|bytes| self.advance(bytes.len() as u64));
        let text = bytes.and_then(|bytes| TextFile::parse(&bytes));
        text.inspect_err(|cause| self.skip_unreadable(cause, || file.display().to_string())).ok()
    }

    /// Imports what `convert` makes of each JSON object in a file, given how many came before it.
    pub(super) fn import_json(
        &mut self,
        file: &Path,
        mut convert: impl FnMut(usize, Fields) -> Result<Vec<Entry>>,
    ) -> Result<()> {
        let mut index = 0;
        for item in JsonItems::open(file, self.progress())? {
            let item = item?;
            let entries = item.parse().and_then(|fields| {
                index += 1;
                convert(index - 1, fields)
                    .map_err(|cause| Error::invalid(format!("line {}: {cause}", item.line)))
            });
            self.add_or_skip(entries, || file.display().to_string())?;
        }
        Ok(())
    }

    /// Lengthens the progress bar by these files.
    pub(super) fn expect_files(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        let bytes: u64 = files.into_iter().flat_map(fs::metadata).map(|file| file.len()).sum();
        self.progress().inspect(|bar| bar.set_length(bar.length().unwrap_or(0) + bytes));
    }

    pub(super) fn advance(&self, bytes: u64) {
        self.progress().inspect(|bar| bar.inc(bytes));
    }

    pub(super) fn progress(&self) -> Option<&ProgressBar> {
        self.target.as_ref().map(|(import, _)| import.progress())
    }
}
