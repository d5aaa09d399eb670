use waymark_protocol::{record::Citation, view::CodeState};

use super::*;
use crate::citations::{compare::File, reference::Reference, source::Source};

/// The state of what `entry` cites in `before`, once the file is `after`.
#[track_caller]
fn state(entry: &str, before: &str, after: &str) -> CodeState {
    let Reference { path, lines, symbol } = Reference::parse(entry);
    let mut cited = Citation { lines, symbol: symbol.map(Into::into), ..Citation::default() };
    let [before, after] = [before, after]
        .map(|text| (Source::new(text), Syntax::parse(Language::of(path).unwrap(), text)));
    let [before, after] =
        [&before, &after].map(|(source, syntax)| File { path, source, syntax: syntax.as_ref() });
    let seen = before.passages(&mut cited).unwrap();
    assert!(seen.iter().all(|passage| passage.parsed) && !seen.is_empty(), "{entry} is not parsed");
    after.compare(&cited, &seen).0
}

#[test]
fn what_formatters_do_changes_nothing() {
    for (entry, before, after) in [
        (
            "a.rs#go",
            "fn go(a: u8) { f(a) }",
            "/// Goes.\nfn go(\n  a: u8,\n) {\n  // Now.\n  f(a)\n}",
        ),
        (
            "a.rs#go",
            "fn go<T>() where T: A { match x { A => return 1, B => f(|y| y + 1) } }",
            "fn go<T>()\nwhere\n T: A,\n{ match x { A => { return 1; }\n B => f(|y| { y + 1 }), } }",
        ),
        (
            "a.py#go",
            "def go(a):\n  'Goes.'\n  return f(u'it\\'s', f'{a+1}', 0XFF) + \\\n 1",
            "def go(\n    a,\n):\n    return (\n f(\"it's\", f\"{a + 1}\", 0xff)  # Why.\n + 1\n)",
        ),
        ("a.rs", "use b::{z, y};\nuse a;\nfn go() {}", "use a;\nuse b::{y, z};\nfn go() {}"),
        ("a.py", "from a import b, c\n", "from a import (\n    b,\n    c,\n)\n"),
        ("a.js#go", "const go = x => f({ 'a': 'b' })", "const go = (x) =>\n  f({\n a: \"b\",\n});"),
        ("a.ts#Mode", "type Mode = 'a' | 'b'", "type Mode =\n  | \"a\"\n  | \"b\";"),
        ("a.ts#A", "interface A { a: 1, b: 2 }", "interface A {\n  a: 1;\n  b: 2;\n}"),
        (
            "a.tsx#Go",
            "const Go = () => <p id='a'>One two <b>x</b></p>",
            "const Go = () => (\n<p id=\"a\">\n One\n two{\" \"}\n <b>x</b>\n</p>\n);",
        ),
        (
            "a.go#Gate.Go",
            "func (g *Gate[T]) Go() { f(1); g() }",
            "func (g *Gate[T]) Go() {\nf(\n1,\n)\ng()\n}",
        ),
        (
            "A.java#A.go",
            "class A { void go() { f(); } }",
            "class A {\n/** Goes. */\nvoid go()\n{\nf();\n}\n}",
        ),
        ("a.h#BAUD", "#define BAUD (96*100) // Slow.\n", "#define BAUD \\\n  (96 * 100)\n"),
        (
            "a.c#go",
            "static char *go(void) { return 0; }",
            "static char *\ngo (void)\n{\n return 0; /* No. */\n}",
        ),
        ("a.py:2", "x = [\n  f(1),\n]", "x = [f(1)]"),
        ("a.py:2", "x = [\n  f(1),\n]", "x = [\n  f(1),\n  g(2),\n]"),
        ("a.py:2", "if a:\n  f(1)\n", "if a:\n  f(1)\n  g(2)\n"),
    ] {
        assert_eq!(state(entry, before, after), CodeState::Current, "{after}");
    }
}

