//! The index: everything needed to find records, and nothing that the log cannot restore.
//!
//! SQLite holds each doc's line and the keys that lead to it. The doc table and the posting lists are
//! used from memory, and saved to SQLite a *segment* at a time; the docs after the last segment are
//! the *tail*, which is analysed again at start.

mod columns;
mod commits;
mod database;
mod doc;
mod doc_table;
mod evidence;
mod keys;
mod postings;
mod runs;
mod unlogged;
mod writer;

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicU64, Ordering},
    },
};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};
use r2d2::{Pool, PooledConnection};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::Connection;
use waymark_protocol::{Error, Record, Result, Standing, record::ProjectRule};

use self::{postings::Tail, runs::Cache};
use crate::project::Projects;

pub(super) use self::{
    columns::day_of,
    database::{
        Role, check_integrity, damaged, draft_in, file_in, ids_starting_with, read_notices,
        read_record, remove, remove_all_in,
    },
    doc::NO_LABEL,
    keys::{Key, docs_with, fingerprint},
    postings::tag_term,
    writer::IndexWriter,
};
pub use self::{
    commits::{AnalysedCommit, CommitIndex, Commits},
    database::Notice,
    doc::{Doc, DocNumber},
    doc_table::DocTable,
    postings::PostingList,
    unlogged::Unlogged,
};

pub(super) struct Index {
    readers: Pool<SqliteConnectionManager>,
    resident: RwLock<Resident>,
    cache: Mutex<Cache>,
    /// Docs whose lines are synced. Readers see no further.
    committed: AtomicU32,
    generation: u64,
    projects: Mutex<Option<(ProjectSources, Arc<Projects>)>>,
}

#[derive(Default)]
struct Resident {
    doc_table: DocTable,
    tail: Tail,
    /// The first doc that is in no segment.
    tail_start: DocNumber,
}

/// What the projects were worked out from: a count of owners, and the docs of the rules.
type ProjectSources = (usize, Vec<DocNumber>);

impl Index {
    /// Opens the file, making it if there is none.
    pub(super) fn open(file: &Path, role: Role) -> Result<(Self, IndexWriter)> {
        static GENERATIONS: AtomicU64 = AtomicU64::new(0);
        let (writer, resident) = IndexWriter::open(file, role)?;
        let index = Self {
            readers: database::reader_pool(file)?,
            committed: AtomicU32::new(resident.doc_table.doc_count()),
            resident: RwLock::new(resident),
            cache: Mutex::default(),
            generation: GENERATIONS.fetch_add(1, Ordering::Relaxed),
            projects: Mutex::default(),
        };
        Ok((index, writer))
    }

    pub(super) fn committed(&self) -> DocNumber {
        self.committed.load(Ordering::Acquire)
    }

    /// The committed docs and the staged ones.
    pub(super) fn doc_count(&self) -> DocNumber {
        self.doc_table().doc_count()
    }

    pub(super) fn generation(&self) -> u64 {
        self.generation
    }

    pub(super) fn reader(&self) -> Result<PooledConnection<SqliteConnectionManager>> {
        self.readers.get().map_err(Error::internal)
    }

    pub(super) fn doc_table(&self) -> MappedRwLockReadGuard<'_, DocTable> {
        RwLockReadGuard::map(self.resident(), |resident| &resident.doc_table)
    }

    /// Whether the tail has this many docs, or is as large as so many usually are.
    pub(super) fn tail_exceeds(&self, docs: u32) -> bool {
        let resident = self.resident();
        resident.doc_table.doc_count() - resident.tail_start >= docs
            || resident.tail.text_bytes() >= docs as usize * 1024
    }

    pub(super) fn postings(
        &self,
        connection: &Connection,
        term: &str,
        horizon: DocNumber,
    ) -> Result<PostingList> {
        let (tail_start, recent) = {
            let resident = self.resident();
            (resident.tail_start, resident.tail.postings(term).to_vec())
        };
        let sealed = runs::postings(&self.cache, connection, term, tail_start)?;
        Ok(PostingList::new(sealed, recent, tail_start, horizon))
    }

    pub(super) fn terms_starting_with(
        &self,
        connection: &Connection,
        prefix: &str,
    ) -> Result<Vec<String>> {
        let mut terms = self.resident().tail.terms_starting_with(prefix);
        terms.extend(runs::terms_starting_with(connection, prefix)?);
        Ok(terms)
    }

    pub(super) fn projects(
        &self,
        horizon: DocNumber,
        read_rules: impl FnOnce(&[DocNumber]) -> Result<Vec<ProjectRule>>,
    ) -> Result<Arc<Projects>> {
        let sources = {
            let doc_table = self.doc_table();
            (doc_table.owners().len(), doc_table.project_rules(horizon))
        };
        if let Some((_, known)) = self.projects.lock().as_ref().filter(|(from, _)| *from == sources)
        {
            return Ok(Arc::clone(known));
        }
        let rules = read_rules(&sources.1)?;
        let projects = Arc::new(Projects::new(self.doc_table().owners(), &rules));
        *self.projects.lock() = Some((sources, Arc::clone(&projects)));
        Ok(projects)
    }

    fn resident(&self) -> RwLockReadGuard<'_, Resident> {
        // A reader may ask for the doc table while it holds the docs; a plain lock could deadlock there.
        self.resident.read_recursive()
    }
}

impl Resident {
    fn add(&mut self, record: &Record, analysis: &Analysis, previous: Option<DocNumber>) {
        let number = self.doc_table.doc_count();
        self.tail.add(number, &analysis.terms, record);
        self.doc_table.add(record, analysis.terms.length(), analysis.fingerprint, previous);
    }

    fn truncate(&mut self, docs: DocNumber) {
        if docs < self.doc_table.doc_count() {
            self.doc_table.truncate(docs);
            self.tail.truncate(docs);
        }
    }
}

/// The costly part of indexing a record, done before any lock is taken.
pub(super) struct Analysis {
    terms: crate::terms::TermCounts,
    fingerprint: u64,
}

impl Analysis {
    pub(super) fn of(record: &Record) -> Self {
        // The person's own view searches what is deleted, pending or rejected too.
        let is_searched = !matches!(record.standing(), Standing::Activity | Standing::Unlisted);
        Self {
            terms: if is_searched { crate::terms::of_record(record) } else { Default::default() },
            fingerprint: fingerprint(record),
        }
    }
}
