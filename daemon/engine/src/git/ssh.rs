//! The hosts that the aliases in `~/.ssh/config` stand for.

use std::path::Path;

use waymark_protocol::paths;

use super::{entries, read_small};

/// How deep includes may nest. It ends a circle of them.
const MAX_DEPTH: usize = 3;

/// The `HostName` that ssh would use for `alias`, if one is set.
pub(super) fn host_name(alias: &str) -> Option<String> {
    let folder = paths::home().ok()?.join(".ssh");
    host_name_in(&folder.join("config"), alias, &folder, MAX_DEPTH)
}

fn host_name_in(file: &Path, alias: &str, folder: &Path, depth: usize) -> Option<String> {
    let mut applies = true;
    for line in read_small(file)?.lines() {
        let words = line.split([' ', '\t', '=', '"']).filter(|word| !word.is_empty());
        let mut words = words.take_while(|word| !word.starts_with('#'));
        match words.next().unwrap_or_default().to_lowercase().as_str() {
            "host" => {
                let line = words.collect::<Vec<_>>().join(" ").to_lowercase();
                applies = line.split(' ').any(|pattern| matches(pattern, alias))
                    && !line.split(' ').any(|pattern| {
                        pattern.strip_prefix('!').is_some_and(|refused| matches(refused, alias))
                    });
            }
            // Its conditions may be commands.
            "match" => applies = false,
            "hostname" if applies => {
                return Some(words.next()?.to_lowercase().replace("%h", alias));
            }
            "include" if applies && depth > 0 => {
                for path in words.flat_map(|word| paths::expand_home(word.as_ref())) {
                    let path = folder.join(path);
                    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
                    let mut files: Vec<_> = path.parent().into_iter().flat_map(entries).collect();
                    files.retain(|file| {
                        matches(&pattern, &file.file_name().unwrap_or_default().to_string_lossy())
                    });
                    files.sort();
                    let mut names = files
                        .iter()
                        .filter_map(|file| host_name_in(file, alias, folder, depth - 1));
                    if let Some(name) = names.next() {
                        return Some(name);
                    }
                }
            }
            _ => {}
        }
    }
    None
}

/// A pattern may have one `*`.
fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}
