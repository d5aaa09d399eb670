//! The rules of release 0.1.0. The ids of the turns that it stored follow from them, so they must
//! never change. Nothing is redacted with them.

use std::{borrow::Cow, iter, ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use crate::{PLACEHOLDER, merged, replace};

pub fn redact(text: &str) -> Cow<'_, str> {
    let step = |text: &str| {
        let secrets = RULES.iter().flat_map(|rule| rule.find(text)).collect();
        replace(text, &merged(secrets), PLACEHOLDER)
    };
    let passes = iter::successors(step(text), |clean| step(clean));
    passes.take(8).last().map_or(Cow::Borrowed(text), Cow::Owned)
}

struct Rule {
    /// Group 1 or a later one is the secret.
    pattern: Regex,
    confirm: fn(&Captures<'_>, &str) -> bool,
    /// The rule holds only among this command's arguments.
    command: Option<&'static str>,
}

const SECRET_NAME: &str = r"(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|token|credentials?|(?:api|access|secret|private|signing|encryption|account|master|license|auth|export)[_. -]?key(?:_base)?)";

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let always = |_: &Captures<'_>, _: &str| true;
    let has_digit = |_: &Captures<'_>, secret: &str| secret.contains(|c: char| c.is_ascii_digit());
    let random = |_: &Captures<'_>, secret: &str| looks_random(secret);
    let literal = |_: &Captures<'_>, secret: &str| !is_reference(secret);
    let quoted_or_bare =
        r#"(?:\\?"([^"\n]*[^"\n\\])\\?"|'([^'\n]+)'|([^\s"'`,;&=:>\\][^\s"'`\\]*))"#;
    vec![
        Rule::new(
            &format!(r#"(?i-u:{SECRET_NAME})\\?["']?[ \t]*(?:=>|:=|[=:])[ \t]*{quoted_or_bare}"#),
            is_assigned_secret,
        ),
        Rule::new(&format!(r"--(?i-u:[a-z-]*{SECRET_NAME})[ \t]+{quoted_or_bare}"), random),
        Rule::new(&format!(r"(?i-u:{SECRET_NAME} (?:is|was)) {quoted_or_bare}"), random),
        Rule::new(
            r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:.*?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))",
            always,
        ),
        Rule::new(r"://[^\s/:@]*:([^\s/]+)@[A-Za-z0-9\[]", literal),
        Rule {
            command: Some("curl"),
            ..Rule::new(r"(?:-u|--(?:proxy-)?user)[ =]['\x22]?[^\s:]+:([^\s'\x22]+)", literal)
        },
        Rule::new(
            r"(?i-u:authorization)\\?[\x22']?[ \t]*[:=][ \t]*\\?[\x22']?(?i-u:bearer|basic|token) +([A-Za-z0-9._~+/=-]{8,})",
            always,
        ),
        Rule::new(r"(?i-u:\bbearer) +([A-Za-z0-9._~+/=-]{16,})", has_digit),
        Rule::new(r"(?-u:\b)(sk-[A-Za-z0-9_-]{20,})", |_, secret| {
            secret.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                || secret.split('-').any(|part| part.len() >= 20)
        }),
        Rule::new(
            concat!(
                r"(?-u:\b)(",
                r"(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)|gh[pousr]_[A-Za-z0-9]{20,}",
                r"|github_pat_[A-Za-z0-9_]{20,}|glpat-[A-Za-z0-9_-]{20,}",
                r"|xox[abeprs]-[A-Za-z0-9-]{10,}|AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_-]{20,}",
                r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{20,}",
                r"|(?:npm|hf|gsk|dop_v1)_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}",
                r"|pypi-[A-Za-z0-9_-]{40,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
                r"|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
                r"|eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
            ),
            always,
        ),
        Rule::new(r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})", always),
    ]
});

