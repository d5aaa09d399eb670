//! Appends a batch that is too large to hold in memory.

use std::{fs::File, io::Read, path::Path};

use waymark_protocol::{
    IoContext, Record, Result, ids,
    record::{FORMAT, WriteMark},
};

use super::{
    Snapshot, Store, Viewer,
    log::Log,
    rewrite::{FileDraft, edited_meanwhile},
};

const CHUNK_BYTES: u64 = 4 << 20;

/// Lines that are marked as one batch, so that a crash leaves all of them or none.
pub struct Bulk {
    draft: FileDraft,
    request: String,
    lines: u32,
    /// Held back until it is known whether another follows.
    last: Option<Record>,
}

impl Store {
    /// Appends the records that `fill` adds, as they are. Its snapshot does not see them. Readers are
    /// served meanwhile and writers wait.
    pub fn append_bulk<T>(
        &self,
        viewer: &Viewer,
        fill: impl FnOnce(&Snapshot<'_>, &mut Bulk) -> Result<T>,
    ) -> Result<T> {
        let _upkeep = self.begin_upkeep();
        let mut writer = self.exclusive()?;
        self.reconcile(&mut writer)?;
        let indexed = writer.indexed();
        let mut draft = FileDraft::beside(&self.paths.log())?;
        if indexed.ends_open {
            draft.keep_line(b"")?;
        }
        let mut bulk = Bulk { draft, request: ids::random_hex(12)?, lines: 0, last: None };
        let filled = self.read_committed(viewer, |snapshot| fill(snapshot, &mut bulk))?;
        bulk.write_last(false)?;
        bulk.draft.sync()?;
        if !self.agrees_with_log() {
            return Err(edited_meanwhile());
        }
        let log = Log::open(&self.paths.log())?;
        append_file(&log, &bulk.draft.path)
            .and_then(|()| self.follow(&mut writer, &log, true))
            .inspect_err(|_| log.take_back(indexed.bytes))?;
        crate::allocator::return_free_memory();
        Ok(filled)
    }
}

impl Bulk {
    pub fn add(&mut self, record: Record) -> Result<()> {
        self.write_last(true)?;
        self.last = Some(record);
        Ok(())
    }

    fn write_last(&mut self, more: bool) -> Result<()> {
        let Some(mut record) = self.last.take() else { return Ok(()) };
        let mark = WriteMark { request: self.request.clone(), part: self.lines, more };
        (record.meta.format, record.meta.write) = (FORMAT, Some(mark));
        self.lines += 1;
        self.draft.keep(&record)
    }
}

fn append_file(log: &Log, path: &Path) -> Result<()> {
    let file = File::open(path).cannot("read", path)?;
    let mut chunk = Vec::new();
    while (&file).take(CHUNK_BYTES).read_to_end(&mut chunk).cannot("read", path)? > 0 {
        log.append(&chunk)?;
        chunk.clear();
    }
    Ok(())
}
