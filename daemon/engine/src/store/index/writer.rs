//! The one connection that changes the index.

use std::{path::Path, sync::atomic::Ordering};

use rusqlite::{Connection, OptionalExtension};
use waymark_protocol::{Record, Result, json};

use super::{
    Analysis, Doc, DocNumber, Index, Key, Notice, Resident,
    database::{self, Role, Sql, checksum, damaged, verified},
    keys::KeyStore,
    runs,
};
use crate::store::log::Extent;

/// The tail becomes a segment at this many docs, which bounds the work at start.
const TAIL_DOCS: u32 = 2048;

pub(in crate::store) struct IndexWriter {
    connection: Connection,
    keys: KeyStore,
    /// How much of the log the committed index covers.
    extent: Extent,
}

/// A point inside a transaction that can be gone back to.
pub(in crate::store) struct Savepoint(DocNumber);

impl IndexWriter {
    pub(super) fn open(file: &Path, role: Role) -> Result<(Self, Resident)> {
        let connection = database::open_for_writing(file, role)?;
        let keys = match role {
            Role::InUse => KeyStore::Table,
            Role::Draft => KeyStore::Gathered(Default::default()),
        };
        let progress = connection
            .query_row("SELECT extent, docs FROM progress", [], |row| {
                Ok((row.get::<_, String>(0)?, row.get::<_, DocNumber>(1)?))
            })
            .optional()
            .sql()?;
        let (extent, docs) = match progress {
            Some((extent, docs)) => (serde_json::from_str(&extent).map_err(damaged)?, docs),
            None => (Extent::default(), 0),
        };
        let mut resident = Resident::default();
        load_segments(&connection, &mut resident)?;
        load_tail(&connection, &mut resident)?;
        if resident.doc_table.doc_count() != docs {
            return Err(damaged("lines are missing"));
        }
        Ok((Self { connection, keys, extent }, resident))
    }

    pub(in crate::store) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(in crate::store) fn extent(&self) -> Extent {
        self.extent
    }

    pub(in crate::store) fn begin(&mut self) -> Result<()> {
        self.run("BEGIN IMMEDIATE")
    }

    /// The last line of the record with exactly this id.
    pub(in crate::store) fn latest(
        &self,
        index: &Index,
        id: &str,
    ) -> Result<Option<(DocNumber, Record)>> {
        for number in self.keys.docs_with(&self.connection, Key::Id(id))?.into_iter().rev() {
            let is_last = |doc: &Doc| doc.is_current_at(DocNumber::MAX);
            if index.doc_table().docs().get(number as usize).is_some_and(is_last) {
                let record = database::read_record(&self.connection, number)?;
                if record.id == id {
                    return Ok(Some((number, record)));
                }
            }
        }
        Ok(None)
    }

    pub(in crate::store) fn append(
        &self,
        index: &Index,
        record: &Record,
        analysis: &Analysis,
        body: &[u8],
        previous: Option<DocNumber>,
        request: Option<&str>,
    ) -> Result<()> {
        let number = index.doc_count();
        let mut insert =
            self.connection.prepare_cached("INSERT INTO lines VALUES (?1, ?2, ?3, ?4)").sql()?;
        insert.execute((number, previous, checksum(body), body)).sql()?;
        self.keys.insert(&self.connection, number, record, analysis.fingerprint, request)?;
        index.resident.write().add(record, analysis, previous);
        Ok(())
    }

    pub(in crate::store) fn notice(&self, kind: Notice, line: u64, detail: &[u8]) -> Result<()> {
        let mut insert =
            self.connection.prepare_cached("INSERT INTO notices VALUES (?1, ?2, ?3)").sql()?;
        insert.execute((kind as u8, line.cast_signed(), detail)).map(drop).sql()
    }

    pub(in crate::store) fn savepoint(&self, index: &Index) -> Result<Savepoint> {
        // Outside a transaction a savepoint would start one, and its changes would escape the log.
        if self.connection.is_autocommit() {
            return Err(damaged("its transaction was lost"));
        }
        self.run("SAVEPOINT request")?;
        Ok(Savepoint(index.doc_count()))
    }

    pub(in crate::store) fn roll_back_to(
        &self,
        index: &Index,
        Savepoint(docs): Savepoint,
    ) -> Result<()> {
        index.resident.write().truncate(docs);
        self.run("ROLLBACK TO request")
    }

