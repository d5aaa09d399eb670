//! Finds what a file defines. The grammars name their nodes distinctly enough to share one table.

use std::{ops::Range, sync::Arc};

use tree_sitter::{Node, Tree};

use super::walk::{each_node, text_of};
use crate::citations::reference::Symbol;

/// Longer names are generated.
const MAX_NAME_BYTES: usize = 200;

pub(in crate::citations) struct Definition {
    owner: Option<Arc<str>>,
    name: Arc<str>,
    pub(super) rank: Rank,
    /// With its modifiers, decorators and attributes.
    pub(in crate::citations) tokens: Range<usize>,
}

/// How likely it is that a bare name means this definition, the likeliest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Item,
    /// A field, a variant, an `impl` block, or a declaration without a body.
    Member,
    /// Inside a function, or in a module of tests.
    Local,
}

/// A node that other definitions lie in.
struct Scope {
    depth: usize,
    id: usize,
    owner: Option<Arc<str>>,
    /// Nothing inside ranks before this.
    floor: Rank,
}

impl Definition {
    pub(in crate::citations) fn symbol(&self) -> Symbol<'_> {
        Symbol { owner: self.owner.as_deref(), name: &self.name }
    }

    pub(in crate::citations) fn is_item(&self) -> bool {
        self.rank == Rank::Item
    }

    pub(in crate::citations) fn is_local(&self) -> bool {
        self.rank == Rank::Local
    }
}

/// `offsets` has the byte at which each token starts.
pub(super) fn of(tree: &Tree, text: &str, offsets: &[usize]) -> Vec<Definition> {
    let mut found = Vec::new();
    let mut scopes = Vec::<Scope>::new();
    let mut attributes_start = None;
    let token_at = |byte: usize| offsets.partition_point(|offset| *offset < byte);
    each_node(tree, |node, ancestors| {
        if matches!(node.kind(), "attribute_item" | "decorator") {
            attributes_start.get_or_insert(node.start_byte());
            return false;
        } else if node.is_extra() && !node.is_error() {
            return false;
        }
        let attributes_start = attributes_start.take();
        let Some((rank, inside)) = ranks(node, text) else { return true };
        let depth = ancestors.len();
        while scopes.pop_if(|scope| !is_within(scope, ancestors)).is_some() {}
        let floor = scopes.last().map_or(Rank::Item, |scope| scope.floor);
        let around = scopes.last().and_then(|scope| scope.owner.clone());
        let receiver = node.child_by_field_name("receiver").and_then(|own| type_name(own, text));
        let owner = receiver.map(Arc::from).or_else(|| around.clone());
        let names = names(node, text);
        let bytes = extent(node, ancestors);
        let start = attributes_start.map_or(bytes.start, |start| start.min(bytes.start));
        found.extend(names.iter().map(|name| Definition {
            owner: owner.clone(),
            name: Arc::clone(name),
            rank: rank.max(floor),
            tokens: token_at(start)..token_at(bytes.end),
        }));
        let owner = names.into_iter().next().or(around);
        scopes.push(Scope { depth, id: node.id(), owner, floor: floor.max(inside) });
        true
    });
    found
}

