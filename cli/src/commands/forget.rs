//! Forgetting records, and bringing them back.

use serde::Serialize;
use waymark_protocol::{
    RecordView, Result, Standing,
    ops::{
        checkpoints::Checkpoint,
        daily::{ListEchoes, ResolvedId},
        memory::{DeleteMemory, Deleted, RestoreMemory},
    },
    tags, text,
};

use super::{ids, label};
use crate::{context::Context, output};

const ECHOES_SHOWN: usize = 5;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Forget records, or close checkpoints; `restore` undoes it
    ///
    /// For a prompt, an answer or a commit, that stretch of history is no longer given to agents.
    /// The text stays in the store: `waymark purge` erases it.
    Forget {
        /// Their ids, or four or more of each id's first characters
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Bring back what was forgotten
    Restore {
        /// The ids, as `waymark list --forgotten` shows them
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Forget { ids } => for_each(context, &ids, |target| forget(context, target)),
            Self::Restore { ids } => for_each(context, &ids, |target| {
                let result = context.call(&RestoreMemory { id: target.id.to_string() })?;
                let report = format!("Restored: {}", label::summary(&result.restored, 200));
                Ok((result, report))
            }),
        }
    }
}

/// Does nothing unless every id is known. Each is reported when it is done, in JSON on a line of its
/// own, so that a refusal hides none of those before it.
fn for_each<T: Serialize>(
    context: &Context,
    given: &[String],
    act: impl Fn(&ResolvedId) -> Result<(T, String)>,
) -> Result<()> {
    let mut targets: Vec<ResolvedId> = Vec::new();
    for id in given {
        let target = ids::resolve(context, id)?;
        if targets.iter().all(|known| known.id != target.id) {
            targets.push(target);
        }
    }
    for target in &targets {
        let (result, report) = act(target)?;
        context.print(&result, |_| report)?;
    }
    Ok(())
}

fn forget(context: &Context, target: &ResolvedId) -> Result<(Deleted, String)> {
    // An entry of a file cannot be compared with anything once it is gone.
    let echoes = context.call(&ListEchoes { id: target.id.to_string() });
    let result = context.call(&DeleteMemory { id: target.id.to_string() })?;
    let mut lines = vec![describe(&result.deleted, target.in_file)];
    for task in &result.edited_checkpoints {
        lines.push(format!("It was also cut from the checkpoint \"{}\".", output::line(task)));
    }
    if let (Standing::Approved | Standing::Unreviewed, Ok(echoes)) =
        (result.deleted.standing, echoes)
    {
        lines.extend(describe_echoes(&echoes.turns));
    }
    Ok((result, lines.join("\n")))
}

fn describe(record: &RecordView, in_file: bool) -> String {
    if in_file {
        let (file, text) = (output::line(&record.source), output::plain(&record.text));
        return format!("Taken out of {file}, which keeps no copy:\n{}", output::indented(&text));
    }
    let kind = label::kind(record);
    let start = output::plain(&text::preview(&record.text, 80));
    let done = if label::has_facet::<Checkpoint>(record) {
        format!("Closed the checkpoint \"{start}\".")
    } else if label::has_tag(record, tags::ROLE_COMMIT) {
        format!("Agents are no longer given the commit \"{start}\".")
    } else if matches!(record.standing, Standing::Pending | Standing::Rejected) {
        format!("Forgot the {kind}.")
    } else {
        format!("Forgot the {kind} \"{start}\".")
    };
    format!("{done} To undo it: waymark restore {}", ids::short(&record.id))
}

fn describe_echoes(turns: &[RecordView]) -> Vec<String> {
    if turns.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![format!(
        "The same is said in {}, which agents are no longer given but a search still finds:",
        text::counted(turns.len(), "turn")
    )];
    let shown = &turns[..turns.len().min(ECHOES_SHOWN)];
    lines.extend(shown.iter().map(|turn| output::indented(&label::summary(turn, 120))));
    let ids: Vec<String> = shown.iter().map(|turn| ids::short(&turn.id)).collect();
    lines.push(format!("To forget what is shown too: waymark forget {}", ids.join(" ")));
    lines
}
