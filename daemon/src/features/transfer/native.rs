//! Keeps an import of another program's memory from undoing what was corrected or forgotten here.
//!
//! Such a source knows nothing of revisions, and its times may be those of files. So each record is
//! marked with a digest of what it said when it came in, which tells which side has changed since.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{Record, Result, Standing, Timestamp, ids, json, record::ImportMark, tags};

use crate::call::Call;

/// Its records are in this store's format, with lasting ids and a time for each change.
const PATHMARK: &str = "pathmark";
const CORRECTED: &str = "corrected in this store, which keeps its own text";

/// Marks the record, and gives the reason if it must stay out.
pub(super) fn objection(
    call: &Call,
    snapshot: &Snapshot<'_>,
    importer: &str,
    record: &mut Record,
) -> Result<Option<&'static str>> {
    let said = digest(record)?;
    if !record.meta.purged {
        record.meta.imported = Some(ImportMark { by: importer.to_owned(), digest: said.clone() });
    }
    let Some(known) = snapshot.get(&record.id)? else {
        return if importer == PATHMARK { Ok(None) } else { renamed(snapshot, record, &said) };
    };
    if known.meta.purged || record.meta.purged || known.id != record.id {
        return Ok(None);
    }
    let is_same = digest(&known)? == said;
    if !is_same && is_changed_here(&known)? {
        let is_old_news = known.meta.imported.as_ref().is_some_and(|mark| mark.digest == said);
        return Ok(Some(match known.deleted_at {
            Some(_) => "deleted here",
            None if is_old_news => "already here",
            None => CORRECTED,
        }));
    }
    if importer == PATHMARK {
        return Ok(None);
    }
    // What was said in a session does not change, and a hook may have captured it.
    if known.standing() == Standing::Captured || is_same {
        return Ok(Some(if known.deleted_at.is_some() { "deleted here" } else { "already here" }));
    }
    follow(call, record, known);
    Ok(None)
}

/// A note whose file was renamed or moved comes with a new id and the old content.
fn renamed(snapshot: &Snapshot<'_>, record: &Record, said: &str) -> Result<Option<&'static str>> {
    let beside = Filter { place: snapshot.place_of(record)?, ..Filter::everything() };
    for earlier in snapshot.imported_as(said, &beside)? {
        if earlier.namespace() == record.namespace() && is_changed_here(&earlier)? {
            return Ok(Some(if earlier.deleted_at.is_some() { "deleted here" } else { CORRECTED }));
        }
    }
    Ok(None)
}

fn is_changed_here(known: &Record) -> Result<bool> {
    if let Some(mark) = &known.meta.imported {
        return Ok(mark.digest != digest(known)?);
    }
    // Without a mark, only an edit here both gives a record a revision and parts its two times.
    let is_edited = known.meta.revision.is_some() && known.updated_at != known.created_at;
    Ok(is_edited || known.deleted_at.is_some())
}

/// Makes `record` the next state of `known`, in the same project and namespace.
fn follow(call: &Call, record: &mut Record, known: Record) {
    record.meta.revision = Some(call.daemon.store.revision_after(&known));
    let changed_at = known.updated_at.max(known.deleted_at.unwrap_or_default());
    if record.updated_at <= changed_at {
        record.updated_at = call.now().max(Timestamp::from_millis(changed_at.millis() + 1));
    }
    record.tags.retain(|tag| !tags::is_placement(tag));
    record.tags.extend(known.tags.into_iter().filter(|tag| tags::is_placement(tag)));
    record.meta.project = known.meta.project;
}

/// What the record says and whether it stands, apart from when it was said and where it is filed.
fn digest(record: &Record) -> Result<String> {
    let mut labels: Vec<&String> = record.tags.iter().collect();
    labels.retain(|tag| !tags::is_reserved(tag) && !tags::is_placement(tag));
    labels.sort_unstable();
    let life = (record.deleted_at.is_some(), record.expires_at, &record.superseded_by);
    let rest = json::to_string(&(record.kind, labels, &record.meta.facet, life))?;
    Ok(ids::derived_id([&record.text, &rest]))
}
