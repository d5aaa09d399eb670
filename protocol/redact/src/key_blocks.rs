//! Private keys in PEM form.

use crate::{Span, head, leading, span_of};

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    // Looking no further than the next block keeps a text of unclosed ones linear.
    const BEGIN: &str = "-----BEGIN ";
    for block in text.split(BEGIN).skip(1) {
        let Some((kind, _)) = head(block, 64).split_once("-----") else { continue };
        if !kind.contains("PRIVATE KEY") {
            continue;
        }
        let body = &block[kind.len() + "-----".len()..];
        let closing = format!("-----END {kind}-----");
        let length = match body.find(&closing) {
            Some(at) => at + closing.len(),
            None => unclosed_length(body),
        };
        if length > 0 {
            found
                .push(span_of(text, block).start - BEGIN.len()..span_of(text, body).start + length);
        }
    }
}

/// How far the lines of a key go that was cut off.
fn unclosed_length(body: &str) -> usize {
    let mut end = 0;
    loop {
        let rest = body[end..].trim_start().trim_start_matches("\\r").trim_start_matches("\\n");
        let line = leading(rest, |c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        if line.len() < 16 {
            return end;
        }
        end = span_of(body, line).end;
    }
}