#[test]
fn a_change_of_meaning_is_seen() {
    for (entry, before, after) in [
        ("a.go#Limit", "package a\nvar Limit int = 11", "package a\nvar Limit int = 99"),
        ("a.go#B", "package a\nconst (\nA = iota\nB\n)", "package a\nconst (\nA = iota\nZ\nB\n)"),
        ("a.go#page", "package a\nvar page = `a`", "package a\nvar page = `a `"),
        ("a.c#ON", "enum mode { OFF, ON };", "enum mode { OFF, IDLE, ON };"),
        ("a.c#URL", "#define URL \"http://a\"\n", "#define URL \"http://b\"\n"),
        ("a.c#mark", "char *mark = \"a\";", "char *mark = 'a';"),
        ("a.c#gate_t", "typedef struct { int n; } gate_t;", "typedef struct { long n; } gate_t;"),
        ("a.rs#Gate", "#[derive(Eq)]\nstruct Gate;", "#[derive(Ord)]\nstruct Gate;"),
        ("a.rs#Gate.size", "struct Gate { size: u8 }", "struct Gate { size: u16 }"),
        ("a.rs#go", "fn go() { f(|| { g() }) }", "fn go() { f(|| { g(); }) }"),
        (
            "a.rs#new",
            "impl A { fn new() { 1 } } impl B { fn new() { 1 } }",
            "impl A { fn new() { 2 } } impl B { fn new() { 1 } }",
        ),
        ("a.py#go", "def go():\n  if a:\n    f()\n  g()", "def go():\n  if a:\n    f()\n    g()"),
        ("a.py#go", "def go():\n  f()", "def go():\n  f()\n  g()"),
        ("a.py#go", "def go(): pass", "@cache\ndef go(): pass"),
        ("a.py#ONE", "ONE = (1,)", "ONE = (1)"),
        ("a.py#GAP", "GAP = 'a b'", "GAP = 'a  b'"),
        ("a.py#SUM", "SUM = (a + b) * c", "SUM = a + b * c"),
        ("a.py:1", "limit = 1\nx = 2", "limit = 1 * 1024\nx = 2"),
        (
            "a.py:7",
            "def a():\n f(1, 2)\n g()\n h(1, 2)\ndef b():\n f(1, 2)\n g()\n h(1, 2)",
            "def a():\n f(1, 2)\n g()\n h(1, 2)\ndef b():\n f(1, 2)\n g(3)\n h(1, 2)",
        ),
        ("a.py", "import a\nf()", "import b\nf()"),
        ("a.py", "f()\ng()", "g()\nf()"),
        ("a.js#url", "const url = 'http://a' // b", "const url = 'http://b' // b"),
        (
            "a.js#go",
            "exports.go = function () { f(/a b/) }",
            "exports.go = function () { f(/ab/) }",
        ),
        ("a.ts#A.go", "class A { @Get('a') go() {} }", "class A { @Get('b') go() {} }"),
        ("a.ts#limits.burst", "const limits = { burst: 1 }", "const limits = { burst: 2 }"),
        ("A.java#MAX", "class A { static int MAX = 1; }", "class A { static long MAX = 1; }"),
        ("a.rs#go", "fn go() { 1 }", "fn go() {\n  if (1 {\n"),
    ] {
        assert_eq!(state(entry, before, after), CodeState::Changed, "{after}");
    }
}

#[test]
fn a_namesake_is_not_what_was_cited() {
    let before = "fn size() {}\nstruct A { size: u8 }\nimpl A { fn size() { 1 } }";
    assert_eq!(state("a.rs#size", before, &before.replace(['1', '8'], "32")), CodeState::Current);
    let after = "def go():\n  size = 1\n  return size";
    assert_eq!(state("a.py#size", "size = 2", after), CodeState::Missing);
    let grouped = "package a\nvar (\nA = 1\nB = 2\n)";
    assert_eq!(state("a.go#A", grouped, &grouped.replace('2', "3")), CodeState::Current);
}

#[test]
fn a_syntax_error_elsewhere_raises_no_alarm() {
    let before = "fn half() {}\n\nfn go() -> u8 {\n    1\n}\n";
    let after = before.replace("half() {}", "half( {{");
    assert_eq!(state("a.rs#go", before, &after), CodeState::Current);
}

#[test]
fn nesting_is_not_limited_by_the_stack() {
    let deep = format!("const deep = {}1{}", "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(state("a.js#deep", &deep, &deep.replace('1', "2")), CodeState::Changed);
}
