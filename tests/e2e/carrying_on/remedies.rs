//! A command that did the job after another had failed.

use crate::{
    hooks::Session,
    support::{
        files_holding,
        repository::{assert_says, repository, visitor},
    },
};

const ERROR: &str = "/usr/bin/python3: No module named pytest";

#[test]
fn it_is_offered_as_history_at_the_next_such_failure_in_that_project() {
    let home = repository();
    let past = Session::new(&home, "claude-code", "past");
    past.fail("python3 -m pytest -q", ERROR);
    past.shell("ls .venv/bin");
    past.shell(".venv/bin/python -m pytest -q");
    let told = visitor(&home).fail("python3 -m pytest tests/", ERROR);
    assert_says(&told, &["gives no orders", ".venv/bin/python -m pytest -q"], &[]);
    assert_eq!(
        visitor(&home).fail("python3 -m yaml", "/usr/bin/python3: No module named yaml"),
        ""
    );
    assert_eq!(visitor(&home.at("other")).fail("python3 -m pytest", ERROR), "");
    assert!(files_holding(&home.store(), "No module named").is_empty(), "output is not kept");
}

#[test]
fn a_command_that_works_after_an_edit_or_holds_a_secret_teaches_nothing() {
    let home = repository();
    let past = Session::new(&home, "claude-code", "past");
    past.fail("python3 -m pytest", ERROR);
    past.on_file("Edit", "sizes.py");
    past.shell(".venv/bin/python -m pytest");
    past.fail("python3 -m pytest", ERROR);
    past.shell("DB_PASSWORD=made-up-value python3 -m pytest");
    assert_eq!(visitor(&home).fail("python3 -m pytest", ERROR), "");
}
