//! Changing files that belong to other programs: backed up, in one step, and so that it can be undone.

use std::{
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde::{Deserialize, Serialize};
use waymark_protocol::{Error, Result, StorePaths, Timestamp, ids::sha256_hex, paths};

use crate::files::{Bytes, read, replace};

pub(super) struct Change {
    pub(super) path: PathBuf,
    pub(super) from: Bytes,
    pub(super) to: Bytes,
}

/// What an install found, so that an uninstall can put it back.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Receipt {
    /// The file without Waymark, in base64.
    original: Option<String>,
    installed_sha256: String,
    /// The folders that were made for the file, the innermost first.
    made_folders: Vec<PathBuf>,
}

/// The folder of the store that holds copies and receipts. Settings can hold keys, so it is private.
pub(super) struct Backups {
    pub(super) dir: PathBuf,
}

impl Change {
    /// A file that was made read-only, as Nix and some dotfile managers do, is not replaced.
    pub(super) fn checked(path: PathBuf, from: Bytes, to: Bytes) -> Result<Self> {
        if fs::metadata(&path).is_ok_and(|found| found.permissions().readonly()) {
            return Err(Error::forbidden(format!("{} is read-only", path.display())).hint(
                "make it writable, or edit its source by hand: `waymark setup` prints what goes in",
            ));
        }
        Ok(Self { path, from, to })
    }

    /// Makes the change and gives the path of the copy of what was there.
    pub(super) fn apply(&self, backups: &Backups) -> Result<Option<PathBuf>> {
        let backup = self.from.as_ref().map(|bytes| backups.keep(&self.path, bytes)).transpose()?;
        // A running harness rewrites its settings at any time.
        if read(&self.path)? != self.from {
            return Err(Error::conflict(format!("{} was changed meanwhile", self.path.display()))
                .hint("run this command again"));
        }
        match &self.to {
            Some(bytes) => replace(&self.path, bytes)?,
            None => paths::remove_if_present(&self.path)?,
        }
        Ok(backup)
    }
}

impl Receipt {
    /// The receipt for a change that is about to be made.
    pub(super) fn new(change: &Change, original: &Bytes, earlier: Option<Self>) -> Self {
        let missing = change.path.ancestors().skip(1).take_while(|folder| !folder.exists());
        let made_earlier = earlier.map(|receipt| receipt.made_folders).unwrap_or_default();
        Self {
            original: original.as_ref().map(|bytes| BASE64.encode(bytes)),
            installed_sha256: sha256_hex(change.to.as_deref().unwrap_or_default()),
            made_folders: missing.map(Path::to_path_buf).chain(made_earlier).collect(),
        }
    }

    pub(super) fn is_for(&self, present: &[u8]) -> bool {
        self.installed_sha256 == sha256_hex(present)
    }

    pub(super) fn original(&self) -> Bytes {
        self.original.as_ref().and_then(|text| BASE64.decode(text).ok())
    }

    pub(super) fn made_folders(self) -> Vec<PathBuf> {
        self.made_folders
    }
}

impl Backups {
    pub(super) fn of(store: &StorePaths) -> Self {
        Self { dir: store.dir().join("harness-backups") }
    }

    /// A receipt that is missing or damaged only costs the exact layout at an uninstall.
    pub(super) fn receipt(&self, file: &Path) -> Option<Receipt> {
        let receipt: Receipt =
            serde_json::from_slice(&fs::read(self.receipt_path(file)).ok()?).ok()?;
        (receipt.original.is_some() == receipt.original().is_some()).then_some(receipt)
    }

    pub(super) fn save_receipt(&self, file: &Path, receipt: &Receipt) -> Result<()> {
        replace(&self.receipt_path(file), &serde_json::to_vec(receipt).map_err(Error::internal)?)
    }

    pub(super) fn remove_receipt(&self, file: &Path) -> Result<()> {
        paths::remove_if_present(&self.receipt_path(file))
    }

    fn receipt_path(&self, file: &Path) -> PathBuf {
        let hash = sha256_hex(file.as_os_str().as_encoded_bytes());
        self.dir.join("receipts").join(format!("{}.json", &hash[..16]))
    }

    /// Named as in `claude-settings.json.2026-03-01-5f2c9a1b`, so equal content is kept once a day.
    fn keep(&self, file: &Path, bytes: &[u8]) -> Result<PathBuf> {
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .trim_start_matches('.')
                .to_owned()
        };
        let (folder, file) = (name(file.parent().unwrap_or(file)), name(file));
        let date = Timestamp::now().date();
        let hash = sha256_hex(bytes);
        let copy = self.dir.join(format!("{folder}-{file}.{date}-{}", &hash[..8]));
        replace(&copy, bytes)?;
        Ok(copy)
    }
}
