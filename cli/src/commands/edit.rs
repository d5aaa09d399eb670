//! `waymark edit`: other words for a rule or a note.

use waymark_protocol::{
    Error, RecordView, Result, Standing,
    facets::FACETS,
    ops::{
        daily::ResolvedId,
        memory::{Advice, Proposed, UpdateMemory},
        notes::{Initiative, Note, Section},
        review::{ConfirmMemory, CorrectMemory, Reviewed},
    },
    record::{FacetData, Wording},
};

use super::{
    advice::describe_advice,
    editor::{self, Draft},
    ids, label,
};
use crate::context::Context;

/// Reword a rule or a note, in your editor or with --text
///
/// The earlier wording stays in history, and a rule gets a new id. In an agent's shell, a rule's
/// new wording is only proposed. If the text cannot be saved, it is kept in a file.
#[derive(Debug, clap::Args)]
pub(crate) struct Edit {
    /// Its id, or four or more of the id's first characters
    id: String,
    /// The new text, or - to read it from standard input [default: open $VISUAL or $EDITOR]
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

impl Edit {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let target = ids::resolve(context, &self.id)?;
        let old = ids::record(context, &target)?;
        check_editable(&old, target.in_file)?;
        let draft = match self.text.as_deref() {
            Some("-") => Draft::new(&super::read_stdin()?)?,
            Some(text) => Draft::new(text)?,
            None => Draft::edited(&editor::any_editor().ok_or_else(no_editor)?, &old.text)?,
        };
        if draft.is_empty() {
            return Err(Error::invalid("the new text is empty, so nothing was changed")
                .hint(format!("to remove it, run `waymark forget {}`", ids::short(&old.id))));
        }
        if !draft.differs_from(&old.text) {
            let unchanged = Reviewed { record: old, advice: Advice::default() };
            return context.print(&unchanged, |_| "The text is as it was.".into());
        }
        let edited = draft.save(|text| reword(context, &target, &old, text))?;
        context.print(&edited, describe)
    }
}

fn no_editor() -> Error {
    Error::invalid("there is no terminal to open an editor in")
        .hint("give the new text with --text")
}

/// Refuses before anything is typed.
fn check_editable(record: &RecordView, in_file: bool) -> Result<()> {
    let id = ids::short(&record.id);
    let kind = label::kind(record);
    let refuse = |message: String, hint: String| Err(Error::conflict(message).hint(hint));
    let facet = record.facet.as_ref();
    let is_made_from_fields = FACETS.iter().any(|(name, behaviour)| {
        facet.is_some_and(|facet| facet.name == *name) && behaviour.wording != Wording::Free
    });
    let preference = Note { section: Section::Preference }.key();
    let is_edited_in_its_file = facet.is_none_or(|facet| {
        facet.name == Initiative::NAME || (facet.name == Note::NAME && facet.key == preference)
    });
    match &record.superseded_by {
        Some(successor) if *successor != record.id => refuse(
            format!("the {kind} {id} has been replaced"),
            format!("run `waymark edit {}`", ids::short(successor)),
        ),
        _ if record.deleted_at.is_some() => refuse(
            format!("the {kind} {id} was forgotten"),
            format!("first run `waymark restore {id}`"),
        ),
        _ if record.standing == Standing::Rejected => refuse(
            format!("the rule {id} was rejected"),
            "`waymark remember` saves a new one".into(),
        ),
        _ if in_file && is_edited_in_its_file => {
            refuse(format!("the {kind} {id} is in {}", record.source), "edit it there".into())
        }
        _ if is_made_from_fields
            || matches!(record.standing, Standing::Captured | Standing::Activity) =>
        {
            refuse(
                format!("the {kind} {id} cannot be reworded"),
                format!(
                    "`waymark forget {id}` keeps it from agents, and `waymark remember` saves what holds instead"
                ),
            )
        }
        _ => Ok(()),
    }
}

fn reword(
    context: &Context,
    target: &ResolvedId,
    old: &RecordView,
    text: String,
) -> Result<Reviewed> {
    let now = ids::record(context, target)?;
    check_editable(&now, target.in_file)?;
    if now.text != old.text {
        return Err(Error::conflict("it was changed while you edited it, so nothing was saved")
            .hint(format!("`waymark show {}` has its new text", ids::short(&old.id))));
    }
    let id = old.id.to_string();
    if context.may_decide() && !target.in_file && now.standing != Standing::Pending {
        let revision = now.revision.map(String::from);
        let target = ConfirmMemory { id, revision, files: None };
        return context.call(&CorrectMemory { text, target });
    }
    let updated =
        context.call(&UpdateMemory { id, text: Some(text), ..UpdateMemory::default() })?;
    let record = updated.result.proposed.as_ref().map_or(&updated.result.updated, Proposed::record);
    Ok(Reviewed { record: record.clone(), advice: updated.advice })
}

fn describe(Reviewed { record, advice }: &Reviewed) -> String {
    let mut lines = vec![label::summary(record, 600)];
    if record.standing == Standing::Pending {
        lines.push("This wording counts once the person approves it in `waymark review`.".into());
    }
    lines.extend(describe_advice(record, advice));
    lines.join("\n")
}
