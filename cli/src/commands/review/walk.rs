//! Asks about each item, and does what the person says.

use std::collections::HashSet;

use waymark_protocol::{
    RecordId, RecordView, Result,
    ops::{
        conclusions::{ApproveConclusion, Decision, RejectConclusion},
        memory::DeleteMemory,
        review::{
            Action, ConfirmMemory, CorrectMemory, DismissContradiction, Queue, ReviewItem,
            ReviewReason, Reviewed,
        },
    },
    text,
};

use super::card;
use crate::{
    commands::{
        advice::describe_advice,
        editor::{self, Draft},
        errors, ids,
    },
    context::Context,
    output, terminal,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Choice {
    Act(Action),
    ForgetOther,
    Moved,
    Skip,
    Quit,
}

/// The outcome of a choice.
struct Settled {
    message: String,
    /// The id of the record that changed. Later items about it are out of date.
    changed: Option<RecordId>,
}

pub(super) fn walk(context: &Context, queue: &Queue) -> Result<()> {
    let (mut changed, mut settled) = (HashSet::new(), 0);
    'items: for (place, item) in (1..).zip(&queue.items) {
        let is_resolved = |other: &RecordView| {
            item.reasons == [ReviewReason::Contradiction] && changed.contains(&other.id)
        };
        if changed.contains(&item.record.id) || item.contradicts.as_ref().is_some_and(is_resolved) {
            settled += 1;
            continue;
        }
        output::text(&format!("\n{}", card::card(item, place, queue.total)))?;
        loop {
            match choose(&choices(item))? {
                Choice::Quit => break 'items,
                Choice::Skip => break,
                choice => match carry_out(context, item, choice) {
                    Ok(None) => {}
                    Ok(Some(outcome)) => {
                        output::text(&outcome.message)?;
                        changed.extend(outcome.changed);
                        settled += 1;
                        break;
                    }
                    // One refusal, as for a record that changed meanwhile, does not end the review.
                    Err(error) => output::error(&errors::in_own_terms(error)),
                },
            }
        }
    }
    output::text(&format!(
        "\nSettled {}; {} left.",
        text::counted(settled, "item"),
        queue.total - settled
    ))
}

/// The actions that the daemon allows, and the choices that this item's reasons add to them.
fn choices(item: &ReviewItem) -> Vec<Choice> {
    let mut choices: Vec<_> = item.actions.iter().copied().map(Choice::Act).collect();
    if item.contradicts.is_some() && item.actions.contains(&Action::Delete) {
        choices.push(Choice::ForgetOther);
    }
    if item.reasons.contains(&ReviewReason::CodeMissing) && item.actions.contains(&Action::Confirm)
    {
        choices.push(Choice::Moved);
    }
    choices.extend([Choice::Skip, Choice::Quit]);
    choices
}

impl Choice {
    /// Its key, and its name.
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Act(Action::Approve) => ("a", "approve"),
            Self::Act(Action::ApproveEdited) => ("e", "edit"),
            Self::Act(Action::Reject) => ("r", "reject"),
            Self::Act(Action::Confirm) => ("c", "confirm"),
            Self::Act(Action::Edit) => ("e", "edit"),
            Self::Act(Action::Delete) => ("f", "forget"),
            Self::Act(Action::Restore) => ("u", "restore"),
            Self::ForgetOther => ("o", "forget the other"),
            Self::Moved => ("m", "moved"),
            Self::Skip => ("s", "skip"),
            Self::Quit => ("q", "quit"),
        }
    }
}

/// Enter skips, so that no decision is ever made by leaning on a key.
fn choose(choices: &[Choice]) -> Result<Choice> {
    let labels = choices.iter().map(|choice| choice.label());
    let menu: Vec<_> = labels.map(|(key, name)| format!("[{key}] {name}")).collect();
    loop {
        let Some(answer) = terminal::ask(&format!("{} >", menu.join("  ")))? else {
            return Ok(Choice::Quit);
        };
        let is_named = |choice: &&Choice| {
            let (key, name) = choice.label();
            answer.eq_ignore_ascii_case(key) || answer.eq_ignore_ascii_case(name)
        };
        match choices.iter().find(is_named) {
            Some(choice) => return Ok(*choice),
            None if answer.is_empty() => return Ok(Choice::Skip),
            None => {}
        }
    }
}

