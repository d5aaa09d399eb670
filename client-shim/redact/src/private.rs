//! Passages that their writer put between `<private>` and `</private>`.

use crate::{Span, head, leading, replace, tail};

/// Stands where a passage was.
const MARKER: &str = "[private]";
const NAME: &str = "private";
/// How far a tag's attributes, or the code quotes around a tag, may reach.
const REACH: usize = 200;

struct Tag {
    span: Span,
    closes: bool,
}

/// Whether cleaned text had private passages and says nothing besides.
pub fn is_all_there_was(cleaned: &str) -> bool {
    cleaned.contains(MARKER)
        && !cleaned.split(MARKER).any(|said| said.contains(char::is_alphanumeric))
}

/// The text with a marker for each passage. One that is never closed runs to the end.
pub(crate) fn hide(text: &str) -> Option<String> {
    let tags: Vec<Tag> = text.match_indices('<').filter_map(|(at, _)| Tag::at(text, at)).collect();
    let last_closing = tags.iter().rposition(|tag| tag.closes);
    let (mut passages, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (index, tag) in tags.iter().enumerate() {
        if tag.closes {
            if depth == 1 {
                passages.push(start..tag.span.end);
            }
            depth = depth.saturating_sub(1);
        } else if !tag.is_mention(text, tags.get(index + 1))
            && (last_closing > Some(index) || !tag.is_type_argument(text))
        {
            if depth == 0 {
                start = tag.span.start;
            }
            depth += 1;
        }
    }
    if depth > 0 {
        passages.push(start..text.len());
    }
    replace(text, &passages, MARKER)
}

impl Tag {
    fn at(text: &str, start: usize) -> Option<Self> {
        let inside = head(&text[start + 1..], REACH);
        let opening = leading(inside, |c| matches!(c, ' ' | '/' | '\\'));
        let (name, rest) = inside[opening.len()..].split_at_checked(NAME.len())?;
        if !name.eq_ignore_ascii_case(NAME) {
            return None;
        }
        let (attributes, _) = rest.split_once('>')?;
        // `<private key>` and `<private-ip>` stand in for values.
        let is_tag = attributes.trim().is_empty()
            || (attributes.starts_with(' ') && attributes.contains('='));
        let end = crate::span_of(text, attributes).end + 1;
        is_tag.then(|| Self { span: start..end, closes: opening.contains(['/', '\\']) })
    }

    /// Whether code quotes hold the tag alone, or a pair with only a word such as `text` between.
    fn is_mention(&self, text: &str, next: Option<&Self>) -> bool {
        let before = tail(&text[..self.span.start], REACH).rsplit('\n').next().unwrap_or_default();
        let after = leading(head(&text[self.span.end..], REACH), |c| c != '\n');
        let is_quoted = before.replace("``", "`").matches('`').count() % 2 == 1;
        let (true, Some((quoted, _))) = (is_quoted, after.split_once('`')) else { return false };
        let is_example = |between: &str| {
            between.len() <= 24 && between.chars().all(|c| c.is_lowercase() || " .…".contains(c))
        };
        match next.filter(|next| next.closes && next.span.start >= self.span.end) {
            Some(next) if next.span.end <= self.span.end + quoted.len() => {
                before.ends_with('`') && is_example(&text[self.span.end..next.span.start])
            }
            _ => is_example(quoted),
        }
    }

    /// As in `Key<Private>`.
    fn is_type_argument(&self, text: &str) -> bool {
        &text[self.span.clone()] == "<Private>"
            && text[..self.span.start].ends_with(|c: char| c.is_ascii_alphanumeric())
    }
}
