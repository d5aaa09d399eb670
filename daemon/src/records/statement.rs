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
/// After one of these comes a choice, of which a statement makes one.
const BEFORE_VALUE: [&str; 16] = [
    "are", "as", "at", "be", "by", "called", "from", "is", "on", "prefer", "to", "use", "uses",
    "using", "via", "with",
];
/// A clause that opens with one of these says when the rest applies.
const CONDITIONS: [&str; 8] = ["after", "before", "for", "if", "in", "on", "unless", "when"];
/// Two texts are about one thing from this share of their terms, and may be one statement from that.
const CLOSE_FROM: f64 = 0.3;
const ALIKE_FROM: f64 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Statement {
    /// What it is about, in the order of first mention.
    pub(crate) terms: Vec<String>,
    /// The words of its first clause, without articles.
    opening: Vec<String>,
    figures: Vec<String>,
    affirmed: Vec<String>,
    /// The terms of each clause that is negated.
    denied: Vec<Vec<String>>,
    announces_change: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Likeness {
    pub(crate) relation: Relation,
    /// Whether they make different choices in the same words. Both may still be true, but hardly as rules.
    pub(crate) has_other_value: bool,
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

    /// The share of their terms that the two have in common.
    pub(crate) fn similarity(&self, other: &Self) -> f64 {
        2.0 * self.shared(other) as f64 / (self.terms.len() + other.terms.len()).max(1) as f64
    }

    /// How this statement stands to an earlier one. `None` if they are not close.
    pub(crate) fn compare(&self, earlier: &Self) -> Option<Likeness> {
        let shared = self.shared(earlier);
        let similarity = self.similarity(earlier);
        let (ours, theirs) = (self.terms.len(), earlier.terms.len());
        let has_same_terms = shared > 0 && shared == ours && shared == theirs;
        if !has_same_terms && (shared < 2 || similarity < CLOSE_FROM) {
            return None;
        }
        // A correction often says more than what it corrects.
        let takes_up = self.announces_change && shared * 2 >= ours.min(theirs);
        let figures_differ = self.has_other_figure(earlier) && earlier.has_other_figure(self);
        let has_other_value = self.has_other_value(earlier);
        let substitutes = self.substitutes(earlier);
        let relation = if self.denies(earlier)
            || earlier.denies(self)
            || (figures_differ && has_same_terms && self.denied == earlier.denied)
            || (self.announces_change && has_other_value)
        {
            Relation::Contradiction
        } else if takes_up
            || has_other_value
            || (similarity >= ALIKE_FROM && (figures_differ || substitutes || self.doubts(earlier)))
        {
            Relation::Variant
        } else {
            Relation::Similar
        };
        Some(Likeness { relation, has_other_value })
    }

    /// Whether it says all that the earlier one does, in all but a word.
    pub(crate) fn repeats(&self, earlier: &Self) -> bool {
        let shared = self.shared(earlier);
        (shared == earlier.terms.len() && self.terms.len() <= shared + 1)
            && (&self.figures, &self.denied) == (&earlier.figures, &earlier.denied)
    }

    pub(crate) fn has_figures(&self) -> bool {
        !self.figures.is_empty()
    }

    fn shared(&self, other: &Self) -> usize {
        self.terms.iter().filter(|term| other.terms.contains(term)).count()
    }

    fn has_other_figure(&self, other: &Self) -> bool {
        self.figures.iter().any(|figure| !other.figures.contains(figure))
    }

    fn read_clause(&mut self, clause: &str) {
        let mut is_denied = false;
        let mut kept = Vec::new();
        let mut previous = "";
        let mut tokens = clause.split_whitespace().peekable();
        let is_opening = self.opening.is_empty();
        while let Some(token) = tokens.next() {
            let word = token.trim_matches(|c: char| !c.is_alphanumeric());
            let is_numeric = word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
            let is_date = word.len() >= 10 && word.matches('-').count() >= 2;
            // "Port 80 is open" and "port 443 is open" are about two things.
            let is_subject = tokens.peek().is_some_and(|next| ["has", "is", "was"].contains(next));
            let is_name =
                is_date || is_subject || token.starts_with('#') || NUMBERED.contains(&previous);
            let is_filler =
                ["", "a", "always", "an", "the"].contains(&word) || SIGNS_OF_CHANGE.contains(&word);
            self.opening.extend((is_opening && !is_filler).then(|| word.to_owned()));
            if is_negation(word) {
                is_denied = true;
            } else if let Some((_, opposite)) = OPPOSITES.iter().find(|(own, _)| *own == word) {
                // "Never disable" says "enable". In "never skip or disable" the negation has more to do.
                is_denied = !is_negation(previous);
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

    /// Whether a clause that is negated here is affirmed there, by a statement that says no more than this.
    fn denies(&self, other: &Self) -> bool {
        let is_affirmed = |clause: &Vec<String>| {
            clause.iter().all(|term| other.affirmed.contains(term))
                && !clause.iter().all(|term| self.affirmed.contains(term))
        };
        other.denied.is_empty()
            && self.shared(other) == other.terms.len()
            && !other.has_other_figure(self)
            && self.denied.iter().any(is_affirmed)
    }

    /// Whether one negates a clause that is, all but a word in five, affirmed in the other.
    fn doubts(&self, other: &Self) -> bool {
        [(self, other), (other, self)].iter().any(|(one, other)| {
            one.denied.iter().filter(|clause| !other.denied.contains(clause)).any(|clause| {
                clause.iter().filter(|term| !other.affirmed.contains(term)).count() * 5
                    <= clause.len()
            })
        })
    }

    /// Whether both open alike but for what is chosen, as in "built with flit" and "built with hatch".
    fn has_other_value(&self, other: &Self) -> bool {
        let Some((head, [ours, theirs])) = difference(&self.opening, &other.opening) else {
            return false;
        };
        let is_any = |word: &String, words: &[&str]| words.contains(&word.as_str());
        let says_where = || head.iter().any(|word| is_any(word, &["are", "is", "live", "lives"]));
        let is_new = |words: &[String], other: &Self| {
            terms::of_query(&words.join(" ")).iter().any(|own| !other.affirmed.contains(&own.term))
        };
        head.last()
            .is_some_and(|last| is_any(last, &BEFORE_VALUE) || (last == "in" && says_where()))
            && !is_any(&head[0], &CONDITIONS)
            && !self.opening.iter().any(|word| is_negation(word))
            && is_new(ours, other)
            && is_new(theirs, self)
    }

    fn substitutes(&self, other: &Self) -> bool {
        difference(&self.terms, &other.terms).is_some()
    }
}

fn is_negation(word: &str) -> bool {
    NEGATIONS.contains(&word) || word.ends_with("n't")
}

/// If the two run alike but for one short stretch: what comes before it, and the stretch in each.
fn difference<'a>(
    one: &'a [String],
    other: &'a [String],
) -> Option<(&'a [String], [&'a [String]; 2])> {
    let head = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let ends = one[head..].iter().rev().zip(other[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let stretches = [one, other].map(|words| &words[head..words.len() - tail]);
    let is_short = stretches.iter().all(|stretch| (1..=3).contains(&stretch.len()));
    (head + tail >= 2 && is_short).then_some((&one[..head], stretches))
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
            (
                "Never skip or evade or disable a hook.",
                "Never skip, evade or disable a hook.",
                Some(Similar),
            ),
            ("Port 80 is open.", "Port 443 is open.", Some(Variant)),
            ("Force pushes are not allowed.", "Force pushes are allowed on forks.", Some(Variant)),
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

    #[test]
    fn another_choice_is_told_from_another_subject() {
        for (one, other, expected) in [
            ("Releases are cut with flit.", "Releases are cut with hatch, as agreed.", true),
            ("Use npm for installs.", "Always use pnpm for installs.", true),
            ("Use pnpm for installs.", "Use pnpm for scripts.", false),
            ("Use tabs in Go files.", "Use tabs in C files.", false),
            ("Run cargo fmt before a commit.", "Run cargo clippy before a commit.", false),
            ("Never deploy releases on Fridays.", "Never deploy releases on holidays.", false),
            ("When pushing to staging, ask.", "When pushing to production, ask.", false),
        ] {
            let found = Statement::new(one).compare(&Statement::new(other));
            assert_eq!(found.is_some_and(|found| found.has_other_value), expected, "{one}");
        }
    }
}
