//! Reads a crate's modules, and the paths that each one names.
//!
//! It works on tokens rather than on a syntax tree, so that paths inside macro calls count too.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// The segments of a path. A module's are counted from the root of its crate.
pub type Segments = Vec<String>;
pub type Modules = BTreeMap<Segments, Module>;

#[derive(Default)]
pub struct Module {
    /// Every path in its `use` declarations and in its code.
    pub paths: BTreeSet<Segments>,
    /// What each imported name stands for.
    pub imports: BTreeMap<String, Segments>,
    /// The paths of which it imports everything.
    pub globs: Vec<Segments>,
    /// The names of the items that it declares.
    pub items: BTreeSet<String>,
}

const ITEM_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

/// The modules of the library whose source is in `src`, without those that only tests compile.
pub fn read(src: &Path) -> Modules {
    let mut reader = Reader { src, modules: Modules::new() };
    reader.file(&[], &src.join("lib.rs"));
    reader.modules
}

struct Reader<'a> {
    src: &'a Path,
    modules: Modules,
}

impl Reader<'_> {
    fn file(&mut self, name: &[String], file: &Path) {
        let text = fs::read_to_string(file).unwrap_or_else(|e| panic!("{}: {e}", file.display()));
        self.module(name, text.parse().unwrap());
    }

    fn module(&mut self, name: &[String], body: TokenStream) {
        let mut module = Module::default();
        self.scan(name, &mut module, body);
        self.modules.insert(name.to_vec(), module);
    }

    fn scan(&mut self, name: &[String], module: &mut Module, stream: TokenStream) {
        use TokenTree::{Group, Ident, Punct};

        let tokens: Vec<_> = stream.into_iter().collect();
        let mut rest = tokens.as_slice();
        while let Some((_, after_one)) = rest.split_first() {
            rest = match rest {
                [Punct(hash), Group(attribute), item @ ..]
                    if hash.as_char() == '#' && is_for_tests(attribute) =>
                {
                    item.iter().position(ends_item).map_or(&[], |end| &item[end + 1..])
                }
                [Ident(keyword), Ident(child), body, after @ ..] if keyword == "mod" => {
                    let child = [name, &[child.to_string()]].concat();
                    let folder = self.src.join(child.join("/"));
                    match body {
                        Group(body) => self.module(&child, body.stream()),
                        _ if folder.join("mod.rs").is_file() => {
                            self.file(&child, &folder.join("mod.rs"));
                        }
                        _ => self.file(&child, &folder.with_extension("rs")),
                    }
                    after
                }
                // `use<'a>` in a return type imports nothing.
                [Ident(keyword), tree @ ..] if keyword == "use" && !is_punct(&tree[0], '<') => {
                    let end = tree.iter().position(|token| is_punct(token, ';')).unwrap();
                    import(module, Vec::new(), &tree[..end]);
                    &tree[end..]
                }
                [Ident(keyword), Ident(item), ..] if ITEM_KEYWORDS.iter().any(|k| keyword == k) => {
                    module.items.insert(item.to_string());
                    after_one
                }
                [Ident(_), ..] => {
                    let (path, after) = leading_path(rest);
                    if path.len() > 1 {
                        module.paths.insert(path);
                    }
                    after
                }
                [Group(group), ..] => {
                    self.scan(name, module, group.stream());
                    after_one
                }
                _ => after_one,
            };
        }
    }
}

/// Records each leaf of the `use` tree that follows `path`.
fn import(module: &mut Module, mut path: Segments, tree: &[TokenTree]) {
    let (segments, rest) = leading_path(tree);
    if segments != ["self"] || path.is_empty() {
        path.extend(segments);
    }
    match rest.last() {
        Some(TokenTree::Group(branches)) => {
            let branches: Vec<_> = branches.stream().into_iter().collect();
            for branch in branches.split(|token| is_punct(token, ',')) {
                if !branch.is_empty() {
                    import(module, path.clone(), branch);
                }
            }
            return;
        }
        Some(TokenTree::Ident(alias)) => {
            module.imports.insert(alias.to_string(), path.clone());
        }
        Some(_star) => module.globs.push(path.clone()),
        None => {
            module.imports.insert(path.last().unwrap().clone(), path.clone());
        }
    }
    module.paths.insert(path);
}

/// The `a::b::c` with which the tokens start, and what follows it.
fn leading_path(tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let [TokenTree::Ident(first), rest @ ..] = tokens else { return (Vec::new(), tokens) };
    let (mut path, mut rest) = (vec![first.to_string()], rest);
    while let [one, other, TokenTree::Ident(next), after @ ..] = rest
        && is_punct(one, ':')
        && is_punct(other, ':')
    {
        path.push(next.to_string());
        rest = after;
    }
    (path, rest)
}

fn is_for_tests(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    text == "cfg(test)" || text.starts_with("cfg(all(test,")
}

fn ends_item(token: &TokenTree) -> bool {
    is_punct(token, ';')
        || matches!(token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace)
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}
