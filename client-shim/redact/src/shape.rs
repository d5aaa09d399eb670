//! What a value looks like, wherever it stands.

use std::iter;

use crate::{
    PLACEHOLDER, leading,
    words::{Words, is_among},
};

/// Names of standards that have digits in them, less the digits.
static STANDARDS: Words = Words::new(
    "sha md aes rsa base utf argon argonid pbkdf oauth hs rs es ed x tls tlsv \
    ssl http ipv int uint i u f float v wpa pkcs rfc iso cve h s ec k py python ks in ay ee fa fido \
    win arm amd gpt p ecdsa secpk secpr hmac",
);
const SIZES: &str = "1 2 5 8 16 32 64 128 256 384 512";
static UNITS: Words = Words::new(
    "s ms m min h d k kb mb gb px em rem x st nd rd th bit bits byte bytes char \
    chars characters digit digits day days hour hours minute minutes seconds",
);
static FILE_TYPES: Words = Words::new(
    "txt json yaml yml toml env pem key crt p12 pfx jks conf cfg ini xml md \
    html js ts tsx jsx py rb go rs java kt php sh sql log png jpg pdf csv gpg kdbx pub c h cpp com \
    org net io dev local internal",
);
/// Words by which an example says that it is one.
static EXAMPLE_WORDS: Words = Words::new(
    "your yours here example placeholder redacted replace insert todo tbd \
    dummy fake sample changeme masked hidden removed omitted",
);

/// The words and numbers of a name in any style: `dbPassword2` has `db`, `Password` and `2`.
pub(crate) fn parts(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let capitals = leading(rest, char::is_uppercase);
        let small = leading(&rest[capitals.len()..], |c| c.is_alphabetic() && !c.is_uppercase());
        let length = match capitals.char_indices().next_back() {
            None if small.is_empty() => leading(rest, char::is_numeric).len(),
            // The last capital of `APIKey` begins the next word.
            Some((last, _)) if last > 0 && !small.is_empty() => last,
            _ => capitals.len() + small.len(),
        };
        let (part, after) = rest.split_at(length);
        rest = after;
        (length > 0).then_some(part)
    })
}

/// Whether a machine drew the value: it is long, and does not fall into words.
pub(crate) fn is_random(value: &str) -> bool {
    value.len() >= 16 && (has_random_part(value) || is_uuid(value) || is_grouped_code(value))
}

/// Whether ten or more letters and digits in a row do not fall into words.
pub(crate) fn has_random_part(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let is_unspeakable = || {
            let consonants = run.split(|c: char| !c.is_alphabetic() || "aeiouyAEIOUY".contains(c));
            run.len() >= 16 && consonants.map(str::len).max() > Some(6) && !is_example(run)
        };
        let is_choppy = || {
            let share_of_words = |shortest: usize| {
                let words = parts(run).filter(|part| part.len() >= shortest && is_word(part));
                words.map(str::len).sum::<usize>() * 100 / run.len()
            };
            parts(run).count() * 10 > run.len() * 3
                && share_of_words(1) < 80
                && share_of_words(4) < 65
        };
        run.len() >= 10 && (is_choppy() || is_unspeakable())
    })
}

/// Whether a part of a name could be spoken.
fn is_word(part: &str) -> bool {
    is_among("a an as at be by db do id if in is it my no of ok on or to ui up", part)
        || (part.len() >= 3 && part.contains(['a', 'e', 'i', 'o', 'u', 'y']))
        || STANDARDS.has(part) && part.len() >= 3
}

/// As licence keys and recovery codes are written: `7KQ2-M9XD-4TPA-W3ZC`.
fn is_grouped_code(value: &str) -> bool {
    let is_code = |group: &&str| {
        (4..=8).contains(&group.len())
            && group.contains(char::is_numeric)
            && parts(group).count() > 2
    };
    value.split('-').filter(is_code).count() > 1
}

pub(crate) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex)
}

pub(crate) fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// As in a list of dependencies, where a package may be named for what it handles.
pub(crate) fn is_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~', '=', '>', 'v']);
    numbers.contains('.') && numbers.split('.').all(|number| is_number(number) && number.len() <= 3)
}

pub(crate) fn is_fingerprint(value: &str) -> bool {
    value.split_once(':').is_some_and(|(hash, _)| is_among("md5 sha1 sha256 sha512", hash))
}

/// Whether the value mixes letters with digits or symbols, as passwords must and words do not.
pub(crate) fn is_mixed(value: &str) -> bool {
    let inner =
        value.trim_end_matches(['!', '?', '*']).trim_start_matches(['&', '*', '@', '#', '!']);
    let has_symbol = inner.contains(['!', '@', '#', '$', '%', '^', '&', '*', '~'])
        || (value.ends_with('!') && parts(value).count() > 1);
    let is_drawn_word = value.chars().all(char::is_alphabetic) && has_random_part(value);
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    value.len() >= 6
        && value.contains(char::is_alphabetic)
        && !value.contains(char::is_whitespace)
        && (has_symbol || (has_digit && !is_technical(value)) || is_random(value) || is_drawn_word)
}

