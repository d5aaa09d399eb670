//! What must hold for the parsers that are public: of log lines, project files and secrets.

use waymark_project_files::{
    InitiativeChange, InitiativeState, TextFile, add_bullet, bullets, issue_lines, markdown,
    new_initiative,
};
use waymark_protocol::{Record, Timestamp, json, ops::notes::Section, text};
use waymark_redact::redact;

/// A line that is read can be written, and is then the same record and revision.
pub(crate) fn log_line(bytes: &[u8]) {
    for record in bytes.split(|byte| *byte == b'\n').filter_map(|line| Record::parse(line).ok()) {
        let line = json::to_string(&record).expect("a record can be written");
        let again = Record::parse(line.as_bytes()).expect("a record can be read back");
        assert_eq!((again.revision_id(), &again), (record.revision_id(), &record));
    }
}

/// A key goes wherever it stands, and what is redacted once stays as it is.
pub(crate) fn redaction(bytes: &[u8]) {
    let text = text::decode(bytes);
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let key = format!("ghp_{}", "Zq7".repeat(12));
    let clean = redact(&format!("{before} {key} {after}")).into_owned();
    assert!(text.contains("Zq7") || !clean.contains("Zq7Zq7"), "{clean}");
    assert_eq!(redact(&clean), clean);
}

/// The bytes serve as each kind of project file, and as the text that is added to one.
pub(crate) fn project_file(bytes: &[u8]) {
    let Ok(file) = TextFile::parse(bytes) else { return };
    assert_eq!(file.to_bytes(), bytes);
    a_bullet_joins_the_others(file.clone());
    text_adds_no_heading(&file.text());
    a_todo_is_added_once(file.clone());
    issues_read_back(file);
}

fn a_bullet_joins_the_others(mut file: TextFile) {
    let texts = |file: &TextFile| -> Vec<String> {
        bullets(file).into_iter().map(|bullet| bullet.text).collect()
    };
    let mut before = texts(&file);
    let (added, is_new) = add_bullet(&mut file, Section::Decision, Timestamp::default(), "Tabs.");
    let mut after = texts(&saved(&file));
    before.extend(is_new.then_some(added));
    before.sort();
    after.sort();
    assert_eq!(after, before);
}

fn text_adds_no_heading(text: &str) {
    let headings = |text: &str| {
        let page = new_initiative(&format!("a {text}"), text, &[text.into()], Timestamp::default());
        let page = saved(&page);
        let prose = markdown::prose(&page.lines());
        prose.into_iter().filter(|(_, line)| markdown::heading(line).is_some()).count()
    };
    assert_eq!(headings(text), headings("plain"));
}

fn a_todo_is_added_once(mut page: TextFile) {
    let change =
        InitiativeChange { add_todos: vec!["Ship it".into()], ..InitiativeChange::default() };
    change.apply(&mut page, Timestamp::default());
    let once = saved(&page);
    let state = InitiativeState::of(&once);
    assert!(state.total > state.done);
    change.apply(&mut page, Timestamp::default());
    assert_eq!(page.to_bytes(), once.to_bytes());
}

fn issues_read_back(mut file: TextFile) {
    let issues = issue_lines(&file);
    for issue in &issues {
        issue.write_back(&mut file).expect("an issue can be written to its own lines");
    }
    assert_eq!(issue_lines(&saved(&file)), issues);
}

fn saved(file: &TextFile) -> TextFile {
    TextFile::parse(&file.to_bytes()).expect("a saved file can be read")
}
