//! The files of a project, as far as a bounded walk sees them.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    rc::Rc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use waymark_protocol::text;

const MAX_FILES: usize = 5000;
/// So that one folder of data does not use up the scan.
const MAX_FILES_PER_FOLDER: usize = 1000;
/// Bounds the walk where there are few files to count: in empty folders, or among ignored files.
const MAX_ENTRIES: usize = 200_000;
const MAX_FOLDERS: usize = 10_000;
const MAX_READ_BYTES: u64 = 120_000;
const SKIPPED: [&str; 7] = [
    "build",
    "dist",
    "out",
    "node_modules",
    "__pycache__",
    "cmake-build-debug",
    "cmake-build-release",
];
/// A folder that holds one of these is a cache or a virtual environment, whatever its name.
const GENERATED_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const VENDORED: [&str; 9] = [
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "external",
    "_vendor",
    "managed_components",
];
const TESTS: [&str; 5] = ["test", "tests", "testing", "__tests__", "spec"];
const SAMPLES: [&str; 12] = [
    "example", "examples", "sample", "samples", "testdata", "fixtures", "contrib", "doc", "docs",
    "benches", "fuzz", "debian",
];

pub(super) struct Tree {
    root: PathBuf,
    /// The shallowest first.
    pub(super) files: Vec<Entry>,
    pub(super) is_truncated: bool,
}

/// A file's path below the root, with `/` between its parts.
pub(super) struct Entry(pub(super) String);

impl Tree {
    /// Walks level by level, so that a cut loses only the deepest files. No link is followed, and
    /// `.gitignore` files count whether or not there is a repository.
    pub(super) fn scan(root: &Path) -> Self {
        let mut tree = Self { root: root.into(), files: Vec::new(), is_truncated: false };
        let mut queue =
            VecDeque::from([(String::new(), Vec::from_iter(tree.rules("", ".git/info/exclude")))]);
        let (mut entries_left, mut folders_left) = (MAX_ENTRIES, MAX_FOLDERS);
        while let Some((folder, mut rules)) = queue.pop_front() {
            if tree.files.len() >= MAX_FILES || entries_left == 0 || folders_left == 0 {
                tree.is_truncated = true;
                break;
            }
            let listing =
                fs::read_dir(root.join(&folder)).into_iter().flatten().flatten().take(entries_left);
            let mut entries: Vec<_> = listing
                .filter_map(|entry| {
                    Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?))
                })
                .collect();
            (entries_left, folders_left) = (entries_left - entries.len(), folders_left - 1);
            if !folder.is_empty()
                && entries.iter().any(|(name, _)| GENERATED_MARKS.contains(&name.as_str()))
            {
                continue;
            }
            // Should the folder be cut, its build files are the ones to keep.
            entries.sort_by_cached_key(|(name, _)| {
                (super::systems::system_of(name).is_none(), name.clone())
            });
            rules.extend(tree.rules(&folder, &format!("{folder}.gitignore")));
            let mut room = MAX_FILES_PER_FOLDER.min(MAX_FILES - tree.files.len());
            for (name, kind) in entries {
                let path = format!("{folder}{name}");
                let is_ignored = || {
                    let mut verdicts = rules
                        .iter()
                        .rev()
                        .map(|rules| rules.matched(root.join(&path), kind.is_dir()));
                    verdicts
                        .find(|verdict| !verdict.is_none())
                        .is_some_and(|verdict| verdict.is_ignore())
                };
                let is_skipped = || {
                    SKIPPED.contains(&name.as_str()) || (name.starts_with('.') && name != ".github")
                };
                if kind.is_dir() && !is_skipped() && !is_ignored() {
                    queue.push_back((path + "/", rules.clone()));
                } else if kind.is_file() && room == 0 {
                    tree.is_truncated = tree.is_truncated || !is_ignored();
                } else if kind.is_file() && !is_ignored() {
                    room -= 1;
                    tree.files.push(Entry(path));
                }
            }
        }
        tree
    }

    /// The project's own files: not tests, examples or third-party code.
    pub(super) fn own(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(|file| {
            !file.is_test() && file.vendored_in().is_none() && !file.is_below(&SAMPLES)
        })
    }

    /// The start of a file; empty if there is none, or only a link.
    pub(super) fn read(&self, path: &str) -> String {
        let path = self.root.join(path);
        let mut bytes = Vec::new();
        if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let _ =
                File::open(path).and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes));
        }
        text::decode(&bytes).into_owned()
    }

    fn rules(&self, folder: &str, file: &str) -> Option<Rc<Gitignore>> {
        let mut builder = GitignoreBuilder::new(self.root.join(folder));
        for line in self.read(file).lines() {
            // Git passes over a pattern that it cannot read, too.
            let _ = builder.add_line(None, line);
        }
        builder.build().ok().filter(|rules| !rules.is_empty()).map(Rc::new)
    }
}

impl Entry {
    pub(super) fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    pub(super) fn folders(&self) -> Vec<&str> {
        self.0.rsplit_once('/').map_or(Vec::new(), |(folders, _)| folders.split('/').collect())
    }

    /// The path of the first folder above it whose name, in lower case, passes.
    pub(super) fn folder_where(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        let folders = self.folders();
        folders
            .iter()
            .position(|name| is_wanted(&name.to_lowercase()))
            .map(|index| folders[..=index].join("/"))
    }

    pub(super) fn test_folder(&self) -> Option<String> {
        self.folder_where(|name| TESTS.contains(&name))
    }

    pub(super) fn vendored_in(&self) -> Option<String> {
        if self.is_in_java_package() {
            None
        } else {
            self.folder_where(|name| VENDORED.contains(&name))
        }
    }

    pub(super) fn is_test(&self) -> bool {
        let name = self.name();
        self.test_folder().is_some()
            || name.starts_with("test_")
            || ["_test.", ".test.", ".spec."].iter().any(|mark| name.contains(mark))
    }

    /// In a Java package, a folder called `example` or `vendor` is part of a domain name.
    fn is_in_java_package(&self) -> bool {
        self.0.starts_with("src/main/")
            || self.0.split('/').nth(1) == Some("src") && self.0.split('/').nth(2) == Some("main")
    }

    fn is_below(&self, names: &[&str]) -> bool {
        let folders = self.folders();
        let outside_package = if self.is_in_java_package() { &folders[..1] } else { &folders[..] };
        outside_package.iter().any(|name| names.contains(&name.to_lowercase().as_str()))
    }
}
