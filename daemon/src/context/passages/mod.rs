//! The earlier session or the commit that a prompt is about: in full if that is sure, and else in one line.

mod names;
mod quoting;

use std::{cell::RefCell, sync::LazyLock};

use foldhash::HashSet;
use regex::Regex;
use waymark_engine::{
    recall::history::{History, Passage, Signs, Subject, Verdict},
    store::{DocNumber, Filter},
    terms::{self, Name},
};
use waymark_protocol::{Result, Timestamp, text};

use self::quoting::LABEL_BYTES;
use super::{
    block::Block,
    episode::{Episode, Topic},
    offer::Offer,
    situation::Situation,
};
use crate::citations::Checker;

/// With less room than this, a passage is only pointed at.
const LEAST_BYTES: usize = 1_200;
/// So many passages are looked at, since the best may turn out to tell nothing.
const TRIED: usize = 4;

/// A ticket or a pull request: its prefix, if it has one, and its number.
static TICKET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(?:\b([a-z]{2,8})-|#|\bpull/|\bissues/)(\d+)\b")
        .expect("the pattern is constant")
});

/// One prompt, and what its agent has already.
struct Search<'a, 'store> {
    now: &'a Situation<'store>,
    history: &'a History<'store>,
    prompt: &'a str,
    /// The symbols and paths that are written in the prompt as code.
    names: Vec<Name<'a>>,
    subject: &'a Subject,
    known: HashSet<DocNumber>,
    /// The prompt itself, which is among `known` by the time that a file is read.
    own_prompt: Option<DocNumber>,
    /// Reads each of the tool's files once, however many symbols are looked for in it.
    checker: RefCell<Checker<'store>>,
}

struct Found {
    passage: Passage,
    episode: Episode,
    verdict: Verdict,
    reason: String,
}

pub(super) fn matching(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let is_routine = now.ranked.as_ref().is_some_and(|ranked| ranked.prompt.is_routine());
    let Some(prompt) = now.asked() else { return Ok(Offer::default()) };
    if is_routine
        || now.occasion.asks_to_carry_on
        || now.most_turns() == 0
        || now.history()?.is_empty()
    {
        return Ok(Offer::default());
    }
    let search = Search::new(now, block, prompt)?;
    let mut found = search.by_words(block)?;
    if found.as_ref().is_none_or(|found| found.verdict < Verdict::Sure) {
        found = search.combined(found, search.by_names()?)?;
    }
    let is_prompt = now.occasion.lead.is_none();
    let room = block.room.saturating_sub(LABEL_BYTES);
    let has_lead = is_prompt && (found.is_some() || search.may_name_a_symbol());
    Ok(match found {
        Some(found) if found.verdict == Verdict::Sure && room >= LEAST_BYTES => {
            search.in_full(found, room)?
        }
        Some(found) if found.verdict >= Verdict::Doubtful && is_prompt => {
            Offer { has_lead, ..Offer::of(search.pointer(found)) }
        }
        _ => Offer { has_lead, ..Offer::default() },
    })
}

impl<'a, 'store> Search<'a, 'store> {
    fn new(now: &'a Situation<'store>, block: &Block<'_>, prompt: &'a str) -> Result<Self> {
        let history = now.history()?;
        let in_context = block.in_context;
        let mut known = HashSet::default();
        for id in in_context.given_ids().chain(block.quoted_ids()) {
            known.extend(history.number_of(id)?);
        }
        let mut own_prompt = None;
        if let Some((tag, since)) = in_context.own_turns() {
            let own = Filter { tags: vec![tag.into()], created_from: Some(since), ..now.turns()? };
            let own = now.snapshot.select(&own)?;
            if let (Some(last), Some(_)) = (own.last(), now.occasion.lead) {
                own_prompt = (history.record(*last)?.text == prompt).then_some(*last);
            }
            known.extend(own);
        }
        if let Some(since) = in_context.at_work_since {
            known.extend(history.commits_since(since));
        }
        Ok(Self {
            now,
            history,
            prompt,
            names: terms::names_in(prompt),
            subject: now.subject()?,
            known,
            own_prompt,
            checker: RefCell::new(Checker::new(now.call)),
        })
    }

