//! Finds what settled a symbol or a path, from the prompt that names it and the file that defines it.

use std::{cmp::Reverse, collections::BTreeMap};

use waymark_engine::{
    recall::history::{Passage, Source, Verdict},
    store::DocNumber,
    terms::{self, Name},
};
use waymark_protocol::Result;

use super::{Found, Search, TRIED};
use crate::{
    citations::NamedCode,
    context::{episode::Topic, later},
};

/// A prompt is about a name alone if it has no more other terms that say something.
const TERSE_TERMS: usize = 3;
/// A name that more sources hold was settled by none.
const MAX_SOURCES_OF_A_NAME: usize = 16;
const MAX_NAMES: usize = 6;
/// A commit that changes more files is a sweep, whose message is about none of their symbols.
const MAX_FILES_OF_A_CHANGE: usize = 6;

impl<'a> Search<'a, '_> {
    /// A doubtful match is sure once the agent reads a file that defines a rare symbol which it names.
    pub(super) fn after_reading(&self, passage: &Passage) -> Result<Verdict> {
        let topic = Topic { subject: self.subject, background: 0.0 };
        let records =
            self.episode(passage, Some(&topic))?.map(|episode| episode.records).unwrap_or_default();
        for symbol in records.iter().flat_map(|record| later::symbols_in(&record.text)) {
            if self.file_defining(symbol).is_some() && self.is_rare(symbol)? {
                return Ok(Verdict::Sure);
            }
        }
        Ok(Verdict::Lead)
    }

    /// The source that settled a symbol or a path that the prompt names. After a read, only the symbols
    /// that the file defines count.
    pub(super) fn by_names(&self) -> Result<Option<Found>> {
        let has_read = self.now.occasion.lead.is_some();
        let mut names = self.names.clone();
        let mut defined_in = BTreeMap::new();
        if has_read {
            names.extend(self.plain_words().into_iter().map(Name::Symbol));
            for name in &names {
                if let Name::Symbol(symbol) = *name
                    && let Some(file) = self.file_defining(symbol)
                {
                    defined_in.insert(symbol, file);
                }
            }
            names.retain(
                |name| matches!(name, Name::Symbol(symbol) if defined_in.contains_key(symbol)),
            );
        }
        names.truncate(MAX_NAMES);
        names.sort_by_key(|name| matches!(name, Name::Path(_)));
        let is_terse = self.terms_beside(&names).len() <= TERSE_TERMS;
        let is_start = self.now.occasion.is_first_prompt || has_read;
        for name in names {
            let holders = self.holders(name)?;
            let is_rare = self.history.are_few(holders.iter().map(|(doc, _)| *doc));
            let verdict = match name {
                _ if holders.iter().any(|(doc, _)| self.known.contains(doc)) => continue,
                // Later in a session, a name that many sources hold is part of the work at hand.
                Name::Symbol(_) if is_terse && (is_rare || is_start) => Verdict::Sure,
                // A page is named as the place to write something down, not as a subject.
                Name::Path(path) if is_terse && is_rare && !path.ends_with(".md") => Verdict::Sure,
                Name::Symbol(_) if is_rare && has_read => Verdict::Sure,
                Name::Symbol(_) if is_rare => Verdict::Doubtful,
                _ => continue,
            };
            let (Name::Symbol(shown) | Name::Path(shown)) = name;
            let is_marked = self.names.contains(&name);
            let mut docs = self.by_mentions(&holders);
            if is_marked && let Some(file) = defined_in.get(shown) {
                docs.extend(self.last_changes(file, shown)?);
            }
            for doc in docs {
                let passage = self.history.around(self.subject, doc);
                let Some(episode) = self.episode(&passage, None)? else { continue };
                // A plain word is common in prose.
                let is_as_code = is_marked || episode.has_as_code(shown);
                if is_as_code && episode.settles(self.prompt) {
                    let reason = format!("is about {shown}, which the prompt names");
                    return Ok(Some(Found { passage, episode, verdict, reason }));
                }
            }
        }
        Ok(None)
    }

    /// The latest commits that changed the symbol in a file that was read. They need not name it.
    fn last_changes(&self, file: &str, symbol: &str) -> Result<Vec<DocNumber>> {
        let mut docs = Vec::new();
        for name in NamedCode::symbol_in(file, symbol).last_changes(self.now.call) {
            docs.extend(self.history.number_of(&name)?);
        }
        docs.retain(|doc| {
            let files =
                self.history.commit(*doc).map(|(all, place)| all.get(place).files().count());
            self.history.has(*doc)
                && !self.known.contains(doc)
                && files.is_some_and(|count| (1..=MAX_FILES_OF_A_CHANGE).contains(&count))
        });
        Ok(docs)
    }

    /// Whether the prompt has names, and a text has next to nothing else in common with it.
    pub(super) fn shares_only_names(&self, text: &str) -> bool {
        if self.names.is_empty() {
            return false;
        }
        let counts = terms::counted(text);
        self.terms_beside(&self.names).iter().filter(|term| counts.contains_key(*term)).count() <= 1
    }

    pub(super) fn may_name_a_symbol(&self) -> bool {
        self.names.iter().any(|name| matches!(name, Name::Symbol(_)))
            || !self.plain_words().is_empty()
    }

    /// The last doc of each source, those with the most mentions first, and then the latest.
    fn by_mentions(&self, holders: &[(DocNumber, u32)]) -> Vec<DocNumber> {
        let mut sources: BTreeMap<Source, (u32, DocNumber)> = BTreeMap::new();
        for (doc, mentions) in holders {
            let (total, last) = sources.entry(self.history.source(*doc)).or_default();
            (*total, *last) = (*total + mentions, *doc);
        }
        let mut sources: Vec<_> = sources.into_values().collect();
        sources.sort_by_key(|(mentions, doc)| {
            Reverse((*mentions, self.history.doc(*doc).length, self.history.doc(*doc).created))
        });
        sources.truncate(if sources.len() > MAX_SOURCES_OF_A_NAME { 0 } else { 2 * TRIED });
        sources.into_iter().map(|(_, doc)| doc).collect()
    }

    /// The prompt's terms that say something and are no part of these names.
    fn terms_beside(&self, names: &[Name<'_>]) -> Vec<String> {
        let written: Vec<&str> =
            names.iter().map(|(Name::Symbol(name) | Name::Path(name))| *name).collect();
        let of_names = terms::counted(&written.join(" "));
        let mut terms = terms::of_query(self.prompt);
        terms.retain(|term| !term.is_routine && !of_names.contains_key(&term.term));
        terms.into_iter().map(|term| term.term).collect()
    }

    /// The words of a terse prompt that may turn out to be symbols, as "advance" may.
    fn plain_words(&self) -> Vec<&'a str> {
        let is_telling = |word: &&str| {
            let is_held = |term: String| !terms::is_routine(&term) && self.subject.has(&term);
            word.len() >= 3 && terms::counted(word).into_keys().any(is_held)
        };
        let words =
            self.prompt.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_telling);
        if self.terms_beside(&[]).len() <= TERSE_TERMS {
            words.take(MAX_NAMES).collect()
        } else {
            Vec::new()
        }
    }

    /// The first of the tool's files that defines the symbol.
    fn file_defining(&self, symbol: &str) -> Option<&String> {
        let mut checker = self.checker.borrow_mut();
        self.now.occasion.files.iter().find(|file| checker.defines(file, symbol))
    }

    pub(super) fn is_rare(&self, symbol: &str) -> Result<bool> {
        let holders = self.holders(Name::Symbol(symbol))?;
        Ok(self.history.are_few(holders.into_iter().map(|(doc, _)| doc)))
    }

    /// The docs that mention the name, and how often. The prompt itself is not among them.
    fn holders(&self, name: Name<'_>) -> Result<Vec<(DocNumber, u32)>> {
        let mut holders = self.history.holding(&name.terms())?;
        holders.retain(|(doc, _)| Some(*doc) != self.own_prompt);
        Ok(holders)
    }
}
