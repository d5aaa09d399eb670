//! Each layer uses only those below it, and no sibling modules use each other in a circle.
//!
//! What a module's descendants use counts as its own. A module may use an item of its parent, but one
//! that the parent only passes on counts for the module that it comes from. Cargo keeps the crates in order.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod graph;
mod source;

use std::{
    fs,
    path::{Path, PathBuf},
};

use graph::Graph;

/// From the bottom.
const DAEMON: &[&str] = &[
    "clock",
    "config",
    "screening",
    "daemon",
    "denied",
    "call",
    "asking",
    "background",
    "doc_cache",
    "gate",
    "citations",
    "exclusion",
    "history",
    "operations",
    "project_files",
    "records",
    "sessions",
    "find",
    "view",
    "context",
    "features",
    "routes",
    "inspector",
    "server",
    "fuzz",
];
const ENGINE: &[&str] =
    &["allocator", "simd", "git", "terms", "project", "store", "top", "semantic", "recall"];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let mut breaches = Graph::of(&in_repository("daemon/src")).breaches(DAEMON);
    breaches.extend(Graph::of(&in_repository("daemon/engine/src")).breaches(ENGINE));
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let manifest = fs::read_to_string(in_repository("Cargo.toml")).unwrap();
    let manifest: toml_edit::DocumentMut = manifest.parse().unwrap();
    let mut circles = Vec::new();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        let member = member.as_str().unwrap();
        let found = Graph::of(&in_repository(member).join("src")).circles();
        circles.extend(found.iter().map(|circle| format!("{member}: {circle}")));
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

fn made_up(files: &[(&str, &str)]) -> Graph {
    let src = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = src.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    Graph::of(src.path())
}

#[test]
fn a_use_of_a_higher_layer_is_found_and_so_is_an_order_that_is_out_of_date() {
    let graph = made_up(&[
        ("lib.rs", "mod low; mod high;"),
        ("low/mod.rs", "mod deep;"),
        ("low/deep.rs", "use crate::{high::{self as up}};"),
        ("high.rs", ""),
    ]);
    assert_eq!(graph.breaches(&["low", "high"]), ["low::deep uses crate::high"]);
    assert_eq!(graph.breaches(&["high", "low"]), [""; 0]);
    assert_eq!(
        graph.breaches(&["low", "gone"]),
        ["gone is no module", "high has no place in the order"]
    );
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let circles = |b: &str| {
        let parent = "mod a; mod b; mod c; pub use self::a::{A, Other as Renamed}; pub use c::*; struct Own;";
        let files = [
            ("lib.rs", "mod top;"),
            ("top.rs", parent),
            ("top/a.rs", "use super::b::B;"),
            ("top/b.rs", b),
            ("top/c.rs", "pub struct C(super::A);"),
        ];
        made_up(&files).circles()
    };
    assert_eq!(circles("use super::a::A;"), ["top::a uses super::b::B; top::b uses super::a::A"]);
    for b in [
        "use super::A;",
        "use crate::top::{Own, Renamed};",
        "use super::C;",
        "use crate::top; fn f() { top::a::f() }",
        "fn f() { println!(\"{}\", crate::top::a::f()) }",
        "mod deep { use super::super::a::*; }",
        "#[cfg(test)] mod tests {} use super::a;",
    ] {
        assert_eq!(circles(b).len(), 1, "{b}");
    }
    for b in [
        "use super::Own;",
        "use anyhow::anyhow; use other::a::A;",
        "/// See [`super::a`].\nconst TEXT: &str = \"super::a\";",
        "#[cfg(test)] mod tests { use crate::top::a; }",
    ] {
        assert_eq!(circles(b), [""; 0], "{b}");
    }
}
