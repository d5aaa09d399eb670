//! claude-mem's database: its observations, session summaries and prompts.

use std::{collections::HashMap, path::Path};

use waymark_capture::{Role, Turn, Turns};
use waymark_protocol::{Harness, Result, Timestamp};

use super::{
    Source,
    database::Database,
    entry::{Entry, Place, paragraphs},
    fields::Fields,
    files,
    sink::Sink,
};

pub(super) const TABLES: [&str; 3] = ["observations", "session_summaries", "user_prompts"];

/// The rows of `sdk_sessions`, under each of their ids.
struct Sessions {
    by_memory_id: HashMap<String, Fields>,
    by_content_id: HashMap<String, Fields>,
}

pub(super) fn open(path: &Path) -> Result<Database> {
    Database::open(&files::file_in(path, "claude-mem.db"), "observations")
}

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let mut database = open(path)?;
    database.track_progress(&TABLES, sink)?;
    let rows = database.table("sdk_sessions")?;
    let by = |id: fn(&Fields) -> Option<String>| {
        rows.iter().filter_map(|row| Some((id(row)?, row.clone()))).collect()
    };
    let sessions = Sessions { by_memory_id: by(memory_id), by_content_id: by(content_id) };
    database.import("observations", sink, |_, row| {
        let labels = row.text("type").into_iter().chain(row.list("concepts"));
        Ok(vec![sessions.entry("observation", row, observation(row))?.labelled(labels)])
    })?;
    database.import("session_summaries", sink, |_, row| {
        Ok(vec![sessions.entry("summary", row, summary(row))?.labelled(["session-summary"])])
    })?;
    let mut turns = Turns::default();
    database.import("user_prompts", sink, |sink, row| {
        let session = content_id(row).map_or_else(|| row.required("session_db_id"), Ok)?;
        let about = sessions.by_content_id.get(&session);
        let harness = about
            .and_then(|about| Harness::named(&about.text("platform_source")?))
            .unwrap_or(Harness::ClaudeCode);
        let text = row.text("prompt_text").unwrap_or_default();
        let turn = Turn {
            harness: harness.name(),
            session: &session,
            role: Role::User,
            text: &text,
            at: time(row)?,
        };
        if let Some(entry) = sink.turn(&mut turns, turn) {
            sink.hold(&session, entry.within(&about.map_or(Place::Global, place)));
        }
        Ok(Vec::new())
    })?;
    sink.add_held()
}

impl Sessions {
    fn entry(&self, kind: &str, row: &Fields, text: String) -> Result<Entry> {
        let at = time(row)?;
        let session = memory_id(row).and_then(|id| content_id(self.by_memory_id.get(&id)?));
        // With the time, because two machines' databases count their rows alike.
        let entry =
            Entry::new(Source::ClaudeMem, &[kind, &row.required("id")?, &at.to_string()], text, at);
        Ok(entry.within(&place(row)).said_in(session, None))
    }
}

fn observation(row: &Fields) -> String {
    let facts: Vec<String> = row.list("facts").iter().map(|fact| format!("- {fact}")).collect();
    let text = row.text("text").filter(|text| Some(text) != row.text("narrative").as_ref());
    let parts = [
        row.text("title"),
        row.text("subtitle"),
        row.text("narrative"),
        text,
        Some(facts.join("\n")),
    ];
    paragraphs(parts.into_iter().chain(file_lists(row, "files_modified")))
}

fn summary(row: &Fields) -> String {
    let columns = [
        ("Request", "request"),
        ("Investigated", "investigated"),
        ("Learned", "learned"),
        ("Completed", "completed"),
        ("Next steps", "next_steps"),
        ("Notes", "notes"),
    ];
    let parts = columns.map(|(label, column)| Some(format!("{label}: {}", row.text(column)?)));
    paragraphs(parts.into_iter().chain(file_lists(row, "files_edited")))
}

fn file_lists(row: &Fields, changed: &str) -> [Option<String>; 2] {
    [("Files changed", changed), ("Files read", "files_read")].map(|(label, column)| {
        let files = row.list(column);
        (!files.is_empty()).then(|| format!("{label}: {}", files.join(", ")))
    })
}

/// A worktree is named `parent/worktree`, and is its parent's project.
fn place(row: &Fields) -> Place {
    match row.text("merged_into_project").or_else(|| row.text("project")) {
        Some(folder) if Path::new(&folder).is_absolute() => Place::of_folder(folder),
        name => Place::named(name.unwrap_or_default().split('/').next().unwrap_or_default()),
    }
}

fn time(row: &Fields) -> Result<Timestamp> {
    row.required_time("created_at_epoch").or_else(|_| row.required_time("created_at"))
}

fn memory_id(row: &Fields) -> Option<String> {
    row.text("memory_session_id").or_else(|| row.text("sdk_session_id"))
}

fn content_id(row: &Fields) -> Option<String> {
    row.text("content_session_id").or_else(|| row.text("claude_session_id"))
}
