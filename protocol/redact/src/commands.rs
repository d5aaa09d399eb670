//! Passwords among the arguments of common commands. A flag that says what it takes, such as
//! `--password`, is a label like any other.

use crate::{
    Span, headers,
    logins::is_password,
    shape, span_of,
    value::Value,
    words::{Words, is_among},
};

/// Where a command takes a secret.
#[derive(Clone, Copy)]
enum Place {
    /// After one of these flags, joined to it or as the next word.
    Flag(&'static str),
    /// Joined to this flag, which alone asks for the password.
    Joined(&'static str),
    /// After one of these flags, a user's name and this mark.
    Login(&'static str, char),
    /// After one of these flags, as a list of cookies.
    Cookies(&'static str),
    /// This many words after one of these.
    After(&'static str, usize),
}

use Place::{After, Cookies, Flag, Joined, Login};

/// The commands, a word that must follow for the places to hold, and the places.
#[rustfmt::skip]
static COMMANDS: [(Words, &str, &[Place]); 25] = [
    (Words::new("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za rar unrar"), "", &[Joined("-p")]),
    (Words::new("sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell"), "", &[Flag("-p")]),
    (Words::new("docker podman buildah skopeo nerdctl helm oras oc az cf"), "login", &[Flag("-p")]),
    (Words::new("redis-cli valkey-cli redis-benchmark"), "", &[Flag("-a"), After("auth", 1)]),
    (Words::new("sqlcmd bcp osql isql zip unzip mosquitto_pub mosquitto_sub ipmitool"), "", &[Flag("-P")]),
    (Words::new("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd"), "", &[Flag("-w")]),
    (Words::new("curl"), "", &[Login("-u -U -su --user --proxy-user", ':'), Cookies("-b --cookie")]),
    (Words::new("http https xh"), "", &[Login("-a --auth", ':')]),
    (Words::new("lftp"), "", &[Login("-u", ',')]),
    (Words::new("smbclient rpcclient"), "", &[Login("-U --user", '%')]),
    (Words::new("sqlplus expdp impdp"), "", &[Login("sqlplus expdp impdp -S", '/')]),
    (Words::new("openssl"), "", &[Flag("-k"), Login("-pass -passin -passout -password", ':')]),
    (Words::new("ssh-keygen"), "", &[Flag("-N -P")]),
    (Words::new("plink pscp putty"), "", &[Flag("-pw")]),
    (Words::new("security"), "add-generic-password add-internet-password unlock-keychain", &[Flag("-w -p")]),
    (Words::new("gh"), "secret", &[Flag("-b --body")]),
    (Words::new("htpasswd"), "", &[After("-b -bc -cb -bB -Bb -bBc -Bbc -cbB", 3), After("-nb -bn -nbB -Bbn", 2)]),
    (Words::new("rabbitmqctl"), "", &[After("add_user change_password", 2)]),
    (Words::new("wpa_passphrase"), "", &[After("wpa_passphrase", 2)]),
    (Words::new("net"), "", &[After("user", 2)]),
    (Words::new("mc"), "alias", &[After("set", 4)]),
    (Words::new("vault"), "", &[After("login unseal", 1)]),
    (Words::new("ConvertTo-SecureString"), "", &[After("ConvertTo-SecureString -String", 1)]),
    (Words::new("snmpwalk snmpget"), "", &[Flag("-A -X")]),
    // These run or follow the commands above, and their own `-p` is a port.
    (Words::new("ssh scp sftp rsync"), "", &[]),
];

/// The command whose arguments are being read.
struct Running {
    awaited: &'static str,
    places: &'static [Place],
    /// How many words there are still before a secret.
    countdown: Option<usize>,
}

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let mut running: Option<Running> = None;
    for line in text.lines() {
        let (mut echoed, mut previous, mut in_string) = (None, "", false);
        for raw in line.split_ascii_whitespace().filter(|word| *word != "\\") {
            let word = raw.trim_start_matches(['"', '\'', '`', '(', '$']);
            let onwards = &line[span_of(line, raw).start..];
            let mut secrets = Vec::new();
            if is_among("echo printf", previous) {
                echoed = Some(Value::at(onwards).text);
            }
            let reads_password =
                is_among("--password-stdin --with-token chpasswd", word.trim_end_matches('`'))
                    || (previous, word) == ("sudo", "-S");
            if let Some(echoed) = echoed.take_if(|_| reads_password) {
                secrets.push(echoed.split_once(':').map_or(echoed, |(_, password)| password));
            }
            let name =
                word.rsplit(['/', '"', '`']).find(|name| !name.is_empty()).unwrap_or_default();
            let name = name.trim_end_matches(".exe");
            let is_argument = previous.starts_with('-')
                && previous != "--"
                && running.as_ref().is_some_and(|running| running.awaited.is_empty());
            let command = COMMANDS.iter().find(|(names, ..)| !is_argument && names.has(name));
            if let Some((_, awaited, places)) = command {
                running = Some(Running { awaited, places, countdown: None });
            } else if !in_string && is_among("| || && ;", raw) {
                running = None;
            }
            if let Some(running) = &mut running {
                let from_word = &line[span_of(line, word).start..];
                running.read(
                    if command.is_some() { name } else { word },
                    from_word,
                    onwards,
                    &mut secrets,
                );
                in_string ^= command.is_none() && raw.matches(['"', '\'']).count() % 2 == 1;
            }
            secrets.retain(|secret| is_password(secret));
            found.extend(secrets.into_iter().map(|secret| span_of(text, secret)));
            previous = word;
        }
        if !line.ends_with('\\') {
            running = None;
        }
    }
}

impl Running {
    /// Reads one word. `from_word` is the line from there on, and `onwards` has its quote as well.
    fn read<'a>(
        &mut self,
        word: &str,
        from_word: &'a str,
        onwards: &'a str,
        secrets: &mut Vec<&'a str>,
    ) {
        if !self.awaited.is_empty() {
            if is_among(self.awaited, word) {
                self.awaited = "";
            }
            return;
        }
        self.countdown = self.countdown.and_then(|words| words.checked_sub(1));
        if self.countdown == Some(0) {
            // These commands' names are words too, so the value must look the part.
            let value = Value::at(onwards).text;
            secrets.extend((shape::is_mixed(value) && !value.contains('=')).then_some(value));
        }
        for place in self.places {
            match *place {
                Flag(flags) => {
                    let value = argument(flags, word, from_word).map(Value::at);
                    let is_meant = |value: &Value<'_>| value.is_quoted() || !is_prose(value.text);
                    secrets.extend(value.filter(is_meant).map(|value| value.text));
                }
                Joined(flag)
                    if word.len() > flag.len()
                        && word.starts_with(flag)
                        && !word[flag.len()..].starts_with('`') =>
                {
                    let value = Value::at(&from_word[flag.len()..]).text;
                    let is_ports = value.contains(':') && value.split(':').all(shape::is_number);
                    secrets.extend((!is_ports).then_some(value));
                }
                Login(flags, mark) => {
                    let login = argument(flags, word, from_word).map(|rest| Value::at(rest).text);
                    let login = login.and_then(|login| login.split_once(mark));
                    secrets.extend(login.and_then(|(user, password)| match password {
                        _ if is_among("env file fd", user) => None,
                        "" => shape::is_random(user).then_some(user),
                        _ if mark == '/' => password.split('@').next(),
                        _ => Some(password),
                    }));
                }
                Cookies(flags) => {
                    let list =
                        argument(flags, word, from_word).map_or("", |rest| Value::at(rest).text);
                    let mut spans = Vec::new();
                    headers::find_in_cookies(list, &mut spans);
                    secrets.extend(spans.into_iter().map(|span| &list[span]));
                }
                After(words, count) if is_among(words, word) => self.countdown = Some(count),
                Joined(_) | After(..) => {}
            }
        }
    }
}

/// The line from a flag's argument on, if `word` begins with one of `flags`.
fn argument<'a>(flags: &str, word: &str, from_word: &'a str) -> Option<&'a str> {
    flags.split(' ').find_map(|flag| {
        let joined = word.strip_prefix(flag)?;
        let rest = from_word.strip_prefix(flag)?;
        match joined.chars().next() {
            None => Some(rest.trim_start()).filter(|next| !next.starts_with('-')),
            Some('=') => Some(&rest[1..]),
            Some('`') => None,
            // Other flags may begin with the same letter.
            Some(_) => (flag.len() == 2 && !joined.chars().all(char::is_lowercase)).then_some(rest),
        }
    })
}

/// Whether the word goes on a sentence about the flag.
fn is_prose(word: &str) -> bool {
    is_among(
        "to is and or for with in on if the a as but so flag option takes puts will leaks shows exposes instead",
        word,
    )
}
