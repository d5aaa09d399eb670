//! The files of project-memory-mcp: each project's notes, issues and initiatives, and the work log.

use std::path::{Path, PathBuf};

use serde_json::Value;
use waymark_project_files::{
    AGENTS, INITIATIVES, ISSUE_LOG, InitiativeState, IssueLine, TextFile, markdown,
};
use waymark_protocol::{
    Error, Result, Timestamp, json,
    ops::notes::{Initiative, Note, WorkDay},
};

use super::{
    Source,
    entry::{Entry, Place},
    files,
    sink::Sink,
};

const NOT_PROJECTS: [&str; 4] = ["node_modules", "screenshots", "dist", "build"];

struct Project {
    dir: PathBuf,
    /// Empty for the root, whose notes are global.
    name: String,
    place: Place,
}

/// The path is the folder above the projects, one project, or one of its files.
pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let dir = if path.is_file() { path.parent().unwrap_or(path) } else { path };
    let mut children = files::children(dir);
    children.retain(|child| {
        let name = files::name(child);
        !name.starts_with('.') && !NOT_PROJECTS.contains(&&*name) && child.join(AGENTS).is_file()
    });
    let seems_a_project =
        children.is_empty() || dir.join(ISSUE_LOG).exists() || dir.join(".git").exists();
    let is_root = !seems_a_project || has_registry(&dir.join(AGENTS));
    let top = match is_root {
        true => Project { dir: dir.to_path_buf(), name: String::new(), place: Place::Global },
        false => Project::at(dir),
    };
    if path.is_file() {
        return top.read_file(path, sink);
    }
    top.read(sink)?;
    if !is_root {
        return Ok(());
    }
    children.iter().try_for_each(|child| Project::at(child).read(sink))?;
    for file in files::below(&dir.join(".worklog"), &["json"]) {
        let Some(day) = sink.read_text(&file) else { continue };
        sink.add_or_skip(work_day(&day).map(|entry| vec![entry]), || file.display().to_string())?;
    }
    Ok(())
}

impl Project {
    fn at(dir: &Path) -> Self {
        Self { dir: dir.to_path_buf(), name: files::name(dir), place: Place::of_folder(dir) }
    }

    fn read(&self, sink: &mut Sink<'_, '_>) -> Result<()> {
        let mut found =
            [AGENTS, ISSUE_LOG].map(|name| files::below(&self.dir.join(name), &[])).concat();
        found.extend(files::below(&self.dir.join(INITIATIVES), &["md"]));
        sink.expect_files(&found);
        found.iter().try_for_each(|file| self.read_file(file, sink))
    }

    fn read_file(&self, file: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
        let Some(page) = sink.read_text(file) else { return Ok(()) };
        if file.parent().is_some_and(|dir| dir.ends_with(INITIATIVES)) {
            sink.add(self.initiative(file, &page)?)
        } else if file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md")) {
            self.read_notes(file, &page, sink)
        } else {
            self.read_issues(file, &one_object_a_line(page), sink)
        }
    }

    /// A preference too is a memory: an agent wrote it, and nobody approved it.
    fn read_notes(&self, file: &Path, page: &TextFile, sink: &mut Sink<'_, '_>) -> Result<()> {
        let lines = page.lines();
        let is_continuation = |line: &&&str| {
            !line.trim().is_empty()
                && markdown::item(line).is_none()
                && markdown::heading(line).is_none()
        };
        for bullet in waymark_project_files::bullets(page) {
            // The server writes the further lines of a note without indenting them.
            let rest = lines[bullet.lines.end..]
                .iter()
                .take_while(is_continuation)
                .map(|line| line.trim());
            let text =
                [bullet.text.as_str()].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
            let entry = self.entry(
                &[bullet.section.name(), &text],
                &text,
                bullet.date.unwrap_or_else(|| files::modified(file)),
            );
            sink.add(entry.with_facet(&Note { section: bullet.section })?)?;
        }
        Ok(())
    }

    fn read_issues(&self, file: &Path, page: &TextFile, sink: &mut Sink<'_, '_>) -> Result<()> {
        let mut unread = page.lines();
        let at_line = |index: usize| format!("{}, line {}", file.display(), index + 1);
        for line in waymark_project_files::issue_lines(page) {
            line.lines.iter().for_each(|index| unread[*index] = "");
            sink.add_or_skip(
                self.issue(&line, files::modified(file)).map(|entry| vec![entry]),
                || at_line(line.lines[0]),
            )?;
        }
        for (index, _) in unread.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let fault = Error::invalid("it is not a JSON object with a `symptom`");
            sink.skip_unreadable(&fault, || at_line(index));
        }
        Ok(())
    }

    fn issue(&self, line: &IssueLine, modified: Timestamp) -> Result<Entry> {
        let at = if line.date.is_empty() { modified } else { line.date.parse()? };
        let resolved = line.issue.resolved_date.as_ref().and_then(|day| day.parse().ok());
        let mut entry =
            self.entry(&["issue", &line.id, &line.issue.symptom], &line.issue.text(), at);
        entry.record.meta.aliases.push(line.id.clone().into());
        entry.changed_at(resolved).labelled(&line.tags).with_facet(&line.issue)
    }

    fn initiative(&self, file: &Path, page: &TextFile) -> Result<Entry> {
        let slug = files::name(&file.with_extension(""));
        let state = InitiativeState::of(page);
        let entry = self.entry(
            &["initiative", &slug],
            &page.text(),
            state.started.unwrap_or_else(|| files::modified(file)),
        );
        entry.changed_at(state.updated).with_facet(&Initiative { slug })
    }

    fn entry(&self, key: &[&str], text: &str, at: Timestamp) -> Entry {
        Entry::new(Source::ProjectMemory, &[&[self.name.as_str()], key].concat(), text, at)
            .within(&self.place)
    }
}

/// Whether it has the table of projects that marks the root's file.
fn has_registry(agents: &Path) -> bool {
    let page = std::fs::read(agents)
        .ok()
        .and_then(|bytes| TextFile::parse(&bytes).ok())
        .unwrap_or_default();
    page.lines().iter().any(|line| {
        line.trim().strip_prefix('|').and_then(|row| row.split('|').next()).map(str::trim)
            == Some("Project")
    })
}

/// The issues of a log that was saved as one JSON array.
fn one_object_a_line(page: TextFile) -> TextFile {
    let Ok(issues) = json::parse::<Vec<Value>>(page.text().as_bytes()) else { return page };
    TextFile::from(&*issues.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
}

fn work_day(page: &TextFile) -> Result<Entry> {
    let day: WorkDay = json::parse(page.text().as_bytes())?;
    Entry::new(Source::ProjectMemory, &["work-day", &day.date], day.text(), day.date.parse()?)
        .with_facet(&day)
}
