//! Several stores in step through a bare repository.

mod conflicts;
#[cfg(unix)]
mod convergence;
mod erasing;
#[cfg(unix)]
mod interruptions;
mod options;
mod remotes;
mod sizes;
mod tidying;

use serde_json::{Value, json};

use crate::support::{Home, each};

/// A bare repository, in a home of its own.
struct Remote(Home);

impl Remote {
    fn new() -> Self {
        let home = Home::new().at("memory.git");
        home.git(&["init", "--bare", "--quiet"]);
        Self(home)
    }

    fn url(&self) -> &str {
        self.0.folder().to_str().unwrap()
    }

    fn machine(&self) -> Home {
        self.join(Home::new(), &[])
    }

    fn join(&self, home: Home, flags: &[&str]) -> Home {
        home.run(&[&["sync", "init", self.url()], flags].concat()).ok();
        home
    }

    /// Every object that was ever pushed.
    fn everything(&self) -> String {
        self.0.git(&["cat-file", "--batch-all-objects", "--batch"])
    }

    /// All that a clone would get.
    fn history(&self) -> String {
        self.0.git(&["log", "--all", "--patch", "--text"])
    }

    /// Pushes what `change` does to a clone, as a person might.
    fn change(&self, change: impl FnOnce(&Home)) {
        let clone = Home::new();
        clone.git(&["clone", "--quiet", "--branch=waymark", self.url(), "."]);
        change(&clone);
        clone.git(&["add", "."]);
        clone.git(&["commit", "--quiet", "--message=change"]);
        clone.git(&["push", "--quiet"]);
    }

    fn add_file(&self, path: &str, content: &str) {
        self.change(|clone| drop(clone.write(path, content)));
    }

    /// The content of the files as they are now.
    fn latest(&self) -> String {
        self.0.git(&["grep", "-h", "", "waymark"])
    }
}

/// Two machines, of which the second does everything a day later.
fn machines() -> (Remote, Home, Home) {
    let remote = Remote::new();
    let (early, late) = (remote.machine(), remote.machine());
    early.set_clock("2026-03-01T09:00:00Z");
    late.set_clock("2026-03-02T09:00:00Z");
    (remote, early, late)
}

/// Every object in the store's copies of its remotes.
fn cached(home: &Home) -> String {
    let copies = std::fs::read_dir(home.store().join("sync/cache")).into_iter().flatten();
    let objects = |copy: std::io::Result<std::fs::DirEntry>| {
        let dir = format!("--git-dir={}", copy.unwrap().path().display());
        home.git(&[&dir, "cat-file", "--batch-all-objects", "--batch"])
    };
    copies.map(objects).collect()
}

/// The texts that are in force, sorted.
#[track_caller]
fn live(home: &Home) -> Vec<String> {
    let mut texts = each(&home.call("browse_records", json!({ "limit": 500 }))["records"], "text");
    texts.sort();
    texts
}

#[track_caller]
fn forget(home: &Home, id: &str) {
    home.call("delete_memory", json!({ "id": id }));
}

#[track_caller]
fn purge(home: &Home, id: &str) {
    home.run(&["purge", "--id", id, "--scrub", "--apply"]).ok();
}

#[track_caller]
fn sync(home: &Home) -> Value {
    home.json(&["sync"])["remotes"][0].clone()
}

#[track_caller]
fn sync_each<const N: usize>(homes: [&Home; N]) {
    for home in homes {
        sync(home);
    }
}

#[track_caller]
fn show(home: &Home, id: &str) -> Value {
    home.call("show_memory", json!({ "id": id }))["record"].clone()
}

#[track_caller]
fn edit(home: &Home, id: &str, text: &str) {
    home.call("update_memory", json!({ "id": id, "text": text }));
}
