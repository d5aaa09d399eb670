//! Compares two short texts by their words: are they about one thing, and do they disagree?
//!
//! Closeness works in any language. Negation and the signs of a correction are English only.

use waymark_engine::terms;
use waymark_protocol::{ops::memory::Relation, text};

const COMPARED_CHARS: usize = 2000;
const NEGATIONS: [&str; 8] = ["not", "no", "never", "cannot", "dont", "avoid", "off", "stop"];
/// Each stands for "not" and the second word.
const OPPOSITES: [(&str, &str); 12] = [
    ("banned", "allowed"),
    ("denied", "allowed"),
    ("disable", "enable"),
    ("disabled", "enabled"),
    ("disallowed", "allowed"),
    ("excluded", "included"),
    ("false", "true"),
    ("forbidden", "allowed"),
    ("optional", "required"),
    ("prohibited", "allowed"),
    ("unsafe", "safe"),
    ("unsupported", "supported"),
];
const SIGNS_OF_CHANGE: [&str; 10] = [
    "actually",
    "anymore",
    "changed",
    "correction",
    "instead",
    "migrated",
    "moved",
    "now",
    "renamed",
    "switched",
];
/// A number after one of these names a thing rather than measures it.
const NUMBERED: [&str; 12] = [
    "adr", "bug", "case", "chapter", "issue", "item", "note", "phase", "pr", "step", "task",
    "ticket",
];

#[derive(Debug, Default)]
pub(crate) struct Statement {
    /// What it is about, in the order of first mention.
    pub(crate) terms: Vec<String>,
    figures: Vec<String>,
    affirmed: Vec<String>,
    /// The terms of each clause that is negated.
    denied: Vec<Vec<String>>,
    announces_change: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Likeness {
    pub(crate) similarity: f64,
    pub(crate) relation: Relation,
}

impl Statement {
    pub(crate) fn new(whole: &str) -> Self {
        let lower = text::first_chars(whole, COMPARED_CHARS).to_lowercase().replace('’', "'");
        let mut statement =
            Self { announces_change: lower.contains("no longer"), ..Self::default() };
        let plain = [
            ("no longer", "not"),
            (" instead of ", " instead, not "),
            (" rather than ", ", not "),
            (" but ", ", "),
            (". ", ";"),
            (", ", ";"),
        ]
        .iter()
        .fold(lower, |text, (phrase, plain)| text.replace(phrase, plain));
        for clause in plain.split([';', '\n', '(', ')', '—']) {
            statement.read_clause(clause);
        }
        statement
    }

    /// How this statement stands to an earlier one. `None` if they are not close.
    pub(crate) fn compare(&self, earlier: &Self) -> Option<Likeness> {
        let shared = self.terms.iter().filter(|term| earlier.terms.contains(term)).count();
        let (ours, theirs) = (self.terms.len(), earlier.terms.len());
        let similarity = 2.0 * shared as f64 / (ours + theirs).max(1) as f64;
        let has_same_terms = shared > 0 && shared == ours && shared == theirs;
        // A correction often says more than what it corrects.
        let takes_up = self.announces_change && shared * 2 >= ours.min(theirs) && similarity >= 0.3;
        if !has_same_terms && (shared < 2 || (similarity < 0.5 && !takes_up)) {
            return None;
        }
        let has_other =
            |one: &Self, other: &Self| one.figures.iter().any(|f| !other.figures.contains(f));
        let figures_differ = has_other(self, earlier) && has_other(earlier, self);
        let substitutes = self.substitutes(earlier);
        let relation = if self.denies(earlier)
            || earlier.denies(self)
            || (figures_differ && has_same_terms)
            || (self.announces_change && substitutes)
        {
            Relation::Contradiction
        } else if self.announces_change || figures_differ || substitutes {
            Relation::Variant
        } else {
            Relation::Similar
        };
        Some(Likeness { similarity, relation })
    }

    fn read_clause(&mut self, clause: &str) {
        let (mut is_denied, mut kept, mut previous) = (false, Vec::new(), "");
        for token in clause.split_whitespace() {
            let word = token.trim_matches(|c: char| !c.is_alphanumeric());
            let is_numeric = word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
            let is_date = word.len() >= 10 && word.matches('-').count() >= 2;
            let is_name = is_date || token.starts_with('#') || NUMBERED.contains(&previous);
            if NEGATIONS.contains(&word) || word.ends_with("n't") {
                is_denied = !is_denied;
            } else if let Some((_, opposite)) = OPPOSITES.iter().find(|(own, _)| *own == word) {
                is_denied = !is_denied;
                kept.push(*opposite);
            } else if SIGNS_OF_CHANGE.contains(&word) {
                self.announces_change = true;
            } else if is_numeric && !is_name {
                self.figures.push(word.to_owned());
            } else if word != "always" {
                kept.push(word);
            }
            previous = word;
        }
        let own: Vec<String> =
            terms::of_query(&kept.join(" ")).into_iter().map(|term| term.term).collect();
        for term in &own {
            if !self.terms.contains(term) {
                self.terms.push(term.clone());
            }
        }
        match is_denied {
            true if !own.is_empty() => self.denied.push(own),
            _ => self.affirmed.extend(own),
        }
    }

    /// Whether a clause that is negated here is, all but a word in five, affirmed there.
    fn denies(&self, other: &Self) -> bool {
        self.denied.iter().filter(|clause| !other.denied.contains(clause)).any(|clause| {
            let unmet = clause.iter().filter(|term| !other.affirmed.contains(term)).count();
            unmet * 5 <= clause.len()
        })
    }

    /// Whether the two run alike but for one short stretch.
    fn substitutes(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.terms, &other.terms);
        let head = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let ends = ours[head..].iter().rev().zip(theirs[head..].iter().rev());
        let same = head + ends.take_while(|(a, b)| a == b).count();
        same >= 2 && [ours, theirs].iter().all(|terms| (1..=3).contains(&(terms.len() - same)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disagreement_is_told_from_likeness() {
        use Relation::{Contradiction, Similar, Variant};
        for (earlier, later, expected) in [
            (
                "Force pushes are allowed on main.",
                "Force pushes are not allowed on main.",
                Some(Contradiction),
            ),
            (
                "Force pushes are allowed on main.",
                "Force pushes on main are forbidden.",
                Some(Contradiction),
            ),
            ("The tests need Docker.", "The tests don’t need Docker anymore.", Some(Contradiction)),
            ("The API listens on port 8410.", "The API listens on port 9000.", Some(Contradiction)),
            ("Use npm for installs.", "Use pnpm instead of npm for installs.", Some(Contradiction)),
            (
                "Sessions are kept in Redis.",
                "Sessions are now kept in Postgres.",
                Some(Contradiction),
            ),
            ("Use npm for installs.", "Use pnpm for installs.", Some(Variant)),
            ("The API listens on port 8410.", "The admin API listens on port 8411.", Some(Variant)),
            ("Never use npm for installs.", "Use pnpm for installs.", Some(Variant)),
            ("Step 1 migrates the schema.", "Step 2 migrates the schema.", Some(Variant)),
            ("Use pnpm for installs.", "Use pnpm for installs, not npm.", Some(Similar)),
            ("Force pushes are forbidden.", "Force pushes are not allowed.", Some(Similar)),
            (
                "The cache is on the shared volume.",
                "The cache lives in the shared volume.",
                Some(Similar),
            ),
            ("The API listens on port 8410.", "The API returns CSV exports.", None),
        ] {
            let found = Statement::new(later).compare(&Statement::new(earlier));
            assert_eq!(found.map(|likeness| likeness.relation), expected, "{earlier} / {later}");
        }
    }
}
