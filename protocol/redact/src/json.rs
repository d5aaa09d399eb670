//! Secrets in JSON, where a member's name or the argument before is the label.

use serde_json::{Map, Value};

use crate::{
    PLACEHOLDER,
    judge::{self, Link},
    labels::Label,
    redact_in_place, secrets, value,
};

/// Redacts every string in a JSON value, and every value under a name such as `password`.
pub fn redact_json(value: &mut Value) -> bool {
    match value {
        Value::String(text) => redact_in_place(text),
        Value::Array(items) => {
            let mut found = redact_command(items);
            let mut flag = None;
            for item in items {
                found |= redact_member(flag.as_deref(), item);
                flag = item.as_str().filter(|text| text.starts_with("--")).map(str::to_uppercase);
            }
            found
        }
        Value::Object(members) => redact_object(members),
        _ => false,
    }
}

pub fn redact_object(members: &mut Map<String, Value>) -> bool {
    // In `{"name": "DB_PASSWORD", "value": …}` one member labels another.
    let given = members.get("name").or(members.get("key")).and_then(Value::as_str);
    let given = given.map(str::to_owned);
    members.iter_mut().fold(false, |found, (name, value)| {
        let label = if name == "value" { given.as_ref() } else { Some(name) };
        redact_member(label.map(String::as_str), value) | found
    })
}

fn redact_member(name: Option<&str>, member: &mut Value) -> bool {
    let (Some(name), Value::String(text)) = (name, &mut *member) else {
        return redact_json(member);
    };
    let value = value::Value::quoted(text);
    if Label::of(name, "").is_some_and(|label| judge::secret(label, Link::Set, value).is_some()) {
        *text = PLACEHOLDER.into();
        return true;
    }
    let mut spans = Vec::new();
    crate::headers::find_in_header(name, text, &mut spans);
    let replaced = crate::replace(text, &spans, PLACEHOLDER);
    replaced.map(|replaced| *text = replaced).is_some() | redact_in_place(text)
}

/// A list of words may be a command and its arguments, which only make sense together.
fn redact_command(items: &mut [Value]) -> bool {
    let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let line = words.join(" ");
    let mut spans = Vec::new();
    crate::commands::find(&line, &mut spans);
    if spans.is_empty() {
        return false;
    }
    let (mut spans, mut start) = (secrets(&line).into_iter().peekable(), 0);
    let mut found = false;
    for item in items {
        let Value::String(word) = item else { continue };
        let end = start + word.len();
        if let Some(span) = spans.next_if(|span| span.start < end) {
            word.replace_range(span.start.saturating_sub(start).., PLACEHOLDER);
            found = true;
        }
        while spans.next_if(|span| span.start < end).is_some() {}
        start = end + 1;
    }
    found
}
