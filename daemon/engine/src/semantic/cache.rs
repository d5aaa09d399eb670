//! The file that keeps vectors across restarts. It can be deleted at any time.
//!
//! It is a row of equal entries, each with a checksum, and is not synced: an entry that a crash
//! spoils is only computed again.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use bytemuck::{Pod, Zeroable};
use waymark_protocol::paths::private_file;

use super::vector::Vector;

pub(super) struct Cache(PathBuf);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    key: u64,
    vector: Vector,
    checksum: u32,
}

impl Entry {
    fn new(key: u64, vector: Vector) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&key.to_le_bytes());
        hasher.update(bytemuck::bytes_of(&vector));
        Self { key, vector, checksum: hasher.finalize() }
    }
}

impl Cache {
    pub(super) fn at(file: PathBuf) -> Self {
        Self(file)
    }

    /// Gives `each` every sound entry, up to the first that cannot be read.
    pub(super) fn read(&self, mut each: impl FnMut(u64, Vector)) {
        let Ok(file) = File::open(&self.0) else { return };
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut entry = Entry::zeroed();
        while reader.read_exact(bytemuck::bytes_of_mut(&mut entry)).is_ok() {
            if entry.checksum == Entry::new(entry.key, entry.vector).checksum {
                each(entry.key, entry.vector);
            }
        }
    }

    pub(super) fn append(&self, vectors: &[(u64, Vector)]) -> io::Result<()> {
        let mut file = private_file().create(true).truncate(false).write(true).open(&self.0)?;
        // Writing over a torn last entry keeps those that follow in step.
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length - length % size_of::<Entry>() as u64))?;
        let entries: Vec<_> =
            vectors.iter().map(|(key, vector)| Entry::new(*key, *vector)).collect();
        file.write_all(bytemuck::cast_slice(&entries))
    }

    /// Rewrites the file with only the entries that `is_wanted`.
    pub(super) fn retain(&self, is_wanted: impl Fn(u64) -> bool) -> io::Result<()> {
        if !self.0.exists() {
            return Ok(());
        }
        self.remove_drafts()?;
        let mut writer = BufWriter::new(AtomicWriteFile::open(&self.0)?);
        let mut written = Ok(());
        self.read(|key, vector| {
            if written.is_ok() && is_wanted(key) {
                written = writer.write_all(bytemuck::bytes_of(&Entry::new(key, vector)));
            }
        });
        written?;
        writer.into_inner()?.commit()
    }

    /// A rewrite that was cut short leaves a hidden file, which may hold vectors of purged records.
    fn remove_drafts(&self) -> io::Result<()> {
        let prefix = format!(".{}.", self.0.file_name().unwrap_or_default().display());
        fs::read_dir(self.0.with_file_name(""))?
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().starts_with(&prefix))
            .try_for_each(|draft| fs::remove_file(draft.path()))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantic::vector::DIMENSIONS;

    fn keys(cache: &Cache) -> Vec<u64> {
        let mut keys = Vec::new();
        cache.read(|key, _| keys.push(key));
        keys
    }

    #[test]
    fn damage_costs_only_the_entries_it_touches() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::at(dir.path().join("vectors"));
        let entry = |key| (key, Vector::quantise(&[1.0; DIMENSIONS]));
        cache.append(&[1, 2, 3, 4].map(entry)).unwrap();

        let mut bytes = std::fs::read(cache.path()).unwrap();
        bytes[size_of::<Entry>() + 20] ^= 1;
        bytes.truncate(bytes.len() - 7);
        std::fs::write(cache.path(), bytes).unwrap();
        cache.append(&[entry(5)]).unwrap();
        assert_eq!(keys(&cache), [1, 3, 5]);

        cache.retain(|key| key != 3).unwrap();
        assert_eq!(keys(&cache), [1, 5]);
    }
}
