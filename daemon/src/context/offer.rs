//! The candidates that one source offers for injection.

use waymark_engine::recall::Match;
use waymark_protocol::{Record, text};

use super::{excerpt, section::Section};

#[derive(Default)]
pub(crate) struct Offer {
    /// The best first.
    pub(super) candidates: Vec<Candidate>,
    /// How many of them are wanted. The rest stand in for those that are withheld.
    pub(super) max_items: Option<usize>,
    /// The characters that they may take together. One is allowed however few these are.
    pub(super) max_chars: Option<usize>,
    /// Whether the others only add to the first, and go if it does.
    pub(super) hangs_on_first: bool,
    /// How many more there are, which could never have fitted.
    pub(super) unread: usize,
    /// Short lines in Waymark's own words: for the agent, and for the person.
    pub(super) remarks: Vec<String>,
    pub(super) notices: Vec<String>,
    /// Whether a passage would be given if the agent read code that it names.
    pub(super) has_lead: bool,
}

pub(super) struct Candidate {
    pub(super) section: Section,
    pub(super) record: Record,
    /// The other records that are quoted with it. Each must pass the checks too.
    pub(super) with: Vec<Record>,
    /// Records that lend it a few words, and do not count as given for that.
    pub(super) mentions: Vec<Record>,
    /// What is shown of them. It has been through [`waymark_protocol::text::quote`].
    pub(super) quoted: String,
    /// Takes the place of the record's standing, age and origin.
    pub(super) label: Option<String>,
    pub(super) reason: String,
}

impl Candidate {
    /// A record that was not found by its words, so it is shown from its start.
    pub(super) fn new(section: Section, record: Record, reason: &str) -> Self {
        Self::quoting(section, excerpt::of(&record, &[]), record, reason)
    }

    pub(super) fn quoting(section: Section, quoted: String, record: Record, reason: &str) -> Self {
        Self {
            section,
            record,
            with: Vec::new(),
            mentions: Vec::new(),
            quoted,
            label: None,
            reason: reason.into(),
        }
    }
}

impl Offer {
    pub(super) fn of(candidates: impl IntoIterator<Item = Candidate>) -> Self {
        Self { candidates: candidates.into_iter().collect(), ..Self::default() }
    }

    /// Records that were found by their words, each shown around the best of those.
    pub(super) fn of_matches(section: Section, matches: Vec<Match>) -> Self {
        Self::of(matches.into_iter().map(|found| {
            let quoted = excerpt::of(&found.record, &found.matched_terms);
            let reason = reason(&found);
            Candidate::quoting(section, quoted, found.record, &reason)
        }))
    }

    pub(super) fn remark(remark: String) -> Self {
        Self { remarks: vec![remark], ..Self::default() }
    }
}

fn reason(found: &Match) -> String {
    let what = match found.matched_terms.as_slice() {
        [] => "in meaning".into(),
        terms => text::preview(&terms.join(", "), 120),
    };
    let gate = found.explanation.as_ref().map(|explanation| &explanation.gate);
    let evidence =
        gate.map(|gate| format!(" (evidence {:.2}, {:.2} needed)", gate.evidence, gate.needed));
    format!("matches {what}{}", evidence.unwrap_or_default())
}
