//! Markdown as models write it.

use std::collections::HashMap;

use crate::markdown::{heading, item, prose};

/// A list item or a paragraph, with the headings above it.
#[derive(Debug, Default, PartialEq)]
pub struct Block {
    /// By level: the `#` title, the `##` title, and so on. Empty where there is none.
    pub headings: [String; 3],
    pub text: String,
    pub is_item: bool,
}

/// Splits a page into its outermost list items and its paragraphs. What is nested stays with its item.
pub fn blocks(lines: &[&str]) -> Vec<Block> {
    let mut is_prose = vec![false; lines.len()];
    prose(lines).into_iter().for_each(|(index, _)| is_prose[index] = true);
    let mut blocks = Vec::<Block>::new();
    let mut headings = <[String; 3]>::default();
    let mut is_open = false;
    let mut after_blank = false;
    let mut item_indent = 0;
    for (line, is_prose) in lines.iter().map(|line| line.trim_end()).zip(is_prose) {
        let indent = line.len() - line.trim_start().len();
        if is_prose && let Some((level, title)) = heading(line) {
            let level = level.min(headings.len()) - 1;
            headings[level..].fill(String::new());
            (headings[level], is_open) = (title.to_owned(), false);
        } else if !line.is_empty() || !is_prose {
            let marked = if is_prose { item(line) } else { None };
            let continued = blocks.last_mut().filter(|open| {
                is_open
                    && (!is_prose
                        || (open.is_item && indent > item_indent)
                        || (marked.is_none() && !after_blank))
            });
            match continued {
                Some(open) => open.text.extend(["\n", line]),
                None => {
                    let text = marked.unwrap_or(line.trim_start()).to_owned();
                    blocks.push(Block {
                        headings: headings.clone(),
                        text,
                        is_item: marked.is_some(),
                    });
                    (is_open, item_indent) = (true, indent);
                }
            }
        }
        after_blank = line.is_empty();
    }
    blocks
}

/// The front matter's values by their innermost key, and the body. A YAML parser would refuse much of
/// what models write there, such as a colon in an unquoted description.
pub fn front_matter(page: &str) -> (HashMap<String, String>, &str) {
    let page = page.trim_start();
    let mut lines = page.split_inclusive('\n');
    let is_rule = |line: &str| line.trim_end() == "---";
    let Some(opening) = lines.next().filter(|line| is_rule(line)) else {
        return (HashMap::new(), page);
    };
    let mut values = Vec::<(usize, String, String)>::new();
    let mut length = opening.len();
    for line in lines {
        length += line.len();
        if is_rule(line) && !values.is_empty() {
            let values = values.into_iter().map(|(_, key, value)| (key, unquoted(&value)));
            return (values.filter(|(_, value)| !value.is_empty()).collect(), &page[length..]);
        }
        let indent = line.len() - line.trim_start().len();
        let is_key = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        let pair = line.trim().split_once(':').filter(|(key, _)| is_key(key));
        match (pair, values.last_mut()) {
            (_, Some((above, _, value)))
                if pair.is_none() || (indent > *above && !value.is_empty()) =>
            {
                value.extend([" ", line.trim()]);
            }
            (Some((key, value)), _) => {
                values.push((indent, key.to_lowercase(), value.trim().to_owned()))
            }
            (None, _) => {}
        }
    }
    (HashMap::new(), page)
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
    if [">", ">-", ">+", "|", "|-", "|+"].contains(&first) {
        return rest.trim().to_owned();
    }
    let within = |mark| value.strip_prefix(mark)?.strip_suffix(mark);
    let single = within('\'').map(|inner| inner.replace("''", "'"));
    single
        .or_else(|| serde_json::from_str(value).ok())
        .unwrap_or_else(|| within('"').unwrap_or(value).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_may_be_folded_quoted_nested_or_not_quite_yaml() {
        for description in [
            "Use it: always",
            "\"Use it: always\"",
            "'Use it: always'",
            ">-\n  Use\n  it: always",
            "Use\n  it: always",
        ] {
            let page =
                format!("---\ndescription: {description}\nmetadata:\n  type: user\n---\nBody\n");
            let (values, body) = front_matter(&page);
            assert_eq!(
                (&*values["description"], &*values["type"], body),
                ("Use it: always", "user", "Body\n")
            );
        }
        assert_eq!(
            front_matter("---\nA rule above a note\n"),
            (HashMap::new(), "---\nA rule above a note\n")
        );
    }

    #[test]
    fn nested_lines_and_code_stay_with_their_item() {
        let page = "# T\n## A\n- one\n  - deep\n```\n# no heading\n\n- no item\n```\n* two\nwrapped\n\nProse.\n## B\n- three";
        let found = blocks(&page.lines().collect::<Vec<_>>());
        let found: Vec<_> = found.iter().map(|block| (&*block.headings[1], &*block.text)).collect();
        let first = "one\n  - deep\n```\n# no heading\n\n- no item\n```";
        assert_eq!(found, [("A", first), ("A", "two\nwrapped"), ("A", "Prose."), ("B", "three")]);
    }
}
