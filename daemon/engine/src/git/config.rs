//! Git's configuration: the person's own files, then a repository's.

use std::path::Path;

use waymark_protocol::paths;

use super::read_small;

/// More than any real configuration has. It ends a circle of includes.
const MAX_FILES: usize = 32;

#[derive(Default)]
pub(super) struct Config {
    entries: Vec<Entry>,
    files: usize,
}

struct Entry {
    section: String,
    subsection: String,
    key: String,
    value: String,
}

impl Config {
    pub(super) fn of(git_folder: Option<&Path>) -> Self {
        let mut config = Self::default();
        if let Ok(home) = paths::home() {
            config.read(&home.join(".config/git/config"), git_folder);
            config.read(&home.join(".gitconfig"), git_folder);
        }
        // A remote in the person's own files is no remote of this repository in particular.
        config.entries.retain(|entry| entry.section != "remote");
        if let Some(folder) = git_folder {
            config.files = 0;
            config.read(&folder.join("config"), git_folder);
        }
        config
    }

    /// Each value of `section.*.key`, with its subsection. Both names are given in lower case.
    pub(super) fn values(&self, section: &str, key: &str) -> impl Iterator<Item = (&str, &str)> {
        self.entries
            .iter()
            .filter(move |entry| entry.section == section && entry.key == key)
            .map(|entry| (entry.subsection.as_str(), entry.value.as_str()))
    }

    fn read(&mut self, file: &Path, git_folder: Option<&Path>) {
        self.files += 1;
        if self.files > MAX_FILES {
            return;
        }
        for entry in parse(&read_small(file).unwrap_or_default()) {
            let is_included = entry.key == "path"
                && match entry.section.as_str() {
                    "include" => true,
                    "includeif" => git_folder.is_some_and(|git| applies(&entry.subsection, git)),
                    _ => false,
                };
            if !is_included {
                self.entries.push(entry);
            } else if let (Some(folder), Ok(path)) =
                (file.parent(), paths::expand_home(entry.value.as_ref()))
            {
                self.read(&folder.join(path), git_folder);
            }
        }
    }
}

/// Of the conditions of `includeIf`, only a folder that the repository lies in is understood.
fn applies(condition: &str, git_folder: &Path) -> bool {
    let folder = condition.strip_prefix("gitdir:").or_else(|| condition.strip_prefix("gitdir/i:"));
    folder
        .and_then(|folder| paths::real_path(folder.trim_end_matches('*').as_ref()).ok())
        .is_some_and(|folder| git_folder.starts_with(folder))
}

fn parse(text: &str) -> Vec<Entry> {
    let mut section = String::new();
    let mut subsection = String::new();
    let mut entries = Vec::new();
    for mut line in text.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let (name, sub, rest) = match header.split_once('"') {
                Some((name, quoted)) if !name.contains(']') => {
                    let (sub, rest) = quoted.split_once("\"]").unwrap_or((quoted, ""));
                    (name, sub, rest)
                }
                _ => {
                    let (name, rest) = header.split_once(']').unwrap_or((header, ""));
                    let (name, sub) = name.split_once('.').unwrap_or((name, ""));
                    (name, sub, rest)
                }
            };
            (section, subsection, line) = (name.trim().to_lowercase(), sub.to_owned(), rest);
        }
        if let Some((key, value)) = line.split_once('=') {
            entries.push(Entry {
                section: section.clone(),
                subsection: subsection.clone(),
                key: key.trim().to_lowercase(),
                value: unquote(value),
            });
        }
    }
    entries
}

/// A value without its quotation marks, its escapes and the comment after it.
fn unquote(written: &str) -> String {
    let mut value = String::new();
    let mut is_quoted = false;
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' => value.extend(characters.next()),
            '#' | ';' if !is_quoted => break,
            other => value.push(other),
        }
    }
    value.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_git_reads_them() {
        let text = "[submodule \"x\"]\n url = s\n[Remote \"fork\"]\r\n\tURL = a ; old\r\n\
            # url = no\n[remote.origin] url=\"C:\\\\b#c\"";
        let config = Config { entries: parse(text), files: 1 };
        let urls: Vec<_> = config.values("remote", "url").collect();
        assert_eq!(urls, [("fork", "a"), ("origin", r"C:\b#c")]);
    }
}
