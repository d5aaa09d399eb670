//! Finding records.

use std::collections::BTreeMap;

use waymark_protocol::{
    RecordId, RecordView, Result,
    ops::search::{Explanation, RecallMemory, SearchMemory, Within},
};

use super::{KindFlag, ScopeFlags, days::Days, label};
use crate::{client_step::perform, context::Context, output};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Search rules, notes, sessions and commits
    ///
    /// It covers all projects, this one first. Without words it lists the newest.
    Search(Query),
    /// Search for strong matches only, without repeats
    Recall(Query),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Query {
    /// What to look for
    words: Vec<String>,
    #[command(flatten)]
    days: Days,
    #[command(flatten)]
    scope: ScopeFlags,
    /// The most results to show
    #[arg(long, short = 'n')]
    limit: Option<usize>,
    /// Only rules, or only all else
    #[arg(long)]
    kind: Option<KindFlag>,
    /// Show how each score came about, and whether a prompt would have the record injected
    #[arg(long)]
    explain: bool,
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let is_search = matches!(self, Self::Search(_));
        let (Self::Search(query) | Self::Recall(query)) = self;
        let Query { words, days, scope, limit, kind, explain } = query;
        let query = words.join(" ");
        let (from, before) = days.limits()?;
        let within = Within {
            scope: scope.into(),
            kind: kind.map(Into::into),
            project: None,
            since: from.map(|time| time.to_string()),
            until: before.map(|time| time.to_string()),
        };
        if is_search {
            let search = SearchMemory { query, limit, within, explain, ..SearchMemory::default() };
            let found = perform(context, &search)?;
            context.print(&found, |found| {
                list(found.results.iter().map(|hit| &hit.record), &found.explanations, 240)
            })
        } else {
            let recall = RecallMemory {
                offset: None,
                query,
                limit,
                within,
                explain,
                include_records: true,
                ids: Vec::new(),
            };
            context.print(&perform(context, &recall)?, |found| {
                list(found.records.iter().flatten(), &found.explanations, 600)
            })
        }
    }
}

fn list<'a>(
    records: impl Iterator<Item = &'a RecordView>,
    explanations: &BTreeMap<RecordId, Explanation>,
    max_chars: usize,
) -> String {
    let entry = |record: &RecordView| {
        let summary = label::summary(record, max_chars);
        match explanations.get(&record.id) {
            Some(explanation) => {
                format!("{summary}\n  {}", output::plain(&explanation.to_string()))
            }
            None => summary,
        }
    };
    let entries: Vec<String> = records.map(entry).collect();
    if entries.is_empty() { "Nothing found.".into() } else { entries.join("\n\n") }
}
