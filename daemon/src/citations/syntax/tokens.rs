//! Reduces code to the tokens that a formatter leaves alone.
//!
//! The tree only says where comments, strings and optional punctuation are. The rest is split into words
//! and single signs without it, so that stored hashes outlast a syntax error and a new grammar.

use std::ops::Range;

use tree_sitter::{Node, Tree};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    language::Language,
    walk::{each_node, text_of},
};
use crate::citations::passage::Unit;

/// Brackets around a whole expression in one of these only let it run over several lines.
const TAKE_ANY_EXPRESSION: [&str; 17] = [
    "argument_list",
    "arguments",
    "assert_statement",
    "assignment",
    "assignment_expression",
    "augmented_assignment",
    "elif_clause",
    "expression_statement",
    "for_statement",
    "if_statement",
    "keyword_argument",
    "pair",
    "raise_statement",
    "return_statement",
    "throw_statement",
    "variable_declarator",
    "while_statement",
];
/// Keeps the text of a string apart from code that is spelt the same.
const LITERAL_SEED: u64 = 1;

/// What a stretch is, if it is not plain code.
#[derive(Clone, Copy)]
enum Role {
    Ignored,
    Literal,
    /// The inside of a string that could as well have the other quotes.
    Quoted,
    /// A quote, with any prefix.
    Quote,
    EndOfBlock,
}

/// The tokens, and the byte at which each starts.
pub(super) fn of(language: Language, tree: &Tree, text: &str) -> (Vec<Unit>, Vec<usize>) {
    let mut marks = Marks { language, text, stretches: Vec::new() };
    each_node(tree, |node, ancestors| ancestors.last().is_none_or(|up| marks.visit(node, *up)));
    marks.stretches.sort_by_key(|(range, _)| (range.start, range.end));

    let (text, tokens, offsets) = (text.as_bytes(), Vec::new(), Vec::new());
    let mut lexer = Lexer { language, text, at: 0, line: 1, tokens, offsets };
    for (range, role) in marks.stretches {
        lexer.code(range.start);
        lexer.stretch(range.end, role);
    }
    lexer.code(text.len());
    (lexer.tokens, lexer.offsets)
}

struct Marks<'a> {
    language: Language,
    text: &'a str,
    stretches: Vec<(Range<usize>, Role)>,
}

impl Marks<'_> {
    /// Marks what the node adds, and says whether its children may add more.
    fn visit(&mut self, node: Node<'_>, parent: Node<'_>) -> bool {
        let text = text_of(node, self.text);
        let is_python = self.language == Language::Python;
        let is_last = node.end_byte() == parent.end_byte();
        let role = match node.kind() {
            // These instruct the compiler.
            "comment" if text.starts_with("//go:") => Role::Literal,
            "comment" | "line_comment" | "block_comment" | "line_continuation" => Role::Ignored,
            "jsx_expression" if matches!(text, "{\" \"}" | "{' '}") => Role::Ignored,
            "string" if is_python && is_docstring(node, parent) => Role::Ignored,
            "string" | "template_string" if self.language.has_choice_of_quotes() => {
                self.string(node, parent);
                return true;
            }
            "string_literal"
            | "raw_string_literal"
            | "interpreted_string_literal"
            | "regex"
            | "char_literal"
            | "character_literal"
            | "rune_literal" => Role::Literal,
            "preproc_arg" => {
                self.macro_body(node);
                return false;
            }
            "block" if is_python => {
                self.stretches.push((node.end_byte()..node.end_byte(), Role::EndOfBlock));
                return true;
            }
            "," => match parent.kind() {
                // Without its comma, a tuple of one is no tuple.
                "tuple" | "tuple_expression" if parent.named_child_count() == 1 => Role::Literal,
                "match_arm" | "where_clause" | "import_from_statement" if is_last => Role::Ignored,
                "import_from_statement" if is_before_bracket(node, self.text) => Role::Ignored,
                "object_type" | "interface_body" if self.language != Language::Java => {
                    Role::Ignored
                }
                _ => return false,
            },
            ";" if is_rust_jump(self.language, parent) => Role::Ignored,
            "|" if node.start_byte() == parent.start_byte() && parent.kind() == "union_type" => {
                Role::Ignored
            }
            "(" | ")" if parent.kind() == "import_from_statement" => Role::Ignored,
            _ => {
                if has_optional_brackets(node, parent, text) {
                    self.ignore_ends(node);
                }
                return true;
            }
        };
        self.stretches.push((node.byte_range(), role));
        false
    }

    fn string(&mut self, node: Node<'_>, parent: Node<'_>) {
        let text = text_of(node, self.text);
        let Range { start, end } = node.byte_range();
        let quoted = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_triple =
            quoted.len() >= 6 && ["'''", "\"\"\""].iter().any(|q| quoted.starts_with(q));
        let width = if is_triple { 3 } else { 1 };
        if quoted.len() < 2 * width {
            return;
        }
        // JavaScript needs no quotes around a key that is a word.
        let is_key = parent.kind() == "pair" && parent.start_byte() == start;
        let is_word = quoted.as_bytes()[1..quoted.len() - 1].iter().copied().all(is_in_word);
        if is_key && is_word && self.language != Language::Python {
            return self.ignore_ends(node);
        }
        let (mut at, inner_end) = (end - quoted.len() + width, end - width);
        self.stretches.push((start..at, Role::Quote));
        for part in node.named_children(&mut node.walk()) {
            if matches!(part.kind(), "interpolation" | "template_substitution") {
                self.stretches.push((at..part.start_byte(), Role::Quoted));
                at = part.end_byte();
            }
        }
        self.stretches.extend([(at..inner_end, Role::Quoted), (inner_end..end, Role::Quote)]);
    }

    /// The grammar leaves the body of a `#define` as raw text, with its strings and its comment.
    fn macro_body(&mut self, node: Node<'_>) {
        let mut at = node.start_byte();
        for (index, part) in text_of(node, self.text).split('"').enumerate() {
            if index % 2 == 1 {
                self.stretches.push((at..at + part.len(), Role::Literal));
            } else if let Some(comment) = part.find("//") {
                return self.stretches.push((at + comment..node.end_byte(), Role::Ignored));
            }
            at += part.len() + 1;
        }
    }

    fn ignore_ends(&mut self, node: Node<'_>) {
        let Range { start, end } = node.byte_range();
        if end - start >= 2 {
            self.stretches.extend([start, end - 1].map(|at| (at..at + 1, Role::Ignored)));
        }
    }
}

