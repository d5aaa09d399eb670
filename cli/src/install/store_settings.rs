//! Writing settings into the store's `config.toml`.

use serde_json::Value;
use waymark_protocol::{
    Result, StorePaths,
    settings::{Reach, Setting},
};

use super::document::{Document, Table};
use crate::files;

/// The settings that the file itself names.
pub(crate) fn read(store: &StorePaths) -> Result<Table> {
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

/// Sets one setting or, with `None`, takes it out. Gives the value that it had.
pub(crate) fn change(
    store: &StorePaths,
    name: &str,
    value: Option<Value>,
) -> Result<Option<Value>> {
    let path = store.config();
    let document = Document::parse(&path, &files::read(&path)?.unwrap_or_default())?;
    let mut wanted = document.value.clone();
    let was = match value {
        Some(value) => wanted.insert(name.to_owned(), value),
        None => wanted.shift_remove(name),
    };
    if wanted != document.value {
        let content = document.rewritten(&wanted)?;
        if Setting::named(name).is_some_and(|setting| setting.reach == Reach::Secret) {
            files::replace_privately(&path, content.as_slice())?;
        } else {
            files::replace(&path, &content)?;
        }
    }
    Ok(was)
}
