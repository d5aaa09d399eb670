//! `waymark show`: one record in full.

use console::style;
use waymark_protocol::{ErrorCode, RecordId, RecordView, Result, ops::daily::ReadSession, tags};

use super::{days, ids, label, sessions};
use crate::{context::Context, output};

/// Show one record with its history, or one session
#[derive(Debug, clap::Args)]
pub(crate) struct Show {
    /// Its id, or four or more of the id's first characters
    id: String,
}

impl Show {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match ids::resolve(context, &self.id) {
            Ok(resolved) => context.print(&ids::record(context, &resolved)?, describe),
            Err(unknown) if unknown.code == ErrorCode::NotFound => {
                match context.call(&ReadSession { id: self.id }) {
                    Err(error) if error.code == ErrorCode::NotFound => Err(unknown),
                    session => context.print(&session?, sessions::describe_whole),
                }
            }
            Err(error) => Err(error),
        }
    }
}

fn describe(record: &RecordView) -> String {
    let short = |id: &RecordId| ids::short(id);
    let origin = record.origin.as_ref();
    let cited = record.checks.citations.iter();
    let citations: Vec<_> =
        cited.map(|cited| format!("{} ({})", cited.file, cited.state.name())).collect();
    let session = origin.and_then(|origin| origin.session.as_deref());
    let session = tags::value(&record.tags, tags::SESSION).or(session);
    let time = days::day_and_hour;
    let rows = [
        ("id", Some(output::pasteable(&record.id))),
        ("is", Some(label::about(record))),
        ("disputed", record.checks.disputed.clone()),
        ("cites", Some(citations.join(", "))),
        ("tags", Some(label::chosen_tags(record).join(", "))),
        ("session", session.map(output::pasteable)),
        ("branch", origin.and_then(|origin| origin.branch.clone())),
        ("created", Some(time(record.created_at))),
        ("expires", record.expires_at.map(time)),
        ("ended", record.deleted_at.map(time)),
        ("replaces", record.supersedes.as_ref().map(short)),
        ("replaced by", record.superseded_by.as_ref().map(short)),
        ("evidence", Some(record.evidence_ids.iter().map(short).collect::<Vec<_>>().join(", "))),
    ];
    let rows: Vec<_> = (rows.into_iter().filter_map(|(name, value)| Some((name, value?))))
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name, output::line(&value)))
        .collect();
    let mut parts = vec![output::plain(&record.text), output::table(&rows)];
    parts.extend(record.history.iter().rev().map(|entry| {
        let heading = style(format!("Earlier, from {}:", time(entry.updated_at))).dim();
        format!("{heading}\n{}", output::indented(&output::plain(&entry.text)))
    }));
    parts.join("\n\n")
}
