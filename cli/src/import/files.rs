//! Finding a source's files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use waymark_protocol::{Harness, Timestamp, json, paths, text};

pub(super) fn in_home(path: &str) -> PathBuf {
    paths::home().unwrap_or_default().join(path)
}

/// The path in an environment variable, else this one below the home folder.
pub(super) fn variable_or(name: &str, default: &str) -> PathBuf {
    paths::variable_or(name, default).unwrap_or_default()
}

pub(super) fn of_harness(harness: Harness, path: &str) -> PathBuf {
    harness.folder().unwrap_or_default().join(path)
}

/// The paths that a server's variable is given, here or in a harness's configuration.
pub(super) fn configured(name: &str) -> Vec<PathBuf> {
    let configs = Harness::ALL.into_iter().flat_map(Harness::server_files).flatten();
    let in_configs = configs.flat_map(|config| paths_set_in(&config, name));
    paths::variable(name).into_iter().chain(in_configs).collect()
}

/// The absolute paths that a JSON or TOML file assigns to the key `name`, at any depth.
pub(super) fn paths_set_in(config: &Path, name: &str) -> Vec<PathBuf> {
    let Ok(bytes) = fs::read(config) else { return Vec::new() };
    let Ok(pattern) =
        Regex::new(&format!(r#"{name}"?\s*[:=]\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)')"#))
    else {
        return Vec::new();
    };
    let config = text::decode(&bytes);
    let values = pattern.captures_iter(&config).filter_map(|found| match found.get(1) {
        Some(quoted) => json::parse::<PathBuf>(quoted.as_str().as_bytes()).ok(),
        None => Some(found.get(2)?.as_str().into()),
    });
    values
        .filter_map(|path| paths::expand_home(&path).ok())
        .filter(|path| path.is_absolute())
        .collect()
}

/// What a folder holds, in order. Nothing if it cannot be read.
pub(super) fn children(dir: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        fs::read_dir(dir).into_iter().flatten().flatten().map(|child| child.path()).collect();
    children.sort();
    children
}

/// The files with one of these extensions in and below a folder, in order; or the path itself, if it is
/// a file. Links to folders are not followed.
pub(super) fn below(path: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    if !path.is_dir() {
        return Vec::from_iter(path.exists().then(|| path.to_path_buf()));
    }
    let mut files = Vec::new();
    for child in children(path) {
        if child.is_dir() && !child.is_symlink() && !child.ends_with(".git") {
            files.extend(below(&child, extensions));
        } else if child.is_file()
            && extensions
                .iter()
                .any(|wanted| child.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
        {
            files.push(child);
        }
    }
    files
}

/// `path` if it is a file, else the file of this name in it.
pub(super) fn file_in(path: &Path, name: &str) -> PathBuf {
    if path.is_dir() { path.join(name) } else { path.to_path_buf() }
}

pub(super) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The best date there is for what carries none.
pub(super) fn modified(path: &Path) -> Timestamp {
    Timestamp::of_file(path).unwrap_or_else(Timestamp::now)
}
