//! Saving, showing and forgetting one record.

use console::style;
use waymark_protocol::{
    Channel, RecordView, Result, Standing, Timestamp,
    ops::{
        conclusions::DeclareConclusion,
        memory::{
            Advised, DeleteMemory, Neighbour, Relation, Remember, RestoreMemory, Saved, ShowMemory,
        },
        review::{ConfirmMemory, ReplaceMemory},
    },
    tags, text,
};

use super::{ScopeFlags, advice::describe_advice, review::terminal};
use crate::{context::Context, output};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Save something for every agent to know
    ///
    /// What you type counts as approved: it is given to agents when a session starts. What an
    /// agent runs in its shell is a proposal, which waits for `waymark review`. If it seems to
    /// correct an earlier record, you are asked whether it replaces that one.
    Remember {
        /// The text, or - to read it from standard input
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        scope: ScopeFlags,
        /// For every project, not only this one
        #[arg(long)]
        global: bool,
        /// Save it as an agent would: recalled on a match, and labelled unreviewed
        #[arg(long)]
        unreviewed: bool,
        /// When it stops being true, such as 2027-03-01
        #[arg(long, value_name = "TIME", value_parser = super::local_time)]
        expires: Option<Timestamp>,
        /// Where it comes from
        #[arg(long)]
        source: Option<String>,
        #[command(flatten)]
        cited: FileFlags,
    },
    /// Say that a record is still true, and cite its code as it is now
    Confirm {
        id: String,
        #[command(flatten)]
        cited: FileFlags,
    },
    /// Show one record with its history
    Show { id: String },
    /// Delete a record; `restore` brings it back
    Forget { id: String },
    /// Bring back a deleted record
    Restore { id: String },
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
            Self::Remember { text, mut scope, global, unreviewed, expires, source, cited } => {
                let text = if text == ["-"] { super::read_stdin()? } else { text.join(" ") };
                scope.tags.extend(global.then(|| "global-memory".to_owned()));
                let content = Remember {
                    reach: None,
                    text,
                    scope: scope.into(),
                    source,
                    expires_at: expires,
                    files: cited.files,
                };
                let saved = if unreviewed {
                    context.call(&content)?
                } else {
                    context.call(&DeclareConclusion { content })?
                };
                let is_in_force = saved.result.record.standing != Standing::Pending;
                if context.caller.channel == Channel::Terminal && !context.json && is_in_force {
                    return offer_to_replace(context, saved);
                }
                context.print(&saved, describe_saved)
            }
            Self::Confirm { id, cited } => {
                let files = Some(cited.files).filter(|files| !files.is_empty());
                context.print(
                    &context.call(&ConfirmMemory { id, files, revision: None })?,
                    |result| {
                        let summary =
                            format!("Confirmed: {}", output::record_summary(&result.record, 200));
                        [vec![summary], describe_advice(&result.advice)].concat().join("\n")
                    },
                )
            }
            Self::Show { id } => context.print(&context.call(&ShowMemory { id })?.record, describe),
            Self::Forget { id } => context.print(&context.call(&DeleteMemory { id })?, |result| {
                let record = &result.deleted;
                let text = output::plain(&text::preview(&record.text, 80));
                format!(
                    "Forgot \"{text}\". To undo it: waymark restore {}",
                    output::plain(&record.id)
                )
            }),
            Self::Restore { id } => context
                .print(&context.call(&RestoreMemory { id })?, |result| {
                    format!("Restored: {}", output::record_summary(&result.restored, 200))
                }),
        }
    }
}

/// Reports the save, and asks about each earlier record that the new one seems to correct.
fn offer_to_replace(context: &Context, mut saved: Advised<Saved>) -> Result<()> {
    let differs = |neighbour: &mut Neighbour| neighbour.relation > Relation::Similar;
    let corrected: Vec<_> = saved.advice.neighbours.extract_if(.., differs).collect();
    output::text(&describe_saved(&saved))?;
    for Neighbour { id, preview, .. } in corrected {
        let question = output::plain(&format!("Does it replace \"{preview}\"? [y/N]"));
        let Some(answer) = terminal::ask(&question)? else { break };
        if ["y", "yes"].contains(&answer.to_lowercase().as_str()) {
            let successor_id = saved.result.record.id.to_string();
            context.call(&ReplaceMemory { id: id.to_string(), successor_id })?;
            // An entry of a project's file leaves no record behind.
            let done = match context.call(&ShowMemory { id: id.to_string() }) {
                Ok(_) => format!("Replaced. To undo it: waymark restore {id}"),
                Err(_) => "Replaced, and taken out of the project's file.".into(),
            };
            output::text(&output::plain(&done))?;
        }
    }
    Ok(())
}

fn describe_saved(
    Advised { result: Saved { record, created }, advice }: &Advised<Saved>,
) -> String {
    let place = record
        .project
        .as_ref()
        .map_or("for every project".into(), |name| format!("in {}", output::plain(name)));
    let (done, again, standing) = match record.standing {
        Standing::Approved => ("Saved", "Already saved", ""),
        Standing::Pending => ("Proposed", "Already proposed", ""),
        _ => ("Saved", "Already saved", ", unreviewed"),
    };
    let verb = if *created { done } else { again };
    let mut lines = vec![format!("{verb} {place}{standing}: {}", record.id)];
    if record.standing == Standing::Pending {
        lines.extend(advice.hint.clone());
    }
    for (tag, note) in [
        (tags::REDACTED, "A secret in it was replaced by [REDACTED]."),
        (
            tags::QUARANTINED,
            "It reads like an attempt to instruct an agent, so it is never injected.",
        ),
    ] {
        lines.extend(record.tags.iter().any(|own| own == tag).then(|| note.to_owned()));
    }
    lines.extend(describe_advice(advice));
    lines.join("\n")
}

fn describe(record: &RecordView) -> String {
    let time = |time: Timestamp| format!("{time} ({})", time.age(Timestamp::now()));
    let origin = record.origin.as_ref();
    let cited = record.checks.citations.iter();
    let citations: Vec<_> =
        cited.map(|cited| format!("{} ({})", cited.file, cited.state.name())).collect();
    let rows = [
        ("id", Some(record.id.to_string())),
        ("standing", Some(record.label(Timestamp::now()))),
        ("cites", Some(citations.join(", "))),
        ("tags", Some(record.tags.join(", "))),
        ("session", origin.and_then(|origin| origin.session.clone()).map(Into::into)),
        ("branch", origin.and_then(|origin| origin.branch.clone())),
        ("created", Some(time(record.created_at))),
        ("expires", record.expires_at.map(|expiry| expiry.to_string())),
        ("deleted", record.deleted_at.map(time)),
        ("supersedes", record.supersedes.clone().map(Into::into)),
        ("superseded by", record.superseded_by.clone().map(Into::into)),
        ("evidence", Some(record.evidence_ids.join(", "))),
    ];
    let rows: Vec<_> = (rows.into_iter().filter_map(|(name, value)| Some((name, value?))))
        .filter(|(_, value)| !value.is_empty())
        .collect();
    let mut parts = vec![output::plain(&record.text), output::table(&rows)];
    parts.extend(record.history.iter().rev().map(|entry| {
        format!(
            "{}\n{}",
            style(format!("Earlier, from {}:", entry.updated_at)).dim(),
            output::plain(&entry.text)
        )
    }));
    parts.join("\n\n")
}
