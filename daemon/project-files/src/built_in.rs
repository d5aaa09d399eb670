//! The notes that harnesses keep in their own memory folders.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use waymark_protocol::{Result, Timestamp};

use crate::{
    TextFile,
    outline::{self, Block},
};

/// Claude Code's list of its other notes, and Codex's one file of them all.
pub const INDEX: &str = "MEMORY.md";

static NOTE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\]\(<?([^)>]+\.md)>?\)|\[\[([^\]]+)\]\]").expect("the pattern is constant")
});

#[derive(Debug, Clone, Default)]
pub struct Note {
    /// What it says without the heading above it, which tells it from the others of its file.
    pub own_text: String,
    pub text: String,
    pub at: Option<Timestamp>,
    /// The folder that it is about, if its file says.
    pub folder: Option<String>,
    /// Other folders that it may be about as well.
    pub other_folders: Vec<String>,
    /// The harness's word for its kind.
    pub kind: Option<String>,
}

/// A file that is one note, perhaps with front matter.
pub fn page(page: &str) -> Result<Note> {
    let (note, at) = read_page(page);
    Ok(Note { at: at?, ..note })
}

/// Like [`page`], but a date that cannot be understood is left out instead of being an error.
pub fn page_with_any_date(page: &str) -> Note {
    let (note, at) = read_page(page);
    Note { at: at.unwrap_or_default(), ..note }
}

fn read_page(page: &str) -> (Note, Result<Option<Timestamp>>) {
    let (mut about, body) = outline::front_matter(page);
    let description = about.remove("description").filter(|description| !body.contains(description));
    let parts = [description.as_deref().unwrap_or_default(), body.trim()];
    let text =
        parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n");
    let at = about.get("modified").map(|time| time.parse()).transpose();
    (Note { text, kind: about.remove("type"), ..Note::default() }, at)
}

/// What a list in `dir` says besides pointing at the notes there.
pub fn list(dir: &Path, page: &TextFile) -> Vec<Note> {
    let points_at_a_note = |text: &str| {
        NOTE_LINK.captures_iter(text).any(|link| match (link.get(1), link.get(2)) {
            (Some(file), _) => dir.join(file.as_str()).is_file(),
            (_, name) => {
                name.is_some_and(|name| dir.join(format!("{}.md", name.as_str())).is_file())
            }
        })
    };
    let page = page.text();
    let lines: Vec<&str> = outline::front_matter(&page).1.lines().collect();
    let notes = outline::blocks(&lines)
        .into_iter()
        .filter(|block| !(block.is_item && points_at_a_note(&block.text)));
    notes
        .map(|block| {
            let topic = block.headings[1..].iter().rfind(|heading| !heading.is_empty());
            let text = topic.map_or(block.text.clone(), |topic| format!("{topic}: {}", block.text));
            Note { own_text: block.text, text, ..Note::default() }
        })
        .collect()
}

/// The bullets of Codex's task groups.
pub fn handbook(page: &TextFile) -> Vec<Note> {
    let blocks = outline::blocks(&page.lines());
    blocks.chunk_by(|one, next| one.headings[0] == next.headings[0]).flat_map(knowledge).collect()
}

/// Claude Code's name for a project's folder: one dash for each UTF-16 unit that is not an ASCII letter
/// or digit.
pub fn slug(path: &str) -> String {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    path.encode_utf16().map(|unit| plain(unit).map_or('-', char::from)).collect()
}

/// The bullets of one task group, less those that only list its sessions and keywords.
fn knowledge(group: &[Block]) -> Vec<Note> {
    let lines = || group.iter().flat_map(|block| block.text.lines());
    let at = lines()
        .flat_map(|line| values_of(line, "updated_at="))
        .filter_map(|time| time.split(',').next()?.parse().ok())
        .max();
    let is_knowledge = |block: &&Block| {
        block.is_item
            && task_of(block).is_none()
            && !["scope:", "applies_to:"].iter().any(|key| block.text.starts_with(key))
    };
    let of_group = folders_of(group.iter());
    let has_one_folder = innermost(of_group.clone()).len() <= 1;
    let note = |block: &Block| {
        let text = without_task_references(&block.text);
        let of_task = |task| folders_of(group.iter().filter(|other| task_of(other) == Some(task)));
        let of_tasks: Vec<_> =
            block.text.split("[Task ").skip(1).filter_map(number).map(of_task).collect();
        let is_placed = !of_tasks.is_empty() && of_tasks.iter().all(|folders| !folders.is_empty());
        let folders = innermost(if is_placed { of_tasks.concat() } else { of_group.clone() });
        // The title of a group of several folders may speak of any of them.
        let title = if has_one_folder { block.headings[0].as_str() } else { "" };
        let topic = title.strip_prefix("Task Group:").map(str::trim);
        let shown = topic.map_or(text.to_owned(), |topic| format!("{text}\n(from: {topic})"));
        let section = block.headings[1].split_whitespace().take(2).collect::<Vec<_>>().join("-");
        Note {
            own_text: text.to_owned(),
            text: shown,
            at,
            folder: folders.first().cloned(),
            other_folders: folders.into_iter().skip(1).collect(),
            kind: Some(section.trim_end_matches("-and").to_owned()),
        }
    };
    group.iter().filter(is_knowledge).map(note).collect()
}