impl Rule {
    fn new(pattern: &str, confirm: fn(&Captures<'_>, &str) -> bool) -> Self {
        Self {
            pattern: Regex::new(pattern).expect("the patterns are constant"),
            confirm,
            command: None,
        }
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let Some(command) = self.command else { return self.find_anywhere(text) };
        let among = |arguments: Range<usize>| {
            let start = arguments.start;
            let secrets = self.find_anywhere(&text[arguments]).into_iter();
            secrets.map(move |secret| start + secret.start..start + secret.end)
        };
        arguments_of(command, text).flat_map(among).collect()
    }

    fn find_anywhere(&self, text: &str) -> Vec<Range<usize>> {
        let (mut secrets, mut from) = (Vec::new(), 0);
        // A value that is no secret may hold one, so it is read again. The limit keeps that linear.
        let mut spare = text.len() + (64 << 10);
        while let Some(found) = self.pattern.captures_at(text, from) {
            let whole = found.get_match();
            from = whole.end();
            let Some(value) = found.iter().skip(1).flatten().next() else { continue };
            let is_quoted = text[..value.start()].ends_with(['"', '\'']);
            let secret = match value.as_str() {
                quoted if is_quoted => quoted,
                bare => bare.trim_end_matches(['.', ',', ';', ')', '}']),
            };
            if !secret.is_empty()
                && !secret.starts_with(PLACEHOLDER)
                && (self.confirm)(&found, secret)
            {
                secrets.push(value.start()..value.start() + secret.len());
            } else if value.start() > whole.start() && value.len() <= spare {
                spare -= value.len();
                from = value.start();
            }
        }
        secrets
    }
}

/// What follows each use of `command`, to the end of its shell line, which backslashes may continue.
fn arguments_of(command: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    iter::from_fn(move || {
        let start = end + text[end..].find(command)? + command.len();
        end = start;
        for line in text[start..].split_inclusive('\n') {
            end += line.len();
            if !line.trim_end_matches(['\r', '\n']).ends_with('\\') {
                break;
            }
        }
        Some(start..end)
    })
}

/// `name=value` and a quoted value are configuration. `name: value` and `name = value` are as often
/// prose or code ("token: expired", `token = next()`), so there the value must look the part.
fn is_assigned_secret(found: &Captures<'_>, secret: &str) -> bool {
    const NOT_SECRETS: [&str; 9] =
        ["true", "false", "null", "none", "nil", "undefined", "include", "omit", "same-origin"];
    if is_reference(secret) || NOT_SECRETS.contains(&secret.to_lowercase().as_str()) {
        return false;
    }
    let Some(bare) = found.get(3) else { return true };
    let lead = &found[0][..bare.start() - found.get_match().start()];
    let is_code = secret.contains("::") || (secret.contains(['(', '<']) && !looks_random(secret));
    let is_variable = lead.starts_with(|c: char| !c.is_ascii_lowercase())
        && !lead.contains(|c: char| c.is_ascii_lowercase());
    let is_password = lead.to_ascii_lowercase().contains("pass");
    let is_plain_word = secret.len() < 12 && secret.chars().all(char::is_alphabetic);
    !is_code
        && (lead.ends_with('=')
            || looks_random(secret)
            || ((is_variable || is_password) && !is_plain_word && !secret.contains('.')))
}

/// A stand-in for a secret, or the place where one is kept.
fn is_reference(value: &str) -> bool {
    let names_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
    });
    names_variable
        || ["<", "{{", "~/", "./", "process.env", "os.environ"].iter().any(|p| value.starts_with(p))
        || value.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '.' | '…'))
}

fn looks_random(value: &str) -> bool {
    let digits = value.chars().filter(char::is_ascii_digit).count();
    let letters = value.chars().filter(char::is_ascii_alphabetic).count();
    let is_long_word = letters >= 20 && letters == value.len();
    !is_reference(value) && (is_long_word || (value.len() >= 6 && digits > 0 && letters > 0))
}
