//! Finds where a name is defined in a file that has no grammar here, by the shapes that most languages
//! share. Release 0.1.0 cited every symbol so, and those citations hold only while this finds the same.

use std::{cell::LazyCell, ops::Range};

use super::{
    reference::Symbol,
    source::{Line, Source},
};

const KEYWORDS: [&str; 25] = [
    "class",
    "const",
    "def",
    "define",
    "defmodule",
    "defp",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "macro_rules",
    "message",
    "mod",
    "module",
    "namespace",
    "object",
    "protocol",
    "record",
    "struct",
    "table",
    "trait",
    "type",
    "union",
];
/// Words that open a line which uses a name rather than defines it.
const USES: [&str; 19] = [
    "assert", "await", "case", "elif", "else", "for", "from", "if", "import", "match", "new",
    "raise", "return", "switch", "throw", "use", "while", "with", "yield",
];

/// Of a name that a generated file defines over and over, the first so many are looked at.
const MAX_FOUND: usize = 64;

/// How plainly a line defines a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// `name = …`, `name: …`, or `name(…)` with a body.
    Binding,
    /// `fn name`, `class name` and the like.
    Keyword,
}

/// The lines of each definition of `symbol`: a name, `Owner::name`, `Owner.name` or, in Markdown,
/// a heading.
pub(super) fn definitions(source: &Source, path: &str, symbol: &str) -> Vec<Range<usize>> {
    let lines = source.lines();
    if [".md", ".mdx", ".markdown"].iter().any(|ending| path.to_lowercase().ends_with(ending)) {
        return sections(lines, symbol);
    }
    let Symbol { owner, name } = Symbol::parse(symbol);
    let parents = LazyCell::new(|| parents(lines));
    let is_in_owner = |at: usize| {
        let names_owner = |line: &Line| owner.is_none_or(|owner| holds(line, owner));
        // Go and C++ name the owner on the line itself.
        names_owner(&lines[at]) || parents[at].is_some_and(names_owner)
    };
    let found: Vec<(usize, Shape)> = (0..lines.len())
        .filter_map(|at| Some((at, shape(lines, at, name)?)))
        .filter(|(at, _)| is_in_owner(*at))
        .collect();
    // A field or a local of the same name is not what was meant.
    let rank = |(at, shape): &(usize, Shape)| (*shape, lines[*at].indent == 0);
    let best = found.iter().map(rank).max();
    found
        .iter()
        .filter(|found| Some(rank(found)) == best)
        .take(MAX_FOUND)
        .map(|(at, _)| block(lines, *at))
        .collect()
}

