//! Credentials in HTTP headers: `Authorization`, and the cookies that hold a session.

use crate::{
    Span, expression::is_expression, head, labels::Label, leading, shape, span_of, tail,
    value::Value, words::is_among,
};

const SCHEMES: &str = "bearer basic token bot apikey api-key key negotiate ntlm ssws oauth splunk";

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let mut end = 0;
    for (at, _) in text.match_indices([':', '=', ',']) {
        if at < end {
            continue;
        }
        let name = tail(&text[..at], 24).trim_end_matches([' ', '"', '\'', '\\', ']']);
        let content = text[at + 1..].trim_start_matches([' ', '"', '\'', '\\', '`']);
        let (start, mut spans) = (span_of(text, content).start, Vec::new());
        end = start + find_in_header(name, content, &mut spans);
        found.extend(spans.into_iter().map(|span| start + span.start..start + span.end));
    }
}

/// Finds the secrets in the content of the header called `name`, and says how far it has read.
pub(crate) fn find_in_header(name: &str, content: &str, found: &mut Vec<Span>) -> usize {
    let is = |header: &str| tail(name, header.len()).eq_ignore_ascii_case(header);
    if is("authorization") {
        let Some(secret) = credentials(content) else { return 0 };
        found.push(span_of(content, secret));
        span_of(content, secret).end
    } else if is("cookie") {
        find_in_cookies(content, found)
    } else {
        0
    }
}

fn credentials(content: &str) -> Option<&str> {
    let scheme = leading(head(content, 16), |c| c.is_ascii_alphabetic() || c == '-');
    let after_scheme =
        if is_among(SCHEMES, scheme) { content[scheme.len()..].strip_prefix(' ') } else { None };
    let value = Value::at(after_scheme.unwrap_or(content));
    let is_encoded = after_scheme.is_some()
        && value.text.len() >= 8
        && shape::parts(value.text).count() > 3
        && value.text.contains(char::is_uppercase)
        && !value.text.contains('_');
    let is_secret = (shape::is_mixed(value.text) || is_encoded)
        && !shape::is_stand_in(value.text)
        && !is_expression(value.text);
    let start = span_of(content, value.text).start;
    is_secret.then(|| &content[start..start + value.text.len() + value.overflow()])
}

/// Reads `name=value; name=value`, and says how far the list goes.
pub(crate) fn find_in_cookies(list: &str, found: &mut Vec<Span>) -> usize {
    let (mut rest, mut read) = (list, 0);
    loop {
        let name = leading(rest, |c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let Some(content) = rest[name.len()..].strip_prefix('=') else { return read };
        let value = leading(content, |c| c.is_ascii_graphic() && !"\"'`;,\\".contains(c));
        let lower = name.to_ascii_lowercase();
        let is_session =
            ["sess", "sid", "auth", "remember"].iter().any(|word| lower.contains(word))
                || Label::of(name, "").is_some();
        if (shape::is_random(value) || (is_session && shape::is_mixed(value)))
            && !shape::is_stand_in(value)
        {
            found.push(span_of(list, value));
        }
        read = span_of(list, value).end;
        let Some(next) = list[read..].strip_prefix(';') else { return read };
        rest = next.trim_start_matches(' ');
    }
}
