//! Finds each label, and follows it to its value through configuration, code, markup or a sentence.

use crate::{
    Span, head,
    judge::{self, Link},
    labels::{Label, label_at},
    leading,
    sentences::{after_user, drawn_words, in_sentence, nearby, secret_before},
    shape, span_of, tail,
    value::{Value, on_next_line, skip},
    words::is_among,
};

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let (mut from, mut word_before) = (0, "");
    while let Some(skipped) = text[from..].find(char::is_alphabetic) {
        let start = from + skipped;
        if skipped > 1 || !text[from..].starts_with(' ') {
            word_before = "";
        }
        let (name, label) = label_at(&text[start..], word_before);
        (from, word_before) = (start + name.len(), name);
        let Some(label) = label else { continue };
        let (before, after) = (&text[..start], &text[from..]);
        let is_test_result =
            name == "PASS" && (before.ends_with("--- ") || !after.starts_with(['=', ':']));
        if is_test_result || before.ends_with("://") || lists_cookies(name, after) {
            continue;
        }
        if let Some(value) =
            secret_after(label, name, before, after).or_else(|| nearby(label, after))
        {
            from = span_of(text, value.text).end + value.overflow();
            found.push(span_of(text, value.text).start..from);
        } else if let Some(secret) = secret_before(label, before) {
            found.push(span_of(text, secret));
        }
    }
}

fn secret_after<'a>(label: Label, name: &str, before: &str, after: &'a str) -> Option<Value<'a>> {
    let judged = |link, text: &'a str| {
        let value = Value::at(text);
        judge::secret(label, link, value).map(|text| Value { text, ..value })
    };
    let is_quoted = after.starts_with(['"', '\'']) || after.starts_with("\\\"");
    let closed = skip(after, "\"'`*_]\\」”)");
    let rest = skip(closed, " \t\u{A0}");
    let is_tight = rest.len() == after.len();

    if let Some(value) = paired_value(rest) {
        return judged(Link::Assigned, value);
    }
    if before.ends_with("${")
        && let Some(default) = rest.strip_prefix(":-")
    {
        return judged(Link::Set, default);
    }
    if let Some(content) = element_content(before, after) {
        return judged(Link::Set, content);
    }
    // A default, an argument or a comparison in code: only a literal is a value there.
    for mark in [
        "||",
        "??",
        "or ",
        "===",
        "==",
        "!==",
        "!=",
        ",",
        "(",
        ".fill(",
        ".type(",
        ".send_keys(",
        ".sendKeys(",
    ] {
        let Some(operand) = rest.strip_prefix(mark).map(|operand| skip(operand, " ")) else {
            continue;
        };
        let is_code = match mark {
            "," => {
                is_quoted
                    && tail(before, 64).trim_end_matches(|c| c != '(' && c != ',').ends_with('(')
            }
            "(" => is_tight,
            _ => true,
        };
        if is_code {
            let link = if label.is_variable { Link::Stated } else { Link::Beside };
            return Value::at(operand).is_quoted().then(|| judged(link, operand))?;
        }
    }
    if rest.starts_with("::") || (is_tight && rest.starts_with(['/', '@', '['])) {
        return None;
    }
    // Outside a table's row, a bar is a pipe.
    let line = tail(before, 128).rsplit('\n').next().unwrap_or_default();
    if rest.starts_with('|') && !line.is_empty() && !line.contains('|') {
        return None;
    }
    let operators = [":=", "=>", "?=", "<-", "=", ":", "：", "＝", "| "];
    if let Some(value) = operators.iter().find_map(|operator| rest.strip_prefix(operator)) {
        let is_set = is_tight && rest.starts_with('=') && !value.starts_with([' ', '\t']);
        if is_set && !rest.starts_with("=>") {
            return judged(Link::Set, value);
        }
        let value = value.strip_prefix("** ").or(value.strip_prefix("* ")).unwrap_or(value);
        let value = skip(value, " \t\u{A0}\u{3000}");
        if let Some(below) = on_next_line(value) {
            return judged(Link::Beside, below).filter(|value| value.ends_line());
        }
        return judged(Link::Assigned, value)
            .or_else(|| judged(Link::Assigned, after_type(value)?))
            .or_else(|| judged(Link::Beside, wrapped_literal(value)?))
            .or_else(|| after_user(label, value))
            .or_else(|| drawn_words(label, name, value));
    }
    if let Some(value) = after_type(rest) {
        return judged(Link::Assigned, value);
    }
    let is_flag = before.ends_with(" -") || before.ends_with("--");
    if is_flag && closed.len() == after.len() {
        let value = Value::at(rest);
        let value =
            if value.after.starts_with(" -") { Value { after: "", ..value } } else { value };
        let is_value = !is_tight && !rest.starts_with('-');
        return if is_value {
            judge::secret(label, Link::Assigned, value).map(|text| Value { text, ..value })
        } else {
            None
        };
    }
    let is_apart =
        rest.len() < closed.len() || rest.starts_with(|c: char| c == ',' || !c.is_ascii());
    if is_apart || !name.is_ascii() { in_sentence(label, rest) } else { None }
}

/// The value where the label was itself a value: `name="password" value="…"`, also in YAML or JSON.
fn paired_value(rest: &str) -> Option<&str> {
    if let Some(next) = rest.strip_prefix("</key>") {
        return skip(next, " \t\r\n").strip_prefix("<string>");
    }
    let rest = skip(rest, ",{ \t\r\n\"");
    let name = leading(head(rest, 8), char::is_alphabetic);
    let rest = skip(&rest[name.len()..], "\" ").strip_prefix(['=', ':'])?;
    is_among("value default", name).then(|| skip(rest, " "))
}

/// The content of `<password>…</password>` or `<entry key="password">…</entry>`.
fn element_content<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let content = skip(skip(after, "\"").strip_prefix('>')?, " \t\r\n");
    let is_closed = skip(Value::at(content).after, " \t\r\n").starts_with("</");
    (is_closed && !before.ends_with('/')).then_some(content)
}

/// The literal of a declaration with a type: `: &str = "…"`.
fn after_type(text: &str) -> Option<&str> {
    let kind = leading(head(text, 32), |c| c.is_ascii_alphanumeric() || "&'[]<>?_; ".contains(c));
    let value = skip(text[kind.len()..].strip_prefix('=')?, " ");
    (kind.ends_with(' ') && kind.split_whitespace().count() <= 3 && Value::at(value).is_quoted())
        .then_some(value)
}

/// The literal in `Some("…")` or `String::from("…")`, if it is no name to look a secret up by.
fn wrapped_literal(text: &str) -> Option<&str> {
    let call = leading(head(text, 48), |c| c.is_ascii_alphanumeric() || "_.:".contains(c));
    let literal = text[call.len()..].strip_prefix('(')?;
    let value = Value::at(literal);
    (value.is_quoted() && (shape::is_strong(value.text) || shape::is_random(value.text)))
        .then_some(literal)
}

/// Whether this is a header whose cookies are judged one by one.
fn lists_cookies(name: &str, after: &str) -> bool {
    let first = Value::at(skip(after, ":\" ")).text;
    is_among("cookie set-cookie", name)
        && after.starts_with([':', '"'])
        && first.trim_end_matches('=').contains('=')
}
