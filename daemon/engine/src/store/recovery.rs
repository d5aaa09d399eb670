//! Repairs to the log file before it is read.

use std::{
    fs,
    io::{BufRead, Read},
};

use waymark_protocol::{IoContext, Result, StorePaths, json, record::FORMAT};

use super::{
    log::Log,
    replay::Envelope,
    rewrite::FileDraft,
    set_aside::{self, Reason},
};

/// Moves a batch that a crash cut short out of the log, so that it counts wholly or not at all.
///
/// Only the log's last batch can be in that state. One with a gap further up was edited by a person,
/// and what they left of it stands. Nothing before `from` is looked at.
pub(super) fn drop_unfinished_batch(log: &Log, from: u64, paths: &StorePaths) -> Result<()> {
    let Some(start) = unfinished_batch_start(log, from)? else { return Ok(()) };
    let mut lines = Vec::new();
    log.reader_at(start)?.read_to_end(&mut lines).cannot("read", log.path())?;
    let mut file = set_aside::File::new(paths, Reason::Unfinished);
    file.add(lines.trim_ascii_end())?;
    file.finish()?;
    log.truncate(start)
}

fn unfinished_batch_start(log: &Log, from: u64) -> Result<Option<u64>> {
    struct Batch {
        start: u64,
        request: String,
        is_open: bool,
        /// A power cut can leave zeros where a page of the batch should be.
        has_hole: bool,
    }
    let mut reader = log.reader_at(from)?;
    let mut offset = from;
    let mut line = Vec::new();
    let mut last = None::<Batch>;
    let mut follows_hole = false;
    let in_batch = [r#""more":true"#, r#""part":"#].map(memchr::memmem::Finder::new);
    while reader.read_until(b'\n', &mut line).cannot("read", log.path())? > 0 {
        let open = last.as_mut().filter(|batch| batch.is_open);
        if open.is_none() && !in_batch.iter().any(|mark| mark.find(&line).is_some()) {
            last = None;
        } else if let Ok(Envelope { waymark }) = json::parse(&line) {
            match (if waymark.v <= FORMAT { waymark.write } else { None }, open) {
                (Some(mark), Some(batch)) if mark.request == batch.request => {
                    batch.is_open = mark.more
                }
                (mark, _) => {
                    last = mark.map(|mark| Batch {
                        start: offset,
                        request: mark.request,
                        is_open: mark.more,
                        has_hole: mark.part > 0 && follows_hole,
                    });
                }
            }
        } else if let Some(batch) = open {
            batch.has_hole |= line.contains(&0);
        }
        follows_hole = memchr::memchr(0, &line).is_some();
        offset += line.len() as u64;
        line.clear();
    }
    Ok(last.filter(|batch| batch.is_open || batch.has_hole).map(|batch| batch.start))
}

/// Turns a log that an editor saved as UTF-16 back into UTF-8.
pub(super) fn restore_encoding(paths: &StorePaths) -> Result<()> {
    let path = paths.log();
    let mut mark = [0; 2];
    let has_start = fs::File::open(&path).and_then(|mut file| file.read_exact(&mut mark)).is_ok();
    if !has_start || !matches!(mark, [0xFF, 0xFE] | [0xFE, 0xFF]) {
        return Ok(());
    }
    let bytes = fs::read(&path).cannot("read", &path)?;
    let text = waymark_protocol::text::decode(&bytes);
    // Anything else that happens to start with those two bytes is damage, and is kept as it is.
    if !text.trim_start().starts_with('{') || text.contains('\u{FFFD}') {
        return Ok(());
    }
    let mut draft = FileDraft::beside(&path)?;
    draft.keep_line(text.trim_end().as_bytes())?;
    draft.finish()
}
