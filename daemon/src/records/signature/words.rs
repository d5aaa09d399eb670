//! Splits a line of an error into words, and tells those that distinguish it from those that vary.

use xxhash_rust::xxh3::xxh3_64;

/// The rest of a longer line is data.
const MAX_WORDS: usize = 120;
const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
/// What tools put around any message.
const LABELS: [&str; 11] =
    ["code", "e", "err", "error", "exception", "exit", "failed", "fatal", "npm", "panic", "status"];
const FILLERS: [&str; 9] = ["a", "an", "are", "is", "it", "of", "the", "to", "was"];
/// A short number after one of these tells errors apart, unless it is the 1 of any failure.
const BEFORE_CODE: [&str; 7] = ["code", "status", "errno", "error", "http", "signal", "returned"];
/// A path after one of these says where the error happened, not what it is about.
const BEFORE_PLACE: [&str; 4] = ["at", "from", "in", "of"];
/// A name after one of these is a local variable, which is another each time.
const BEFORE_LOCAL: [&str; 3] = ["borrow", "value", "variable"];
/// With these a person leads up to a quotation.
const LEAD_INS: [&str; 15] = [
    "fails", "get", "gets", "getting", "gives", "got", "prints", "raises", "reports", "say",
    "says", "see", "shows", "throws", "with",
];
/// With these a person goes on after one.
const CONNECTIVES: [&str; 22] = [
    "after", "and", "at", "because", "before", "but", "during", "if", "in", "inside", "means",
    "on", "once", "outside", "since", "so", "under", "until", "when", "whenever", "which", "while",
];
const SOURCE_EXTENSIONS: [&str; 35] = [
    "c", "cc", "cjs", "cpp", "cs", "dart", "ex", "go", "h", "hpp", "java", "js", "json", "jsx",
    "kt", "lua", "mjs", "o", "php", "pl", "pm", "py", "rb", "rs", "scala", "sh", "sql", "swift",
    "toml", "ts", "tsx", "vue", "yaml", "yml", "zig",
];

#[derive(Debug, Clone, Copy)]
pub(super) struct Word {
    /// Of its lower case. All that varies has the same.
    pub(super) hash: u64,
    pub(super) role: Role,
    /// What parts it from the word before.
    pub(super) gap: Gap,
    pub(super) is_quoted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Space,
    /// A comma, a bracket or an opening quote.
    Pause,
    Colon,
    /// The start of the line, or the end of a sentence or of a quotation of several words.
    Stop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A place, a number or an address.
    Varies,
    Filler,
    LeadIn,
    Connective,
    Label,
    Plain,
    /// `KeyError`.
    Class,
    /// `ENOENT`, `E0308`.
    Code,
    /// The module, symbol, file or value that the error is about.
    Subject,
}

impl Word {
    pub(super) fn is_subject(&self) -> bool {
        self.role == Role::Subject
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self.role, Role::Class | Role::Code | Role::Subject)
    }

    pub(super) fn is_telling(&self) -> bool {
        self.role == Role::Plain || self.is_name()
    }

    pub(super) fn starts_clause(&self) -> bool {
        self.gap > Gap::Space
    }
}

pub(super) fn of(line: &str) -> Vec<Word> {
    let mut row = Row {
        words: Vec::new(),
        previous: String::new(),
        gap: Gap::Stop,
        compares: line.contains("==") || line.contains("!="),
    };
    for token in line.split_whitespace() {
        row.read(token);
        if row.words.len() >= MAX_WORDS {
            break;
        }
    }
    row.words.truncate(MAX_WORDS);
    row.words
}

struct Row {
    words: Vec<Word>,
    /// The last word, in lower case.
    previous: String,
    /// What has come since the last word.
    gap: Gap,
    /// In a failed comparison, the numbers are the point.
    compares: bool,
}

impl Row {
    /// Reads what stands between two spaces.
    fn read(&mut self, token: &str) {
        let bare = token.trim_matches(|c: char| !is_in_word(c));
        let (before, after) = match token.split_once(bare) {
            Some(sides) if !bare.is_empty() => sides,
            _ => (token, ""),
        };
        let is_quoted = (before.contains(QUOTES) && token.matches(QUOTES).count() >= 2)
            || (before.contains('<') && after.contains('>'));
        if !is_quoted {
            self.gap = self.gap.max(gap_of(before));
        }
        if matches!(token.trim_end_matches(['.', ',']), "''" | "\"\"") {
            // An empty value is a value too.
            self.push("''", Role::Subject, true);
            return;
        } else if is_path(bare) {
            self.path(bare, is_quoted, before.contains('('));
        } else if is_id(bare) {
            self.push("", Role::Varies, false);
        } else {
            let parts = bare.split(|c| !is_in_word(c) && !matches!(c, '.' | '-'));
            for part in parts.map(|part| part.trim_matches(['.', '-'])) {
                // Scripts without spaces have a word in each character.
                for word in part.split_inclusive(|c| c >= '\u{2E80}') {
                    self.word(word, is_quoted);
                }
            }
        }
        let closes_quotation = after.matches(QUOTES).count() > usize::from(is_quoted);
        let is_stop = closes_quotation || after.ends_with(['.', ';', '?']);
        let after = if is_stop { Gap::Stop } else { gap_of(after.trim_matches(QUOTES)) };
        self.gap = self.gap.max(after);
    }

