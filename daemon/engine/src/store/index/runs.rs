//! Posting lists on disk. A *run* holds those of one segment, or of several that were merged.
//!
//! A term is looked up once in each run, so small runs are merged as they pile up.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;
use rusqlite::{Connection, Row};
use waymark_protocol::Result;

use super::{
    DocNumber,
    database::{Sql, checksum, verified},
    postings::{Posting, Tail},
};

/// So many small runs become a large one. Writers wait for that, so large ones are left as they are.
pub(super) const MERGED_AT_ONCE: u32 = 8;
/// Bytes of posting lists that stay in memory. Lists grow with the store, so a large one gets more.
const CACHE_BYTES: usize = 24 << 20;
const CACHE_BYTES_PER_DOC: usize = 160;

/// Saves the postings of the segment that begins at `start`.
pub(super) fn save(
    connection: &Connection,
    start: DocNumber,
    tail: &Tail,
    is_large: bool,
) -> Result<()> {
    let mut lists: Vec<_> = tail.lists().collect();
    lists.sort_unstable_by_key(|(term, _)| *term);
    insert(connection, start, is_large, lists)
}

pub(super) fn merge_if_due(connection: &Connection) -> Result<()> {
    let newest_small = "SELECT count(*), coalesce(min(start), 0) FROM runs
                        WHERE start > (SELECT coalesce(max(start), -1) FROM runs WHERE is_large)";
    let (count, start): (u32, DocNumber) =
        connection.query_row(newest_small, [], |row| row.try_into()).sql()?;
    if count < MERGED_AT_ONCE {
        return Ok(());
    }
    let mut lists: BTreeMap<String, Vec<Posting>> = BTreeMap::new();
    let mut query = connection
        .prepare("SELECT checksum, list, term FROM postings WHERE run >= ?1 ORDER BY run, term")
        .sql()?;
    let mut rows = query.query([start]).sql()?;
    while let Some(row) = rows.next().sql()? {
        lists.entry(row.get(2).sql()?).or_default().extend(list_in(row)?);
    }
    connection.execute("DELETE FROM postings WHERE run >= ?1", [start]).sql()?;
    connection.execute("DELETE FROM runs WHERE start >= ?1", [start]).sql()?;
    insert(connection, start, true, lists.iter().map(|(term, list)| (&**term, &**list)))
}

/// A term's postings in the docs before `end`, where a segment ends, and perhaps in later ones.
pub(super) fn postings(
    cache: &Mutex<Cache>,
    connection: &Connection,
    term: &str,
    end: DocNumber,
) -> Result<Arc<[Posting]>> {
    let cached = cache.lock().get(term).unwrap_or_default();
    if cached.end >= end {
        return Ok(cached.postings);
    }
    let mut postings = cached.postings.to_vec();
    // One statement, so that it sees the runs either before a merge or after it.
    let mut query = connection
        .prepare_cached(
            "SELECT checksum, list FROM runs CROSS JOIN postings
             WHERE start >= (SELECT max(start) FROM runs WHERE start <= ?1) AND start < ?2
               AND run = start AND term = ?3
             ORDER BY start",
        )
        .sql()?;
    let mut rows = query.query((cached.end, end, term)).sql()?;
    while let Some(row) = rows.next().sql()? {
        let known = postings.len();
        postings.extend(list_in(row)?);
        // A merged run may reach past what is wanted at either end.
        let before = |doc| known + postings[known..].partition_point(|next| next.doc() < doc);
        let (from, to) = (before(cached.end), before(end));
        postings.truncate(to);
        postings.drain(known..from);
    }
    let postings: Arc<[Posting]> = postings.into();
    cache.lock().insert(term, Cached { postings: Arc::clone(&postings), end });
    Ok(postings)
}

/// Some terms of each run that start with `prefix`, the first in the alphabet.
pub(super) fn terms_starting_with(connection: &Connection, prefix: &str) -> Result<Vec<String>> {
    let mut runs = connection.prepare_cached("SELECT start FROM runs").sql()?;
    let mut query = connection
        .prepare_cached(
            "SELECT term FROM postings WHERE run = ?1 AND term >= ?2 AND term < ?3 LIMIT 256",
        )
        .sql()?;
    let mut terms = Vec::new();
    let end = format!("{prefix}{}", char::MAX);
    for start in runs.query_map([], |row| row.get::<_, DocNumber>(0)).sql()? {
        for term in query.query_map((start.sql()?, prefix, &end), |row| row.get(0)).sql()? {
            terms.push(term.sql()?);
        }
    }
    Ok(terms)
}

