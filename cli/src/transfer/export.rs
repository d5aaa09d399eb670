//! The client step of exports and backups: takes the daemon's file to where the caller wants it.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use waymark_protocol::{
    Channel, Error, IoContext, Record, Result,
    ops::{
        transfer::{ExportMemory, Exported},
        upkeep::{BackedUp, BackupMemory},
    },
    paths,
};

use super::{JsonItems, envelope, spinner};
use crate::{context::Context, files::replace_privately};

pub(crate) fn export(context: &Context, request: &ExportMemory) -> Result<Exported> {
    let passphrase = request.encrypted.then(|| envelope::passphrase(context)).transpose()?;
    let destination = destination(context, &request.destination)?;
    let _spinner = spinner("Exporting");
    let exported = context.call(request)?;
    let file = deliver(&exported.file, destination, passphrase.as_deref())?;
    Ok(Exported { file, encrypted: request.encrypted, ..exported })
}

pub(crate) fn backup(context: &Context, request: &BackupMemory) -> Result<BackedUp> {
    let named = request.destination.as_ref().filter(|path| !path.as_os_str().is_empty());
    let destination = named.map(|path| destination(context, path)).transpose()?;
    let _spinner = spinner("Backing up");
    let made = context.call(request)?;
    match destination {
        Some(destination) => Ok(BackedUp { file: deliver(&made.file, destination, None)? }),
        None => Ok(made),
    }
}

/// The absolute path, if writing there destroys nothing. Only a command that the person ran may
/// replace an earlier export, because harnesses run these tools without asking.
fn destination(context: &Context, named: &Path) -> Result<PathBuf> {
    let folder = context.caller.folder.clone().unwrap_or_default();
    let path = paths::real_path(&folder.join(paths::expand_home(named)?))?;
    let refuse = |what: &str| {
        Err(Error::conflict(format!("{} {what}", path.display())).hint("name another file"))
    };
    if path == paths::real_path(&context.paths().log())? || path == context.paths().config() {
        return refuse("is one of the store's own files");
    }
    if path.exists() && !path.is_dir() {
        if matches!(context.caller.channel, Channel::Mcp | Channel::Shell) {
            return refuse("exists, and an agent replaces no file");
        }
        if !(path.is_file() && holds_memory(&path)?) {
            return refuse("exists and is not an export or a backup");
        }
    }
    Ok(path)
}

fn holds_memory(file: &Path) -> Result<bool> {
    let first = JsonItems::open(file, None)?.next().transpose()?;
    Ok(first.is_none_or(|first| {
        envelope::is_envelope(&first.json) || Record::parse(&first.json).is_ok()
    }))
}

/// Moves `made`, and gives its new path. The destination changes only once all of it is on disk.
fn deliver(made: &Path, mut destination: PathBuf, passphrase: Option<&str>) -> Result<PathBuf> {
    if destination.is_dir() {
        destination.push(made.file_name().unwrap_or_default());
    }
    let written = write(made, &destination, passphrase);
    if destination != made {
        paths::remove_if_present(made)?;
    }
    written.map(|()| destination)
}

fn write(source: &Path, destination: &Path, passphrase: Option<&str>) -> Result<()> {
    let Some(passphrase) = passphrase else {
        return replace_privately(destination, File::open(source).cannot("read", source)?);
    };
    let sealed = envelope::Key::new(passphrase)?.seal(&fs::read(source).cannot("read", source)?)?;
    replace_privately(destination, format!("{sealed}\n").as_bytes())
}