    /// Only a file's own name is the same in another checkout.
    fn path(&mut self, path: &str, is_quoted: bool, is_aside: bool) {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let says_where =
            self.words.is_empty() || is_aside || BEFORE_PLACE.contains(&self.previous.as_str());
        let is_temporary = name.starts_with("tmp") || (path.starts_with("tmp/") && !is_quoted);
        let stem = name.split('.').next().unwrap_or(name);
        let is_numbered = is_id(stem) || name.bytes().all(|byte| byte.is_ascii_digit());
        if name.contains([':', '(']) || (says_where && !is_quoted) || is_temporary || is_numbered {
            self.push("", Role::Varies, false);
        } else {
            self.push(name, Role::Subject, is_quoted);
        }
    }

    fn word(&mut self, word: &str, is_quoted: bool) {
        let follows = |words: &[&str]| words.contains(&self.previous.as_str());
        let last_part = word.rsplit('.').next().unwrap_or(word);
        if is_class(last_part) {
            return self.push(last_part, Role::Class, is_quoted);
        }
        let role = if word.starts_with(|c: char| c.is_ascii_digit()) {
            let is_code = word.len() <= 4 && word != "1" && follows(&BEFORE_CODE);
            let counts = is_code || is_quoted || (self.compares && !word.starts_with("0x"));
            if counts { Role::Subject } else { Role::Varies }
        } else if is_code(word) {
            Role::Code
        } else if is_id(word) || (is_quoted && follows(&BEFORE_LOCAL) && !has_capital(word)) {
            Role::Varies
        } else if is_quoted || is_identifier(word) {
            Role::Subject
        } else if let Some(role) = role_of_common(word) {
            role
        } else if self.gap == Gap::Space && is_proper_name(word) {
            Role::Subject
        } else {
            Role::Plain
        };
        self.push(word, role, is_quoted);
    }

    fn push(&mut self, word: &str, role: Role, is_quoted: bool) {
        self.previous = if role == Role::Varies { String::new() } else { word.to_lowercase() };
        if role == Role::Varies && self.words.last().is_some_and(|last| last.role == role) {
            return;
        }
        let gap = std::mem::replace(&mut self.gap, Gap::Space);
        self.words.push(Word { hash: xxh3_64(self.previous.as_bytes()), role, gap, is_quoted });
    }
}

fn role_of_common(word: &str) -> Option<Role> {
    let lists: [(&[&str], _); 4] = [
        (&LABELS, Role::Label),
        (&FILLERS, Role::Filler),
        (&LEAD_INS, Role::LeadIn),
        (&CONNECTIVES, Role::Connective),
    ];
    let has_word = |list: &[&str]| list.iter().any(|own| own.eq_ignore_ascii_case(word));
    lists.into_iter().find(|(list, _)| has_word(list)).map(|(_, role)| role)
}

fn gap_of(signs: &str) -> Gap {
    match signs {
        "-" | "—" | "->" | "=>" | "→" => Gap::Stop,
        _ if signs.contains(':') => Gap::Colon,
        _ if signs.contains(|c| ",.!()[]*".contains(c) || QUOTES.contains(&c)) => Gap::Pause,
        _ => Gap::Space,
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_path(word: &str) -> bool {
    let name = word.split([':', '(']).next().unwrap_or(word);
    let is_source = name.rsplit_once('.').is_some_and(|(_, end)| SOURCE_EXTENSIONS.contains(&end));
    is_source || word.contains(['/', '\\'])
}

/// A hash, a UUID or an address.
fn is_id(word: &str) -> bool {
    word.len() >= 7
        && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && word.contains(|c: char| c.is_ascii_digit())
}

fn is_class(word: &str) -> bool {
    let stem = ["Error", "Exception", "Warning"].iter().find_map(|end| word.strip_suffix(end));
    stem.is_some_and(|stem| stem.starts_with(char::is_uppercase))
}

/// `ECONNRESET`, `ERR_REQUIRE_ESM`, `SIGSEGV` or `TS2345`.
fn is_code(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = letters.len() <= 3 && word.len() >= letters.len() + 4;
    let is_errno = word.len() >= 5
        && (word.starts_with('E') || word.starts_with("SIG"))
        && !word.contains('_')
        && !["ERROR", "EXCEPTION"].iter().any(|label| word.starts_with(label));
    letters.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && (is_numbered || is_errno || word.starts_with("ERR_"))
}

fn has_capital(word: &str) -> bool {
    word.contains(char::is_uppercase)
}

fn is_identifier(word: &str) -> bool {
    let has_hump =
        word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
    has_hump || word.contains(|c: char| c.is_ascii_digit() || matches!(c, '_' | '.'))
}

fn is_proper_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
