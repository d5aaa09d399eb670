//! Codex Memory Server: its notes, and the facts, commands, interfaces, pins, progress, turns and
//! troubleshooting cases in its database.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use waymark_capture::{Role, Turn, Turns};
use waymark_project_files::{TextFile, markdown};
use waymark_protocol::{
    Error, Harness, Result, Timestamp,
    ops::{
        engineering::{ActionConfig, EngineeringNote, Fact, Interface, Pin, Progress},
        issues::{Case, Issue, IssueStatus},
    },
    record::FacetData,
};

use super::{
    Source,
    database::Database,
    entry::{Entry, Place},
    fields::Fields,
    files,
    sink::Sink,
};

const SOURCE: Source = Source::CodexMemoryServer;
const DATABASE: &str = "engineering_memory.sqlite";
const NOTES: &str = "extensions/ad_hoc/notes";
const DERIVED: &str = "Waymark works this out by itself";
/// Facts that the server writes about every project.
const OWN_FACTS: [&str; 3] = ["project.code", "project.root", "project.memory_slug"];

/// Each project's place, by slug.
struct Projects(HashMap<String, Place>);

pub(super) fn usual_places() -> Vec<PathBuf> {
    let mut places = files::configured("CODEX_MEMORY_ROOT");
    places.push(files::of_harness(Harness::Codex, "memories"));
    places
}

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let file = files::file_in(path, DATABASE);
    let root = file.parent().unwrap_or(path);
    let projects = if file.exists() {
        read_database(Database::open(&file, "projects")?, sink)?
    } else {
        Projects(HashMap::new())
    };
    for note_file in files::below(&root.join(NOTES), &["md"]) {
        let Some(page) = sink.read_text(&note_file) else { continue };
        let entries = note(&note_file, &page, !projects.0.is_empty(), sink);
        sink.add_or_skip(entries, || note_file.display().to_string())?;
    }
    for profile in files::children(&root.join("projects"))
        .iter()
        .map(|dir| dir.join("profile.md"))
        .filter(|file| file.exists())
    {
        let Some(page) = sink.read_text(&profile) else { continue };
        let slug = profile.parent().map(files::name).unwrap_or_default();
        if let Some(notes) = section(&page.lines(), "Stable Notes") {
            let facet =
                EngineeringNote { title: "Stable notes".into(), ..EngineeringNote::default() };
            let entry = Entry::new(
                SOURCE,
                &["profile", &slug],
                facet.text(&notes),
                files::modified(&profile),
            );
            sink.add(entry.within(&projects.place(&slug)).with_facet(&facet)?)?;
        }
    }
    Ok(())
}

fn read_database(mut database: Database, sink: &mut Sink<'_, '_>) -> Result<Projects> {
    let rows = database.table("projects")?;
    let places = rows
        .iter()
        .filter_map(|row| Some((row.text("slug")?, Place::of_folder(row.text("project_root")?))));
    let projects = Projects(places.collect());
    let tables = [
        "project_facts",
        "project_actions",
        "project_interfaces",
        "project_pin_map",
        "project_progress",
        "project_turns",
        "troubleshooting_cases",
    ];
    database.track_progress(&tables, sink)?;
    let database = &database;
    projects.read_keyed(database, "project_facts", Fact::text, sink)?;
    projects.read_keyed(database, "project_actions", ActionConfig::text, sink)?;
    projects.read_keyed(database, "project_interfaces", Interface::text, sink)?;
    projects.read_keyed(database, "project_pin_map", Pin::text, sink)?;
    database.import("project_progress", sink, |sink, row| {
        let progress: Progress = facet_of(row)?;
        if !progress.source_turn_path.is_empty() {
            sink.skip(DERIVED, || "progress that was drawn from a turn".into());
            return Ok(Vec::new());
        }
        let key = format!("{} {}", row.required("created_at")?, progress.summary);
        Ok(vec![projects.entry(row, &key, &progress, progress.text())?])
    })?;
    let mut turns = Turns::default();
    database.import("project_turns", sink, |sink, row| {
        let session = row.text("session_id").map_or_else(|| row.required("path"), Ok)?;
        let page = row.text("content").unwrap_or_default();
        let at = row.required_time("created_at")?;
        let answer = row.text("summary").unwrap_or_else(|| page.clone());
        let said =
            turn_summary(&page.lines().collect::<Vec<_>>(), answer, &session, at, &mut turns, sink);
        let place = projects.place(&row.required("project_slug")?);
        said.into_iter().for_each(|entry| sink.hold(&session, entry.within(&place)));
        Ok(Vec::new())
    })?;
    sink.add_held()?;
    database.import("troubleshooting_cases", sink, |_, row| Ok(vec![case(row)?]))?;
    (0..database.count(&["project_resources"])?)
        .for_each(|_| sink.skip(DERIVED, || "a project's resource".into()));
    Ok(projects)
}

impl Projects {
    /// A slug is the folder's name and a hash.
    fn place(&self, slug: &str) -> Place {
        let named = || Place::named(slug.rsplit_once('-').map_or(slug, |(name, _)| name));
        self.0.get(slug).cloned().unwrap_or_else(named)
    }

    fn entry<F: FacetData>(
        &self,
        row: &Fields,
        key: &str,
        facet: &F,
        text: String,
    ) -> Result<Entry> {
        let slug = row.required("project_slug")?;
        let entry =
            Entry::new(SOURCE, &[F::NAME, &slug, key], text, row.required_time("created_at")?);
        entry.changed_at(row.time("updated_at")?).within(&self.place(&slug)).with_facet(facet)
    }

