//! Which activity is past its time.

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{Result, Settings, Standing, Timestamp};

/// The store's activity, the newest first.
pub(super) struct Activity(Vec<(Timestamp, DocNumber)>);

impl Activity {
    pub(super) fn of(snapshot: &Snapshot<'_>) -> Result<Self> {
        let numbers = snapshot
            .select(&Filter { standings: vec![Standing::Activity], ..Filter::everything() })?;
        let docs = snapshot.docs();
        let dated =
            |number: DocNumber| (Timestamp::from_millis(docs[number as usize].created), number);
        let mut activity: Vec<_> = numbers.into_iter().map(dated).collect();
        activity.sort_unstable_by(|one, other| other.cmp(one));
        Ok(Self(activity))
    }

    /// What the daemon measures age from. So it leaves a store alone that is only being read.
    pub(super) fn latest(&self, now: Timestamp) -> Timestamp {
        self.0.first().map_or(now, |(created, _)| now.min(*created))
    }

    /// The activity that is too old at `now`, or beyond the count that is kept.
    pub(super) fn stale(&self, settings: &Settings, now: Timestamp) -> &[(Timestamp, DocNumber)] {
        let from = oldest_kept(settings, now);
        let fresh = self.0.partition_point(|(created, _)| Some(*created) >= from);
        &self.0[fresh.min(most_kept(settings))..]
    }
}

/// The time before which the daemon would drop activity, if there is one.
pub(crate) fn activity_kept_from(
    snapshot: &Snapshot<'_>,
    settings: &Settings,
) -> Result<Option<Timestamp>> {
    let activity = Activity::of(snapshot)?;
    if activity.0.is_empty() {
        return Ok(None);
    }
    let by_age = oldest_kept(settings, activity.latest(snapshot.now()));
    let by_count = activity.0.get(most_kept(settings) - 1).map(|(created, _)| *created);
    Ok(by_age.max(by_count))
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
