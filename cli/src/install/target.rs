//! One of a harness's files, and what it holds with and without Waymark.

use std::path::PathBuf;

use waymark_protocol::{Error, Harness, Result};

use super::{
    changes::Receipt,
    document::{Document, Table, drop_emptied, refusal},
    launch::Launch,
    parts::{OwnFile, Part},
};
use crate::files::Bytes;

pub(super) struct Target {
    pub(super) harness: Harness,
    pub(super) path: PathBuf,
    pub(super) content: Content,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Shared(&'static [Part]),
    /// A file that the harness reads too, but another overrules. The parts belong in that one.
    Outranked(&'static [Part]),
    Own(OwnFile),
}

impl Target {
    pub(super) fn parts(&self) -> &'static [Part] {
        match self.content {
            Content::Shared(parts) | Content::Outranked(parts) => parts,
            Content::Own(_) => &[],
        }
    }

    /// The settings that the file holds now.
    pub(super) fn settings(&self) -> Result<Table> {
        match self.content {
            Content::Own(_) => Ok(Table::new()),
            _ => Ok(Document::read(&self.path)?.value),
        }
    }

    pub(super) fn with_waymark(&self, present: &Bytes, launch: &Launch) -> Result<Bytes> {
        match self.content {
            Content::Own(_) if present.as_deref().is_some_and(|bytes| !OwnFile::is_ours(bytes)) => {
                Err(Error::conflict(format!("{} was not written by Waymark", self.path.display()))
                    .hint("rename it, then run this command again"))
            }
            Content::Own(file) => Ok(Some(file.text(launch).into_bytes())),
            Content::Outranked(_) => self.without_waymark(present, None),
            Content::Shared(parts) => self.edited(present, |settings| {
                parts.iter().try_for_each(|part| part.add(settings, self.harness, launch))
            }),
        }
    }

    /// A file that is unchanged since the install is restored byte for byte. From any other,
    /// Waymark's entries are taken out.
    pub(super) fn without_waymark(
        &self,
        present: &Bytes,
        receipt: Option<&Receipt>,
    ) -> Result<Bytes> {
        let Some(bytes) = present else { return Ok(None) };
        if let Content::Own(_) = self.content {
            return Ok(if OwnFile::is_ours(bytes) { None } else { present.clone() });
        }
        if let Some(receipt) = receipt.filter(|receipt| receipt.is_for(bytes)) {
            return Ok(receipt.original());
        }
        let original = receipt.and_then(Receipt::original);
        let original = original.and_then(|bytes| Document::parse(&self.path, &bytes).ok());
        let original = original.map(|document| document.value);
        let left = self.edited(present, |settings| {
            let unedited = settings.clone();
            self.parts().iter().for_each(|part| part.remove(settings));
            drop_emptied(settings, &unedited, original.as_ref());
            Ok(())
        })?;
        let was_made_by_us = receipt.is_some() && original.is_none();
        Ok(left.filter(|left| !(was_made_by_us && holds_nothing(left))))
    }

    /// The content after an edit of its settings; the same bytes if the edit changes nothing.
    pub(super) fn edited(
        &self,
        present: &Bytes,
        edit: impl FnOnce(&mut Table) -> Result<(), String>,
    ) -> Result<Bytes> {
        let document = Document::parse(&self.path, present.as_deref().unwrap_or_default())?;
        let mut wanted = document.value.clone();
        edit(&mut wanted).map_err(|problem| refusal(&self.path, &problem))?;
        if wanted == document.value {
            Ok(present.clone())
        } else {
            document.rewritten(&wanted).map(Some)
        }
    }
}

/// Some hook files need their version even when they are empty.
fn holds_nothing(bytes: &[u8]) -> bool {
    let marks: Vec<u8> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    matches!(&marks[..], b"" | b"{}" | br#"{"version":1}"#)
}
