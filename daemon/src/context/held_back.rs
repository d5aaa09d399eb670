//! Tells a person why an agent would not be given something, or not all of it.

use waymark_engine::{
    recall::{Match, Prompt},
    store::{Filter, Life},
};
use waymark_protocol::{Record, Result, Standing, ops::search::Objection, text};

use super::{
    Block, InContext, Occasion, Opening, excerpt, rules,
    situation::{Situation, in_reach},
};
use crate::{
    call::Call,
    find::{Find, Matching},
    records::{known_errors, mutes},
};

/// So many of the best matches are accounted for: saved records, and turns or commits.
const SAVED: usize = 8;
const CAPTURED: usize = 3;
/// A record is looked for among so many matches in order to say how far it fell short.
const WEIGHED: usize = 50;

/// Why no prompt like this one brings a note or a passage, if that is so.
pub(crate) fn silence(call: &Call, prompt: &str) -> Result<Option<&'static str>> {
    Ok(if !call.settings.proactive_recall {
        Some("recall at prompts is turned off (`proactive_recall`)")
    } else if call.read(|snapshot| Ok(Prompt::new(snapshot, prompt)?.is_routine()))? {
        Some("the prompt is small talk or a chore")
    } else {
        None
    })
}

/// What `block` withheld, and what a search for the prompt finds that the agent would still lack,
/// each with the reason. It names pending records, so it is for a person alone.
pub(crate) fn held_back(
    call: &Call,
    prompt: &str,
    block: &Block<'_>,
) -> Result<Vec<(Match, String)>> {
    use Standing::{Approved, Pending, Rejected, Unreviewed};
    let anything = Filter { standings: Vec::new(), life: Life::Any, ..call.visible()? };
    let with_commits = |filter| Find::new(call, filter)?.with_commits();
    let mut held = Vec::new();
    for withheld in &block.withheld {
        let records = with_commits(call.visible()?)?.by_ids(&[withheld.id.to_string()])?;
        let record =
            call.read(|snapshot| snapshot.get(&withheld.id))?.or(records.into_iter().next());
        held.extend(record.map(|record| (Match::from(record), withheld.reason.clone())));
    }
    if prompt.trim().is_empty() {
        return Ok(held);
    }
    let mut matches = Vec::new();
    // A search leaves out a text that repeats a better one, and a proposal often repeats a note.
    for standings in [vec![Approved, Unreviewed], vec![Pending, Rejected]] {
        let find = Find::new(call, Filter { standings, ..anything.clone() })?;
        matches.extend(find.by_text(prompt, Matching::Strong, SAVED)?);
    }
    let captured = Filter { standings: vec![Standing::Captured], ..call.visible()? };
    matches.extend(with_commits(captured)?.by_text(prompt, Matching::Strong, CAPTURED)?);
    let given: Vec<_> = block.given().into_iter().map(|(item, _)| item.id).collect();
    matches.retain(|found| {
        block.lacks(&found.record)
            && !given.contains(&found.record.id)
            && held.iter().all(|(known, _)| known.record.id != found.record.id)
    });
    call.read(|snapshot| {
        let now = Situation::new(call, snapshot, Occasion::default(), None)?;
        for found in matches {
            let reason = match out_of_reach(&now, &found.record)? {
                Some(reason) => reason,
                None => not_chosen(&now, prompt, &found.record)?,
            };
            held.push((found, reason));
        }
        Ok(held)
    })
}

/// Why no prompt here would bring the record.
fn out_of_reach(now: &Situation<'_>, record: &Record) -> Result<Option<String>> {
    let call = now.call;
    let standing = record.standing();
    let project = now.snapshot.project_of(record)?;
    let is_too_old = now.turns()?.created_from.is_some_and(|from| record.created_at < from);
    Ok(Some(match (standing, project) {
        _ if record.successor().is_some() => "it was replaced".into(),
        _ if record.deleted_at.is_some() => "it was deleted".into(),
        _ if !record.is_active(call.now()) => "it has expired".into(),
        (Standing::Pending, _) => "it is a proposed rule, and waits for your approval".into(),
        (Standing::Rejected, _) => "you rejected it".into(),
        _ if record.is_quarantined() => "it is quarantined".into(),
        (_, Some(project)) if !call.is_own(&project) => {
            format!("it belongs to another project, {}", project.stamp.name)
        }
        (Standing::Captured, None) if call.project.is_some() => {
            "it was said outside any project".into()
        }
        _ if record.namespace() != call.own_namespace()?.as_deref() => {
            format!("it is in another namespace, {}", record.namespace().unwrap_or("none"))
        }
        _ if mutes::applies_to(record) && now.mutes()?.names(&record.id) => "you stopped it".into(),
        (Standing::Captured, _) if now.most_turns() == 0 => {
            "passages and commits are turned off (`raw_recall_limit`)".into()
        }
        (Standing::Captured, _) if is_too_old => {
            "it is older than `raw_recall_days` or `strict_recall` allows".into()
        }
        _ => return Ok(None),
    }))
}

/// Why this prompt does not bring a record that another might.
fn not_chosen(now: &Situation<'_>, prompt: &str, record: &Record) -> Result<String> {
    let call = now.call;
    if let Some(reason) = silence(call, prompt)? {
        return Ok(reason.into());
    } else if record.standing() == Standing::Captured {
        return Ok("it shares words with the prompt, but was not chosen as the passage that the \
            prompt is about"
            .into());
    } else if known_errors::is_other_error(call, record, prompt) {
        return Ok("it is about another error".into());
    }
    let peers = Find::new(call, in_reach(call, record.standing())?)?;
    let matches = peers.by_text(prompt, Matching::Any, WEIGHED)?;
    let own = matches.into_iter().find(|found| found.record.id == record.id);
    Ok(match own.and_then(|found| found.explanation).map(|explanation| explanation.gate) {
        Some(gate) if gate.passes => "better matches took its place, or say the same".into(),
        Some(gate) if gate.objection == Some(Objection::Weak) => {
            format!(
                "the match is too weak (evidence {:.2}, {:.2} needed)",
                gate.evidence, gate.needed
            )
        }
        Some(_) => "the prompt is small talk or a chore".into(),
        None => "the match is too weak".into(),
    })
}

/// A sentence, if agents in the record's own project get less of it than all.
pub(crate) fn shortfall(call: &Call, record: &Record) -> Result<Option<String>> {
    if !record.is_active(call.now()) || record.is_quarantined() {
        return Ok(None);
    } else if record.standing() == Standing::Unreviewed && record.facet_name().is_none() {
        let most = excerpt::ITEM_CHARS;
        return Ok((record.text.chars().count() > most).then(|| {
            let part = text::counted(most, "character");
            format!("An agent is given {part} of it at most, unless it asks for the rest.")
        }));
    } else if record.standing() != Standing::Approved || !call.settings.memory_snapshot {
        return Ok(None);
    }
    let nothing = InContext::default();
    let mut block = Block::for_hook(call, &nothing);
    let occasion = Occasion { opening: Some(Opening::NewSession), ..Occasion::default() };
    block.take(call.read(|snapshot| {
        rules::standing(&Situation::new(call, snapshot, occasion, None)?, &block)
    })?)?;
    let whole = excerpt::of(record, &[]);
    Ok(if block.rules().all(|(_, rule)| rule.id != record.id) {
        Some(
            "It finds no room at a session's start, so it comes only when a prompt is about it."
                .into(),
        )
    } else if !block.lines().iter().any(|line| line.contains(&whole)) {
        Some("It is too long to quote, so agents are only told to look it up. Shorten it.".into())
    } else {
        None
    })
}
