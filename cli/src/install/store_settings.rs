//! Writing settings into the store's `config.toml`.

use serde_json::Value;
use waymark_protocol::{
    Result, StorePaths,
    settings::{Reach, SETTINGS},
};

use super::document::{Document, Table};
use crate::files;

/// The settings that the file itself names.
pub(crate) fn read(store: &StorePaths) -> Result<Table> {
    Ok(Document::read(&store.config())?.value)
}

pub(super) fn write(store: &StorePaths, settings: Table, dry_run: bool) -> Result<()> {
    if settings.is_empty() {
        return Ok(());
    }
    edit(store, dry_run, |wanted| wanted.extend(settings))
}

/// Sets one setting or, with `None`, takes it out. Gives the value that it had.
pub(crate) fn change(
    store: &StorePaths,
    name: &str,
    value: Option<Value>,
) -> Result<Option<Value>> {
    edit(store, false, |wanted| match value {
        Some(value) => wanted.insert(name.to_owned(), value),
        None => wanted.shift_remove(name),
    })
}

/// The file becomes private when a secret in it changes.
fn edit<T>(store: &StorePaths, dry_run: bool, apply: impl FnOnce(&mut Table) -> T) -> Result<T> {
    let path = store.config();
    let document = Document::read(&path)?;
    let mut wanted = document.value.clone();
    let outcome = apply(&mut wanted);
    if !dry_run && wanted != document.value {
        let content = document.rewritten(&wanted)?;
        let mut secrets = SETTINGS.iter().filter(|setting| setting.reach == Reach::Secret);
        if secrets.any(|secret| wanted.get(secret.name) != document.value.get(secret.name)) {
            files::replace_privately(&path, content.as_slice())?;
        } else {
            files::replace(&path, &content)?;
        }
    }
    Ok(outcome)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::{fs, os::unix::fs::PermissionsExt};

    use super::*;

    #[test]
    fn a_key_that_an_install_carries_over_makes_the_file_private() {
        let dir = tempfile::tempdir().unwrap();
        let store = StorePaths::at(dir.path()).unwrap();
        fs::write(store.config(), "").unwrap();
        fs::set_permissions(store.config(), fs::Permissions::from_mode(0o644)).unwrap();
        for (name, mode) in [("namespace", 0o644), ("openai_api_key", 0o600)] {
            write(&store, Table::from_iter([(name.into(), "made-up".into())]), false).unwrap();
            assert_eq!(store.config().metadata().unwrap().permissions().mode() & 0o777, mode);
        }
    }
}
