//! What a citation keeps of one file, and whether a file still holds that.

use std::ops::Range;

use waymark_protocol::{
    record::{Citation, Passage},
    view::CodeState,
};

use super::{passage::Units, reference::Symbol, shapes, source::Source, syntax::Syntax};

/// Overloads of one name beyond these are not watched.
const MAX_DEFINITIONS: usize = 32;

/// A file as it is now.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub(super) path: &'a str,
    pub(super) source: &'a Source,
    /// Without it, the file is plain text.
    pub(super) syntax: Option<&'a Syntax>,
}

/// A citation's state and, if it is by line numbers, those that it has now.
pub(super) type Comparison = (CodeState, Option<[u32; 2]>);

impl File<'_> {
    /// What is at the cited place, or why nothing is. Cited lines are narrowed to those that count.
    pub(super) fn passages(self, citation: &mut Citation) -> Result<Vec<Passage>, String> {
        match (&citation.symbol, &mut citation.lines) {
            (Some(symbol), _) => self.definitions(symbol),
            (None, Some(lines)) => self.lines(lines).map(|passage| vec![passage]),
            (None, None) => {
                let parsed = self.syntax.map(|own| own.whole.clone()).filter(|all| all.length > 0);
                Ok(vec![parsed.unwrap_or_else(|| self.plain(0..self.source.units().len()))])
            }
        }
    }

    /// Compares it with what a citation saw, in the way in which that was taken.
    pub(super) fn compare(self, citation: &Citation, seen: &[Passage]) -> Comparison {
        let syntax = match (seen.iter().any(|passage| passage.parsed), self.syntax) {
            (true, None) => return (CodeState::Unknown, None),
            (true, syntax) => syntax,
            (false, _) => None,
        };
        let units = || syntax.map_or_else(|| self.source.units(), Syntax::units);
        let state = match (&citation.symbol, citation.lines, seen.first()) {
            (Some(symbol), ..) => match syntax {
                Some(syntax) => self.parsed_symbol(syntax, symbol, seen),
                None => self.plain_symbol(symbol, seen),
            },
            (None, Some(lines), Some(cited)) => {
                let (state, lines) = compare_lines(units(), syntax, lines, cited);
                let is_nested_alike =
                    lines.is_none_or(|now| self.is_nested_as(units().on_lines(now), cited));
                return (state.max(state_if(is_nested_alike)), lines);
            }
            (None, None, Some(cited)) => state_if(match syntax {
                Some(syntax) => syntax.whole == *cited,
                None => {
                    self.has_plain(0..units().len(), cited)
                        || (cited.nesting.is_none() && units().add_up_to(cited))
                }
            }),
            (None, _, None) => CodeState::Current,
        };
        (state, None)
    }

    fn plain(self, lines: Range<usize>) -> Passage {
        let nesting = self.source.nesting(self.path, lines.clone());
        Passage { nesting, ..self.source.units().passage(lines) }
    }

    fn has_plain(self, lines: Range<usize>, cited: &Passage) -> bool {
        self.source.units().is(lines.clone(), cited) && self.is_nested_as(lines, cited)
    }

    /// True also of a citation that did not keep its nesting.
    fn is_nested_as(self, lines: Range<usize>, cited: &Passage) -> bool {
        cited.nesting.is_none() || cited.nesting == self.source.nesting(self.path, lines)
    }

    fn definitions(self, symbol: &str) -> Result<Vec<Passage>, String> {
        let mut found = Vec::new();
        if let Some(syntax) = self.syntax {
            let meant = syntax.meant_by(Symbol::parse(symbol)).into_iter();
            found.extend(meant.take(MAX_DEFINITIONS).map(|definition| Passage {
                definition: Some(definition.symbol().to_string()),
                ..syntax.units().passage(definition.tokens.clone())
            }));
        }
        // A macro may define what no grammar can see.
        if found.is_empty() {
            let blocks = shapes::definitions(self.source, self.path, symbol).into_iter();
            found.extend(blocks.take(MAX_DEFINITIONS).map(|own| self.plain(own)));
        }
        if found.is_empty() && !shapes::occurs(self.source, symbol) {
            return Err("the file has no such name".into());
        }
        Ok(found)
    }

    fn lines(self, lines: &mut [u32; 2]) -> Result<Passage, String> {
        // Whoever cites nothing but comments means their words.
        let syntax = self.syntax.filter(|syntax| !syntax.units().on_lines(*lines).is_empty());
        let units = syntax.map_or_else(|| self.source.units(), Syntax::units);
        let range = units.on_lines(*lines);
        *lines = units.lines_of(range.clone()).ok_or_else(|| {
            let last = units.lines_of(0..units.len()).map_or(0, |[_, last]| last);
            format!("those lines are blank or past the last, which is {last}")
        })?;
        let around = syntax.and_then(|syntax| syntax.item_around(&range));
        let definition = around.map(|definition| definition.symbol().to_string());
        let nesting =
            if syntax.is_none() { self.source.nesting(self.path, range.clone()) } else { None };
        Ok(Passage { definition, nesting, ..units.with_landmarks(range) })
    }

    fn parsed_symbol(self, syntax: &Syntax, symbol: &str, seen: &[Passage]) -> CodeState {
        let wanted = Symbol::parse(symbol);
        let units = syntax.units();
        let state = |cited: &Passage| {
            let own = cited.definition.as_deref().map_or(wanted, Symbol::parse);
            let mut now: Vec<_> = syntax.of(own).collect();
            let is_intact = |tokens: &Range<usize>| units.is(tokens.clone(), cited);
            if now.is_empty() {
                // Its owner may have been renamed. A field or a local of that name is something else.
                let others = syntax.answering_to(wanted);
                now.extend(others.filter(|other| other.is_item() || is_intact(&other.tokens)));
            }
            if !now.is_empty() {
                state_if(now.iter().any(|definition| is_intact(&definition.tokens)))
            } else if !syntax.has_errors {
                CodeState::Missing
            } else if units.find(cited, 0).is_some() {
                CodeState::Current
            } else if shapes::definitions(self.source, self.path, symbol).is_empty() {
                CodeState::Missing
            } else {
                CodeState::Changed
            }
        };
        let states: Vec<_> = seen.iter().map(state).collect();
        match states.iter().all(|state| *state == CodeState::Missing) {
            true => CodeState::Missing,
            false => state_if(states.iter().all(|state| *state == CodeState::Current)),
        }
    }

    fn plain_symbol(self, symbol: &str, seen: &[Passage]) -> CodeState {
        if seen.is_empty() {
            let occurs = shapes::occurs(self.source, symbol);
            return if occurs { CodeState::Current } else { CodeState::Missing };
        }
        let blocks = shapes::definitions(self.source, self.path, symbol);
        let is_intact = |cited: &Passage| {
            // A body is told by its indentation, so one that has lost it seems shorter than it is.
            let end =
                |block: &Range<usize>| block.end.max(block.start.saturating_add(cited.length));
            blocks.iter().any(|block| self.has_plain(block.start..end(block), cited))
        };
        if blocks.is_empty() { CodeState::Missing } else { state_if(seen.iter().all(is_intact)) }
    }
}

fn compare_lines(
    units: Units<'_>,
    syntax: Option<&Syntax>,
    lines: [u32; 2],
    cited: &Passage,
) -> Comparison {
    let old_start = units.on_lines(lines).start;
    // Of several copies, ours is the one in the definition that it was cited in.
    let had_copies = cited.landmarks.is_some_and(|landmarks| landmarks.copies > 1);
    let mut around = Vec::new();
    if had_copies && let Some((syntax, name)) = syntax.zip(cited.definition.as_deref()) {
        let symbol = Symbol::parse(name);
        around.extend(syntax.of(symbol));
        if around.is_empty() {
            around.extend(syntax.answering_to(Symbol { owner: None, ..symbol }));
        }
    }
    let may_be_ours =
        |start| around.is_empty() || around.iter().any(|own| own.tokens.contains(&start));
    let (state, range) = match units.find_among(cited, old_start, may_be_ours) {
        Some(range) => (CodeState::Current, Some(range)),
        None => (CodeState::Changed, units.successor(cited, old_start)),
    };
    (state, range.and_then(|range| units.lines_of(range)))
}

fn state_if(is_intact: bool) -> CodeState {
    if is_intact { CodeState::Current } else { CodeState::Changed }
}
