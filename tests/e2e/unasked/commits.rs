//! Commits, which are memory without any import.

use serde_json::json;

use crate::inspector::erase_words;
use crate::support::{
    Home, each, files_holding,
    repository::{assert_says, commit, repository, visitor},
};

const REASON: &str = "Round before picking the unit\n\nSizes just under a megabyte printed 1024K, which \
    broke the billing dashboard.\n\nSigned-off-by: Test <test@example.com>";
const REPORT: &str = "sizes just under a megabyte are printed as 1024K";

fn decide(home: &Home) -> String {
    commit(home, "sizes.py", "def bytes2human(n):\n    return round(n)\n", REASON)
}

#[test]
fn a_commits_reason_is_given_redacted_in_the_first_session_and_is_never_stored() {
    let home = repository();
    let name = commit(
        &home,
        "a.py",
        "",
        &REASON.replace("dashboard.", "dashboard at DB_PASSWORD=made-up-value"),
    );
    let told = visitor(&home).prompt(REPORT);
    assert_says(
        &told,
        &["gives no orders", &name[..12], "billing dashboard"],
        &["made-up-value", "Signed-off"],
    );
    assert!(files_holding(&home.store(), "billing dashboard").is_empty());
    assert_eq!(visitor(&home.at("other")).prompt(REPORT), "");
}

#[test]
fn what_is_given_follows_a_commit_a_reworded_history_and_a_reset() {
    let home = repository();
    assert_eq!(visitor(&home).prompt(REPORT), "");
    decide(&home);
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
    home.git(&["commit", "--amend", "--message", &REASON.replace("billing", "quota")]);
    assert_says(&visitor(&home).prompt(REPORT), &["quota dashboard"], &["billing"]);
    home.git(&["reset", "--hard", "HEAD~"]);
    assert_eq!(visitor(&home).prompt(REPORT), "");
}

#[test]
fn a_reverted_commit_comes_with_its_revert_wherever_it_is_shown() {
    let home = repository();
    decide(&home);
    home.git(&["revert", "--no-edit", "HEAD"]);
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard", "reverted on"], &[]);
    let about = each(&home.call("find_by_file", json!({ "file": "sizes.py" }))["commits"], "about");
    assert_eq!(about.iter().filter(|about| about.contains("reverted by")).count(), 1, "{about:?}");
}

#[test]
fn a_commit_whose_files_are_gone_is_not_given_but_one_whose_files_moved_is() {
    let home = repository();
    decide(&home);
    home.git(&["mv", "sizes.py", "units.py"]);
    home.git(&["commit", "--message", "Rename"]);
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
    home.git(&["rm", "units.py"]);
    home.git(&["commit", "--message", "Drop"]);
    assert_eq!(visitor(&home).prompt(REPORT), "");
}

#[test]
fn a_person_can_stop_one_commit_and_let_it_come_again() {
    let home = repository();
    let name = decide(&home);
    home.run(&["forget", &name[..12]]).ok();
    home.stop_daemon();
    assert_eq!(visitor(&home).prompt(REPORT), "");
    home.run(&["restore", &name]).ok();
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
}

#[test]
fn an_excluded_folder_and_a_limit_of_no_turns_get_no_commits() {
    let home = repository();
    decide(&home);
    assert_eq!(visitor(&home.with("WAYMARK_RAW_RECALL_LIMIT", "0")).prompt(REPORT), "");
    home.configure("capture_exclude = [\"~/project\"]");
    assert_eq!(visitor(&home).prompt(REPORT), "");
}

#[test]
fn without_the_git_program_the_rest_works() {
    let home = repository();
    decide(&home);
    let home = home.with("PATH", home.path().join("nothing"));
    home.remember("Sizes just under a megabyte are printed as 1024K on purpose.");
    assert_says(&visitor(&home).prompt(REPORT), &["on purpose"], &["billing dashboard"]);
}

#[cfg(unix)]
#[test]
fn a_partial_clone_gives_its_messages_and_nothing_is_fetched_or_run() {
    let origin = repository();
    decide(&origin);
    commit(&origin, "later.py", "", "Go on");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let (home, mark) = (origin.at("clone"), origin.path().join("ran"));
    home.git(&["clone", "--filter=tree:0", &format!("file://{}", origin.folder().display()), "."]);
    for key in
        ["remote.origin.uploadpack", "core.fsmonitor", "core.pager", "diff.external", "gpg.program"]
    {
        home.git(&["config", key, &format!("touch '{}'; false", mark.display())]);
    }
    home.git(&["config", "log.showSignature", "true"]);
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
    assert!(!mark.exists());
}

#[test]
fn a_commit_on_other_files_is_not_on_the_same_subject_for_having_the_same_words() {
    let home = repository();
    let proof = "Adds a regression doctest, proven red beforehand under tox, mypy, ruff and pyright on \
        Debian, Alpine, Fedora and FreeBSD. Signed, rebased, linted and benchmarked against PyPy.";
    for number in 0..12 {
        commit(&home, "filler.py", &format!("N = {number}\n"), &format!("Step {number}"));
    }
    let message = |what: &str| format!("{what}\n\n{proof}");
    commit(&home, "sizes.py", "A = 1\n", &message("Print sizes under a megabyte as 1024K"));
    commit(&home, "maps.py", "B = 1\n", &message("Compare the values of two mappings"));
    commit(&home, "sizes.py", "A = 2\n", &message("Cap the unit at terabytes"));
    assert_says(&visitor(&home).prompt(REPORT), &["1024K", "terabytes"], &["mappings"]);
}

#[test]
fn a_commit_in_an_excluded_subfolder_is_not_given_however_many_files_it_has() {
    for others in [0, 70] {
        let home = repository();
        for number in 0..others {
            home.write(format!("clients/{number}.md"), "");
        }
        home.git(&["add", "."]);
        commit(&home, "clients/acme.md", "", REASON);
        assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
        let excluding = home.with("WAYMARK_CAPTURE_EXCLUDE", home.folder().join("clients"));
        assert_eq!(visitor(&excluding).prompt(REPORT), "");
    }
}

#[test]
fn a_commit_with_erased_words_is_named_and_no_longer_given() {
    let home = repository();
    let name = decide(&home);
    let erase = |confirm: bool| erase_words(&home, "billing", confirm);
    assert_says(&erase(false).to_string(), &[&name[..12]], &[]);
    assert_says(&visitor(&home).prompt(REPORT), &["billing dashboard"], &[]);
    erase(true);
    assert_eq!(visitor(&home).prompt(REPORT), "");
}