fn insert<'a>(
    connection: &Connection,
    start: DocNumber,
    is_large: bool,
    sorted_lists: impl IntoIterator<Item = (&'a str, &'a [Posting])>,
) -> Result<()> {
    connection.execute("INSERT INTO runs VALUES (?1, ?2)", (start, is_large)).sql()?;
    let mut insert =
        connection.prepare_cached("INSERT INTO postings VALUES (?1, ?2, ?3, ?4)").sql()?;
    for (term, list) in sorted_lists {
        let bytes: &[u8] = bytemuck::cast_slice(list);
        insert.execute((start, term, checksum(bytes), bytes)).sql()?;
    }
    Ok(())
}

/// The postings in a row that begins with a checksum and a list.
fn list_in<'a>(row: &'a Row<'_>) -> Result<impl Iterator<Item = Posting> + use<'a>> {
    let bytes = row.get_ref(1).and_then(|list| Ok(list.as_blob()?)).sql()?;
    let (list, _) = verified(row.get(0).sql()?, bytes)?.as_chunks::<{ size_of::<Posting>() }>();
    Ok(list.iter().map(|posting| bytemuck::cast(*posting)))
}

/// Lists that were read from the runs. When the newer half fills up, the older half is dropped.
#[derive(Default)]
pub(super) struct Cache {
    newer: HashMap<Box<str>, Cached>,
    older: HashMap<Box<str>, Cached>,
    newer_bytes: usize,
}

#[derive(Clone, Default)]
struct Cached {
    postings: Arc<[Posting]>,
    /// They are all that the docs before this one have.
    end: DocNumber,
}

impl Cache {
    fn get(&mut self, term: &str) -> Option<Cached> {
        if let Some(cached) = self.older.remove(term) {
            self.insert(term, cached);
        }
        self.newer.get(term).cloned()
    }

    fn insert(&mut self, term: &str, cached: Cached) {
        const ENTRY_BYTES: usize = 96;
        if self.newer_bytes > CACHE_BYTES.max(cached.end as usize * CACHE_BYTES_PER_DOC) / 2 {
            self.older = std::mem::take(&mut self.newer);
            self.newer_bytes = 0;
        }
        self.newer_bytes += size_of_val(&*cached.postings) + ENTRY_BYTES;
        self.newer.insert(term.into(), cached);
    }
}

#[cfg(test)]
mod tests {
    use waymark_protocol::Record;

    use super::*;
    use crate::store::index::database::{Role, open_for_writing};

    #[test]
    fn merging_changes_no_list_whatever_was_cached_and_whenever_a_reader_began() {
        const SEGMENT: DocNumber = 3;
        let dir = tempfile::tempdir().unwrap();
        let connection = open_for_writing(&dir.path().join("index"), Role::Draft).unwrap();
        let docs = |cache: &Mutex<Cache>, term, end| -> Vec<DocNumber> {
            let list = postings(cache, &connection, term, end).unwrap();
            list.iter().map(|posting| posting.doc()).collect()
        };
        // The first is used after every segment, the second after every other, and so on.
        let caches: [Mutex<Cache>; 7] = Default::default();
        for segment in 1..=2 * MERGED_AT_ONCE + 3 {
            let (start, end) = ((segment - 1) * SEGMENT, segment * SEGMENT);
            let mut tail = Tail::default();
            for doc in start..end {
                let text = if doc % 5 == 0 { "common fifth" } else { "common" };
                let record = Record { text: text.into(), ..Record::default() };
                tail.add(doc, &crate::terms::of_record(&record), &record);
            }
            save(&connection, start, &tail, false).unwrap();
            merge_if_due(&connection).unwrap();

            for (_, cache) in (1..).zip(&caches).filter(|(every, _)| segment % every == 0) {
                assert_eq!(docs(cache, "common", start), Vec::from_iter(0..start));
                assert_eq!(docs(cache, "fifth", end), Vec::from_iter((0..end).step_by(5)));
            }
        }
        assert_eq!(terms_starting_with(&connection, "comm").unwrap(), ["common"; 2 + 3]);
    }
}
