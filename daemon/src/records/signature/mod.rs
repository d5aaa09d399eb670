//! Recognises an error when it comes again, by what distinguishes it: its message, with the module,
//! symbol, code or file in it, but without places, numbers and addresses.

mod lines;
mod overlap;
#[cfg(test)]
mod tests;
mod words;

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use self::{
    lines::Tone,
    overlap::{Side, Verdict},
    words::{Gap, Role, Word},
};

/// A text that announces no error may have it in any of its first so many likely lines.
const MAX_MESSAGES: usize = 4;
const MAX_ERRORS: usize = 16;
/// A log may print one pair of words thousands of times.
const PLACES_A_PAIR: usize = 32;

/// What is kept of a known error: as it was printed, as one line, or in somebody's words.
pub(crate) struct Signature {
    messages: Vec<Vec<Word>>,
    tone: Tone,
    /// How many words the whole text has.
    length: usize,
}

/// A prompt or a command's output.
pub(crate) struct Sighting {
    lines: Vec<(Tone, Vec<Word>)>,
    /// Which of the lines are errors that could be described.
    errors: Vec<usize>,
    /// Where each pair of neighbouring words is: the line, and the place in it.
    pairs: HashMap<(u64, u64), Vec<(usize, usize)>>,
    words: HashSet<u64>,
}

/// Words that a known message and a line of a sighting have in common.
struct Run<'a> {
    line: usize,
    known: Side<'a>,
    seen: Side<'a>,
}

/// The lines of a text that report an error, the plainest first.
pub(super) fn error_lines(text: &str) -> Vec<String> {
    let text = lines::cleaned(text);
    let mut found: Vec<_> = lines::of(&text).filter(|(tone, _)| *tone > Tone::Neutral).collect();
    found.sort_by_key(|(tone, _)| Reverse(*tone));
    found.into_iter().map(|(_, line)| line.to_owned()).collect()
}

impl Signature {
    pub(crate) fn of(symptom: &str) -> Self {
        let text = lines::cleaned(symptom);
        let mut lines: Vec<_> =
            lines::of(&text).map(|(tone, own)| (tone, words::of(own))).collect();
        lines.retain(|(_, words)| words.len() >= 2);
        let length = lines.iter().map(|(_, words)| words.len()).sum();
        let tone = lines.iter().map(|(tone, _)| *tone).max().unwrap_or(Tone::Neutral);
        lines.retain(|(own, _)| *own == tone);
        let mut messages: Vec<_> = lines.into_iter().map(|(_, words)| words).collect();
        // Python ends with the error that mattered. Compilers start with it.
        if text.contains("Traceback") {
            messages.reverse();
        }
        let has_subject = |words: &Vec<Word>| words.iter().any(Word::is_subject);
        if tone > Tone::Neutral && messages.iter().any(has_subject) {
            messages.retain(has_subject);
        }
        messages.truncate(if tone == Tone::Worded { MAX_MESSAGES } else { 1 });
        if let [message] = &mut messages[..]
            && !has_subject(message)
        {
            let detail = text.lines().find_map(lines::detail).into_iter().flat_map(words::of);
            message.extend(detail.map(|word| Word { gap: word.gap.min(Gap::Pause), ..word }));
        }
        Self { messages, tone, length }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.tone > Tone::Neutral
    }

    /// How much of the error is there; `None` if it is not this error.
    pub(crate) fn seen_in(&self, sighting: &Sighting) -> Option<usize> {
        match self.verdict(sighting, Tone::Neutral) {
            Verdict::Same(weight) => Some(weight),
            Verdict::Other => None,
            Verdict::Unrelated => self.described(sighting),
        }
    }

    /// Whether it quotes an error that the sighting shows, and says something more.
    pub(crate) fn explains(&self, sighting: &Sighting) -> bool {
        let is_all_shown = |message: &Vec<Word>| {
            self.length == message.len() && message.iter().all(|word| sighting.shows(word))
        };
        matches!(self.verdict(sighting, Tone::Worded), Verdict::Same(_))
            && !self.messages.iter().any(is_all_shown)
    }

    /// Whether the sighting shows an error in the same words, but about something else.
    pub(crate) fn is_near_miss(&self, sighting: &Sighting) -> bool {
        self.verdict(sighting, Tone::Worded) == Verdict::Other
    }

    /// Whether both plainly are errors, and not the same one.
    pub(crate) fn differs_from(&self, sighting: &Sighting) -> bool {
        let is_printed = self.tone == Tone::Announced
            || self.words().any(|word| word.role == Role::Class)
            || (self.tone == Tone::Worded && self.words().any(Word::is_name));
        let shows_one = sighting.lines.iter().any(|(tone, _)| *tone == Tone::Announced);
        (self.is_near_miss(sighting) || (is_printed && shows_one))
            && self.seen_in(sighting).is_none()
    }

    fn words(&self) -> impl Iterator<Item = &Word> {
        self.messages.iter().flatten()
    }

    /// Whether it is about something that the sighting does not show.
    fn names_more(&self, sighting: &Sighting) -> bool {
        self.words().any(|word| word.is_subject() && !sighting.shows(word))
    }

