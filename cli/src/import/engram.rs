//! Engram's database: its memories, checkpoints and reports of checks.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use waymark_protocol::{
    Error, Result, Timestamp,
    ops::checkpoints::{Checkpoint, Evidence, Report},
};

use super::{
    Source,
    database::Database,
    entry::{Entry, Place},
    fields::Fields,
    files,
    sink::Sink,
};

pub(super) const TABLES: [&str; 2] = ["memories", "session_handoffs"];

#[derive(Default)]
struct Known {
    /// The folders that some row names as its project.
    projects: BTreeSet<PathBuf>,
    /// When each memory's status last changed.
    status_changed: HashMap<String, Timestamp>,
}

pub(super) fn open(path: &Path) -> Result<Database> {
    Database::open(&files::file_in(path, "memory.db"), "memories")
}

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let mut database = open(path)?;
    database.track_progress(&TABLES, sink)?;
    let mut known = Known::default();
    for table in TABLES {
        database.each_row(table, |row| {
            known.projects.extend(owners(&row.object("metadata").unwrap_or_default()));
            Ok(())
        })?;
    }
    for change in database.table("status_history")? {
        known
            .status_changed
            .extend(change.text("memory_id").zip(change.required_time("changed_at").ok()));
    }
    database.import("memories", sink, |sink, row| {
        let about = row.object("metadata")?;
        if owners(&about).len() > 1 {
            sink.skip("it names two different projects", || {
                format!("memory {}", row.text("id").unwrap_or_default())
            });
            return Ok(Vec::new());
        }
        let is_evidence = row.text("source_type").as_deref() == Some("check:evidence");
        let mut entry =
            if is_evidence { evidence(row, &about)? } else { known.memory(row, &about)? };
        if row.is_set("forgotten")
            || about.is_set("invalidated")
            || row.text("status").is_some_and(|status| status != "active")
        {
            entry = entry.changed_at(known.status_changed.get(&row.required("id")?).copied());
            entry.record.deleted_at = Some(entry.record.updated_at);
        }
        Ok(vec![entry])
    })?;
    database.import("session_handoffs", sink, |_, row| Ok(vec![checkpoint(row)?]))
}

impl Known {
    fn memory(&self, row: &Fields, about: &Fields) -> Result<Entry> {
        let id = row.required("id")?;
        let file = row.text("source_file");
        let folder =
            owners(about).pop_first().or_else(|| self.project_holding(file.as_ref()?.as_ref()));
        let label = |name: &str, column: &str| Some(format!("{name}:{}", row.text(column)?));
        let mut entry = Entry::new(
            Source::Engram,
            &[&id],
            row.required("content")?,
            row.required_time("created_at")?,
        )
        .labelled(
            [label("layer", "layer"), label("memory-type", "memory_type")].into_iter().flatten(),
        )
        .within(&folder.map_or(Place::Global, Place::of_folder));
        entry.record.meta.aliases.push(id.into());
        entry.record.unknown.extend(file.map(|file| ("sourceFile".into(), file.into())));
        Ok(entry)
    }

    fn project_holding(&self, file: &Path) -> Option<PathBuf> {
        let named = file.ancestors().find(|dir| self.projects.contains(*dir));
        named.or(file.parent()).filter(|dir| dir.has_root()).map(Path::to_path_buf)
    }
}

fn owners(about: &Fields) -> BTreeSet<PathBuf> {
    ["project_path", "project_root"]
        .into_iter()
        .filter_map(|name| about.text(name))
        .map(PathBuf::from)
        .collect()
}

/// It keeps its id, which callers compute for themselves.
fn evidence(row: &Fields, about: &Fields) -> Result<Entry> {
    let payload = about.object("payload")?;
    let report = Report::deserialize(&payload.0)
        .map_err(|cause| Error::invalid(format!("its payload: {cause}")))?;
    let evidence = Evidence { report, ..Evidence::default() };
    let mut entry =
        Entry::new(Source::Engram, &[], evidence.text(), row.required_time("created_at")?);
    entry.record.id = row.required("id")?.into();
    entry.within(&Place::of_folder(payload.required("project_id")?)).with_facet(&evidence)
}

fn checkpoint(row: &Fields) -> Result<Entry> {
    let key = row.required("session_id")?;
    let about = row.object("metadata")?;
    let checkpoint = Checkpoint {
        branch: None,
        task: about.text("task").unwrap_or_else(|| key.clone()),
        summary: row.required("summary")?,
        decisions: about.list("decisions"),
        next_steps: about.list("next_steps"),
        blockers: about.list("blockers"),
        saved_by: Some(Source::Engram.to_string()),
    };
    let entry = Entry::new(
        Source::Engram,
        &["handoff", &key],
        checkpoint.text(),
        row.required_time("created_at")?,
    );
    let place = owners(&about).pop_first().map_or(Place::Global, Place::of_folder);
    entry.changed_at(row.time("updated_at")?).within(&place).with_facet(&checkpoint)
}
