//! A project that is a git repository, and what new sessions in it are told.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Home;
use crate::hooks::Session;

/// A home whose project has one commit, with `sizes.py` in it.
pub fn repository() -> Home {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    commit(&home, "sizes.py", "def bytes2human(n):\n    return n\n", "Start");
    home
}

/// A repository in this folder of the home, with one empty commit that no other has.
pub fn checkout(home: &Home, folder: &str, remote: Option<&str>) -> Home {
    let checkout = home.at(folder);
    checkout.git(&["init"]);
    checkout.git(&["commit", "--allow-empty", "-m", &format!("{folder} {remote:?}")]);
    if let Some(url) = remote {
        checkout.git(&["remote", "add", "origin", url]);
    }
    checkout
}

/// Gives the commit's name.
pub fn commit(home: &Home, file: &str, content: &str, message: &str) -> String {
    home.write(file, content);
    home.git(&["add", "--all"]);
    home.git(&["commit", "--quiet", "--message", message]);
    home.git(&["rev-parse", "HEAD"]).trim().to_owned()
}

/// A session of Claude Code that leaves nothing behind for the next.
pub fn visitor(home: &Home) -> Session {
    static SESSIONS: AtomicUsize = AtomicUsize::new(0);
    let id = format!("visit-{}", SESSIONS.fetch_add(1, Ordering::Relaxed));
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), "claude-code", &id)
}

/// Asserts that the text has each of `present`, in that order, and none of `absent`.
#[track_caller]
pub fn assert_says(text: &str, present: &[&str], absent: &[&str]) {
    let mut rest = text;
    for part in present {
        rest =
            rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not next in:\n{text}")).1;
    }
    for part in absent {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
