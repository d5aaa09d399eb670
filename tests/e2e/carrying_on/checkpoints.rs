//! Work ends, whether or not its checkpoint is cleared.

use serde_json::json;

use crate::{
    hooks::Session,
    support::repository::{assert_says, commit, repository, visitor},
};

#[test]
fn a_checkpoint_that_later_work_has_passed_says_so_then_leaves_and_can_still_be_closed() {
    let home = repository();
    home.set_clock("2020-01-01T00:00:00Z");
    home.call(
        "save_checkpoint",
        json!({ "task": "parser", "summary": "The tariff parser is half rewritten." }),
    );
    let work = |day: usize| {
        home.set_clock(&format!("2020-01-0{}T00:00:00Z", day + 1));
        Session::new(&home, "codex", &format!("day {day}"))
            .turn(&format!("Rename the export column number {day}."), "It is renamed.");
        commit(&home, "export.py", &day.to_string(), "Rename a column");
    };
    work(1);
    assert_says(
        &visitor(&home).start("startup"),
        &["tariff", "1 session since, so it may be done"],
        &[],
    );
    (2..=3).for_each(work);
    assert_says(&visitor(&home).start("startup"), &["export column"], &["tariff"]);

    let mut shim = home.shim(&[]);
    assert_says(&shim.call("resume_work", json!({}))["checkpoints"].to_string(), &["tariff"], &[]);
    shim.call("save_checkpoint", json!({ "task": "parser", "action": "clear" }));
    assert_eq!(shim.call("resume_work", json!({}))["checkpoints"], json!([]));
}