    /// Shows the staged docs to readers. Their lines must be in the log already.
    pub(in crate::store) fn commit(&mut self, index: &Index, extent: Extent) -> Result<()> {
        let docs = index.doc_count();
        self.connection
            .prepare_cached("INSERT OR REPLACE INTO progress VALUES (1, ?1, ?2)")
            .sql()?
            .execute((json::to_string(&extent)?, docs))
            .sql()?;
        self.run("COMMIT")?;
        self.extent = extent;
        index.committed.store(docs, Ordering::Release);
        Ok(())
    }

    pub(in crate::store) fn roll_back(&self, index: &Index) {
        // This fails only if SQLite has rolled back by itself.
        let _ = self.run("ROLLBACK");
        index.resident.write().truncate(index.committed());
    }

    /// Saves the tail as a segment once it has grown large. Call it between transactions.
    pub(in crate::store) fn seal_if_due(&mut self, index: &Index) -> Result<()> {
        if !index.tail_exceeds(TAIL_DOCS) {
            return Ok(());
        }
        let is_large = index.tail_exceeds(TAIL_DOCS * runs::MERGED_AT_ONCE);
        let transaction = self.connection.transaction().sql()?;
        {
            let resident = index.resident();
            let start = resident.tail_start;
            let docs: &[u8] = bytemuck::cast_slice(&resident.doc_table.docs()[start as usize..]);
            let links: &[u8] = bytemuck::cast_slice(resident.doc_table.evidence().since(start));
            let names = json::to_string(&resident.doc_table.unsaved_names())?;
            transaction
                .execute(
                    "INSERT INTO segments VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    (start, names, checksum(docs), docs, checksum(links), links),
                )
                .sql()?;
            runs::save(&transaction, start, &resident.tail, is_large)?;
        }
        runs::merge_if_due(&transaction)?;
        transaction.commit().sql()?;
        let mut resident = index.resident.write();
        resident.tail_start = resident.doc_table.doc_count();
        resident.doc_table.mark_names_saved();
        let sealed = std::mem::take(&mut resident.tail);
        // Free the lists after readers have been let back in.
        drop(resident);
        drop(sealed);
        Ok(())
    }

    /// Completes a draft, whose docs readers can then look up.
    pub(in crate::store) fn save_keys(&mut self) -> Result<()> {
        self.begin()?;
        self.keys.save(&self.connection)?;
        self.run("COMMIT")
    }

    /// Closes a draft, so that its `file` can be moved into place.
    pub(in crate::store) fn close_draft(self, file: &Path) -> Result<()> {
        database::close_draft(self.connection, file)
    }

    /// Folds the write-ahead log into the file and closes it.
    pub(in crate::store) fn close(self) -> Result<()> {
        self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").sql()?;
        self.connection.close().map_err(|(_, cause)| cause).sql()
    }

    fn run(&self, statement: &str) -> Result<()> {
        self.connection
            .prepare_cached(statement)
            .and_then(|mut prepared| prepared.execute([]))
            .map(drop)
            .sql()
    }
}

fn load_segments(connection: &Connection, resident: &mut Resident) -> Result<()> {
    let mut query = connection
        .prepare("SELECT names, checksum, docs, links_checksum, links FROM segments ORDER BY start")
        .sql()?;
    let mut rows = query.query([]).sql()?;
    while let Some(row) = rows.next().sql()? {
        let (names, sum, docs, links_sum, links): (String, u32, Vec<u8>, u32, Vec<u8>) =
            row.try_into().sql()?;
        let docs = bytemuck::pod_collect_to_vec(verified(sum, &docs)?);
        let links = bytemuck::pod_collect_to_vec(verified(links_sum, &links)?);
        resident.doc_table.load_segment(
            docs,
            links,
            &serde_json::from_str(&names).map_err(damaged)?,
        );
        resident.tail_start = resident.doc_table.doc_count();
    }
    Ok(())
}

fn load_tail(connection: &Connection, resident: &mut Resident) -> Result<()> {
    let mut query = connection
        .prepare("SELECT previous, checksum, body FROM lines WHERE doc >= ?1 ORDER BY doc")
        .sql()?;
    let mut rows = query.query([resident.tail_start]).sql()?;
    while let Some(row) = rows.next().sql()? {
        let (previous, sum, body): (Option<DocNumber>, u32, Vec<u8>) = row.try_into().sql()?;
        let record = database::parse_line(sum, &body)?;
        resident.add(&record, &Analysis::of(&record), previous);
    }
    Ok(())
}
