//! Where a project's parts are.

use std::{cmp::Reverse, collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde_json::Value;
use waymark_protocol::{json, text};

use super::{
    build::is_source,
    listed,
    systems::system_of,
    tree::{Entry, Tree},
};

const ENTRY_NAMES: [&str; 9] = [
    "main.c",
    "main.cpp",
    "main.cc",
    "app_main.c",
    "app_main.cpp",
    "core_main.c",
    "__main__.py",
    "main.rs",
    "main.go",
];
/// How many other source files are read for a main function.
const MAX_READ: usize = 200;
/// Folders whose children are the modules.
const CONTAINERS: [&str; 10] = [
    "components",
    "modules",
    "drivers",
    "middleware",
    "src",
    "crates",
    "packages",
    "cmd",
    "internal",
    "pkg",
];
const DRIVERS: [&str; 8] =
    ["driver", "drivers", "drv", "dev", "bsp", "hal", "peripheral", "peripherals"];
const CONFIG_NAMES: [&str; 4] = ["Kconfig", "Kconfig.projbuild", "lv_conf.h", "tsconfig.json"];
const CONFIG_EXTENSIONS: [&str; 5] = ["ld", "ini", "toml", "yml", "yaml"];

static MAIN_FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:(?:int|void)\s+(?:app_)?main|(?:pub )?(?:async )?fn main|func main|(?: {0,4}|\t)public static void main) ?\(")
        .expect("the pattern is constant")
});

pub(super) fn entry_files(tree: &Tree) -> Vec<String> {
    let is_named =
        |file: &&Entry| ENTRY_NAMES.contains(&file.name()) || file.0.ends_with("src/lib.rs");
    let is_compiled = |file: &&Entry| {
        ["c", "cc", "cpp", "rs", "go", "java"].contains(&file.extension())
            && file.name() != "build.rs"
    };
    let mut likely: Vec<&Entry> = tree.own().filter(is_compiled).collect();
    likely.sort_by_key(|file| {
        !["main", "app", "cli", "bin/", "cmd/"]
            .iter()
            .any(|hint| file.0.to_lowercase().replace("src/main/", "").contains(hint))
    });
    let has_main = |file: &&Entry| {
        let source = tree.read(&file.0);
        MAIN_FUNCTION.is_match(&source) && !source.contains("//go:build ignore")
    };
    let found =
        tree.own().filter(is_named).chain(likely.into_iter().take(MAX_READ).filter(has_main));
    listed(node_entries(tree).into_iter().chain(found.map(|file| file.0.clone())))
}

/// The folders with the most source files.
pub(super) fn main_modules(tree: &Tree) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for file in tree.own().filter(|file| is_source(file)) {
        let folders = file.folders();
        let is_contained = folders
            .first()
            .is_some_and(|first| CONTAINERS.contains(&first.to_lowercase().as_str()));
        let module = folders[..folders.len().min(if is_contained { 2 } else { 1 })].join("/");
        *counts.entry(if module.is_empty() { ".".into() } else { module }).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    listed(
        counts
            .into_iter()
            .map(|(module, count)| format!("{module} ({})", text::counted(count, "source file"))),
    )
}

pub(super) fn driver_directories(tree: &Tree) -> Vec<String> {
    let native =
        tree.own().filter(|file| ["c", "cc", "cpp", "h", "rs"].contains(&file.extension()));
    listed(native.filter_map(|file| {
        file.folder_where(|name| DRIVERS.contains(&name) || name.ends_with("_driver"))
    }))
}

pub(super) fn config_files(tree: &Tree) -> Vec<String> {
    let is_config = |file: &&Entry| {
        let is_partition_table =
            file.extension() == "csv" && file.name().to_lowercase().contains("partition");
        system_of(file.name()).is_some()
            || CONFIG_NAMES.contains(&file.name())
            || CONFIG_EXTENSIONS.contains(&file.extension())
            || is_partition_table
    };
    listed(tree.own().filter(is_config).map(|file| file.0.clone()))
}

pub(super) fn vendored(tree: &Tree) -> Vec<String> {
    listed(tree.files.iter().filter_map(Entry::vendored_in))
}

/// What `package.json` names as `main` and `bin`, as far as those files exist.
fn node_entries(tree: &Tree) -> Vec<String> {
    let Ok(manifest) = json::parse::<Value>(tree.read("package.json").as_bytes()) else {
        return Vec::new();
    };
    let programs = manifest["bin"].as_object().into_iter().flat_map(|programs| programs.values());
    let named = [&manifest["bin"]].into_iter().chain(programs).filter_map(Value::as_str);
    let paths = [manifest["main"].as_str().unwrap_or("index.js")]
        .into_iter()
        .chain(named)
        .map(|path| path.trim_start_matches("./"));
    let candidates = paths.flat_map(|path| [path.to_owned(), format!("{path}.js")]);
    candidates.filter(|path| tree.files.iter().any(|file| file.0 == *path)).collect()
}
