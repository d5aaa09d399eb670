//! One request's changes: all of them are saved, or none.

use waymark_protocol::{
    Error, Record, RecordId, Result, ids, json, limits,
    record::{FORMAT, Revision, WriteMark},
};

use super::{
    Snapshot, Viewer,
    index::{Analysis, Index, IndexWriter, Key},
};

pub struct Transaction<'a> {
    index: &'a Index,
    writer: &'a IndexWriter,
    snapshot: Snapshot<'a>,
    request: &'a str,
    signer: &'a str,
    is_resend: bool,
    ids_made: u32,
    staged: Vec<Record>,
}

/// What [`Transaction::put`] fills in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stamping {
    /// A change made here and now: a new revision, and the time of the change.
    Now,
    /// A change brought in from elsewhere: a new revision, with the record's own times.
    KeepTimes,
    /// A state from another machine, which has its revision already.
    KeepRevision,
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(
        index: &'a Index,
        writer: &'a IndexWriter,
        viewer: &'a Viewer,
        request: &'a str,
        signer: &'a str,
    ) -> Result<Self> {
        let saved_at = super::index::docs_with(writer.connection(), Key::Request(request))?.pop();
        let horizon = saved_at.unwrap_or_else(|| index.doc_count());
        Ok(Self {
            index,
            writer,
            snapshot: Snapshot::staged(index, writer.connection(), horizon, viewer),
            request,
            signer,
            is_resend: saved_at.is_some(),
            ids_made: 0,
            staged: Vec::new(),
        })
    }

    /// The store with this transaction's changes so far.
    pub fn snapshot(&self) -> &Snapshot<'a> {
        &self.snapshot
    }

    /// A new id. It follows from the request, so a resend makes the same one.
    pub fn new_id(&mut self) -> RecordId {
        self.ids_made += 1;
        let digest = ids::digest([self.request, &self.ids_made.to_string()]);
        let bytes = std::array::from_fn(|index| digest[index]);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string().into()
    }

    /// Saves a record's new state and returns it as saved.
    pub fn put(&mut self, mut record: Record, stamping: Stamping) -> Result<Record> {
        if self.is_resend {
            return self.already_saved(&record);
        }
        let previous = self.writer.latest(self.index, &record.id)?;
        let before = previous.as_ref().map(|(_, record)| record);
        self.snapshot.check_may_change(&record, before)?;
        // A stub gives way to a state from a machine that still has the words. A purge does not.
        let is_barred = |before: &Record| {
            (before.is_purge() && !record.is_purge())
                || (before.is_stub() && !record.meta.purged && stamping != Stamping::KeepRevision)
        };
        if before.is_some_and(is_barred) {
            return Err(Error::conflict(format!("the id {} was purged", record.id))
                .hint("save the text as a new record"));
        }
        if stamping == Stamping::Now {
            record.updated_at = self.snapshot.now();
        }
        if stamping != Stamping::KeepRevision {
            record.meta.revision = Some(Revision::after(before.as_slice(), self.signer));
            record.meta.tidied = None;
        }
        // The earlier lines are the history, except for a state from elsewhere, which brings its own.
        if before.is_some() && stamping != Stamping::KeepRevision {
            record.history.clear();
        }
        (record.meta.format, record.meta.write) = (FORMAT, None);
        let body = json::to_string(&record)?;
        if stamping == Stamping::Now
            && record.deleted_at.is_none()
            && body.len() > limits::RECORD_BYTES
        {
            return Err(Error::too_large(format!(
                "the record is {} bytes as JSON, over the limit of 7 MiB",
                body.len()
            ))
            .hint("leave out binary data, or save a summary"));
        }
        // What could not be read back would be acknowledged now and gone after a restart.
        Record::parse(body.as_bytes())?;
        let request = self.staged.is_empty().then_some(self.request);
        let previous = previous.map(|(number, _)| number);
        let analysis = Analysis::of(&record);
        self.writer.append(self.index, &record, &analysis, body.as_bytes(), previous, request)?;
        self.snapshot.advance();
        self.staged.push(record.clone());
        Ok(record)
    }

    /// For a resent request: the record as this step saved it the first time.
    fn already_saved(&mut self, wanted: &Record) -> Result<Record> {
        let next = self.snapshot.horizon();
        if next < self.index.doc_count() {
            self.snapshot.advance();
            let saved = self.snapshot.record(next)?;
            if saved.id == wanted.id {
                return Ok(saved);
            }
        }
        Err(Error::conflict("this request was saved before, and its answer cannot be given again")
            .hint("search for what it saved"))
    }

    pub(super) fn into_lines(self) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        let count = self.staged.len();
        for (part, mut record) in (0..).zip(self.staged) {
            let more = part as usize + 1 < count;
            record.meta.write = Some(WriteMark { request: self.request.to_owned(), part, more });
            serde_json::to_writer(&mut lines, &record).map_err(Error::internal)?;
            lines.push(b'\n');
        }
        Ok(lines)
    }
}
