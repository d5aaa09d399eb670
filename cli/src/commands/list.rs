//! `waymark list`: what was saved on purpose.

use console::style;
use waymark_protocol::{
    Result,
    ops::daily::{Group, ListSaved, Remarked, SavedGroup, SavedList},
    text,
};

use super::{SelectionFlags, label};
use crate::{context::Context, output};

const TEXT_CHARS: usize = 240;

/// List the rules, checkpoints, issues and notes that were saved
///
/// It covers this project and what is global, the latest first. Prompts and answers are in
/// `waymark sessions`.
#[derive(Debug, clap::Args)]
pub(crate) struct List {
    /// Only these
    kind: Option<Listed>,
    /// What was forgotten, closed or replaced, or has expired, instead of what holds
    #[arg(long)]
    forgotten: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    /// The most to show of each kind
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Listed {
    #[value(alias = "rule")]
    Rules,
    #[value(alias = "checkpoint")]
    Checkpoints,
    #[value(alias = "issue")]
    Issues,
    #[value(alias = "note")]
    Notes,
}

impl List {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let groups = match self.kind {
            Some(Listed::Rules) => vec![Group::Rules],
            Some(Listed::Checkpoints) => vec![Group::Checkpoints],
            Some(Listed::Issues) => vec![Group::Issues],
            Some(Listed::Notes) => vec![Group::Notes],
            None => vec![Group::Rules, Group::Checkpoints, Group::Issues, Group::Notes],
        };
        let selection = self.selection.into_selection()?;
        let request = ListSaved { groups, ended: self.forgotten, limit: self.limit, selection };
        context.print(&context.call(&request)?, describe)
    }
}

fn describe(list: &SavedList) -> String {
    let mut parts: Vec<String> = list.groups.iter().filter_map(section).collect();
    if parts.is_empty() {
        parts.push(match &list.project {
            Some(name) => {
                format!("Nothing to list in {}. --all covers every project.", output::line(name))
            }
            None => "Nothing to list.".into(),
        });
    }
    if list.proposed_rules > 0 {
        let proposed = text::counted(list.proposed_rules, "proposed rule");
        parts.push(format!("Waiting in `waymark review`: {proposed}."));
    }
    parts.join("\n\n")
}

fn section(SavedGroup { group, records }: &SavedGroup) -> Option<String> {
    let is_open = |item: &Remarked| item.record.deleted_at.is_none();
    let heading = match group {
        Group::Rules => "Rules",
        Group::Checkpoints if records.items.iter().any(is_open) => {
            "Checkpoints (`waymark forget ID` closes one)"
        }
        Group::Checkpoints => "Checkpoints",
        Group::Issues => "Issues",
        Group::Notes => "Notes",
    };
    let entry = |Remarked { record, remark }: &Remarked| {
        let summary = label::summary(record, TEXT_CHARS);
        match remark {
            Some(remark) => format!("{summary}\n  {}", style(output::line(remark)).yellow()),
            None => summary,
        }
    };
    label::section(heading, &records.items.iter().map(entry).collect::<Vec<_>>(), records.total)
}
