//! `waymark review`: a walk through what needs a person's judgement.

mod card;
mod walk;

use waymark_protocol::{
    Channel, Result,
    ops::review::{Queue, ReviewQueue},
};

use super::ScopeFlags;
use crate::{
    context::{Context, may_be_persons_terminal},
    output,
};

/// Decide on proposed rules, and on what may be out of date
///
/// The most urgent come first. On a terminal it asks about each one; otherwise it lists them.
#[derive(Debug, clap::Args)]
pub(crate) struct Review {
    /// Only list the queue
    #[arg(long)]
    list: bool,
    /// Only this project's records and the global ones
    #[arg(long)]
    here: bool,
    /// The most items to take up [default: 100]
    #[arg(long, short = 'n')]
    limit: Option<usize>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Review {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        if may_be_persons_terminal() {
            context.caller.channel = Channel::Terminal;
        }
        let project = self.here.then(|| ".".to_owned());
        let request =
            ReviewQueue { project, limit: self.limit, offset: None, scope: self.scope.into() };
        let queue = context.call(&request)?;
        if self.list
            || context.json
            || context.caller.channel != Channel::Terminal
            || queue.items.is_empty()
        {
            return context.print(&queue, list);
        }
        output::text(&card::totals(&queue))?;
        walk::walk(context, &queue)
    }
}

fn list(queue: &Queue) -> String {
    let mut parts = vec![card::totals(queue)];
    parts.extend((1..).zip(&queue.items).map(|(place, item)| card::card(item, place, queue.total)));
    if queue.total > 0 {
        parts.push("Run `waymark review` in your own terminal to decide on them.".into());
    }
    parts.join("\n\n")
}
