//! Tells source code from a value.

use crate::{
    labels::Label,
    leading,
    shape::{has_random_part, is_mixed},
};

/// Whether an unquoted value is an expression: a call, an index, a path of names or a generic type.
pub(crate) fn is_expression(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '$', '@', '(', '[', '{']);
    let name = leading(value, |c| c.is_alphanumeric() || c == '_');
    let rest = &value[name.len()..];
    let is_name = !name.starts_with(|c: char| c.is_ascii_digit()) && !has_random_part(name);
    let opens = ["(", "[", "<", "{", "::", "->", "!("].iter().any(|mark| rest.starts_with(mark));
    let is_no_name = |member: &str| {
        has_random_part(member)
            || member.starts_with(|c: char| c.is_ascii_digit())
            || ((is_mixed(member) || member.starts_with(char::is_uppercase) && is_mixed(value))
                && Label::of(member, "").is_none())
    };
    let has_member = rest.trim_start_matches(['?', '!']).strip_prefix('.').is_some_and(|member| {
        let member = leading(member, |c| c.is_alphanumeric() || c == '_');
        member.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && (rest.contains(['(', '[']) || !value.split('.').skip(1).any(is_no_name))
    });
    is_name
        && (has_member
            || (opens && ((name.len() >= 3 && !is_mixed(name)) || rest.ends_with([')', ']', '(']))))
}
