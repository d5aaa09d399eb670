//! The SQLite file: its name, its tables, and reading rows from it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
};

use r2d2::Pool;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags, config::DbConfig};
use scheduled_thread_pool::ScheduledThreadPool;
use waymark_protocol::{
    Error, ErrorCode, IoContext, Record, Result, json,
    paths::{private_file, remove_if_present},
};

use super::DocNumber;

/// Raise this with any change to the tables, to [`Doc`](super::Doc), or to how text becomes terms.
const SCHEMA: u32 = 4;
const FILE_PREFIX: &str = "memory.index.";
const READERS: u32 = 4;

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, extent TEXT NOT NULL, docs INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS lines (
        doc INTEGER PRIMARY KEY, previous INTEGER, checksum INTEGER NOT NULL, body BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS keys (hash INTEGER, doc INTEGER, PRIMARY KEY (hash, doc)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS segments (
        start INTEGER PRIMARY KEY, names TEXT NOT NULL, checksum INTEGER NOT NULL, docs BLOB NOT NULL,
        links_checksum INTEGER NOT NULL, links BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (start INTEGER PRIMARY KEY, is_large INTEGER NOT NULL);
    -- Not WITHOUT ROWID: a look-up would then read the whole list of each row that it passes.
    CREATE TABLE IF NOT EXISTS postings (
        run INTEGER, term TEXT, checksum INTEGER NOT NULL, list BLOB NOT NULL,
        PRIMARY KEY (run, term));
    CREATE TABLE IF NOT EXISTS notices (kind INTEGER NOT NULL, line INTEGER NOT NULL, detail BLOB NOT NULL);
";

/// Something about a line of the log that `doctor` reports.
#[derive(Debug, Clone, Copy)]
pub enum Notice {
    /// The detail is the line.
    Malformed = 0,
    /// The detail is the record's id.
    ShadowedEdit = 1,
}

pub(in crate::store) fn file_in(dir: &Path) -> PathBuf {
    dir.join(format!("{FILE_PREFIX}w{SCHEMA}.sqlite"))
}

pub(in crate::store) fn draft_in(dir: &Path) -> PathBuf {
    dir.join("index-draft.sqlite")
}

/// Removes a database with its write-ahead log.
pub(in crate::store) fn remove(file: &Path) -> Result<()> {
    ["sqlite", "sqlite-wal", "sqlite-shm", "sqlite-journal"]
        .into_iter()
        .try_for_each(|extension| remove_if_present(&file.with_extension(extension)))
}

/// Removes the index of this schema and of any other of Waymark's, which would keep old text.
pub(in crate::store) fn remove_all_in(dir: &Path) -> Result<()> {
    let prefix = format!("{FILE_PREFIX}w");
    let entries = fs::read_dir(dir).cannot("list", dir)?.flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .try_for_each(|entry| remove_if_present(&entry.path()))
}

/// What a crash may do to a database that is being written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Role {
    /// It stays whole, if a little behind the log, which is what is synced.
    InUse,
    /// Anything. It is thrown away unless it gets to [`close_draft`], so it needs no journal.
    Draft,
}

pub(super) fn open_for_writing(file: &Path, role: Role) -> Result<Connection> {
    // SQLite would make the file readable by all, and gives its other files the same mode as this one.
    if !file.exists() {
        private_file().create(true).append(true).open(file).cannot("create", file)?;
    }
    let connection = Connection::open(file).sql()?;
    keep_plans(&connection).sql()?;
    let safety = match role {
        Role::InUse => "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
        Role::Draft => "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF",
    };
    connection
        .execute_batch(&format!(
            "{safety}; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608;
             PRAGMA cache_size = -8192; BEGIN; {TABLES} COMMIT;"
        ))
        .sql()?;
    connection.set_prepared_statement_cache_capacity(32);
    Ok(connection)
}

/// Closes a draft so that it is all on disk, in its one file, and ready for use.
pub(super) fn close_draft(connection: Connection, file: &Path) -> Result<()> {
    // Turned on now, while there is no journal, the write-ahead log needs no journal file either.
    connection.execute_batch("PRAGMA journal_mode = WAL").sql()?;
    connection.close().map_err(|(_, cause)| cause).sql()?;
    fs::File::options().write(true).open(file).and_then(|open| open.sync_all()).cannot("sync", file)
}

/// Without this, SQLite compiles a cached query again whenever its arguments change.
fn keep_plans(connection: &Connection) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map(drop)
}

pub(super) fn reader_pool(file: &Path) -> Result<Pool<SqliteConnectionManager>> {
    let manager = SqliteConnectionManager::file(file)
        .with_flags(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .with_init(|connection| {
            keep_plans(connection)?;
            // A reader may outlast its index, and must then leave the files of the next one alone.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            // Reading the schema opens the write-ahead log now, while its name still leads to it.
            connection.execute_batch(
                "PRAGMA query_only = ON; PRAGMA cache_size = -1024; SELECT count(*) FROM progress;",
            )
        });
    // All connections are opened now and kept, so they outlast the file being deleted and no timer
    // wakes an idle daemon.
    let opener = Arc::new(ScheduledThreadPool::new(1));
    let pool = Pool::builder()
        .thread_pool(Arc::clone(&opener))
        .max_size(READERS)
        .idle_timeout(None)
        .max_lifetime(None)
        .test_on_check_out(false)
        .build(manager)
        .map_err(damaged)?;
    // The opener holds the pool a moment longer. Once it has let go, dropping the pool closes the
    // file at once, and Windows renames no file that is open.
    let (idle, is_idle) = mpsc::channel::<()>();
    opener.execute(|| drop(idle));
    let _ = is_idle.recv();
    Ok(pool)
}

pub(in crate::store) fn read_record(connection: &Connection, doc: DocNumber) -> Result<Record> {
    let mut query =
        connection.prepare_cached("SELECT checksum, body FROM lines WHERE doc = ?1").sql()?;
    query.query_row([doc], |row| Ok(parse_line(row.get(0)?, row.get_ref(1)?.as_blob()?))).sql()?
}

/// The docs whose id begins so, with that id. It passes over every line, and parses those that may match.
pub(in crate::store) fn ids_starting_with(
    connection: &Connection,
    prefix: &str,
) -> Result<Vec<(DocNumber, String)>> {
    const QUERY: &str = "
        SELECT doc, CASE WHEN instr(body, ?1) AND json_valid(CAST(body AS TEXT))
            THEN CAST(CAST(body AS TEXT) ->> '$.id' AS TEXT) END AS id
        FROM lines WHERE instr(id, ?2) = 1";
    let quoted = json::to_string(&prefix)?;
    let opening = quoted.strip_suffix('"').unwrap_or(&quoted).as_bytes();
    let mut query = connection.prepare(QUERY).sql()?;
    query.query_map((opening, prefix), |row| row.try_into()).sql()?.collect::<Result<_, _>>().sql()
}

pub(super) fn parse_line(sum: u32, body: &[u8]) -> Result<Record> {
    let mut record =
        Record::parse(verified(sum, body)?).map_err(|_| damaged("a line is unreadable"))?;
    record.meta.write = None;
    Ok(record)
}

pub(in crate::store) fn read_notices(
    connection: &Connection,
    kind: Notice,
) -> Result<Vec<(u64, Vec<u8>)>> {
    let mut query =
        connection.prepare_cached("SELECT line, detail FROM notices WHERE kind = ?1").sql()?;
    let rows = query
        .query_map([kind as u8], |row| Ok((row.get::<_, i64>(0)?.cast_unsigned(), row.get(1)?)));
    rows.sql()?.collect::<Result<_, _>>().sql()
}

pub(in crate::store) fn check_integrity(connection: &Connection) -> Result<()> {
    let verdict: String =
        connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).sql()?;
    if verdict == "ok" { Ok(()) } else { Err(damaged(verdict)) }
}

pub(super) fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// SQLite checks the shape of its pages but not what is in a value.
pub(super) fn verified(sum: u32, bytes: &[u8]) -> Result<&[u8]> {
    if checksum(bytes) == sum { Ok(bytes) } else { Err(damaged("a checksum does not match")) }
}

pub(in crate::store) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::IndexDamaged, format!("the index is damaged: {cause}"))
        .hint("run `waymark daemon restart`; the index is rebuilt from memory.jsonl")
}

pub(super) trait Sql<T> {
    /// Any failure but one of the disk means that the index cannot be trusted.
    fn sql(self) -> Result<T>;
}

impl<T> Sql<T> for rusqlite::Result<T> {
    fn sql(self) -> Result<T> {
        use rusqlite::ErrorCode::{DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
        self.map_err(|cause| match cause.sqlite_error_code() {
            _ if cause.sqlite_extended_error_code()
                == Some(rusqlite::ffi::SQLITE_IOERR_SHORT_READ) =>
            {
                damaged(cause)
            }
            Some(DiskFull | PermissionDenied | ReadOnly | SystemIoFailure) => {
                let code = cause.sqlite_extended_error_code().unwrap_or_default();
                let message = format!("cannot use the store's index: {cause} (SQLite code {code})");
                Error::new(ErrorCode::Storage, message)
                    .hint("make room on the store's disk, check that it is writable, and try again")
            }
            _ => damaged(cause),
        })
    }
}