/// The number of the task whose section the block is in.
fn task_of(block: &Block) -> Option<u32> {
    number(block.headings[1].strip_prefix("Task ")?)
}

fn number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn folders_of<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<&'a str> {
    let lines = blocks.flat_map(|block| block.text.lines());
    lines.flat_map(|line| values_of(line, "cwd=")).flat_map(folders_in).collect()
}

/// Each folder once, and none that has another in it. Whatever excludes it excludes the inner one too.
fn innermost(mut folders: Vec<&str>) -> Vec<String> {
    folders.sort_by_key(|folder| Path::new(*folder));
    let holds_next = |at: usize| {
        folders.get(at + 1).is_some_and(|next| Path::new(next).starts_with(folders[at]))
    };
    (0..folders.len()).filter(|at| !holds_next(*at)).map(|at| folders[at].to_owned()).collect()
}

/// A value ends at `;`, at the next `, key=`, or at a bracket that it did not open. A folder's name
/// may hold commas and brackets.
fn values_of<'a>(line: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    line.split(key).skip(1).map(|rest| {
        let mut open_brackets = 0;
        let end = rest.char_indices().find(|&(at, mark)| {
            open_brackets += i32::from(mark == '(') - i32::from(mark == ')');
            let next_word = || rest[at + 1..].split_whitespace().next().unwrap_or("=");
            open_brackets < 0 || mark == ';' || (mark == ',' && next_word().contains('='))
        });
        rest[..end.map_or(rest.len(), |(at, _)| at)].trim()
    })
}

/// The folders in a value that may be prose, such as "`/code/ledger` and its worktrees".
fn folders_in(value: &str) -> Vec<&str> {
    let is_path = |word: &&str| {
        word.starts_with('/') || word.get(1..3).is_some_and(|mark| [":\\", ":/"].contains(&mark))
    };
    let whole = Some(value.trim_matches(['`', '"']))
        .filter(|whole| is_path(whole) && Path::new(whole).is_dir());
    let quoted: Vec<_> = value.split('`').skip(1).step_by(2).filter(is_path).collect();
    let words = value.split_whitespace().map(|word| word.trim_matches(['"', ',']));
    match whole {
        Some(whole) => vec![whole],
        None if quoted.is_empty() => words.filter(is_path).collect(),
        None => quoted,
    }
}

/// `[Task 2]` means nothing outside the file, and changes when Codex renumbers its tasks.
fn without_task_references(mut text: &str) -> &str {
    while let Some((before, reference)) = text.trim_end().rsplit_once("[Task ")
        && reference.strip_suffix(']').is_some_and(|number| number.parse::<u32>().is_ok())
    {
        text = before;
    }
    text.trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bullet_is_about_the_folders_of_its_own_tasks() {
        let page = TextFile::from(
            "# Task Group: deploys\napplies_to: cwd=several\n\n## Task 1: a\n- a.md (cwd=/code/shop)\n\n\
             ## Task 2: b\n- b.md (cwd=/code/private)\n\n## Reusable knowledge\n- One. [Task 1]\n\
             - Two. [Task 2]\n- Both. [Task 1][Task 2]\n- Either.\n",
        );
        let placed = |note: Note| format!("{} {}", note.text, note.folder.unwrap());
        let placed: Vec<_> = handbook(&page).into_iter().map(placed).collect();
        assert_eq!(placed[..2], ["One. /code/shop", "Two. /code/private"]);
        let others: Vec<_> = handbook(&page).iter().map(|note| note.other_folders.len()).collect();
        assert_eq!(others, [0, 0, 1, 1]);
    }
}
