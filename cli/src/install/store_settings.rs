//! Writing settings into the store's `config.toml`.

use waymark_protocol::{Result, StorePaths};

use super::document::{Document, Table};
use crate::files;

/// The settings that the file itself names.
pub(super) fn read(store: &StorePaths) -> Result<Table> {
    let path = store.config();
    Ok(Document::parse(&path, &files::read(&path)?.unwrap_or_default())?.value)
}

pub(super) fn write(store: &StorePaths, settings: Table, dry_run: bool) -> Result<()> {
    if settings.is_empty() {
        return Ok(());
    }
    let path = store.config();
    let document = Document::parse(&path, &files::read(&path)?.unwrap_or_default())?;
    let mut wanted = document.value.clone();
    wanted.extend(settings);
    if dry_run || wanted == document.value {
        Ok(())
    } else {
        files::replace(&path, &document.rewritten(&wanted)?)
    }
}