fn is_docstring(string: Node<'_>, parent: Node<'_>) -> bool {
    parent.kind() == "expression_statement" && parent.byte_range() == string.byte_range()
}

fn is_before_bracket(node: Node<'_>, text: &str) -> bool {
    text.get(node.end_byte()..).is_some_and(|rest| rest.trim_start().starts_with(')'))
}

/// rustfmt puts a semicolon after one that it wraps in a block.
fn is_rust_jump(language: Language, statement: Node<'_>) -> bool {
    let is_jump = |node: Node<'_>| {
        matches!(node.kind(), "return_expression" | "break_expression" | "continue_expression")
    };
    language == Language::Rust && statement.named_child(0).is_some_and(is_jump)
}

/// Whether formatters add and remove the brackets at the node's two ends.
fn has_optional_brackets(node: Node<'_>, parent: Node<'_>, text: &str) -> bool {
    let only_child = || {
        let mut cursor = node.walk();
        let mut children = node.named_children(&mut cursor).filter(|child| !child.is_extra());
        children.next().filter(|_| children.next().is_none()).map(|child| child.kind())
    };
    match node.kind() {
        "parenthesized_expression" => match only_child() {
            Some("jsx_element" | "jsx_self_closing_element") => true,
            Some("sequence_expression" | "comma_expression") | None => false,
            Some(_) => TAKE_ANY_EXPRESSION.contains(&parent.kind()),
        },
        "block" => {
            matches!(parent.kind(), "match_arm" | "closure_expression") && only_child().is_some()
        }
        "formal_parameters" => {
            parent.kind() == "arrow_function"
                && only_child().is_some()
                && text.trim_matches(['(', ')']).trim().bytes().all(is_in_word)
        }
        _ => false,
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

struct Lexer<'a> {
    language: Language,
    text: &'a [u8],
    at: usize,
    line: u32,
    tokens: Vec<Unit>,
    offsets: Vec<usize>,
}

impl Lexer<'_> {
    /// Reads plain code, up to `end`.
    fn code(&mut self, end: usize) {
        while let Some(rest @ [first, ..]) = self.text.get(self.at..end) {
            let length = rest.iter().take_while(|byte| is_in_word(**byte)).count().max(1);
            match first {
                b'\n' => self.line += 1,
                b'\\' if rest.get(1) == Some(&b'\n') => {}
                b';' if !self.language.needs_semicolons() => {}
                b',' => self.push(Unit::COMMA),
                b'0'..=b'9' => self.push(xxh3_64(&rest[..length].to_ascii_lowercase())),
                _ if first.is_ascii_whitespace() => {}
                _ => {
                    let closes = matches!(first, b')' | b']' | b'}' | b'>');
                    if self.tokens.pop_if(|last| closes && last.hash == Unit::COMMA).is_some() {
                        self.offsets.pop();
                    }
                    self.push(xxh3_64(&rest[..length]));
                }
            }
            self.at += length;
        }
    }

    /// Reads up to `end` as one thing.
    fn stretch(&mut self, end: usize, role: Role) {
        let Some(text) = self.text.get(self.at..end) else { return };
        let last_line = self.line + text.iter().filter(|byte| **byte == b'\n').count() as u32;
        match role {
            Role::Ignored => {}
            Role::Literal => self.literal(text),
            Role::Quoted => {
                let text = String::from_utf8_lossy(text);
                self.literal(text.replace("\\'", "'").replace("\\\"", "\"").as_bytes());
            }
            Role::Quote => {
                let mut prefix = text.to_ascii_lowercase();
                prefix.retain(|byte| byte.is_ascii_alphabetic() && *byte != b'u');
                self.push(xxh3_64(&[&prefix, &b"\""[..]].concat()));
            }
            Role::EndOfBlock => {
                // A comment at the end of the block does not move it.
                let line = self.tokens.last().map_or(self.line, |last| last.line);
                self.tokens.push(Unit { hash: Unit::END_OF_BLOCK, line });
                self.offsets.push(self.offsets.last().copied().unwrap_or_default());
            }
        }
        (self.at, self.line) = (end, last_line);
    }

    /// One token for each line, so that some of a long string's lines can be cited.
    fn literal(&mut self, text: &[u8]) {
        let is_one_line = !text.contains(&b'\n');
        for line in text.split(|byte| *byte == b'\n') {
            let line = if is_one_line { line } else { line.trim_ascii() };
            if !line.is_empty() {
                self.push(xxh3_64_with_seed(line, LITERAL_SEED));
            }
            self.line += 1;
        }
    }

    fn push(&mut self, hash: u64) {
        self.tokens.push(Unit { hash, line: self.line });
        self.offsets.push(self.at);
    }
}
