//! Passwords that follow a user's name: in URLs, connection strings and calls that log in.

use crate::{
    Span, head,
    judge::{self, Link},
    labels::Label,
    leading, shape, span_of, tail,
    value::{Value, skip},
    words::{Words, is_among},
};

/// The last word in the name of a call that takes a password after other arguments.
static CALLS: Words =
    Words::new("auth login authenticate credential credentials connection connect bind basic");
const REACH: usize = 256;

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let in_urls = text.match_indices("://").filter_map(|(at, _)| in_url(&text[at + 3..]));
    let in_addresses =
        text.match_indices('@').filter_map(|(at, _)| before_host(&text[..at], &text[at + 1..]));
    let in_calls =
        text.match_indices('(').filter_map(|(at, _)| in_call(&text[..at], &text[at + 1..]));
    let in_lines = text.lines().filter_map(in_pgpass);
    let passwords = in_urls.chain(in_addresses).chain(in_calls).chain(in_lines);
    found.extend(passwords.map(|password| span_of(text, password)));
}

/// Whether a value in a password's very place is one, and no example's word for one.
pub(crate) fn is_password(value: &str) -> bool {
    !shape::is_stand_in(value)
        && (shape::is_mixed(value) || value == "secret" || Label::of(value, "").is_none())
}

fn is_in_address(character: char) -> bool {
    !character.is_whitespace() && !"\"'`\\".contains(character)
}

fn in_url(rest: &str) -> Option<&str> {
    let url = leading(head(rest, 8 * REACH).split("://").next()?, is_in_address);
    let authority = leading(url, |c| c != '/');
    // People leave a password's `@` and `/` unescaped. After a port, though, `/` begins the path.
    let login = match authority.rsplit_once('@') {
        Some((login, _)) => login,
        None => {
            let (_, port) = authority.split_once(':')?;
            let is_port =
                !port.contains(char::is_alphabetic) || port.starts_with(['$', '{', '<', ':']);
            if is_port || authority.starts_with('[') {
                return None;
            }
            url.split_once('@')?.0
        }
    };
    match login.split_once(':') {
        Some((user, "" | "x-oauth-basic")) if shape::is_random(user) => Some(user),
        Some((_, password)) => is_password(password).then_some(password),
        None => shape::is_random(login).then_some(login),
    }
}

/// `user:password@tcp(host)` for Go, `thin:user/password@host` for Oracle, and a URL less its scheme.
fn before_host<'a>(before: &'a str, host: &str) -> Option<&'a str> {
    let login = tail(before, REACH).rsplit(|c| !is_in_address(c) || c == '=').next()?;
    if login.contains("://") {
        return None;
    }
    if let Some((_, login)) = login.split_once("oracle:thin:") {
        return login
            .split_once('/')
            .map(|(_, password)| password)
            .filter(|found| is_password(found));
    }
    let (user, password) = login.split_once(':')?;
    let is_go = host.starts_with("tcp(") || host.starts_with("unix(");
    let is_login = !user.contains('/')
        && !is_among("mailto sip npm", user)
        && !host.starts_with("sha256")
        && !password.contains([':', '/', '.'])
        && shape::is_mixed(password)
        && password.contains(char::is_uppercase);
    ((is_go || is_login) && is_password(password)).then_some(password)
}

fn in_call<'a>(before: &str, arguments: &'a str) -> Option<&'a str> {
    let callee = tail(before, 32).trim_end_matches([' ', '=']);
    let mut names = callee.rsplit(|c: char| !c.is_alphabetic());
    if !CALLS.has(shape::parts(names.next()?).last()?) && !is_among("jwt", names.next()?) {
        return None;
    }
    let mut depth = 0_usize;
    for (at, character) in head(arguments, REACH).char_indices() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => {
                let value = Value::at(skip(&arguments[at + 1..], " \r\n"));
                let secret = judge::secret(Label::PASSWORD, Link::Beside, value);
                // A user's name may come before it.
                let is_last_text = !skip(value.after, ", ").starts_with(['"', '\'']);
                if value.is_quoted() && is_last_text && secret.is_some_and(shape::is_mixed) {
                    return secret;
                }
            }
            _ => {}
        }
    }
    None
}

/// PostgreSQL's `host:port:database:user:password`.
fn in_pgpass(line: &str) -> Option<&str> {
    let entry = line.split([' ', '"', '\'', '`']).find(|word| word.matches(':').count() == 4)?;
    let [host, port, database, user, password] = *entry.split(':').collect::<Vec<_>>() else {
        return None;
    };
    let is_name =
        |name: &str| name == "*" || name.starts_with(char::is_alphabetic) && !shape::is_hex(name);
    let is_port = port == "*" || (shape::is_number(port) && port.len() >= 4);
    (is_port
        && !shape::is_stand_in(password)
        && !host.contains('/')
        && is_name(database)
        && is_name(user))
    .then_some(password)
}