    fn episode(&self, passage: &Passage, topic: Option<&Topic<'_>>) -> Result<Option<Episode>> {
        Episode::around(self.now, passage, topic, &|doc| self.known.contains(&doc))
    }

    /// The best passage that tells something new.
    fn by_words(&self, block: &Block<'_>) -> Result<Option<Found>> {
        let history = self.history;
        let subject = self.subject;
        let ranked = history.rank(subject, &self.known, self.own_prompt);
        let mut passages = ranked.passages;
        passages.truncate(TRIED);
        passages.retain(|passage| Signs::may_count(passage.score, ranked.background, ranked.known));
        if passages.is_empty() {
            return Ok(None);
        }
        // A note on the subject has said it in fewer words.
        let known =
            block.quoted().map(|note| subject.score_text(&note.text)).fold(ranked.known, f32::max);
        for passage in passages.iter_mut().filter(|passage| history.is_long(passage)) {
            let records =
                passage.docs.iter().map(|doc| history.record(*doc)).collect::<Result<Vec<_>>>()?;
            passage.score = subject.score_best_stretch(
                records.iter().flat_map(|record| text::sentences(&record.text)),
            );
        }
        passages.sort_by(|one, other| other.score.total_cmp(&one.score));
        for passage in passages {
            let (shared, rare) = history.shared(subject, &passage.docs);
            let began = Timestamp::from_millis(history.doc(passage.docs[0]).created);
            let signs = Signs {
                score: passage.score,
                background: ranked.background,
                known,
                shared,
                rare,
                age: self.now.call.now().since(began),
                cosine: self
                    .now
                    .ranked
                    .as_ref()
                    .and_then(|ranked| ranked.prompt.cosine(&passage.docs)),
            };
            if signs.verdict() == Verdict::Silent {
                break;
            }
            let Some(episode) =
                self.episode(&passage, None)?.filter(|episode| episode.tells(self.prompt, 1))
            else {
                continue;
            };
            let matched = episode.matched_text();
            let is_mere_mention = self.shares_only_names(&matched) && !episode.settles(self.prompt);
            if is_mere_mention || names_other_ticket(self.prompt, &matched) {
                continue;
            }
            let verdict = match signs.verdict() {
                _ if self.now.occasion.lead.is_some() => self.after_reading(&passage)?,
                Verdict::Sure if shared >= 6 && episode.was_copied_into(subject) => {
                    Verdict::Doubtful
                }
                verdict => verdict,
            };
            let reason = format!(
                "matches {shared} terms, {rare} of them rare (score {:.2}; other history {:.2})",
                signs.score, signs.background
            );
            return Ok(Some(Found { passage, episode, verdict, reason }));
        }
        Ok(None)
    }

    /// The better of two matches. Where the words and a name lead to one source, that is sure.
    fn combined(&self, by_words: Option<Found>, by_name: Option<Found>) -> Result<Option<Found>> {
        Ok(match (by_words, by_name) {
            (Some(Found { mut passage, reason, .. }), Some(named))
                if passage.source == named.passage.source =>
            {
                passage.docs.extend(named.passage.docs);
                passage.docs.sort_unstable();
                passage.docs.dedup();
                let reason = format!("{reason}, and {}", named.reason);
                let episode = self.episode(&passage, None)?;
                episode.map(|episode| Found { passage, episode, verdict: Verdict::Sure, reason })
            }
            (one, other) => one.into_iter().chain(other).max_by_key(|found| found.verdict),
        })
    }
}

/// Requests about two pull requests share nearly all their words.
fn names_other_ticket(prompt: &str, passage: &str) -> bool {
    let tickets = |text: &str| -> HashSet<(String, String)> {
        let ticket = |found: regex::Captures<'_>| {
            (found.get(1).map_or("", |prefix| prefix.as_str()).to_lowercase(), found[2].to_owned())
        };
        TICKET.captures_iter(text::first_chars(text, 4_000)).map(ticket).collect()
    };
    // Only a short request is about its ticket. A long one has its own subject.
    let (asked, said) = (tickets(if prompt.len() <= 300 { prompt } else { "" }), tickets(passage));
    asked.is_disjoint(&said)
        && asked.iter().any(|(kind, _)| said.iter().any(|(its, _)| its == kind))
}
