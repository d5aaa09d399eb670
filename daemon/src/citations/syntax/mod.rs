//! A parsed source file: its tokens, and where its names are defined.

mod definitions;
mod imports;
mod language;
#[cfg(test)]
mod tests;
mod tokens;
mod walk;

use std::{
    ops::{ControlFlow, Range},
    time::{Duration, Instant},
};

use tree_sitter::{ParseOptions, ParseState, Parser};
use waymark_protocol::record::Passage;

use super::{
    passage::{Unit, Units},
    reference::Symbol,
};

pub(super) use self::{definitions::Definition, language::Language};

/// A megabyte of code takes a fraction of this, but recovering from errors can take any time.
const PARSE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Syntax {
    tokens: Vec<Unit>,
    definitions: Vec<Definition>,
    /// All of the file.
    pub(super) whole: Passage,
    /// If so, a definition may have been overlooked.
    pub(super) has_errors: bool,
}

impl Syntax {
    /// `None` if it takes too long.
    pub(super) fn parse(language: Language, text: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&language.grammar()).ok()?;
        let began = Instant::now();
        let mut go_on = |_: &ParseState| match began.elapsed() < PARSE_TIMEOUT {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let options = ParseOptions::new().progress_callback(&mut go_on);
        let mut read = |at, _| text.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options))?;
        let (tokens, offsets) = tokens::of(language, &tree, text);
        let definitions = definitions::of(&tree, text, &offsets);
        let whole = Units::of_tokens(&imports::set_aside(&tree, &tokens, &offsets)).whole();
        Some(Self { tokens, definitions, whole, has_errors: tree.root_node().has_error() })
    }

    pub(super) fn units(&self) -> Units<'_> {
        Units::of_tokens(&self.tokens)
    }

    /// What a person means by the symbol: an item before a field or a local of that name, and a free
    /// function before a method. Overloads are all meant.
    pub(super) fn meant_by(&self, symbol: Symbol<'_>) -> Vec<&Definition> {
        let mut found: Vec<_> = self.answering_to(symbol).collect();
        let order = |found: &&Definition| (found.rank, found.symbol().owner.is_some());
        let best = found.iter().map(order).min();
        found.retain(|found| Some(order(found)) == best);
        found
    }

    /// The definitions of the name: in the symbol's owner if it has one, else anywhere.
    pub(super) fn answering_to(&self, wanted: Symbol<'_>) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| {
            let own = definition.symbol();
            own.name == wanted.name && (wanted.owner.is_none() || own.owner == wanted.owner)
        })
    }

    /// The definitions of exactly this name and owner.
    pub(super) fn of(&self, symbol: Symbol<'_>) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| definition.symbol() == symbol)
    }

    /// The smallest item that holds all of these tokens.
    pub(super) fn item_around(&self, range: &Range<usize>) -> Option<&Definition> {
        let holds = |own: &&Definition| {
            own.is_item() && own.tokens.start <= range.start && range.end <= own.tokens.end
        };
        self.definitions.iter().filter(holds).min_by_key(|own| own.tokens.len())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.tokens) + 2 * size_of_val(&*self.definitions)
    }
}
