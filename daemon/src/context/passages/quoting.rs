//! What is said of a match: one line, or its whole episode with what amends it.

use waymark_engine::{recall::history::Subject, store::DocNumber, terms::Name};
use waymark_protocol::{Record, Result, text};

use super::{Found, Search};
use crate::{
    context::{
        episode::{Episode, Topic},
        later::{self, Claim},
        offer::{Candidate, Offer},
        section::Section,
        transcript::{self, Quotable},
    },
    sessions::Role,
};

/// What the quoted text of all episodes may take, and what each one's label is allowed besides.
const BYTES: usize = 4_700;
pub(super) const LABEL_BYTES: usize = 350;
const POINTER_CHARS: usize = 140;
const LEAST_POINTER_CHARS: usize = 30;
/// Another source is on the same subject if it scores so much above the background.
const SAME_SUBJECT: f32 = 0.45;
const MAX_OTHERS: usize = 2;

impl Search<'_, '_> {
    /// `None` if no sentence would tell the agent what it is about.
    pub(super) fn pointer(&self, Found { episode, reason, .. }: Found) -> Option<Candidate> {
        let anchor = episode.anchor().clone();
        let is_reverted = episode.is_commit() && episode.records.len() % 2 == 0;
        let sentences =
            episode.matched_records().flat_map(|own| text::sentences(&own.text).take(200));
        let best = sentences
            .filter(|sentence| sentence.chars().count() >= LEAST_POINTER_CHARS)
            .map(|sentence| (self.subject.share_in(sentence), sentence))
            .reduce(|best, next| if next.0 > best.0 { next } else { best });
        // The sentence may have been overruled, so the line says what was talked of and no more.
        let quoted = match episode.is_commit() {
            true => format!(
                "A {}commit: {}",
                if is_reverted { "reverted " } else { "" },
                text::quote(anchor.text.lines().next().unwrap_or_default(), POINTER_CHARS)
            ),
            false => format!("A session on: {}", text::quote(best?.1, POINTER_CHARS)),
        };
        let with = episode
            .records
            .into_iter()
            .filter(|record| record.id != anchor.id && Role::of(record) != Role::Activity)
            .collect();
        Some(Candidate { with, ..Candidate::quoting(Section::Pointers, quoted, anchor, &reason) })
    }

    /// The whole episode, and the other sources that amend it or led to it.
    pub(super) fn in_full(&self, found: Found, room: usize) -> Result<Offer> {
        let now = self.now;
        let history = self.history;
        let Found { passage, episode: narrow, reason, .. } = found;
        let matched = narrow.matched_text();
        // An amendment often has the words of the decision, and not those of the prompt.
        let subject = history
            .subject_of_text(&format!("{matched}\n{}", text::first_chars(self.prompt, 2_000)))?;
        let known = self.known.iter().chain(&narrow.docs).copied().collect();
        let elsewhere = history.rank(&subject, &known, None);
        let topic = Topic { subject: &subject, background: elsewhere.background };
        let Some(main) = self.episode(&passage, Some(&topic))? else { return Ok(Offer::default()) };
        let mut symbols = Vec::new();
        for symbol in
            main.records.iter().flat_map(|record| later::symbols_in(&record.text)).take(40)
        {
            let is_its_subject = Name::Symbol(symbol).terms().iter().all(|term| subject.has(term))
                || main.records.len() <= 4;
            symbols.extend((is_its_subject && self.is_rare(symbol)?).then(|| symbol.to_owned()));
        }
        let claim = Claim { at: main.end().created_at, symbols, text: matched };
        let reversal = later::reversal_of(now, &claim)?.map(|doc| history.around(&subject, doc));
        let mut others = elsewhere.passages;
        others.retain(|other| other.score >= elsewhere.background + SAME_SUBJECT);
        others.sort_by_key(|other| history.doc(other.docs[0]).created < claim.at.millis());
        let mut episodes = vec![main];
        let mut needed = 1;
        for (is_reversal, other) in
            reversal.iter().map(|own| (true, own)).chain(others.iter().map(|own| (false, own)))
        {
            let is_taken = |number: DocNumber| {
                self.known.contains(&number)
                    || episodes.iter().any(|taken| taken.docs.contains(&number))
            };
            if episodes.len() <= MAX_OTHERS && !other.docs.iter().all(|doc| is_taken(*doc)) {
                let episode = Episode::around(now, other, Some(&topic), &is_taken)?;
                needed += usize::from(is_reversal && episode.is_some());
                let adds_to_it = |episode: &Episode| {
                    // A later word may amend it in passing. An earlier one must have settled something.
                    let is_later = episode.end().created_at >= claim.at;
                    (is_later || episode.settles(self.prompt))
                        && episode.tells(&claim.text, 1)
                        && !episode.is_other_code_than(&episodes[0], history)
                };
                let episode = episode.filter(|episode| is_reversal || adds_to_it(episode));
                episodes.extend(episode);
            }
        }
        let mut turns_left = now.most_turns();
        episodes.retain_mut(|episode| {
            episode.limit_to(turns_left);
            let fits = turns_left > 0;
            turns_left = turns_left.saturating_sub(episode.records.len());
            fits
        });
        if episodes.len() < needed {
            // The user's limit leaves no room for what took it back.
            return Ok(Offer::default());
        }
        let notes = later::notes_after(now, claim.at, claim.symbols.iter().map(String::as_str))?;
        let mut candidates =
            self.quote(episodes, &subject, room.saturating_sub(800 * notes.len().min(1)), &reason);
        if let Some((main, note)) = candidates.first_mut().zip(notes.into_iter().next()) {
            main.add_later(note, false);
        }
        Ok(Offer { hangs_on_first: true, ..Offer::of(candidates) })
    }

    fn quote(
        &self,
        episodes: Vec<Episode>,
        subject: &Subject,
        room: usize,
        reason: &str,
    ) -> Vec<Candidate> {
        let lines: Vec<Vec<Quotable>> =
            episodes.iter().map(|episode| episode.quotables(subject, self.prompt)).collect();
        let bytes = BYTES.min(room.saturating_sub(LABEL_BYTES * (episodes.len() - 1)));
        let unit = transcript::unit_for(lines.iter().flatten(), bytes);
        let candidate = |(place, (episode, lines)): (usize, (Episode, &Vec<Quotable>))| {
            let anchor = episode.anchor().clone();
            let heading = format!(
                "{} of {}:",
                if episode.is_commit() { "Commit" } else { "Session" },
                anchor.created_at.day()
            );
            let quoted =
                [heading].into_iter().chain(lines.iter().map(|line| line.line(unit))).collect();
            let with: Vec<Record> =
                episode.records.into_iter().filter(|record| record.id != anchor.id).collect();
            let reason = if place == 0 { reason } else { "is on the same subject" };
            Candidate { with, ..Candidate::quoting(Section::Passages, quoted, anchor, reason) }
        };
        episodes.into_iter().zip(&lines).enumerate().map(candidate).collect()
    }
}