/// Whether the value has every kind of character that a rule for passwords asks for.
pub(crate) fn is_strong(value: &str) -> bool {
    value.len() >= 8
        && [char::is_uppercase, char::is_lowercase, char::is_numeric]
            .iter()
            .all(|kind| value.contains(kind))
        && !value.contains(['/', '=', ':', '(', '_', ' '])
        && (value.contains(['!', '@', '#', '$', '%', '^', '&', '*']) || has_random_part(value))
}

/// Whether each digit belongs to a standard, a version, a measure, a date or a ticket.
fn is_technical(value: &str) -> bool {
    let is_ticket = value.split_once('-').is_some_and(|(project, number)| {
        is_number(number) && project.len() <= 8 && project.chars().all(|c| c.is_ascii_uppercase())
    });
    let is_time = value.chars().all(|c| c.is_ascii_digit() || "-:.+TZ".contains(c));
    let is_plain = |piece: &str| {
        let letters: String = piece.chars().filter(|c| !c.is_ascii_digit()).collect();
        let follows_standard = |(before, part): (&str, &str)| {
            !is_number(part)
                || (before.len() >= 3 && STANDARDS.has(before) && is_among(SIZES, part))
        };
        iter::once("").chain(parts(piece)).zip(parts(piece)).all(follows_standard)
            || (piece.len() <= 10 && parts(piece).count() <= 4)
                && (STANDARDS.has(&letters) || UNITS.has(&letters))
    };
    let pieces = || value.split(['-', '_', '.', '/', ':', '+', ',']);
    // A bare number counts only beside a standard or a unit: `AES-256`, but not `horse-42`.
    let explains_numbers = pieces().any(|piece| {
        let letters = piece.trim_matches(|c: char| c.is_ascii_digit());
        STANDARDS.has(letters) || UNITS.has(letters)
    });
    is_ticket
        || is_time
        || pieces().all(|piece| if is_number(piece) { explains_numbers } else { is_plain(piece) })
}

/// Whether the value only shows where a secret would go, or says where one is kept.
pub(crate) fn is_stand_in(value: &str) -> bool {
    const OPENINGS: [&str; 23] = [
        "${", "$(", "{{", "#{", "%(", "<%", "~/", "./", "../", "$env:", "op://", "vault:", "arn:",
        "env:", "file:", "secret/", "ENC[", ".*", ".+", "(.*", "(.+", "[^", "([^",
    ];
    let is_wrapped = [('<', '>'), ('[', ']'), ('{', '}'), ('(', ')'), ('%', '%'), ('@', '@')]
        .iter()
        .any(|(open, close)| value.starts_with(*open) && value.ends_with(*close));
    let is_variable = value.strip_prefix(['$', ':', '%', '@', '<', '{']).is_some_and(|name| {
        let is_word = |part: &str| !part.contains(char::is_lowercase) || !is_mixed(part);
        name.chars().all(|c| c.is_alphanumeric() || "_.-:".contains(c)) && is_word(name)
    });
    !value.contains(char::is_alphanumeric)
        || value.starts_with(PLACEHOLDER)
        || value.ends_with(PLACEHOLDER)
        || OPENINGS.iter().any(|opening| value.starts_with(opening))
        || value.contains("${")
        || is_wrapped
        || is_variable
        || is_example(value)
        || is_location(value)
}

pub(crate) fn is_example(value: &str) -> bool {
    let is_masked = ["xxxx", "XXXX", "***", "•••", "...", "…"].iter().any(|x| value.contains(x));
    let is_repeated = value.len() >= 3 && value.bytes().all(|byte| b"xX".contains(&byte));
    let says_so = parts(value).any(|part| EXAMPLE_WORDS.has(part))
        || value.to_ascii_lowercase().starts_with("change_me")
        || value.to_ascii_lowercase().starts_with("change-me");
    is_masked || is_repeated || (says_so && !value.contains(|c: char| c.is_ascii_digit()))
}

/// A path, a file's name, a URL or a mail address.
fn is_location(value: &str) -> bool {
    let is_folder = |name: &&str| name.len() >= 3 && name.chars().all(char::is_lowercase);
    let is_path = (value.starts_with('/') || value.matches(['/', '\\']).count() > 1)
        && value.chars().all(|c| c.is_alphanumeric() || "/\\._-:@".contains(c))
        && (!has_random_part(value) || value.split('/').filter(is_folder).count() > 1);
    let name = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    let is_file = [value, name]
        .iter()
        .any(|name| name.rsplit_once('.').is_some_and(|(_, kind)| FILE_TYPES.has(kind)));
    is_path || is_file || value.contains("://")
}
