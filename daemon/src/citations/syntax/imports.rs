//! Formatters sort imports, so their order is no part of what a whole file says.

use tree_sitter::{Node, Tree};

use crate::citations::passage::Unit;

/// The file's tokens, with those of its imports last and in an order of their own.
pub(super) fn set_aside(tree: &Tree, tokens: &[Unit], offsets: &[usize]) -> Vec<Unit> {
    let (mut code, mut imports, mut done) = (Vec::new(), Vec::new(), 0);
    let root = tree.root_node();
    for import in root.children(&mut root.walk()).filter(|node| is_import(*node)) {
        let [start, end] = [import.start_byte(), import.end_byte()]
            .map(|byte| offsets.partition_point(|offset| *offset < byte).max(done));
        code.extend(&tokens[done..start]);
        imports.extend(&tokens[start..end]);
        done = end;
    }
    imports.sort_unstable_by_key(|token: &Unit| token.hash);
    [&code, &tokens[done..], &imports].concat()
}

fn is_import(node: Node<'_>) -> bool {
    match node.kind() {
        "mod_item" => node.child_by_field_name("body").is_none(),
        kind => matches!(
            kind,
            "use_declaration"
                | "extern_crate_declaration"
                | "import_declaration"
                | "import_statement"
                | "import_from_statement"
        ),
    }
}