/// Whether the file holds the name at all.
pub(super) fn occurs(source: &Source, symbol: &str) -> bool {
    let Symbol { owner, name } = Symbol::parse(symbol);
    owner.into_iter().chain([name]).all(|word| source.lines().iter().any(|line| holds(line, word)))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn holds(line: &Line, word: &str) -> bool {
    around(&line.text, word).next().is_some()
}

/// The text before and after each place where `word` stands by itself.
fn around<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.match_indices(word)
        .map(move |(at, _)| (&text[..at], &text[at + word.len()..]))
        .filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

fn is_comment(text: &str) -> bool {
    ["//", "/*", "* ", "# ", "--", ";"].iter().any(|opener| text.starts_with(opener))
}

fn shape(lines: &[Line], at: usize, name: &str) -> Option<Shape> {
    let line = &lines[at];
    if is_comment(&line.text) {
        return None;
    }
    let (before, after) = around(&line.text, name).next()?;
    let (before, after) = (before.to_ascii_lowercase(), after.trim_start_matches(['"', '\'', ' ']));
    let words: Vec<&str> = before.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let is_inside = before.matches('(').count() > before.matches(')').count();
    if is_inside || before.contains(['=', '{']) || words.first().is_some_and(|w| USES.contains(w)) {
        return None;
    }
    let follows_keyword = before.ends_with([' ', '*'])
        && !before.contains([':', '"'])
        && words.last().is_some_and(|word| KEYWORDS.contains(word));
    let is_go_method = before.starts_with("func (") && after.starts_with(['(', '[']);
    if follows_keyword || is_go_method || before == "def self." {
        return Some(Shape::Keyword);
    }
    let has_body = line.text.ends_with(['{', '}'])
        || lines.get(at + 1).is_some_and(|next| next.text.starts_with('{'))
        // Parameters on the lines below: a call would have no type or modifier before it.
        || (line.text.ends_with(['(', ',']) && !words.is_empty());
    let is_bound =
        (after.starts_with([':', '=']) && !after.starts_with("::") && !after.starts_with("=="))
            || (after.starts_with(['(', '<']) && has_body && !before.contains(')'));
    (is_bound && !before.contains('.') && !before.ends_with(": ")).then_some(Shape::Binding)
}

/// The line at `start`, what is indented below it, and the brackets or `end` that close it.
fn block(lines: &[Line], start: usize) -> Range<usize> {
    let indent = lines[start].indent;
    let is_open = |line: &Line| line.text.ends_with(['{', '(', '[', ':', '>', '=']);
    let continues = |line: &Line| ["{", "where", "rescue", "ensure"].contains(&line.text.as_str());
    let braces = |line: &Line| {
        line.text.matches('{').count().cast_signed() - line.text.matches('}').count().cast_signed()
    };
    let mut depth = braces(&lines[start]);
    let mut has_braces = lines[start].text.ends_with('{');
    for (at, line) in lines.iter().enumerate().skip(start + 1) {
        // A label, a preprocessor line or a comment may stand at the margin inside a body.
        let is_inside = || {
            let next = lines.get(at + 1).filter(|next| next.indent > indent);
            (has_braces && depth > 0) || (is_comment(&line.text) && next.is_some())
        };
        let closes = line.text.starts_with(['}', ')', ']']) || line.text == "end";
        if line.indent <= indent {
            let belongs = (line.indent == indent && (closes || continues(line))) || is_inside();
            if !belongs {
                return start..at;
            } else if closes && !is_open(line) && !lines.get(at + 1).is_some_and(continues) {
                return start..at + 1;
            }
            has_braces |= line.text.ends_with('{');
        }
        depth += braces(line);
    }
    start..lines.len()
}

/// For each line, the nearest one above that is indented less, such as `impl Limiter {`.
fn parents(lines: &[Line]) -> Vec<Option<&Line>> {
    let mut parents = Vec::new();
    let mut open = Vec::<&Line>::new();
    for line in lines {
        let outer = open.partition_point(|header| header.indent < line.indent);
        parents.push(open[..outer].last().copied());
        if !["{", "where"].contains(&line.text.as_str()) {
            open.truncate(outer);
            open.push(line);
        }
    }
    parents
}

/// Each section with this heading, as it is written or as a link spells it.
fn sections(lines: &[Line], heading: &str) -> Vec<Range<usize>> {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let mut in_code = false;
    let mut headings = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        in_code ^= line.text.starts_with("```");
        let title = line.text.trim_start_matches('#');
        if !in_code && title.starts_with(' ') {
            headings.push((at, line.text.len() - title.len(), letters(title)));
        }
    }
    let wanted = letters(heading);
    let section = |(start, level, _): &(usize, usize, String)| {
        let next = headings.iter().find(|(at, other, _)| at > start && other <= level);
        *start..next.map_or(lines.len(), |(at, ..)| *at)
    };
    headings.iter().filter(|(.., title)| *title == wanted).take(MAX_FOUND).map(section).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(path: &str, content: &str, symbol: &str) -> Vec<[u32; 2]> {
        let source = Source::new(content);
        let found = definitions(&source, path, symbol).into_iter();
        found.filter_map(|range| source.units().lines_of(range)).collect()
    }

    #[test]
    fn a_definition_is_found_with_its_body_in_many_languages() {
        for (path, content, symbol, lines) in [
            (
                "a.rs",
                "use x::Gate;\n// Gate\npub struct Gate {\n  n: u8,\n}\nimpl Gate {}",
                "Gate",
                [3, 5],
            ),
            (
                "a.rs",
                "pub(crate) fn go<T>(\n  a: T,\n) -> T\nwhere\n  T: Copy,\n{\n  a\n}\nfn b() {}",
                "go",
                [1, 8],
            ),
            (
                "a.rs",
                "impl A {\n  fn new() {}\n}\nimpl B {\n  fn new() {\n  }\n}",
                "B::new",
                [5, 6],
            ),
            ("a.rs", "pub static MAX: u8 = 3;\nfn f() {\n  g(MAX);\n}", "MAX", [1, 1]),
            (
                "a.py",
                "class A:\n    def go(self):\n        x()\n\n        y()\n    def b(self): pass",
                "A.go",
                [2, 5],
            ),
            ("a.py", "MAX = 3\ndef f():\n    return MAX", "MAX", [1, 1]),
            ("a.go", "func (l *Gate) Allow() bool {\n\treturn true\n}\n", "Gate.Allow", [1, 3]),
            ("a.ts", "export const go = () => {\n  x();\n};\ngo();", "go", [1, 3]),
            ("a.ts", "class A {\n  async go(a: number) {\n    this.go(1);\n  }\n}", "go", [2, 4]),
            ("a.c", "int go(void);\nstatic int go(void)\n{\n\treturn 1;\n}\n", "go", [2, 5]),
            (
                "A.java",
                "class A {\n  public void go() {\n    if (go()) {\n    }\n  }\n}",
                "go",
                [2, 5],
            ),
            (
                "a.c",
                "int go(void) {\n#ifdef X\n\tx();\n#endif\nout:\n\ty();\n}\nint b;",
                "go",
                [1, 7],
            ),
            ("a.py", "def go():\n    x('{')\n# y()\n    z()\n# Next.\ndef b(): pass", "go", [1, 4]),
            ("a.rb", "def go\n  x\nend\ngo", "go", [1, 3]),
            ("a.yml", "jobs:\n  test:\n    a: 1\n  lint:\n    a: 2", "jobs.test", [2, 3]),
            ("a.json", "{\n  \"scripts\": {\n    \"a\": 1\n  },\n  \"b\": 2\n}", "scripts", [2, 4]),
            ("a.md", "# A\n## Set up\n```\n# no\n```\n### More\nx\n## Next", "set-up", [2, 7]),
        ] {
            assert_eq!(lines_of(path, content, symbol), [lines], "{content}");
        }
    }

    #[test]
    fn calls_imports_comments_and_longer_names_define_nothing() {
        let content = "use a::go;\n// fn go\nfn going() {\n  go();\n  if go() {\n  }\n  let x = go(\n  );\n  self.go(\n  );\n}";
        assert!(lines_of("a.rs", content, "go").is_empty());
    }
}
