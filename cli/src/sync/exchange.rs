//! One sync with one remote: fetch, merge, publish.
//!
//! Nothing is remembered between runs. What to take and what to send follows from comparing the store
//! with the remote, so a run that is cut short at any point is simply run again.

use std::collections::BTreeSet;

use serde::Serialize;
use waymark_protocol::{
    ErrorCode, Record, RecordId, Result, limits,
    ops::sync::{SyncListing, SyncMerge, SyncSettle},
};

use super::{
    cipher::Cipher,
    git::{Ancestry, Repository, Tip},
    layout::Files,
    publish::Publisher,
    published::Published,
    remotes::Remote,
};
use crate::context::Context;

/// How often to start again because another machine pushed first.
const ATTEMPTS: usize = 10;
const BATCH_BYTES: usize = limits::REQUEST_BYTES / 4;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    pub(super) remote: String,
    pub(super) received: usize,
    pub(super) sent: usize,
    pub(super) machines: usize,
    /// The ids of records that two machines had changed.
    pub(super) conflicts: BTreeSet<RecordId>,
    /// What on the remote could not be taken in, and why.
    pub(super) skipped: BTreeSet<String>,
    /// The records that could not be sent, and why.
    pub(super) unsent: BTreeSet<String>,
    /// For a code remote, the names of the projects that it carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) only_projects: Option<Vec<String>>,
    /// Why purged text is still in the remote's history, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) not_reached: Option<String>,
}

struct Exchange<'a> {
    context: &'a Context,
    remote: &'a Remote,
    repository: &'a Repository<'a>,
    /// Whether another machine's purge was carried out here.
    has_erased: bool,
    report: Report,
}

pub(super) fn run(
    context: &Context,
    remote: &Remote,
    repository: &Repository<'_>,
) -> Result<Report> {
    let mut cipher = Cipher::for_remote(context, remote)?;
    let report = Report { remote: remote.name(), ..Report::default() };
    let mut exchange = Exchange { context, remote, repository, has_erased: false, report };
    let mut tip = repository.fetch()?;
    for attempt in 1.. {
        let mut files = Files::open(remote, &tip, repository.objects()?, cipher.as_mut())?;
        let published = Published::read(&mut files, &remote.carried)?;
        exchange.receive(&mut files, &published)?;
        let committed = exchange.commit(&tip, &mut files, &published)?;
        exchange.report.skipped.append(&mut files.damage);
        drop(files);
        let Some(ancestry) = committed else { break };
        let Err(refused) = repository.push(&tip, ancestry) else { break };
        match repository.fetch() {
            Ok(newer) if newer.commit != tip.commit && attempt < ATTEMPTS => tip = newer,
            Ok(newer) if newer.commit == tip.commit && ancestry == Ancestry::Restart => {
                exchange.report.not_reached = Some(refused.message);
            }
            _ => return Err(refused),
        }
    }
    if exchange.report.not_reached.is_some() {
        repository.discard()?;
    } else {
        repository.drop_unreachable()?;
    }
    Ok(exchange.report)
}

impl Exchange<'_> {
    fn list(&self) -> Result<SyncListing> {
        self.context.call(&self.remote.listing_request())
    }

    /// Hands the daemon each state on the remote that the store lacks.
    fn receive(&mut self, files: &mut Files<'_>, published: &Published<'_>) -> Result<()> {
        let news = published.news_for(&self.list()?.records);
        let mut heads = Vec::from_iter(published.heads(files, &news)?.into_values().flatten());
        // The daemon turns away a duplicate that it has folded into another record. A purge of that
        // record undoes the fold, so purges go first.
        heads.sort_by_key(|record| !record.is_purge());
        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        for mut record in heads {
            let bytes = record.shorten_to(limits::RECORD_BYTES)?;
            if batch_bytes + bytes > BATCH_BYTES {
                self.merge(std::mem::take(&mut batch))?;
                batch_bytes = 0;
            }
            batch_bytes += bytes;
            batch.push(record);
        }
        self.merge(batch)?;
        let settled = self.context.call(&SyncSettle {})?;
        self.report.conflicts.extend(settled.conflicts);
        self.has_erased |= settled.erased > 0;
        Ok(())
    }

    /// A batch that is refused is halved until the record at fault stands alone.
    fn merge(&mut self, records: Vec<Record>) -> Result<()> {
        use ErrorCode::{Conflict, InvalidInput, TooLarge};
        if records.is_empty() {
            return Ok(());
        }
        let request = SyncMerge { records };
        let refusal = match self.context.call(&request) {
            Ok(merged) => {
                self.report.received += merged.received;
                self.report.conflicts.extend(merged.conflicts);
                return Ok(());
            }
            Err(error) if matches!(error.code, InvalidInput | TooLarge | Conflict) => error,
            Err(error) => return Err(error),
        };
        let mut records = request.records;
        if let [record] = &records[..] {
            self.report.skipped.insert(format!("{}: {}", record.id, refusal.message));
            return Ok(());
        }
        let rest = records.split_off(records.len() / 2);
        self.merge(records)?;
        self.merge(rest)
    }

    /// Commits what the remote should have. `None` if there is nothing to push.
    fn commit(
        &mut self,
        tip: &Tip,
        files: &mut Files<'_>,
        published: &Published<'_>,
    ) -> Result<Option<Ancestry>> {
        let listing = self.list()?;
        let machine = &*listing.machine;
        let (context, remote) = (self.context, self.remote);
        let mut publisher =
            Publisher { context, remote, listing: &listing, published, unsent: BTreeSet::new() };
        let due = publisher.due()?;
        self.report.sent = due.len();
        self.report.machines =
            files.machines().into_iter().chain([machine]).collect::<BTreeSet<_>>().len();
        self.report.only_projects.clone_from(&listing.only_projects);

        // Erasing may have cut a quotation out of a record that only this machine could find it in.
        let must_rewrite = published.holds_purged(&listing.records)
            || (self.has_erased && due.iter().any(|record| published.has(&record.id)));
        let restarts = (must_rewrite || published.has_purged_in_history())
            && self.report.not_reached.is_none();
        let has_commit =
            must_rewrite || restarts || !due.is_empty() || !files.is_introduced(machine);
        let ancestry = if restarts { Ancestry::Restart } else { Ancestry::Continue };
        if has_commit {
            let mut commit = self.repository.begin_commit(tip, ancestry, machine)?;
            files.introduce(&mut commit, machine)?;
            if must_rewrite || restarts {
                publisher.rewrite(&mut commit, files, restarts)?;
            } else {
                publisher.append(&mut commit, files, due)?;
            }
            commit.finish()?;
        }
        self.report.unsent = publisher.unsent;
        Ok(has_commit.then_some(ancestry))
    }
}
