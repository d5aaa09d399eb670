//! The remotes that this store syncs with.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use waymark_protocol::{
    Error, IoContext, Result, StorePaths, ids, json,
    ops::sync::{Carried, Destination, SyncList},
    paths, remote, text,
};

use crate::files;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Remote {
    /// Anything that git can fetch from and push to.
    #[serde(rename = "remote")]
    pub(super) url: String,
    #[serde(flatten)]
    pub(super) carried: Carried,
    #[serde(default)]
    pub(super) encrypted: bool,
    /// Whether to carry every project even if this is a code remote.
    #[serde(default)]
    pub(super) all_projects: bool,
    /// Whether its other branches hold code. `None` until that has been looked at.
    #[serde(default)]
    pub(super) holds_code: Option<bool>,
}

/// The list in `sync/remotes.json`. While it is open, no other sync runs on this store.
pub(super) struct Remotes {
    pub(super) list: Vec<Remote>,
    dir: PathBuf,
    _lock: fs::File,
}

impl Remote {
    /// The URL without its credentials.
    pub(super) fn name(&self) -> String {
        let parts = self
            .url
            .split_once("://")
            .and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?)));
        match parts {
            Some((scheme, (_, place))) if scheme.starts_with("http") => {
                format!("{scheme}://{place}")
            }
            _ => self.url.clone(),
        }
    }

    /// Whether the two are likely to be one repository, spelled in two ways.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let place = |of: &Self| remote::name(&of.url, Path::new(""), |_| None);
        place(self) == place(other)
    }

    pub(super) fn listing_request(&self) -> SyncList {
        let destination =
            Destination { url: self.name(), holds_code: self.holds_code == Some(true) };
        SyncList {
            carried: self.carried.clone(),
            destination: (!self.all_projects).then_some(destination),
        }
    }
}

impl Remotes {
    /// Waits for a sync that is under way.
    pub(super) fn open(store: &StorePaths) -> Result<Self> {
        let dir = store.dir().join("sync");
        paths::create_private_dir(&dir)?;
        let path = dir.join("lock");
        let lock = paths::private_file().create(true).truncate(false).write(true).open(&path);
        let lock = lock.cannot("open", &path)?;
        if lock.try_lock().is_err() {
            eprintln!("Waiting for another sync of this store to end.");
            lock.lock().cannot("lock", &path)?;
        }
        let file = list_file(&dir);
        let bytes = files::read(&file)?.unwrap_or_else(|| b"[]".into());
        let list = json::parse(text::decode(&bytes).as_bytes()).map_err(|cause| {
            Error::invalid(format!("{}: {cause}", file.display()))
                .hint("correct it, or delete it and run `waymark sync init` again")
        })?;
        Ok(Self { list, dir, _lock: lock })
    }

    /// Adds the remote, in the place of one that differs at most in its credentials.
    pub(super) fn put(&mut self, remote: Remote) -> Result<()> {
        let Some(place) = self.list.iter().position(|known| known.name() == remote.name()) else {
            self.list.push(remote);
            return self.save();
        };
        let former = std::mem::replace(&mut self.list[place], remote);
        if former.url != self.list[place].url {
            files::remove_folder(&self.cache_of(&former))?;
        }
        self.save()
    }

    pub(super) fn save(&self) -> Result<()> {
        let list = serde_json::to_string_pretty(&self.list).map_err(Error::internal)?;
        files::replace_privately(&list_file(&self.dir), format!("{list}\n").as_bytes())
    }

    /// Where the local copy of a remote lies. It may be deleted at any time.
    pub(super) fn cache_of(&self, remote: &Remote) -> PathBuf {
        self.dir.join("cache").join(&ids::sha256_hex(&remote.url)[..16])
    }
}

/// A remote as it was typed, with a folder made absolute so that it means the same from anywhere.
pub(super) fn resolve(typed: &str) -> Result<String> {
    let typed = typed.trim();
    if typed.is_empty() || typed.starts_with('-') {
        return Err(Error::invalid(format!("{typed:?} is not a git remote"))
            .hint("give a URL or a folder, as you would to `git clone`"));
    }
    // Git's own rule: a colon before the first slash makes it a host, unless it ends a drive letter.
    let is_url = typed
        .split_once(':')
        .is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']));
    Ok(if is_url {
        typed.to_owned()
    } else {
        paths::real_path(typed.as_ref())?.display().to_string()
    })
}

fn list_file(dir: &Path) -> PathBuf {
    dir.join("remotes.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_stay_as_typed_and_are_shown_without_credentials() {
        for (typed, shown) in [
            ("git@example.com:me/memory.git", "git@example.com:me/memory.git"),
            ("https://me:p@ss@example.com/memory", "https://example.com/memory"),
        ] {
            let remote = Remote { url: resolve(typed).unwrap(), ..Remote::default() };
            assert_eq!((remote.url.as_str(), remote.name().as_str()), (typed, shown));
        }
    }
}
