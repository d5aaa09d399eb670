//! Gemini CLI's private memory of each project: a list, and the pages that it points at.

use std::{fs, path::Path};

use waymark_project_files::built_in::{self, INDEX};
use waymark_protocol::{Result, text};

use super::{
    Source,
    entry::{Entry, Place},
    files,
    sink::Sink,
};

/// The path may be `~/.gemini/tmp`, one project there, or its memory folder.
pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let path = if path.ends_with("memory") { path.parent().unwrap_or(path) } else { path };
    for project in [path.to_path_buf()].into_iter().chain(files::children(path)) {
        let dir = project.join("memory");
        let name = files::name(&project);
        let place = project_folder(&project).map_or_else(|| Place::named(&name), Place::of_folder);
        // Its subfolders hold skills, and proposals that nobody has accepted.
        let mut pages = files::children(&dir);
        pages.retain(|file| file.extension().is_some_and(|kind| kind == "md"));
        sink.expect_files(&pages);
        for file in &pages {
            let Some(page) = sink.read_text(file) else { continue };
            let entry = |key: &str, text: String| {
                let entry =
                    Entry::new(Source::GeminiCli, &[&name, key], text, files::modified(file));
                entry.labelled([Source::GeminiCli.importer()]).within(&place)
            };
            let entries = if file.ends_with(INDEX) {
                let notes = built_in::list(&dir, &page).into_iter();
                Ok(notes.map(|note| entry(&note.own_text, note.text)).collect())
            } else {
                built_in::page(&page.text()).map(|note| vec![entry(&files::name(file), note.text)])
            };
            sink.add_or_skip(entries, || file.display().to_string())?;
        }
    }
    Ok(())
}

/// The folder that a project in `~/.gemini/tmp` stands for.
pub(super) fn project_folder(project: &Path) -> Option<String> {
    let marker = fs::read(project.join(".project_root")).ok()?;
    Some(text::decode(&marker).trim().to_owned())
}
