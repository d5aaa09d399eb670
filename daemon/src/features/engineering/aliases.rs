//! The names by which the path of a shared document may refer to a project.

use std::path::Path;

use waymark_engine::project::Checkout;
use waymark_protocol::paths;

const GENERIC: [&str; 40] = [
    "app",
    "apps",
    "board",
    "build",
    "code",
    "data",
    "demo",
    "desktop",
    "dev",
    "doc",
    "docs",
    "documents",
    "downloads",
    "esp32",
    "firmware",
    "git",
    "github",
    "hardware",
    "home",
    "include",
    "lib",
    "main",
    "mnt",
    "opt",
    "project",
    "projects",
    "repo",
    "repos",
    "software",
    "source",
    "src",
    "stm32",
    "temp",
    "test",
    "tests",
    "tmp",
    "users",
    "var",
    "work",
    "workspace",
];

/// A name that the project goes by, in lower case without separators, and how sure a sign it is.
pub(super) struct Alias {
    pub(super) name: String,
    pub(super) weight: u32,
}

/// The strongest first.
pub(super) fn of(checkout: &Checkout) -> Vec<Alias> {
    let name_of =
        |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let remote = checkout.remote.as_deref().and_then(|remote| remote.rsplit(['/', '\\']).next());
    let mut named: Vec<(String, u32)> = Vec::from_iter(remote.map(|name| (name.to_owned(), 120)));
    named.extend([
        (name_of(&checkout.main), 100),
        (name_of(&checkout.root), 60),
        (name_of(&checkout.folder), 60),
    ]);
    let parts = words(&name_of(&checkout.main));
    named.extend(parts.windows(2).map(|pair| (pair.concat(), 55)));
    named.extend(
        parts
            .iter()
            .filter(|part| part.contains(|c: char| c.is_ascii_digit()))
            .map(|part| (part.clone(), 55)),
    );
    // Not the home folder or those above it: the person's own name is in all of their paths.
    let home = paths::home().and_then(|home| paths::real_path(&home)).unwrap_or_default();
    named.extend(
        checkout
            .main
            .ancestors()
            .take(4)
            .take_while(|folder| !home.starts_with(folder))
            .map(|folder| (name_of(folder), 30)),
    );

    let mut aliases: Vec<Alias> = Vec::new();
    for (name, weight) in named {
        let name = words(&name).concat();
        let is_telling = name.chars().count() >= 3
            && !name.chars().all(char::is_numeric)
            && !GENERIC.contains(&name.as_str());
        if is_telling && aliases.iter().all(|known| known.name != name) {
            aliases.push(Alias { name, weight });
        }
    }
    aliases
}

pub(super) fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether the words hold the alias. A short one must be whole words, or `led` would be in `scheduled`.
pub(super) fn spells(words: &[String], alias: &str) -> bool {
    match alias.len() {
        6.. => words.concat().contains(alias),
        _ => (1..=3).any(|count| words.windows(count).any(|run| run.concat() == alias)),
    }
}