fn is_within(scope: &Scope, ancestors: &[Node<'_>]) -> bool {
    ancestors.get(scope.depth).is_some_and(|ancestor| ancestor.id() == scope.id)
}

/// The rank of what the node defines, and the best rank of anything inside it.
fn ranks(node: Node<'_>, text: &str) -> Option<(Rank, Rank)> {
    use Rank::{Item, Local, Member};
    let field = |name| node.child_by_field_name(name);
    Some(match node.is_named().then(|| node.kind())? {
        "mod_item" if field("name").is_some_and(|name| text_of(name, text) == "tests") => {
            (Item, Local)
        }
        "function_item"
        | "function_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "method_declaration"
        | "method_definition"
        | "macro_definition"
        | "preproc_def"
        | "preproc_function_def" => (Item, Local),
        "arrow_function"
        | "function_expression"
        | "func_literal"
        | "lambda_expression"
        | "static_initializer" => (Local, Local),
        "constructor_declaration"
        | "function_signature"
        | "function_signature_item"
        | "method_signature"
        | "abstract_method_signature"
        | "method_elem" => (Member, Local),
        "struct_item"
        | "enum_item"
        | "union_item"
        | "trait_item"
        | "mod_item"
        | "type_item"
        | "class_definition"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration"
        | "internal_module"
        | "type_spec"
        | "type_alias"
        | "type_alias_declaration"
        | "type_alias_statement"
        | "type_definition" => (Item, Item),
        // `struct point p;` only uses the name.
        "struct_specifier" | "enum_specifier" | "union_specifier" if field("body").is_some() => {
            (Item, Item)
        }
        "impl_item" => (Member, Item),
        // C declares a variable before it defines it, and a function too.
        "declaration" if field("declarator").is_none_or(|own| own.kind() != "init_declarator") => {
            (Member, Member)
        }
        "const_item"
        | "static_item"
        | "const_spec"
        | "var_spec"
        | "variable_declarator"
        | "public_field_definition"
        | "field_definition"
        | "assignment"
        | "declaration" => (Item, Member),
        // Java's has a `variable_declarator` inside, which is the definition.
        "field_declaration" if field("declarator").is_some_and(is_java_variable) => return None,
        "field_declaration" | "enum_variant" | "enumerator" | "enum_constant"
        | "enum_assignment" | "associated_type" | "property_signature" | "pair" => (Member, Member),
        // As in `exports.refill = function () {}`.
        "assignment_expression" if field("right").is_some_and(is_function) => (Member, Member),
        _ => return None,
    })
}

fn is_java_variable(node: Node<'_>) -> bool {
    node.kind() == "variable_declarator"
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression")
}

/// Several if it is like `var width, height int`.
fn names(node: Node<'_>, text: &str) -> Vec<Arc<str>> {
    if node.kind() == "impl_item" {
        let name = node.child_by_field_name("type").and_then(|own| type_name(own, text));
        return Vec::from_iter(name.map(Arc::from));
    }
    let named_by = |field: &str| -> Vec<Arc<str>> {
        let mut cursor = node.walk();
        let nodes = node.children_by_field_name(field, &mut cursor);
        nodes.filter_map(|node| name_in(node, text)).map(Arc::from).collect()
    };
    let mut names = ["name", "declarator", "left", "key", "property"].into_iter().map(named_by);
    names.find(|names| !names.is_empty()).unwrap_or_default()
}

/// C buries a name in pointers, brackets and parameter lists.
fn name_in<'a>(mut node: Node<'_>, text: &'a str) -> Option<&'a str> {
    loop {
        node = match node.kind() {
            "member_expression" => node.child_by_field_name("property")?,
            "parenthesized_declarator" | "type" => node.named_child(0)?,
            kind if kind.ends_with("_declarator") => node.child_by_field_name("declarator")?,
            _ => break,
        };
    }
    let name = text_of(node, text).trim_matches(['"', '\'', '#']);
    is_name(name).then_some(name)
}

/// `Gate` in `&'a mut limit::Gate<T>` and in `(gate *Gate[T])`.
fn type_name<'a>(node: Node<'_>, text: &'a str) -> Option<&'a str> {
    let plain = text_of(node, text).split(['<', '[']).next()?;
    plain.rsplit(|c| !is_in_name(c)).find(|word| is_name(word))
}

fn is_name(word: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&word.len()) && word.chars().all(is_in_name)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The bytes of a definition, with the statement that only wraps it.
fn extent(node: Node<'_>, ancestors: &[Node<'_>]) -> Range<usize> {
    // Without a value of its own, it has one that follows from its place in the list.
    let is_counted = matches!(node.kind(), "const_spec" | "enumerator")
        && node.child_by_field_name("value").is_none();
    if is_counted && let Some(list) = ancestors.last() {
        return list.start_byte()..node.end_byte();
    }
    let wraps = |parent: &&Node<'_>| match parent.kind() {
        "decorated_definition"
        | "export_statement"
        | "ambient_declaration"
        | "lexical_declaration"
        | "variable_declaration"
        | "field_declaration"
        | "constant_declaration" => true,
        // Go's may be a list in brackets.
        "type_declaration" | "const_declaration" | "var_declaration" => {
            parent.child(1).is_some_and(|second| second.kind() != "(")
        }
        _ => false,
    };
    ancestors.iter().rev().take_while(wraps).last().unwrap_or(&node).byte_range()
}
