//! Which activity is past its time.

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{Result, Settings, Standing, Timestamp, record, tags};

/// However many injections there are, one in this many of the kept records may be a tool call.
const PLACES_PER_TOOL_CALL: usize = 5;

type Dated = (Timestamp, DocNumber);

/// The store's activity, each list with the newest first.
pub(super) struct Activity {
    tool_calls: Vec<Dated>,
    /// Recalls and their ratings.
    others: Vec<Dated>,
}

impl Activity {
    pub(super) fn of(snapshot: &Snapshot<'_>) -> Result<Self> {
        let filter = Filter { standings: vec![Standing::Activity], ..Filter::everything() };
        let numbers = snapshot.select(&filter)?;
        let of_tools = snapshot.select(&Filter { tags: vec![tags::ROLE_TOOL.into()], ..filter })?;
        let docs = snapshot.docs();
        let dated =
            |number: DocNumber| (Timestamp::from_millis(docs[number as usize].created), number);
        let mut activity: Vec<_> = numbers.into_iter().map(dated).collect();
        activity.sort_unstable_by(|one, other| other.cmp(one));
        let (tool_calls, others) =
            activity.into_iter().partition(|(_, number)| of_tools.binary_search(number).is_ok());
        Ok(Self { tool_calls, others })
    }

    /// The time of the newest activity. The daemon measures age from it, so an idle store loses nothing.
    pub(super) fn latest(&self, now: Timestamp) -> Timestamp {
        self.tool_calls.first().max(self.others.first()).map_or(now, |(at, _)| now.min(*at))
    }

    /// The activity that is too old at `now`, or beyond the count that is kept, the newest first. Of
    /// the latter, tool calls go first and ratings never.
    pub(super) fn stale(
        &self,
        snapshot: &Snapshot<'_>,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Vec<Dated>> {
        let from = oldest_kept(settings, now);
        let fresh = |list: &[Dated]| list.partition_point(|(created, _)| Some(*created) >= from);
        let most = most_kept(settings);
        let fresh_others = fresh(&self.others);
        let for_tools = room_for_tool_calls(most, fresh_others);
        let kept_tools = fresh(&self.tool_calls).min(for_tools);
        let mut stale = [&self.tool_calls[kept_tools..], &self.others[fresh_others..]].concat();
        for dated in self.others[..fresh_others].iter().skip(most - kept_tools) {
            let activity = snapshot.record(dated.1)?.activity;
            if !matches!(activity, Some(record::Activity::RecallFeedback(_))) {
                stale.push(*dated);
            }
        }
        stale.sort_unstable_by(|one, other| other.cmp(one));
        Ok(stale)
    }
}

/// The time before which the daemon may drop activity, if there is one.
pub(crate) fn activity_kept_from(
    snapshot: &Snapshot<'_>,
    settings: &Settings,
) -> Result<Option<Timestamp>> {
    let activity = Activity::of(snapshot)?;
    let count = activity.tool_calls.len() + activity.others.len();
    if count == 0 {
        return Ok(None);
    }
    let most = most_kept(settings);
    let by_age = oldest_kept(settings, activity.latest(snapshot.now()));
    if count < most {
        return Ok(by_age);
    }
    let for_tools = room_for_tool_calls(most, activity.others.len());
    let last_kept = activity.tool_calls.iter().take(for_tools).next_back();
    let last_kept = last_kept.or(activity.others.get(most - 1));
    Ok(by_age.max(last_kept.map(|(created, _)| *created)))
}

fn room_for_tool_calls(most: usize, others: usize) -> usize {
    most.saturating_sub(others).max(most / PLACES_PER_TOOL_CALL)
}

fn oldest_kept(settings: &Settings, now: Timestamp) -> Option<Timestamp> {
    (settings.activity_retention_days > 0).then(|| now.minus_days(settings.activity_retention_days))
}

fn most_kept(settings: &Settings) -> usize {
    match settings.activity_max_records {
        0 => usize::MAX,
        most => most as usize,
    }
}
