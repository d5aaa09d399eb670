//! Saving a rule, and saying that a record still holds.

use waymark_protocol::{
    Channel, Kind, Moment, Result, Standing,
    ops::{
        conclusions::{ApproveConclusion, Decision, DeclareConclusion},
        memory::{Advised, Neighbour, Relation, Remember, Saved, SupersedeMemory, Superseded},
        review::{ConfirmMemory, ReplaceMemory},
    },
};

use super::{ScopeFlags, advice::describe_advice, days, ids, label};
use crate::{context::Context, output, terminal};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Save a rule for every agent to follow
    ///
    /// Agents are given it when a session starts. In an agent's shell it is only proposed, and waits
    /// for `waymark review`. If it seems to correct an earlier record, you are asked whether it
    /// replaces that one.
    Remember(NewRule),
    /// Say that a record is still true, and cite its code anew
    Confirm {
        /// Its id, or four or more of the id's first characters
        id: String,
        #[command(flatten)]
        cited: FileFlags,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct NewRule {
    /// The text, or - to read it from standard input
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlags,
    /// For every project, not only this one
    #[arg(long)]
    global: bool,
    /// The rule or note that it takes the place of, in that one's project
    #[arg(long, value_name = "ID", conflicts_with = "global")]
    replaces: Option<String>,
    /// Save a note, as an agent would: recalled on a match, and no instruction
    #[arg(long)]
    unreviewed: bool,
    /// When it stops being true: 2027-03-01, friday or "in 2 weeks"
    #[arg(long, value_name = "DAY", value_parser = days::future)]
    expires: Option<Moment>,
    /// Where it comes from
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    cited: FileFlags,
}

#[derive(Debug, clap::Args)]
pub(crate) struct FileFlags {
    /// Code that it is about: src/a.rs, src/a.rs:10-24 or src/a.rs#Name; repeat it for several
    #[arg(long = "file", value_name = "FILE")]
    files: Vec<String>,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Remember(rule) => rule.run(context),
            Self::Confirm { id, cited } => {
                let id = ids::expand(context, id)?;
                let files = Some(cited.files).filter(|files| !files.is_empty());
                let result = context.call(&ConfirmMemory { id, files, revision: None })?;
                context.print(&result, |result| {
                    let summary = format!("Confirmed: {}", label::summary(&result.record, 200));
                    let warnings = result.advice.warnings.iter().map(|line| output::line(line));
                    [summary].into_iter().chain(warnings).collect::<Vec<_>>().join("\n")
                })
            }
        }
    }
}

impl NewRule {
    fn run(mut self, context: &Context) -> Result<()> {
        let replaced = self.replaces.map(|id| ids::resolve(context, &id)).transpose()?;
        let text = if self.text == ["-"] { super::read_stdin()? } else { self.text.join(" ") };
        self.scope.tags.extend(self.global.then(|| "global-memory".to_owned()));
        let content = Remember {
            reach: None,
            text,
            scope: self.scope.into(),
            source: self.source,
            expires_at: self.expires.map(|expiry| expiry.start),
            files: self.cited.files,
        };
        let saved = match replaced {
            Some(old) => replace(context, old.id.into(), content, self.unreviewed)?,
            None if self.unreviewed => context.call(&content)?,
            None => context.call(&DeclareConclusion { content })?,
        };
        let is_in_force = saved.result.record.standing != Standing::Pending;
        if context.caller.channel == Channel::Terminal && !context.json && is_in_force {
            return offer_to_replace(context, saved);
        }
        context.print(&saved, describe_saved)
    }
}

/// The old record holds until its successor is approved, which a person's own words are at once.
fn replace(
    context: &Context,
    id: String,
    content: Remember,
    as_note: bool,
) -> Result<Advised<Saved>> {
    let Remember { text, scope, source, expires_at, files, .. } = content;
    let kind = (!as_note).then_some(Kind::Conclusion);
    let Advised { result, advice } =
        context.call(&SupersedeMemory { id, text, kind, scope, source, expires_at, files })?;
    let mut record = match result {
        Superseded::Superseded { replacement } => *replacement,
        Superseded::Conclusion(proposed) => proposed.record().clone(),
    };
    if record.standing == Standing::Pending && context.may_decide() && !as_note {
        let decision =
            Decision { revision: record.revision.map(Into::into), ..Decision::default() };
        let approve =
            ApproveConclusion { id: record.id.into(), decision, ..ApproveConclusion::default() };
        record = context.call(&approve)?.approved;
    }
    Ok(Advised { result: Saved { record, created: true }, advice })
}

/// Reports the save, and asks about each earlier record that the new one seems to correct.
fn offer_to_replace(context: &Context, mut saved: Advised<Saved>) -> Result<()> {
    let differs = |neighbour: &mut Neighbour| neighbour.relation > Relation::Similar;
    let corrected: Vec<_> = saved.advice.neighbours.extract_if(.., differs).collect();
    output::text(&describe_saved(&saved))?;
    for Neighbour { id, preview, .. } in corrected {
        let question = output::line(&format!("Does it replace \"{preview}\"?"));
        let Some(replaces) = terminal::confirm(&question, false)? else { break };
        if replaces {
            let in_file = ids::resolve(context, &id)?.in_file;
            let successor_id = saved.result.record.id.to_string();
            context.call(&ReplaceMemory { id: id.to_string(), successor_id })?;
            output::text(&match in_file {
                true => "Replaced, and taken out of the project's file.".into(),
                false => format!("Replaced. To undo it: waymark restore {}", ids::short(&id)),
            })?;
        }
    }
    Ok(())
}

fn describe_saved(
    Advised { result: Saved { record, created }, advice }: &Advised<Saved>,
) -> String {
    let place = match &record.project {
        Some(name) => format!("in {}", output::line(name)),
        None => "for every project".into(),
    };
    let done = match (record.standing, created) {
        (Standing::Pending, true) => "Proposed as a rule".into(),
        (Standing::Pending, false) => "Already proposed as a rule".into(),
        (_, true) => format!("Saved the {}", label::kind(record)),
        (_, false) => format!("Already saved the {}", label::kind(record)),
    };
    let mut lines = vec![format!("{done} {place}: {}", ids::short(&record.id))];
    if record.standing == Standing::Pending {
        lines.push("To approve it, the person runs `waymark review` in their own terminal.".into());
    } else if let (Some(old), true) = (&record.supersedes, created) {
        lines.push(format!("It replaces {}.", ids::short(old)));
    }
    lines.extend(describe_advice(record, advice));
    lines.join("\n")
}
