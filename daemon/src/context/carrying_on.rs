//! Where work stood: a line or two when a session starts, and all of it once the person carries on.

use waymark_protocol::{
    Record, RecordView, Result, ops::checkpoints::Checkpoint, record::Work, text,
};

use super::{
    block::Block,
    excerpt,
    offer::{Candidate, Offer},
    section::Section,
    situation::{Opening, Situation},
    transcript::{self, Quotable},
};
use crate::{
    records::checkpoints,
    sessions::{
        handoff::{self, Handoff},
        passing::Passing,
    },
};

const MAX_CHECKPOINTS: usize = 3;
const BRIEF_CHARS: usize = 90;
/// So many of the last turns are given in full, in so many bytes.
const TURNS: usize = 6;
const BYTES: usize = 2_800;
const FILES: usize = 12;
/// A first prompt follows on from unfinished work if it scores this against it.
const FOLLOWS: f32 = 0.8;

pub(super) fn checkpoints(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let is_asked = now.occasion.asks_to_carry_on;
    if !(is_asked || now.occasion.opens_session()) || !call.settings.memory_snapshot {
        return Ok(Offer::default());
    }
    let mut candidates = Vec::new();
    for record in checkpoints::latest(call, now.snapshot, 2 * MAX_CHECKPOINTS)? {
        let passing = Passing::of(call, now.snapshot, &record)?;
        if passing.has_faded() {
            continue;
        }
        let Some(checkpoint) = Checkpoint::of(&record) else { continue };
        let elsewhere = checkpoints::other_branch(call, &checkpoint);
        // After a compaction, the agent needs its own checkpoint whole.
        let is_whole = candidates.is_empty()
            && elsewhere.is_none()
            && (is_asked || now.occasion.opening == Some(Opening::Again));
        let (section, part_chars) = if is_whole {
            (Section::Checkpoints, 900)
        } else {
            (Section::CheckpointsInBrief, BRIEF_CHARS)
        };
        let mut quoted = excerpt::of_checkpoint(&checkpoint, part_chars);
        quoted.extend(
            elsewhere.map(|branch| format!(" | On the branch {}", text::quote(branch, 80))),
        );
        quoted.extend(passing.describe().map(|since| format!(" | {since}")));
        candidates.push(Candidate::quoting(section, quoted, record, "an open checkpoint"));
    }
    Ok(Offer { max_items: Some(MAX_CHECKPOINTS), ..Offer::of(candidates) })
}

pub(super) fn last_session(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let settings = &now.call.settings;
    let occasion = now.occasion;
    let is_start = occasion.opening == Some(Opening::NewSession)
        && settings.memory_snapshot
        && !settings.strict_recall;
    let is_routine = now.ranked.as_ref().is_none_or(|ranked| ranked.prompt.is_routine());
    let is_asked = occasion.asks_to_carry_on && now.query.is_some();
    let may_follow = occasion.is_first_prompt && !is_routine;
    if !(is_start || is_asked || may_follow) || now.most_turns() == 0 || now.call.project.is_none()
    {
        return Ok(Offer::default());
    }
    let find = if is_start || is_asked { handoff::last } else { handoff::last_cut_off };
    let Some(handoff) = find(now.call, now.snapshot, &now.turns()?)? else {
        return Ok(Offer::default());
    };
    let is_wanted = is_asked || (may_follow && handoff.is_cut_off && is_followed(now, &handoff)?);
    if !is_wanted && !is_start {
        return Ok(Offer::default());
    }
    Ok(Offer::of([if is_wanted { in_full(now, &handoff)? } else { in_brief(now, &handoff) }]))
}

fn is_followed(now: &Situation<'_>, handoff: &Handoff) -> Result<bool> {
    let subject = now.subject()?;
    let last: Vec<&str> =
        handoff.turns.iter().rev().take(3).map(|turn| turn.text.as_str()).collect();
    // A lone request without an answer has nothing to add to a prompt that repeats it.
    Ok(last.len() > 1
        && subject.score_best_stretch(last.into_iter().flat_map(text::sentences)) >= FOLLOWS)
}

fn in_brief(now: &Situation<'_>, handoff: &Handoff) -> Candidate {
    let subject = handoff.subject();
    let end = handoff.end();
    let about =
        subject.map(|prompt| format!("It was on: \"{}\" ", text::quote(&prompt.text, BRIEF_CHARS)));
    let ending = match handoff.outcome() {
        Some(answer) if !handoff.is_cut_off => {
            format!("It ended: \"{}\"", text::quote(&answer.text, BRIEF_CHARS))
        }
        _ => "Its last request has no answer.".to_owned(),
    };
    let quoted = about.unwrap_or_default() + &ending;
    Candidate {
        label: Some(label(now, handoff)),
        mentions: subject.filter(|prompt| prompt.id != end.id).into_iter().cloned().collect(),
        ..Candidate::quoting(Section::LastSessionInBrief, quoted, end.clone(), "the last session")
    }
}

fn in_full(now: &Situation<'_>, handoff: &Handoff) -> Result<Candidate> {
    let last = &handoff.turns[handoff.turns.len().saturating_sub(TURNS.min(now.most_turns()))..];
    let earlier = [handoff.prompts().next(), handoff.subject()]
        .into_iter()
        .flatten()
        .filter(|prompt| !last.contains(prompt));
    let mut turns: Vec<&Record> = earlier.collect();
    turns.dedup();
    turns.truncate(now.most_turns() - last.len());
    let mut lines: Vec<_> = turns.iter().map(|turn| Quotable::new(turn, None, false)).collect();
    if !turns.is_empty() {
        lines.push(Quotable::aside("", "later:"));
    }
    lines.extend(
        last.iter().enumerate().map(|(at, turn)| Quotable::new(turn, None, at + 2 >= last.len())),
    );
    lines.extend(handoff.is_cut_off.then(|| Quotable::aside("", "no answer was captured")));
    let unit = transcript::unit_for(lines.iter(), BYTES);
    let mut quoted: String = lines.iter().map(|line| line.line(unit)).collect();
    let Work { changed_files, failing_command } =
        handoff.work(now.call, now.snapshot, &now.turns()?)?;
    let files: Vec<_> =
        changed_files.iter().rev().take(FILES).map(|file| text::quote(file, 100)).collect();
    if !files.is_empty() {
        quoted += &format!("\n  Changed files, the latest first: {}", files.join(", "));
    }
    quoted.extend(
        failing_command
            .map(|command| format!("\n  Last failing command: {}", text::quote(&command, 300))),
    );
    let with = turns.into_iter().chain(&last[..last.len() - 1]).cloned().collect();
    let candidate = Candidate::quoting(
        Section::LastSession,
        quoted,
        handoff.end().clone(),
        "the prompt carries on from it",
    );
    Ok(Candidate { with, label: Some(label(now, handoff)), ..candidate })
}

fn label(now: &Situation<'_>, handoff: &Handoff) -> String {
    let end = RecordView::from(handoff.end().clone());
    let parts = [
        end.standing.name().to_owned(),
        end.created_at.age(now.call.now()),
        format!("from {}", end.author()),
    ];
    parts.into_iter().chain(handoff.elsewhere.clone()).collect::<Vec<_>>().join(", ")
}
