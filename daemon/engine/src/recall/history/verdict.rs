//! Whether a passage is worth quoting, worth one line, or worth nothing.
//!
//! A good score only says that a passage is on the prompt's subject. It helps when it stands out from
//! the rest of the history, and when the agent is not on that subject already.

use std::time::Duration;

/// The least scores for quoting a passage, and for pointing at it.
const SURE_SCORE: f32 = 0.7;
const DOUBTFUL_SCORE: f32 = 0.6;
/// In a small history, the rest is taken to score this.
const LEAST_BACKGROUND: f32 = 0.35;
/// How many times the background a passage must score: in general, and where something else speaks for it.
const CLEAR_LEAD: f32 = 1.75;
const LEAD: f32 = 1.25;
/// Work of the last days is likely to be the work at hand.
const RECENT: Duration = Duration::from_secs(3 * 24 * 60 * 60);
/// What the agent has may score this share of a passage that is quoted, and this if the subject is new.
const MOST_KNOWN: f32 = 0.5;
const NEW_SUBJECT: f32 = 0.15;
/// The model objects below the first cosine, and speaks for a passage from the second on.
const FAR: f32 = 0.38;
const NEAR: f32 = 0.62;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Silent,
    /// It is quoted only if the agent then reads code that it names.
    Lead,
    Doubtful,
    Sure,
}

/// What is known of how one passage matches a prompt.
#[derive(Debug, Clone, Copy)]
pub struct Signs {
    pub score: f32,
    pub background: f32,
    pub known: f32,
    /// The terms that say something and that both have, and the rare ones among them.
    pub shared: usize,
    pub rare: usize,
    pub age: Duration,
    pub cosine: Option<f32>,
}

impl Signs {
    /// Whether a passage with this score could be more than [`Verdict::Silent`].
    pub fn may_count(score: f32, background: f32, known: f32) -> bool {
        score >= DOUBTFUL_SCORE && score >= LEAD * background && known < MOST_KNOWN * score
    }

    pub fn verdict(&self) -> Verdict {
        let &Self { score, background, known, shared, rare, age, cosine } = self;
        if !Self::may_count(score, background, known) || shared == 0 {
            return Verdict::Silent;
        }
        if shared < 2 || cosine.is_some_and(|cosine| cosine < FAR) {
            return Verdict::Lead;
        }
        let stands_out = score >= CLEAR_LEAD * background.max(LEAST_BACKGROUND);
        let (is_new_subject, is_near) = (known <= NEW_SUBJECT * score, cosine >= Some(NEAR));
        let is_specific = rare >= 2 || (is_new_subject && rare == 1 && shared >= 3);
        let is_likely = shared >= 3 && (is_near || (is_new_subject && age <= RECENT));
        if score >= SURE_SCORE && ((stands_out && is_specific) || is_likely) {
            Verdict::Sure
        } else if score >= SURE_SCORE && (stands_out || (is_new_subject && rare > 0)) {
            Verdict::Doubtful
        } else {
            Verdict::Lead
        }
    }
}