    /// By the words that it shares with the sighting's lines of at least this tone.
    fn verdict(&self, sighting: &Sighting, tone: Tone) -> Verdict {
        let mut best = Verdict::Unrelated;
        for message in &self.messages {
            for runs in sighting.runs_of(message).chunk_by(|one, other| one.line == other.line) {
                let judge = |Run { line, known, seen }: &Run<'_>| {
                    // Part of a message may be any sentence's, unless it is plain that it is an error's.
                    let is_plain = known.is_whole()
                        || (self.is_error() && known.words().iter().any(Word::is_subject));
                    let needed = if is_plain { tone } else { tone.max(Tone::Worded) };
                    (sighting.lines[*line].0 >= needed).then(|| {
                        overlap::judge(known.clone(), seen.clone(), |word| sighting.shows(word))
                    })
                };
                let verdicts: Vec<_> = runs.iter().filter_map(judge).collect();
                // A name that differs splits a line into two runs, and either may show it.
                best = match verdicts.contains(&Verdict::Other) {
                    true => best.max(Verdict::Other),
                    false => verdicts.into_iter().fold(best, Verdict::max),
                };
            }
        }
        best
    }

    /// How many names it shares with an error of the sighting that it tells of in other words.
    fn described(&self, sighting: &Sighting) -> Option<usize> {
        if self.words().any(|word| word.is_quoted && word.is_name() && !sighting.shows(word)) {
            return None;
        }
        let is_ours = |word: &Word| self.words().any(|own| own.hash == word.hash);
        let names_in_common = |line: &[Word]| {
            let count = |role| line.iter().filter(|word| word.role == role).count();
            let shared =
                |role| line.iter().filter(|word| word.role == role && is_ours(word)).count();
            let [subjects, codes, classes, plain] =
                [Role::Subject, Role::Code, Role::Class, Role::Plain].map(shared);
            let says_it_of_subject = line.windows(2).any(|pair| {
                pair[0].is_subject() && pair[1].role == Role::Plain && is_ours(&pair[1])
            });
            let says_what =
                classes > 0 || says_it_of_subject || (plain > 0 && 3 * plain >= count(Role::Plain));
            // In "window is not defined" nothing marks the name, so every word must be there.
            let has_every_word =
                plain >= 3 && plain == count(Role::Plain) && !self.names_more(sighting);
            let is_enough = codes > 0 || (subjects > 0 && says_what) || has_every_word;
            (is_enough && subjects == count(Role::Subject)).then_some(subjects + codes + classes)
        };
        sighting.errors.iter().filter_map(|line| names_in_common(&sighting.lines[*line].1)).max()
    }
}

/// The lines that say by themselves which error it is. One such as `code ENOENT` leaves that to another.
fn telling_errors(lines: &[(Tone, Vec<Word>)]) -> Vec<usize> {
    let errors = lines.iter().enumerate().filter(|(_, (tone, _))| *tone > Tone::Neutral);
    let errors = errors.map(|(number, (_, line))| {
        let code = line.iter().find(|word| word.role == Role::Code).map(|word| word.hash);
        (number, code, line.iter().any(Word::is_subject))
    });
    let explained: HashSet<_> =
        errors.clone().filter(|(.., has_subject)| *has_subject).map(|(_, code, _)| code).collect();
    let telling = errors.filter(|(_, code, has_subject)| *has_subject || !explained.contains(code));
    telling.map(|(number, ..)| number).take(MAX_ERRORS).collect()
}

impl Sighting {
    pub(crate) fn of(text: &str) -> Self {
        let text = lines::cleaned(text);
        let lines: Vec<_> = lines::of(&text).map(|(tone, line)| (tone, words::of(line))).collect();
        let mut pairs: HashMap<_, Vec<_>> = HashMap::default();
        for (number, (_, line)) in lines.iter().enumerate() {
            for (at, pair) in line.windows(2).enumerate() {
                let places = pairs.entry((pair[0].hash, pair[1].hash)).or_default();
                places.extend((places.len() < PLACES_A_PAIR).then_some((number, at)));
            }
        }
        let details = text.lines().filter_map(lines::detail).flat_map(words::of);
        let all = lines.iter().flat_map(|(_, line)| line.iter().copied()).chain(details);
        let words = all.map(|word| word.hash).collect();
        Self { errors: telling_errors(&lines), lines, pairs, words }
    }

    fn shows(&self, word: &Word) -> bool {
        self.words.contains(&word.hash)
    }

    /// The runs of two or more words that its lines share with the message, line by line. Of two that
    /// overlap, the longer is kept.
    fn runs_of<'a>(&'a self, message: &'a [Word]) -> Vec<Run<'a>> {
        let is_same = |(ours, theirs): &(&Word, &Word)| ours.hash == theirs.hash;
        let mut runs = Vec::new();
        for (start, pair) in message.windows(2).enumerate() {
            for &(line, at) in self.pairs.get(&(pair[0].hash, pair[1].hash)).into_iter().flatten() {
                let words = &self.lines[line].1[..];
                if !message[..start].last().zip(words[..at].last()).is_some_and(|own| is_same(&own))
                {
                    let length =
                        message[start..].iter().zip(&words[at..]).take_while(is_same).count();
                    let known = Side { line: message, run: start..start + length };
                    runs.push(Run {
                        line,
                        known,
                        seen: Side { line: words, run: at..at + length },
                    });
                }
            }
        }
        runs.sort_by_key(|run| (run.line, Reverse(run.known.run.len())));
        let mut kept: Vec<Run<'_>> = Vec::new();
        for run in runs {
            let mut longer = kept.iter().rev().take_while(|other| other.line == run.line);
            if !longer
                .any(|other| other.known.overlaps(&run.known) || other.seen.overlaps(&run.seen))
            {
                kept.push(run);
            }
        }
        kept
    }
}
