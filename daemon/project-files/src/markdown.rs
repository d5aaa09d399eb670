//! As much of Markdown as it takes to find a section and to add to it safely.

use std::ops::Range;

use crate::TextFile;

/// The lines that count as structure, with their indexes: none from a code block or a comment.
pub fn prose<'a>(lines: &[&'a str]) -> Vec<(usize, &'a str)> {
    let mut prose = Vec::new();
    let mut index = 0;
    let comments_end = lines.iter().rposition(|line| line.contains("-->")).map_or(0, |at| at + 1);
    while let Some(line) = lines.get(index) {
        let start = line.trim_start();
        let fence =
            ['`', '~'].map(|mark| &start[..start.len() - start.trim_start_matches(mark).len()]);
        let fence =
            fence.into_iter().find(|fence| fence.len() >= 3 && !start[fence.len()..].contains('`'));
        // A block that is never closed hides nothing, or what is added below it could not be read back.
        let last = match fence {
            Some(fence) => {
                (index + 1..lines.len()).find(|at| lines[*at].trim_start().starts_with(fence))
            }
            None if start.starts_with("<!--") => {
                (index..comments_end).find(|at| lines[*at].contains("-->"))
            }
            None => None,
        };
        if last.is_none() {
            prose.push((index, *line));
        }
        index = last.unwrap_or(index) + 1;
    }
    prose
}

/// A heading's level and title.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && title.starts_with(char::is_whitespace))
        .then(|| (level, title.trim()))
}

/// The bodies of the `##` sections whose title starts with the words of `title`, in any case.
pub fn sections(lines: &[&str], title: &str) -> Vec<Range<usize>> {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let wanted = words(title);
    let headings: Vec<_> = prose(lines)
        .into_iter()
        .filter_map(|(index, line)| Some((index, heading(line).filter(|(level, _)| *level <= 2)?)))
        .collect();
    let ends = headings.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]);
    let is_wanted = |(level, title): (usize, &str)| level == 2 && words(title).starts_with(&wanted);
    headings
        .iter()
        .zip(ends)
        .filter(|(start, _)| is_wanted(start.1))
        .map(|(start, end)| start.0 + 1..end)
        .collect()
}

/// The lines of prose in those sections.
pub fn section_prose<'a>(lines: &[&'a str], title: &str) -> Vec<(usize, &'a str)> {
    let sections = sections(lines, title);
    let mut prose = prose(lines);
    prose.retain(|(index, _)| sections.iter().any(|section| section.contains(index)));
    prose
}

/// What follows a list item's marker.
pub fn item(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(['-', '*', '+'])?;
    rest.starts_with(char::is_whitespace).then(|| rest.trim())
}

/// Puts list items at the top of a section, which is added at the end if there is none.
pub fn add_items(file: &mut TextFile, title: &str, mut items: Vec<String>) {
    let lines = file.lines();
    let is_blank = |index: &usize| lines[*index].trim().is_empty();
    let at = match sections(&lines, title).first() {
        Some(body) => {
            let first = body.clone().find(|index| !is_blank(index));
            match first.filter(|first| item(lines[*first]).is_some()) {
                // A list that stands a blank line below its heading stays one list.
                Some(first) => first,
                None => {
                    // Text right below a list item would become part of it.
                    items.extend((first == Some(body.start)).then(String::new));
                    body.start
                }
            }
        }
        None => {
            items.insert(0, format!("## {title}"));
            if lines.last().is_some_and(|last| !last.trim().is_empty()) {
                items.insert(0, String::new());
            }
            lines.len()
        }
    };
    file.splice(at..at, items);
}

/// Text for the end of a line. It can start no other line, open no comment, and make no harness
/// include a file from outside the project.
pub fn inline(text: &str) -> String {
    let is_outside = |path: &str| path.starts_with(['~', '/']) || path.contains("../");
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let words: Vec<String> = words
        .map(|word| match word.strip_prefix('@') {
            Some(path) if is_outside(path) => format!("`{word}`"),
            _ => word.replace("<!--", "&lt;!--").replace("-->", "--&gt;"),
        })
        .collect();
    words.join(" ")
}

/// Text of several lines that can add no heading and hide none of those after it.
pub fn paragraphs(text: &str) -> Vec<String> {
    let escape = |line: &str| {
        let line = line
            .trim_end()
            .replace(|c: char| c.is_control() && c != '\t', " ")
            .replace("<!--", "&lt;!--");
        let is_rule = line.contains(['=', '-']) && line.chars().all(|c| "=-> \t".contains(c));
        let content = line.trim_start_matches(|c: char| {
            c.is_whitespace() || c.is_ascii_digit() || ">-*+.)".contains(c)
        });
        let at = if is_rule {
            line.find(['=', '-'])
        } else if ["#", "```", "~~~"].iter().any(|mark| content.starts_with(mark)) {
            Some(line.len() - content.len())
        } else {
            None
        };
        at.map_or_else(|| line.clone(), |at| format!("{}\\{}", &line[..at], &line[at..]))
    };
    TextFile::from(text.trim()).lines().into_iter().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_in_code_and_comments_are_not_sections() {
        let lines = [
            "```sh",
            "## Decisions",
            "```",
            "<!--",
            "## Decisions",
            "-->",
            "## DECISIONS (old)",
            "- a",
            "### More",
            "# End",
        ];
        assert_eq!(sections(&lines, "Decisions"), vec![7..9; 1]);
    }

    #[test]
    fn items_join_the_list_and_leave_other_text_apart() {
        for (before, after) in [
            ("## A\n- old\n", "## A\n- new\n- old\n"),
            ("## A\n\n- old\n", "## A\n\n- new\n- old\n"),
            ("## A\nWhy.\n", "## A\n- new\n\nWhy.\n"),
            ("## A\n\n## B\n", "## A\n- new\n\n## B\n"),
            ("# T\r\nend", "# T\r\nend\r\n\r\n## A\r\n- new"),
            ("", "## A\n- new\n"),
        ] {
            let mut file = TextFile::from(before);
            add_items(&mut file, "A", vec!["- new".into()]);
            assert_eq!(String::from_utf8(file.to_bytes()).unwrap(), after);
        }
    }

    #[test]
    fn text_adds_no_structure() {
        assert_eq!(
            inline("a\r## B\u{2028}<!-- @~/notes @types/node"),
            "a ## B &lt;!-- `@~/notes` @types/node"
        );
        assert_eq!(
            paragraphs("a\r## B\n> - # C\n===\n```\n1. step"),
            ["a", "\\## B", "> - \\# C", "\\===", "\\```", "1. step"]
        );
    }
}
