//! The way in for every importer: records go to the daemon part by part, and are saved all at once.

use std::{mem, path::Path};

use indicatif::ProgressBar;
use waymark_protocol::{
    Error, Record, Result, ids, json, limits,
    ops::transfer::{CommitImport, Imported, Incoming, Skips, StageImport},
    text::{self, counted},
};

use super::{JsonItems, envelope, progress};
use crate::{context::Context, output};

const PART_BYTES: usize = 1 << 20;
/// Leaves room in a request for what surrounds one record.
const RECORD_BYTES: usize = limits::REQUEST_BYTES - 4096;
pub(crate) const UNREADABLE: &str = "unreadable";

#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    pub(crate) dry_run: bool,
    /// Whether later states of records that the store has are taken too.
    pub(crate) merge: bool,
    pub(crate) skip_backup: bool,
    /// The name of the importer, if the records come from another program's memory.
    pub(crate) importer: Option<&'static str>,
    /// For records that have none.
    pub(crate) namespace: Option<String>,
}

/// An import under way. Unless it is finished, the store stays as it was.
pub(crate) struct Import<'a> {
    context: &'a Context,
    options: Options,
    id: String,
    staged_parts: u32,
    part: Vec<Incoming>,
    part_bytes: usize,
    skips: Skips,
    progress: ProgressBar,
}

impl<'a> Import<'a> {
    pub(crate) fn begin(context: &'a Context, options: Options) -> Result<Self> {
        Ok(Self {
            context,
            options,
            id: ids::random_hex(16)?,
            staged_parts: 0,
            part: Vec::new(),
            part_bytes: 0,
            skips: Skips::default(),
            progress: progress::bar("Reading"),
        })
    }

    /// Counts the bytes of the source. It shows only on a terminal.
    pub(crate) fn progress(&self) -> &ProgressBar {
        &self.progress
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.options.dry_run
    }

    pub(crate) fn importer(&self) -> Option<&'static str> {
        self.options.importer
    }

    /// For input whose kind shows only once it is read.
    pub(crate) fn set_importer(&mut self, importer: &'static str) {
        self.options.importer = Some(importer);
    }

    /// A record whose id the store knows is skipped, so ids should follow from the source.
    pub(crate) fn add(&mut self, incoming: impl Into<Incoming>) -> Result<()> {
        let incoming = incoming.into();
        let bytes = json::to_string(&incoming)?.len();
        if bytes > RECORD_BYTES {
            self.skip("over the limit of 8 MiB with its history", || {
                text::preview(&incoming.record.id, 80)
            });
            return Ok(());
        }
        if self.part_bytes + bytes > PART_BYTES {
            self.stage()?;
        }
        self.part_bytes += bytes;
        self.part.push(incoming);
        Ok(())
    }

    /// Counts something that is left out. `example` says where it is.
    pub(crate) fn skip(&mut self, reason: &str, example: impl FnOnce() -> String) {
        self.skips.add(reason, example);
    }

    pub(crate) fn finish(mut self) -> Result<Imported> {
        self.stage()?;
        self.progress.set_message(if self.options.dry_run { "Comparing" } else { "Saving" });
        let Options { dry_run, merge, skip_backup, .. } = self.options;
        let parts = mem::take(&mut self.staged_parts);
        let mut summary = self.context.call(&CommitImport {
            import: self.id.clone(),
            parts,
            merge,
            dry_run,
            skip_backup,
            importer: self.options.importer.map(str::to_owned),
        })?;
        summary.skipped_because.absorb(mem::take(&mut self.skips));
        Ok(Imported { skipped: summary.skipped_because.total(), ..summary })
    }

    fn stage(&mut self) -> Result<()> {
        if self.part.is_empty() {
            return Ok(());
        }
        let staged = self.context.call(&StageImport {
            import: self.id.clone(),
            part: self.staged_parts,
            records: mem::take(&mut self.part),
            namespace: self.options.namespace.clone(),
        })?;
        (self.staged_parts, self.part_bytes) = (self.staged_parts + 1, 0);
        self.skips.absorb(staged.skipped_because);
        Ok(())
    }
}

impl Drop for Import<'_> {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
        if self.staged_parts > 0 {
            // If this fails too, the daemon removes the parts once they are old.
            let _ = self
                .context
                .call(&CommitImport { import: self.id.clone(), ..CommitImport::default() });
        }
    }
}

/// Adds the records of a Waymark or Pathmark file: a log, a backup or an export, encrypted or not.
pub(crate) fn import_file(import: &mut Import<'_>, path: &Path) -> Result<()> {
    import
        .progress
        .set_length(import.progress.position() + path.metadata().map_or(0, |file| file.len()));
    let mut items = JsonItems::open(path, Some(import.progress()))?.peekable();
    let sealed =
        items.next_if(|first| first.as_ref().is_ok_and(|first| envelope::is_envelope(&first.json)));
    let open = |sealed: &[u8]| {
        let sealed = envelope::Envelope::parse(sealed)?;
        envelope::Key::derive(&envelope::passphrase(import.context)?, sealed.salt())?.open(&sealed)
    };
    let plain = sealed.map(|sealed| open(&sealed?.json)).transpose()?.unwrap_or_default();
    let (mut is_any_read, mut first_fault) = (false, None);
    for item in JsonItems::new(plain.as_slice(), path).chain(items) {
        match item?.parse::<Record>() {
            Ok(record) => {
                import.add(record)?;
                is_any_read = true;
            }
            Err(fault) => {
                import.skip(UNREADABLE, || fault.message.clone());
                first_fault.get_or_insert(fault);
            }
        }
    }
    match first_fault {
        Some(fault) if !is_any_read => Err(Error::invalid(format!("{} holds no record; {fault}", path.display()))
            .hint("give an export or a memory.jsonl; `waymark ingest` and `waymark import-native` read other formats")),
        _ => Ok(()),
    }
}

pub(crate) fn describe(summary: &Imported) -> String {
    let verb = if summary.applied { "Imported" } else { "Would import" };
    let merged = if summary.merged == 0 {
        String::new()
    } else {
        format!(", and later states of {}", summary.merged)
    };
    let mut lines = vec![format!("{verb} {}{merged}.", counted(summary.imported, "record"))];
    if summary.held_for_approval > 0 {
        let held = counted(summary.held_for_approval, "rule");
        lines.push(format!("{held} must be approved again here: run `waymark review`."));
    }
    for skip in &summary.skipped_because.0 {
        lines.push(format!("Skipped {}: {}", skip.count, skip.reason));
        // Which records were there already is of no interest.
        if !skip.reason.ends_with(" here") {
            lines.extend(skip.examples.iter().map(|example| format!("  {example}")));
        }
    }
    lines.extend(
        summary.backup_file.iter().map(|file| format!("The store as it was: {}", file.display())),
    );
    output::plain(&lines.join("\n"))
}
