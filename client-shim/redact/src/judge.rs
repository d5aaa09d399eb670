//! Decides whether the value that a label leads to is a secret.

use crate::{
    expression::is_expression,
    labels::{Kind, Label},
    shape,
    value::Value,
    words::is_among,
};

/// Values of settings, types, and what is said of a password in place of one.
const NOT_SECRETS: &str = "true false yes no on off null none nil undefined include omit \
    same-origin string str text bytes int number boolean bool object any varchar secretstr \
    securestring optional empty blank unset unknown invalid incorrect wrong correct valid same \
    default mandatory forgotten present absent prompt ask auto always never inherit error failure \
    option argument parameter switch instead without before after because unless through reset \
    change please secure insecure strong sensitive filtered env keychain keyring vault bcrypt scrypt \
    argon2 1password bitwarden lastpass keepass n/a new await async function lambda";

/// Words that make a sentence of several words.
pub(crate) const GRAMMAR: &str = "is are was be has have not no too must should can cannot can't \
    does doesn't don't please the and in on of to for from with your see ask";

/// How a label leads to its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// `name=value`, an element's content or a known argument, where only a value can stand.
    Set,
    /// `name: value`, `name = value` or `--name value`, which are as often prose or code.
    Assigned,
    /// A sentence says what it is: "the password for staging is …".
    Stated,
    /// It only stands beside the label.
    Beside,
}

/// The secret, which is the value or its end.
pub(crate) fn secret<'a>(label: Label, link: Link, value: Value<'a>) -> Option<&'a str> {
    let text = value.text;
    if is_among(NOT_SECRETS, text) || shape::is_stand_in(text) || is_code(label, link, value) {
        return None;
    }
    let is_switch = text.len() <= 2 && shape::is_number(text);
    if is_switch || shape::is_version(text) || shape::is_fingerprint(text) {
        return None;
    }
    let is_setting = link == Link::Set || (link == Link::Assigned && value.is_quoted());
    let is_near = link != Link::Beside;
    let is_mixed = shape::is_mixed(text);
    let is_secret = match label.kind {
        Kind::Password if is_setting => !is_message(text),
        Kind::Password => is_mixed || is_weak_password(label, link, value),
        Kind::Secret if is_setting => !text.contains(' ') || label.is_variable && !is_message(text),
        Kind::Secret if link == Link::Assigned && label.is_variable => {
            value.ends_line() || is_mixed
        }
        Kind::MaybePassword => is_mixed && (is_near || !is_slug(text)),
        Kind::Pin => shape::is_number(text) && (4..=8).contains(&text.len()) && is_near,
        Kind::Credentials => return in_credentials(link, text),
        Kind::Token if label.is_variable && link == Link::Set => {
            !text.contains(' ') && !is_count(text)
        }
        Kind::Secret | Kind::Token => {
            is_generated(text)
                || shape::is_strong(text)
                || (is_near && is_mixed && text.len() >= 8 && !is_slug(text))
        }
        Kind::Key if label.is_variable && is_near => is_mixed && text.len() >= 8 && !is_slug(text),
        Kind::Key => is_near && is_generated(text) && !is_identifier(text),
    };
    is_secret.then_some(text)
}

/// Whether the value names a secret, or computes one.
fn is_code(label: Label, link: Link, value: Value<'_>) -> bool {
    let text = value.text;
    let is_name = text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if !is_name || shape::is_mixed(text) {
        return (!value.is_quoted() || value.quote == "`") && is_expression(text);
    }
    let is_variable = text.contains('_') && !text.contains(char::is_lowercase);
    let is_label = Label::of(text, "").is_some();
    if value.is_quoted() && value.quote != "`" {
        // People do set a password to "secret", or a variable to "password".
        let may_be_lazy =
            text == "secret" || (label.is_variable && !text.contains(char::is_uppercase));
        return is_variable || (is_label && !may_be_lazy);
    }
    let is_argument = value.after.starts_with([',', ')', '(']) && !shape::is_number(text);
    let is_shell = label.is_variable && link == Link::Set;
    is_variable || is_expression(text) || (!is_shell && (is_label || is_argument))
}

/// Text for a person to read, such as a form's label or an error.
fn is_message(text: &str) -> bool {
    let is_sentence = text.contains(' ') && text.starts_with(char::is_uppercase);
    let mentions_label = text.contains(' ') && text.split(' ').any(|w| Label::of(w, "").is_some());
    let has_grammar = text.contains(' ') && text.split(' ').any(|word| is_among(GRAMMAR, word));
    let is_foreign_text = !text.contains(|c: char| c.is_ascii_alphanumeric());
    is_sentence || has_grammar || mentions_label || is_foreign_text || text.starts_with('{')
}

/// A password of only digits or only words, which must stand where little else could.
fn is_weak_password(label: Label, link: Link, value: Value<'_>) -> bool {
    let text = value.text;
    let ends_clause = value.ends_line() || !value.after.starts_with([' ', '-', '/']);
    if shape::is_number(text) {
        return link != Link::Beside && (text.len() >= 6 || (text.len() >= 4 && ends_clause));
    }
    if value.is_quoted() && value.quote != "`" {
        return text.len() >= 4 && !is_message(text) && (link != Link::Beside || label.is_variable);
    }
    let words = shape::parts(text).count();
    let is_description = ["ed", "ing", "ly", "able", "less"].iter().any(|end| text.ends_with(end));
    match link {
        Link::Beside => false,
        _ if !text.is_ascii() || text.contains(['/', ' ']) || text.starts_with('-') => false,
        Link::Stated => {
            (words >= 3 && text.contains('-') && !is_description)
                || (value.is_quoted() && words == 1)
        }
        _ if label.is_variable => value.ends_line(),
        _ => {
            let is_phrase = words >= 2 && text.contains('-');
            let is_word = words == 1 && label.is_english && text.starts_with(char::is_lowercase);
            value.ends_line() && text.len() >= 6 && !is_description && (is_phrase || is_word)
        }
    }
}

fn in_credentials(link: Link, text: &str) -> Option<&str> {
    match text.split_once([':', '/']) {
        Some((_, password)) if shape::is_mixed(password) && !is_slug(password) => Some(password),
        _ if link != Link::Beside && is_generated(text) && !is_identifier(text) => Some(text),
        _ => None,
    }
}

fn is_generated(text: &str) -> bool {
    shape::is_random(text) && !text.contains(' ')
}

/// A UUID, a commit, or a name with a digest in it.
fn is_identifier(text: &str) -> bool {
    let is_digest = |piece: &str| {
        shape::is_hex(piece) && (piece.len() == 40 || (piece.len() == 64 && text.len() > 64))
    };
    shape::is_uuid(text) || text.split(['-', '_', ':', '/', '.']).any(is_digest)
}

fn is_count(text: &str) -> bool {
    shape::is_number(text) && text.len() < 8
}

/// Words and numbers with marks between them, as things are named: `gray-500`, `user:42:cart`.
fn is_slug(text: &str) -> bool {
    let is_plain = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| c.is_ascii_digit());
        piece.len() <= 16
            && shape::parts(word).all(|part| part.len() > 1 || word.len() == 1)
            && word.chars().all(char::is_alphabetic)
    };
    text.contains(['-', '_', ':', '.', '/', '='])
        && text.split(['-', '_', ':', '.', '/', '=']).all(is_plain)
}
