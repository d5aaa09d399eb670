//! Goes through a tree without recursion, since generated code can be nested to any depth.

use tree_sitter::{Node, Tree};

/// Shows `visit` each node with its ancestors, the nearest last. It says whether to go inside.
pub(super) fn each_node<'a>(tree: &'a Tree, mut visit: impl FnMut(Node<'a>, &[Node<'a>]) -> bool) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

pub(super) fn text_of<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}