/// `None` if the person went back without deciding.
fn carry_out(context: &Context, item: &ReviewItem, choice: Choice) -> Result<Option<Settled>> {
    if !matches!(choice, Choice::Act(Action::ApproveEdited | Action::Edit)) {
        return settle(context, item, choice, None);
    }
    let old = &item.record.text;
    let editor = editor::chosen_editor();
    let question = match editor {
        Some(_) => "New text (or Enter to open your editor):",
        None => "New text (or Enter to go back):",
    };
    let draft = match (terminal::ask(question)?, editor) {
        (Some(typed), Some(editor)) if typed.is_empty() => Draft::edited(&editor, old)?,
        (typed, _) => Draft::new(&typed.unwrap_or_default())?,
    };
    if draft.is_empty() || !draft.differs_from(old) {
        return Ok(None);
    }
    draft.save(|text| settle(context, item, choice, Some(text)))
}

/// `text` is the new wording, for a choice that takes one.
fn settle(
    context: &Context,
    item: &ReviewItem,
    choice: Choice,
    text: Option<String>,
) -> Result<Option<Settled>> {
    let record = &item.record;
    let (id, revision) = (record.id.to_string(), record.revision.clone().map(String::from));
    let decision = Decision { revision: revision.clone(), ..Decision::default() };
    let mut target = ConfirmMemory { id: id.clone(), revision, files: None };
    if choice == Choice::Moved {
        let Some(files) = new_places(record)? else { return Ok(None) };
        target.files = Some(files);
    }
    let with_advice = |done: &str, result: &Reviewed| {
        [vec![done.to_owned()], describe_advice(&result.record, &result.advice)].concat().join("\n")
    };
    let (message, changed) = match choice {
        Choice::Act(Action::Approve | Action::ApproveEdited) => {
            context.call(&ApproveConclusion {
                id: id.clone(),
                text,
                decision,
                ..ApproveConclusion::default()
            })?;
            ("Approved.".into(), item.replaces.as_ref().map(|old| old.id.clone()))
        }
        Choice::Act(Action::Reject) => {
            context.call(&RejectConclusion { id: id.clone(), decision })?;
            ("Rejected.".into(), None)
        }
        Choice::Act(Action::Confirm) | Choice::Moved => {
            let confirmed = context.call(&target)?;
            let mut done = "Confirmed.";
            if choice != Choice::Moved
                && let Some(other) = &item.contradicts
            {
                context.call(&DismissContradiction {
                    id: id.clone(),
                    other_id: other.id.to_string(),
                })?;
                done = "Confirmed: both stand.";
            }
            (with_advice(done, &confirmed), None)
        }
        Choice::Act(Action::Edit) => {
            let corrected =
                context.call(&CorrectMemory { text: text.unwrap_or_default(), target })?;
            (with_advice("Edited.", &corrected), Some(record.id.clone()))
        }
        Choice::Act(Action::Delete) | Choice::ForgetOther => {
            let id = match &item.contradicts {
                Some(other) if choice == Choice::ForgetOther => other.id.clone(),
                _ => record.id.clone(),
            };
            context.call(&DeleteMemory { id: id.to_string() })?;
            (format!("Forgotten. To undo it: waymark restore {}", ids::short(&id)), Some(id))
        }
        // The queue holds no deleted record, so there is nothing to restore.
        Choice::Act(Action::Restore) | Choice::Skip | Choice::Quit => return Ok(None),
    };
    Ok(Some(Settled { message, changed }))
}

/// The record's citations, with the place that the person gives for each one that is gone.
fn new_places(record: &RecordView) -> Result<Option<Vec<String>>> {
    let mut files = Vec::new();
    for cited in record.checks.citations.iter().filter(|cited| !cited.mentioned) {
        if cited.state != waymark_protocol::view::CodeState::Missing {
            files.push(cited.file.clone());
            continue;
        }
        let question = format!("Where is {} now? (Enter to go back):", output::plain(&cited.file));
        let Some(place) = terminal::ask(&question)?.filter(|place| !place.is_empty()) else {
            return Ok(None);
        };
        files.push(place);
    }
    Ok(Some(files))
}
