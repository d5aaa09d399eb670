//! Errors in a command's own terms. The daemon words them for an agent that calls a tool.

use waymark_protocol::{Error, catalogue};

/// Each argument of an operation that a message may open with, and the flag that gives it.
const FLAGS: [(&str, &str); 12] = [
    ("cursor", "--cursor"),
    ("evidenceLimit", "--limit"),
    ("files", "--file"),
    ("irrelevantIds", "--irrelevant"),
    ("limit", "--limit"),
    ("maxProposals", "--max-proposals"),
    ("name", "--name"),
    ("namespace", "--namespace"),
    ("note", "--note"),
    ("relevantIds", "--relevant"),
    ("source", "--source"),
    ("tags", "--tag"),
];

pub(super) fn in_own_terms(error: Error) -> Error {
    let reworded = |text: String| {
        let with_flag = FLAGS.iter().find_map(|(argument, flag)| {
            Some(format!("{flag}{}", text.strip_prefix(&format!("`{argument}`"))?))
        });
        let text = with_flag.unwrap_or(text).replace("corrected `text`", "other words");
        text.replace("`text`", "the text")
    };
    let hint = error.hint.map(reworded).map(|hint| match speaks_of_tools(&hint) {
        true => "--help says what the command takes".into(),
        false => hint,
    });
    Error { message: reworded(error.message), hint, ..error }
}

/// Whether it names an operation or a field of JSON, other than in a command to run.
fn speaks_of_tools(hint: &str) -> bool {
    let mut words = hint.split(|c: char| !c.is_alphanumeric() && c != '_');
    let mut quoted = hint.split('`').skip(1).step_by(2);
    let is_field = |name: &str| {
        name.starts_with(char::is_lowercase)
            && name.contains(char::is_uppercase)
            && name.chars().all(char::is_alphanumeric)
    };
    let names_operation = words.any(|word| word.contains('_') && catalogue::find(word).is_ok());
    hint.starts_with("a valid call")
        || quoted.any(is_field)
        || (names_operation && !hint.contains("waymark call"))
}
