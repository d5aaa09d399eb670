//! Finding one record, and checking that it may be changed.

use waymark_engine::store::{Filter, Namespace, Snapshot};
use waymark_protocol::{Error, Record, Result, Standing, record::Wording, text};

use crate::{
    call::Call,
    citations::{self, Cited},
    gate::Changes,
    history, project_files,
};

/// Marks `old` as replaced by the record with the id `successor`.
pub(crate) fn retire(
    changes: &mut Changes<'_, '_>,
    mut old: Record,
    successor: &str,
) -> Result<Record> {
    old.deleted_at = Some(changes.now());
    old.superseded_by = Some(successor.into());
    changes.put(old)
}

/// The record with this id, even if it is deleted, unless it was purged.
pub(crate) fn existing(snapshot: &Snapshot<'_>, id: &str) -> Result<Record> {
    snapshot.get(id.trim())?.filter(|record| !record.meta.purged).ok_or_else(|| unknown(id))
}

/// The log's record with this id or alias, and its history.
pub(crate) fn with_history(
    snapshot: &Snapshot<'_>,
    id: &str,
    filter: &Filter,
) -> Result<Option<Record>> {
    snapshot.locate(id, filter)?.map(|(doc, _)| snapshot.with_history(doc)).transpose()
}

/// The record with this id and its history, or else the entry of a project file, or a commit.
pub(crate) fn whole(call: &Call, id: &str, filter: &Filter) -> Result<Record> {
    let logged = call.read(|snapshot| with_history(snapshot, id.trim(), filter))?;
    let elsewhere =
        || project_files::entry(call, id)?.or_else(|| commit(call, id)).ok_or_else(|| unknown(id));
    logged.map_or_else(elsewhere, Ok)
}

/// The commit of the caller's checkout whose name begins so.
pub(crate) fn commit(call: &Call, id: &str) -> Option<Record> {
    let id = Some(id.trim()).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    let commits = history::commits(call)?;
    commits.named(id).map(|place| commits.record(place))
}

pub(crate) fn unknown(id: &str) -> Error {
    Error::not_found(format!("no memory has the id {}", text::preview(id, 80)))
        .hint("search for its words to find its id")
}

/// Refuses a deleted record, and names its successor if it has one.
pub(crate) fn check_not_deleted(record: &Record) -> Result<()> {
    match record.successor() {
        _ if record.deleted_at.is_none() => Ok(()),
        Some(successor) => Err(Error::conflict(format!("{} was superseded", record.id))
            .hint(format!("use its successor, {successor}"))),
        None => Err(Error::conflict(format!("{} was deleted", record.id))
            .hint(format!("save it anew, or run `waymark restore {}`", record.id))),
    }
}

/// The record with this id, unless it is deleted, rejected or not a memory.
pub(crate) fn editable(snapshot: &Snapshot<'_>, id: &str) -> Result<Record> {
    let record = existing(snapshot, id)?;
    check_editable(&record)?;
    Ok(record)
}

pub(super) fn check_editable(record: &Record) -> Result<()> {
    check_not_deleted(record)?;
    match record.standing() {
        Standing::Rejected => Err(Error::conflict("that rule was rejected")
            .hint("propose a new one with create_conclusion")),
        Standing::Activity | Standing::Unlisted => {
            let what = record.facet_name().unwrap_or("record of activity");
            let hint = match record.behaviour().wording {
                Wording::FromFields { tool } => format!("change it with {tool}"),
                Wording::Free => "it cannot be edited, but delete_memory removes it".into(),
            };
            Err(Error::conflict(format!("{} is a {what}, not a memory", record.id)).hint(hint))
        }
        _ => Ok(()),
    }
}

/// Refuses new words for a record whose text is made from its fields, which would then disagree.
pub(crate) fn check_rewordable(record: &Record) -> Result<()> {
    match record.behaviour().wording {
        Wording::Free => Ok(()),
        Wording::FromFields { tool } => Err(Error::conflict(format!(
            "the text of {} is made from its fields",
            text::preview(&record.id, 80)
        ))
        .hint(format!("change it with {tool}, or replace it with supersede_memory"))),
    }
}

/// The citations of the record with this id, taken anew. Call it before the write that saves them.
pub(crate) fn retake_citations(
    call: &Call,
    id: &str,
    files: Option<&[String]>,
    text: Option<&str>,
) -> Result<Cited> {
    let record = call.read(|snapshot| existing(snapshot, id))?;
    Ok(citations::retake(call, &record, files, text.unwrap_or(&record.text)))
}

/// The record's namespace, in its project and among the global records.
pub(crate) fn around(snapshot: &Snapshot<'_>, record: &Record) -> Result<Filter> {
    Ok(Filter {
        place: snapshot.place_of(record)?.or_global(),
        namespace: Namespace::Exactly(record.namespace().map(str::to_owned)),
        ..Filter::default()
    })
}
