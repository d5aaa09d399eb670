//! Whether a repository has a commit, told from the names of its objects alone.

use std::{
    cmp::Ordering,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use super::{Repository, entries, open, read_small};

/// How a pack index of version 2 begins.
const INDEX_HEADER: [u8; 8] = *b"\xFFtOc\0\0\0\x02";
/// The header is followed by 256 counts, and those by the sorted names.
const NAMES_START: u64 = 8 + 256 * 4;

impl Repository {
    /// `commit` is a whole object name.
    pub(crate) fn has_commit(&self, commit: &str) -> bool {
        let Some(name) = name_bytes(commit) else { return false };
        let own = self.common.join("objects");
        let borrowed = read_small(&own.join("info/alternates")).unwrap_or_default();
        let mut stores = borrowed.lines().map(|path| own.join(path)).chain([own.clone()]);
        stores.any(|store| {
            store.join(&commit[..2]).join(&commit[2..]).is_file()
                || entries(&store.join("pack"))
                    .filter(|file| file.extension().is_some_and(|kind| kind == "idx"))
                    .any(|index| is_listed(&index, &name) == Some(true))
        })
    }
}

/// Whether it is a whole SHA-1 or SHA-256 name.
pub(super) fn is_object_name(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn name_bytes(hex: &str) -> Option<Vec<u8>> {
    if !is_object_name(hex) {
        return None;
    }
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).ok()).collect()
}

fn is_listed(index: &Path, name: &[u8]) -> Option<bool> {
    let mut index = open(index)?;
    let mut header = [0; 8];
    let mut count = [0; 4];
    read_at(&mut index, 0, &mut header)?;
    if header != INDEX_HEADER {
        return None;
    }
    read_at(&mut index, NAMES_START - 4, &mut count)?;
    let (mut low, mut high) = (0, u64::from(u32::from_be_bytes(count)));
    let mut listed = name.to_vec();
    while low < high {
        let middle = low.midpoint(high);
        read_at(&mut index, NAMES_START + middle * name.len() as u64, &mut listed)?;
        match listed.as_slice().cmp(name) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return Some(true),
            Ordering::Greater => high = middle,
        }
    }
    Some(false)
}

fn read_at(file: &mut File, offset: u64, bytes: &mut [u8]) -> Option<()> {
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(bytes)).ok()
}