    /// The server keeps both rows of a signal that moved to another pin. Here the older is history.
    fn read_keyed<F: FacetData>(
        &self,
        database: &Database,
        table: &str,
        text: fn(&F) -> String,
        sink: &mut Sink<'_, '_>,
    ) -> Result<()> {
        let mut versions = BTreeMap::<String, Vec<Entry>>::new();
        database.import(table, sink, |sink, row| {
            let name = [row.text("category"), row.text("fact_key")]
                .map(Option::unwrap_or_default)
                .join(".");
            if OWN_FACTS.iter().any(|own| name.ends_with(own)) {
                sink.skip(DERIVED, || format!("the fact {name}"));
            } else {
                let facet: F = facet_of(row)?;
                let entry =
                    self.entry(row, &facet.key().unwrap_or_default(), &facet, text(&facet))?;
                versions.entry(entry.record.id.to_string()).or_default().push(entry);
            }
            Ok(Vec::new())
        })?;
        for mut earlier in versions.into_values() {
            earlier.sort_by_key(|entry| entry.record.updated_at);
            let Some(mut latest) = earlier.pop() else { continue };
            latest.record.history = earlier.iter().map(|entry| entry.record.as_history()).collect();
            sink.add(latest)?;
        }
        Ok(())
    }
}

/// A facet's fields are named as the columns are, less the `_json` of those that hold JSON.
fn facet_of<F: FacetData>(row: &Fields) -> Result<F> {
    let mut fields = row.0.clone();
    for column in row.0.keys() {
        fields.extend(column.strip_suffix("_json").map(str::to_owned).zip(row.decoded(column)));
    }
    F::deserialize(&fields).map_err(|cause| Error::invalid(cause.to_string()))
}

fn case(row: &Fields) -> Result<Entry> {
    let title = row.text("title").unwrap_or_default();
    let issue = Issue {
        status: IssueStatus::Resolved,
        symptom: row.text("symptom").map_or_else(|| row.required("title"), Ok)?,
        cause: row.text("cause"),
        fix: row.text("reminder"),
        case: Some(Case {
            keywords: row.list("keywords_json"),
            title,
            applies_to: row.text("applies_to").unwrap_or_default(),
            checks: row.list("checks_json"),
        }),
        ..Issue::default()
    };
    let id = row.required("case_id")?;
    let mut entry =
        Entry::new(SOURCE, &["case", &id], issue.text(), row.required_time("created_at")?);
    entry.record.meta.aliases.push(id.into());
    entry.changed_at(row.time("updated_at")?).with_facet(&issue)
}

/// A note is a title, a few `- name: value` lines and the body.
fn note(
    file: &Path,
    page: &TextFile,
    has_database: bool,
    sink: &mut Sink<'_, '_>,
) -> Result<Vec<Entry>> {
    let name = files::name(file);
    let lines = page.lines();
    let mut title = None;
    let mut about = HashMap::new();
    let mut body = &lines[..];
    while let [line, rest @ ..] = body {
        let field = markdown::item(line).and_then(|item| item.split_once(':'));
        match (markdown::heading(line), field) {
            (Some((1, heading)), _) if title.is_none() => title = Some(heading),
            (_, Some((key @ ("created_at" | "source" | "tags"), value))) => {
                about.insert(key, value.trim());
            }
            _ if line.trim().is_empty() => {}
            _ => break,
        }
        body = rest;
    }
    let at = about.get("created_at").map_or(Ok(files::modified(file)), |time| time.parse())?;
    let labels: Vec<&str> =
        about.get("tags").into_iter().flat_map(|tags| tags.split(',')).map(str::trim).collect();
    if has_database && labels.contains(&"project_engineering") {
        sink.skip("it repeats a turn in the database", || file.display().to_string());
        return Ok(Vec::new());
    }
    if labels.contains(&"codex-turn-summary") {
        let session =
            body.iter().find_map(|line| markdown::item(line)?.strip_prefix("session_id:"));
        let session = session.map(|id| id.trim_matches([' ', '`'])).filter(|id| !id.is_empty());
        return Ok(turn_summary(
            body,
            body.join("\n"),
            session.unwrap_or(&name),
            at,
            &mut Turns::default(),
            sink,
        ));
    }
    let facet = EngineeringNote {
        title: title.unwrap_or(&name).to_owned(),
        path: format!("{NOTES}/{name}"),
    };
    Ok(vec![
        Entry::new(SOURCE, &["note", &name], facet.text(&body.join("\n")), at)
            .labelled(labels)
            .with_facet(&facet)?,
    ])
}

/// The prompt and the answer that the server's hook saved, as the turns that our own would have.
fn turn_summary(
    page: &[&str],
    answer: String,
    session: &str,
    at: Timestamp,
    turns: &mut Turns,
    sink: &mut Sink<'_, '_>,
) -> Vec<Entry> {
    let said = [
        (Role::User, section(page, "User Intent")),
        (Role::Assistant, section(page, "Assistant Summary").or(Some(answer))),
    ];
    let turn = |(role, text): (Role, Option<String>)| {
        sink.turn(turns, Turn { harness: Harness::Codex.name(), session, role, text: &text?, at })
    };
    said.into_iter().filter_map(turn).collect()
}

fn section(lines: &[&str], title: &str) -> Option<String> {
    let body = lines[markdown::sections(lines, title).into_iter().next()?].join("\n");
    Some(body.trim().to_owned()).filter(|body| !body.is_empty())
}
