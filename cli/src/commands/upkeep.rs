//! Backing the store up, and removing from it in bulk.

use std::path::PathBuf;

use waymark_protocol::{
    Moment, Operation, Result,
    ops::upkeep::{BackupMemory, CompactMemory, PurgeMemory, Removal, RemovalReason},
    text::counted,
};

use super::{ScopeFlags, days, ids};
use crate::{context::Context, output, transfer};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Copy the store's log
    Backup {
        /// The file to write [default: a new one in the store's backups folder]
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Fold old versions, and drop what is forgotten or expired
    Compact {
        /// Do it, after a backup; without this it only previews
        #[arg(long)]
        apply: bool,
        /// Drop captured turns older than this, unless a rule cites them
        #[arg(long, value_name = "DAYS")]
        retention_days: Option<u32>,
        /// Keep forgotten and expired records
        #[arg(long)]
        keep_deleted: bool,
        /// Keep exact duplicates
        #[arg(long)]
        no_dedupe: bool,
    },
    /// Erase records for good
    ///
    /// It takes those, in any project, that match all the selectors given.
    Purge {
        /// The record or project file entry with this id, and every copy of its text
        #[arg(long)]
        id: Option<String>,
        #[command(flatten)]
        scope: ScopeFlags,
        /// Records from this source
        #[arg(long)]
        source: Option<String>,
        /// Records made before this day or time: 2026-03-01, tuesday or "6 months ago"
        #[arg(long, value_name = "DAY", value_parser = days::past)]
        before: Option<Moment>,
        /// Make no backup, and remove every copy of the text, as --id always does
        #[arg(long)]
        scrub: bool,
        /// Do it; without this it only previews
        #[arg(long)]
        apply: bool,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Backup { output } => {
                let made = transfer::backup(context, &BackupMemory { destination: output })?;
                context.print_for_scripts(&made, |made| {
                    format!("Backed up to {}", made.file.display())
                })
            }
            Self::Compact { apply, retention_days, keep_deleted, no_dedupe } => {
                let (dedupe, drop_deleted) = (Some(!no_dedupe), Some(!keep_deleted));
                remove(
                    context,
                    &CompactMemory { dedupe, drop_deleted, retention_days, confirm: apply },
                )
            }
            Self::Purge { id, scope, source, before, scrub, apply } => {
                let id = id.map(|id| ids::expand(context, id)).transpose()?;
                let before = before.map(|before| before.start);
                let scope = scope.into();
                remove(context, &PurgeMemory { id, scope, source, before, scrub, confirm: apply })
            }
        }
    }
}

fn remove(context: &Context, request: &impl Operation<Output = Removal>) -> Result<()> {
    let spinner = transfer::spinner("Going through the store");
    let removal = context.call(request)?;
    drop(spinner);
    context.print_for_scripts(&removal, describe)
}

fn describe(removal: &Removal) -> String {
    let (remove, fold, clean) = if removal.applied {
        ("Removed", "Folded", "Cleaned")
    } else {
        ("Would remove", "Would fold", "Would clean")
    };
    if let Some(note) = &removal.note {
        return output::plain(note);
    }
    let mut lines = vec![format!("{remove} {}.", counted(removal.removed_records, "record"))];
    for removed in &removal.removed_because {
        let reason = match removed.reason {
            RemovalReason::Selected => "selected",
            RemovalReason::Deleted => "forgotten",
            RemovalReason::Expired => "expired",
            RemovalReason::Duplicate => "exact duplicates",
            RemovalReason::OldTurn => "old captured turns",
            RemovalReason::OldActivity => "old activity",
        };
        lines.push(format!("  {reason}: {}", removed.count));
        if !removal.applied {
            lines.extend(removed.examples.iter().map(|example| format!("    {example}")));
        }
    }
    if removal.folded_versions > 0 {
        lines.push(format!(
            "{fold} {} into history.",
            counted(removal.folded_versions, "earlier version")
        ));
    }
    if let Some(scrub) = &removal.scrub {
        lines.extend(scrub.files.iter().map(|file| format!("{clean} {}", file.display())));
        lines.extend(scrub.quoted_by.iter().map(|id| format!("{clean} a quote of it in {id}")));
        for file in &scrub.not_scrubbed {
            lines.push(format!("Cannot clean {}: it may hold the text.", file.display()));
        }
        for id in &scrub.still_held_by {
            lines.push(format!("The record {id} may hold the text; purge it too if it should go."));
        }
        lines.extend(scrub.out_of_reach.iter().cloned());
    }
    if let Some(file) = &removal.backup_file {
        lines.push(format!("The store as it was, removed text included: {}", file.display()));
    }
    lines.extend(
        (!removal.applied).then(|| "Nothing was changed. Add --apply to do it.".to_owned()),
    );
    output::plain(&lines.join("\n"))
}
