//! Adding Waymark to one harness, or taking it out. Every file is worked out before any is written,
//! so a harness with one unusable file is left wholly as it was.

use std::{fs, path::PathBuf};

use serde::Serialize;
use waymark_protocol::{Harness, Result, StorePaths, text};

use super::{
    changes::{Backups, Change, Receipt},
    harness,
    launch::Launch,
};
use crate::files::read;

#[derive(Debug, Serialize)]
pub(super) struct ChangedFile {
    pub(super) path: PathBuf,
    /// The copy of what it held before.
    pub(super) backup: Option<PathBuf>,
}

/// Writes the changes, unless this is a dry run.
pub(super) struct Writer {
    backups: Backups,
    dry_run: bool,
}

impl Writer {
    pub(super) fn new(store: &StorePaths, dry_run: bool) -> Self {
        Self { backups: Backups::of(store), dry_run }
    }

    pub(super) fn install(&self, harness: Harness, launch: &Launch) -> Result<Vec<ChangedFile>> {
        let mut planned = Vec::new();
        for target in harness::targets(harness)? {
            let from = read(&target.path)?;
            let to = target.with_waymark(&from, launch)?;
            if to != from {
                let earlier = self.backups.receipt(&target.path);
                let original = target.without_waymark(&from, earlier.as_ref())?;
                let change = Change::checked(target.path, from, to)?;
                planned.push((Receipt::new(&change, &original, earlier), change));
            }
        }
        let write = |(receipt, change): &(Receipt, Change)| {
            let changed = self.write(change)?;
            if !self.dry_run {
                self.backups.save_receipt(&change.path, receipt)?;
            }
            Ok(changed)
        };
        planned.iter().map(write).collect()
    }

    pub(super) fn uninstall(&self, harness: Harness) -> Result<Vec<ChangedFile>> {
        let (mut changes, mut made_folders) = (Vec::new(), Vec::new());
        for target in harness::targets(harness)? {
            let from = read(&target.path)?;
            let receipt = self.backups.receipt(&target.path);
            // A damaged file that never held Waymark is no reason to fail.
            if from.as_deref().is_some_and(|bytes| text::decode(bytes).contains("waymark")) {
                let to = target.without_waymark(&from, receipt.as_ref())?;
                if to != from {
                    changes.push(Change::checked(target.path, from, to)?);
                }
            }
            made_folders.extend(receipt.map(Receipt::made_folders).unwrap_or_default());
        }
        let changed = changes.iter().map(|change| self.write(change)).collect::<Result<_>>()?;
        if !self.dry_run {
            harness::targets(harness)?
                .iter()
                .try_for_each(|target| self.backups.remove_receipt(&target.path))?;
            made_folders.sort();
            // Only a folder that is empty goes, the innermost first.
            made_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        Ok(changed)
    }

    pub(super) fn write(&self, change: &Change) -> Result<ChangedFile> {
        let backup = if self.dry_run { None } else { change.apply(&self.backups)? };
        Ok(ChangedFile { path: change.path.clone(), backup })
    }
}
