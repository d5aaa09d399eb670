//! Exact look-ups: by id, by natural key, by content, by request and by import.

use std::{cell::RefCell, collections::BTreeSet};

use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;
use waymark_protocol::{Record, Result, tags};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{DocNumber, database::Sql};

#[derive(Debug, Clone, Copy)]
pub(in crate::store) enum Key<'a> {
    /// An id or an alias.
    Id(&'a str),
    /// A facet's name and its natural key.
    Natural(&'a str, &'a str),
    /// A [`fingerprint`].
    Content(u64),
    Request(&'a str),
    /// The digest of what a record said when it was imported.
    Imported(&'a str),
}

impl Key<'_> {
    fn hash(self) -> i64 {
        let of = |parts: &[&str]| xxh3_64(parts.join("\0").as_bytes());
        let hash = match self {
            Self::Id(id) => of(&["id", id]),
            Self::Natural(facet, key) => of(&["key", facet, key]),
            Self::Content(fingerprint) => fingerprint,
            Self::Request(request) => of(&["request", request]),
            Self::Imported(digest) => of(&["imported", digest]),
        };
        hash.cast_signed()
    }
}

/// Every doc that was ever saved under this key, in order.
pub(in crate::store) fn docs_with(connection: &Connection, key: Key<'_>) -> Result<Vec<DocNumber>> {
    let mut query =
        connection.prepare_cached("SELECT doc FROM keys WHERE hash = ?1 ORDER BY doc").sql()?;
    query.query_map([key.hash()], |row| row.get(0)).sql()?.collect::<Result<_, _>>().sql()
}

/// Where the writer puts keys.
pub(super) enum KeyStore {
    Table,
    /// A rebuild saves them at its end, in order. Hashes land all over the table, so saving them as
    /// they come would rewrite all of it for each segment.
    Gathered(RefCell<BTreeSet<(i64, DocNumber)>>),
}

impl KeyStore {
    pub(super) fn docs_with(
        &self,
        connection: &Connection,
        key: Key<'_>,
    ) -> Result<Vec<DocNumber>> {
        let Self::Gathered(keys) = self else { return docs_with(connection, key) };
        let hash = key.hash();
        Ok(keys.borrow().range((hash, 0)..=(hash, DocNumber::MAX)).map(|(_, doc)| *doc).collect())
    }

    pub(super) fn insert(
        &self,
        connection: &Connection,
        doc: DocNumber,
        record: &Record,
        fingerprint: u64,
        request: Option<&str>,
    ) -> Result<()> {
        let facet = record.meta.facet.as_ref();
        let keys = [
            Some(Key::Id(&record.id)),
            facet.and_then(|facet| Some(Key::Natural(&facet.name, facet.key.as_ref()?))),
            (record.activity.is_none() && record.deleted_at.is_none())
                .then_some(Key::Content(fingerprint)),
            request.map(Key::Request),
            record.meta.imported.as_ref().map(|mark| Key::Imported(&mark.digest)),
        ];
        let aliases = record.meta.aliases.iter().map(|alias| Key::Id(alias));
        let rows = keys.into_iter().flatten().chain(aliases).map(|key| (key.hash(), doc));
        match self {
            Self::Table => insert_rows(connection, rows)?,
            Self::Gathered(gathered) => gathered.borrow_mut().extend(rows),
        }
        Ok(())
    }

    /// Saves what was gathered. Later keys go straight to the table.
    pub(super) fn save(&mut self, connection: &Connection) -> Result<()> {
        match std::mem::replace(self, Self::Table) {
            Self::Table => Ok(()),
            Self::Gathered(gathered) => insert_rows(connection, gathered.into_inner()),
        }
    }
}

fn insert_rows(
    connection: &Connection,
    rows: impl IntoIterator<Item = (i64, DocNumber)>,
) -> Result<()> {
    let mut insert =
        connection.prepare_cached("INSERT OR IGNORE INTO keys VALUES (?1, ?2)").sql()?;
    rows.into_iter().try_for_each(|row| insert.execute(row).map(drop)).sql()
}

/// Equal for records of one kind and facet with the same tags and the same text, once Unicode forms,
/// case and spacing are folded. The project is not part of it: compare that separately.
pub(in crate::store) fn fingerprint(record: &Record) -> u64 {
    let folded = if record.text.is_ascii() {
        record.text.to_ascii_lowercase()
    } else {
        record.text.nfkc().collect::<String>().to_lowercase()
    };
    let mut own_tags: Vec<&str> = record.tags.iter().map(String::as_str).collect();
    own_tags.retain(|tag| !tags::is_reserved(tag) && !tags::names_project(tag));
    own_tags.sort_unstable();
    let facet = record.meta.facet.as_ref();
    let identity = [
        record.kind.name(),
        facet.map_or("", |facet| &facet.name),
        facet.and_then(|facet| facet.key.as_deref()).unwrap_or_default(),
    ];
    let mut hasher = Xxh3Default::new();
    for part in identity.into_iter().chain(own_tags).chain([""]).chain(folded.split_whitespace()) {
        hasher.update(part.as_bytes());
        hasher.update(&[0xFF]);
    }
    hasher.digest()
}
