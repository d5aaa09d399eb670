//! `AGENTS.md`: dated bullets under Decisions, Learnings and Preferences.

use std::ops::Range;

use crate::{TextFile, markdown};
use waymark_protocol::{Timestamp, ops::notes::Section};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bullet {
    pub section: Section,
    pub date: Option<Timestamp>,
    /// On one line, without the date.
    pub text: String,
    /// The indexes of its lines: more than one if it was wrapped.
    pub lines: Range<usize>,
}

pub fn bullets(file: &TextFile) -> Vec<Bullet> {
    let lines = file.lines();
    let mut bullets: Vec<Bullet> = Vec::new();
    for section in Section::ALL {
        for (index, line) in markdown::section_prose(&lines, section.heading()) {
            if let Some(item) = markdown::item(line) {
                let (date, text) = dated(item);
                bullets.push(Bullet { section, date, text: text.into(), lines: index..index + 1 });
            } else if let Some(wrapped) = bullets.last_mut().filter(|last| last.lines.end == index)
                && line.starts_with([' ', '\t'])
                && !line.trim().is_empty()
            {
                wrapped.text.extend([" ", line.trim()]);
                wrapped.lines.end += 1;
            }
        }
    }
    bullets.retain(|bullet| !bullet.text.is_empty());
    bullets
}

/// Adds a bullet at the top of its section, unless that says the same already. Gives the bullet's
/// text as it stands in the file, and whether it is new.
pub fn add_bullet(
    file: &mut TextFile,
    section: Section,
    day: Timestamp,
    text: &str,
) -> (String, bool) {
    let text = markdown::inline(text);
    let folded = text.to_lowercase();
    let is_same =
        |bullet: &Bullet| bullet.section == section && bullet.text.to_lowercase() == folded;
    if let Some(known) = bullets(file).into_iter().find(is_same) {
        return (known.text, false);
    }
    markdown::add_items(file, section.heading(), vec![format!("- {}: {text}", day.date())]);
    (text, true)
}

/// The first line under "What this is".
pub fn summary(file: &TextFile) -> Option<String> {
    let prose = markdown::section_prose(&file.lines(), "What this is");
    prose.into_iter().map(|(_, line)| line.trim()).find(|line| !line.is_empty()).map(str::to_owned)
}

fn dated(item: &str) -> (Option<Timestamp>, &str) {
    let is_like_date = |date: &str| {
        date.len() <= 10
            && date.starts_with(|c: char| c.is_ascii_digit())
            && date.contains(['-', '/', '.'])
    };
    item.split_once(':')
        .filter(|(date, _)| is_like_date(date))
        .and_then(|(date, text)| Some((Some(date.parse().ok()?), text.trim())))
        .unwrap_or((None, item))
}
