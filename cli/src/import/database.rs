//! Another program's SQLite file, read without leaving a trace beside it.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rusqlite::{Connection, OpenFlags, Params, Row, types::ValueRef};
use serde_json::Value;
use waymark_protocol::{Error, IoContext, Result};

use super::{entry::Entry, fields::Fields, sink::Sink};

const MAGIC: &[u8] = b"SQLite format 3\0";
const ESCAPED_IN_URI: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#');

pub(super) struct Database {
    connection: Connection,
    path: PathBuf,
    /// Each row's share of the file, for the progress bar.
    row_bytes: u64,
    _copy: Option<tempfile::TempDir>,
}

impl Database {
    /// Opens a database that must have the table `required_table`, and sees it as it is at this moment.
    pub(super) fn open(path: &Path, required_table: &str) -> Result<Self> {
        let mut header = Vec::new();
        File::open(path)
            .and_then(|file| file.take(20).read_to_end(&mut header))
            .cannot("read", path)?;
        if !header.starts_with(MAGIC) {
            return Err(Error::invalid(format!("{} is not a SQLite database", path.display()))
                .hint("give the database file itself; load a dump with `sqlite3 NEW.db < DUMP.sql` first"));
        }
        let is_wal = header.get(18) == Some(&2);
        // Even a reader creates the `-wal` and `-shm` files where they are missing.
        let (file, options, copy) =
            match [beside(path, "-wal").exists(), beside(path, "-shm").exists()] {
                [false, _] if is_wal => (path.to_path_buf(), "immutable=1", None),
                [true, false] => {
                    let copy = copy_with_log(path)?;
                    (copy.path().join("db"), "mode=ro", Some(copy))
                }
                _ => (path.to_path_buf(), "mode=ro", None),
            };
        let uri = format!(
            "file:{}?{options}",
            utf8_percent_encode(&file.to_string_lossy(), ESCAPED_IN_URI)
        );
        let connection = Connection::open_with_flags(
            uri,
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
        )
        .and_then(|connection| connection.execute_batch("BEGIN").map(|()| connection))
        .map_err(|cause| unreadable(path, &cause))?;
        let database = Self { connection, path: path.to_path_buf(), row_bytes: 0, _copy: copy };
        if !database.has_table(required_table)? {
            return Err(Error::invalid(format!(
                "{} has no table `{required_table}`",
                path.display()
            ))
            .hint("check that it is this source's database"));
        }
        Ok(database)
    }

    /// How many rows these tables have together. A missing table has none.
    pub(super) fn count(&self, tables: &[&str]) -> Result<usize> {
        let mut total = 0;
        for table in tables {
            if self.has_table(table)? {
                let counted = self.query(&format!("SELECT count(*) AS n FROM \"{table}\""), [])?;
                total +=
                    counted.first().and_then(|row| row.number("n")).unwrap_or_default() as usize;
            }
        }
        Ok(total)
    }

    /// Makes the rows of these tables move the progress bar as they are imported.
    pub(super) fn track_progress(&mut self, tables: &[&str], sink: &Sink<'_, '_>) -> Result<()> {
        sink.expect_files([&self.path]);
        self.row_bytes =
            self.path.metadata().map_or(0, |file| file.len()) / self.count(tables)?.max(1) as u64;
        Ok(())
    }

    /// A whole table, for those that others refer to.
    pub(super) fn table(&self, table: &str) -> Result<Vec<Fields>> {
        if !self.has_table(table)? {
            return Ok(Vec::new());
        }
        self.query(&format!("SELECT * FROM \"{table}\""), [])
    }

    /// Imports what `convert` makes of each row. A row that it refuses is reported and skipped.
    pub(super) fn import(
        &self,
        table: &str,
        sink: &mut Sink<'_, '_>,
        mut convert: impl FnMut(&mut Sink<'_, '_>, &Fields) -> Result<Vec<Entry>>,
    ) -> Result<()> {
        let mut number = 0;
        self.each_row(table, |row| {
            number += 1;
            sink.advance(self.row_bytes);
            let entries = convert(sink, &row);
            sink.add_or_skip(entries, || {
                format!("{}, table {table}, row {number}", self.path.display())
            })
        })
    }

    pub(super) fn query(&self, sql: &str, parameters: impl Params) -> Result<Vec<Fields>> {
        let rows = || {
            self.connection
                .prepare_cached(sql)?
                .query_map(parameters, fields_of)?
                .collect::<rusqlite::Result<_>>()
        };
        rows().map_err(|cause| unreadable(&self.path, &cause))
    }

    pub(super) fn each_row(
        &self,
        table: &str,
        mut visit: impl FnMut(Fields) -> Result<()>,
    ) -> Result<()> {
        if !self.has_table(table)? {
            return Ok(());
        }
        let failed = |cause| unreadable(&self.path, &cause);
        let mut statement =
            self.connection.prepare(&format!("SELECT * FROM \"{table}\"")).map_err(failed)?;
        statement
            .query_map([], fields_of)
            .map_err(failed)?
            .try_for_each(|row| visit(row.map_err(failed)?))
    }

    fn has_table(&self, table: &str) -> Result<bool> {
        Ok(!self
            .query("SELECT name FROM sqlite_master WHERE type = 'table' AND name = ?", [table])?
            .is_empty())
    }
}

/// Leaves out nulls, and blobs, which in these formats are vectors.
fn fields_of(row: &Row<'_>) -> rusqlite::Result<Fields> {
    let mut fields = Fields::default();
    for (index, name) in row.as_ref().column_names().enumerate() {
        let value: Value = match row.get_ref(index)? {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            ValueRef::Null | ValueRef::Blob(_) => continue,
        };
        fields.0.insert(name.to_owned(), value);
    }
    Ok(fields)
}

fn copy_with_log(path: &Path) -> Result<tempfile::TempDir> {
    let dir = tempfile::tempdir().cannot("copy", path)?;
    for suffix in ["", "-wal"] {
        fs::copy(beside(path, suffix), beside(&dir.path().join("db"), suffix))
            .cannot("copy", path)?;
    }
    Ok(dir)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn unreadable(path: &Path, cause: &rusqlite::Error) -> Error {
    Error::invalid(format!("cannot read the database {}: {cause}", path.display()))
        .hint("close the program that uses it and try again, or import a backup of it")
}
