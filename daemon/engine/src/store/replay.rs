//! Reads the log into the index, from where the index left off.

use std::{io::BufRead, sync::mpsc, thread};

use serde::Deserialize;
use waymark_protocol::{
    Error, ErrorCode, IoContext, Record, Result, json,
    record::{FORMAT, WriteMark},
    tags,
};

use super::{
    index::{Analysis, Index, IndexWriter, Notice},
    log::Log,
};

/// Docs in one segment of the posting lists. Larger segments mean fewer look-ups for each term.
const SEGMENT_DOCS: u32 = 32_768;
/// Lines go from the thread that reads them to the one that indexes them so many bytes at a time.
const BATCH_BYTES: usize = 64 << 10;

/// The little of a line that can be read whatever its format.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Envelope {
    pub(super) waymark: Marks,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Marks {
    pub(super) v: u32,
    pub(super) write: Option<WriteMark>,
}

struct Line {
    /// With its line break.
    bytes: Vec<u8>,
    /// `None` if it is no record.
    parsed: Option<(Record, Analysis)>,
}

pub(super) fn catch_up(log: &Log, index: &Index, writer: &mut IndexWriter) -> Result<()> {
    let mut reader = log.reader_at(writer.extent().bytes)?;
    // Parsing and analysing are half of the work, and need nothing from earlier lines.
    thread::scope(|scope| {
        let (send, batches) = mpsc::sync_channel(4);
        let read = move || loop {
            let batch = read_batch(&mut reader).cannot("read", log.path());
            if batch.as_ref().is_ok_and(Vec::is_empty) || send.send(batch).is_err() {
                return;
            }
        };
        thread::Builder::new().spawn_scoped(scope, read).map_err(Error::internal)?;
        index_batches(batches, index, writer)
    })
}

fn read_batch(reader: &mut impl BufRead) -> std::io::Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut size = 0;
    while size < BATCH_BYTES {
        let mut bytes = Vec::new();
        if reader.read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        size += bytes.len();
        let parsed = Record::parse(body_of(&bytes)).ok().map(|record| {
            let analysis = Analysis::of(&record);
            (record, analysis)
        });
        lines.push(Line { bytes, parsed });
    }
    Ok(lines)
}

fn index_batches(
    batches: mpsc::Receiver<Result<Vec<Line>>>,
    index: &Index,
    writer: &mut IndexWriter,
) -> Result<()> {
    let mut extent = writer.extent();
    let mut batches = batches.into_iter().peekable();
    while batches.peek().is_some() {
        writer.begin()?;
        let mut index_some = || {
            while !index.tail_exceeds(SEGMENT_DOCS)
                && let Some(batch) = batches.next()
            {
                for line in &batch? {
                    index_line(line, extent.lines + 1, index, writer)?;
                    extent.extend(&line.bytes);
                }
            }
            writer.commit(index, extent)
        };
        index_some().inspect_err(|_| writer.roll_back(index))?;
        writer.seal_if_due(index)?;
    }
    Ok(())
}

fn body_of(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii()
}

fn index_line(line: &Line, number: u64, index: &Index, writer: &mut IndexWriter) -> Result<()> {
    let body = body_of(&line.bytes);
    if body.is_empty() {
        return Ok(());
    }
    let Some((record, analysis)) = &line.parsed else {
        refuse_later_format(json::parse::<Envelope>(body).unwrap_or_default().waymark.v, number)?;
        return writer.notice(Notice::Malformed, number, body);
    };
    refuse_later_format(record.meta.format, number)?;
    let previous = writer.latest(index, &record.id)?;
    if previous.as_ref().is_some_and(|(_, previous)| shadows_an_edit(record, previous)) {
        writer.notice(Notice::ShadowedEdit, number, record.id.as_bytes())?;
    }
    let request = record.meta.write.as_ref().filter(|mark| mark.part == 0);
    let request = request.map(|mark| mark.request.as_str());
    writer.append(index, record, analysis, body, previous.map(|(number, _)| number), request)
}

/// Whether `record` was made from the line before it, and that line has been changed since.
fn shadows_an_edit(record: &Record, previous: &Record) -> bool {
    let Some(revision) = &record.meta.revision else { return false };
    let follows =
        revision.number_of_parent() == previous.revision_number() && revision.merged.is_empty();
    // These need not have the words that their revision had on the machine that changed it.
    let may_differ = previous.meta.tidied.is_some()
        || previous.deleted_at.is_some()
        || (previous.has_tag(tags::REDACTED) && !record.history.is_empty());
    follows
        && !may_differ
        && revision.parent.as_ref().is_some_and(|parent| *parent != previous.revision_id())
}

fn refuse_later_format(format: u32, line: u64) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Conflict,
        format!(
            "line {line} of memory.jsonl is in format {format}, and this release of Waymark reads \
             up to format {FORMAT}; the store was left as it is"
        ),
    )
    .hint("install the newer Waymark that wrote it"))
}
