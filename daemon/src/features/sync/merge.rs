//! What becomes of a record when another machine's state of it arrives.
//!
//! A state wins or loses whole. Text is never combined with another state's approval, so no merge can
//! approve what nobody approved.

use waymark_protocol::{
    Record, limits,
    ops::sync::ListedRevision,
    record::{ApprovalStatus, Order, Revision, Tidied},
};

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    Keep,
    /// Theirs follows ours.
    Advance(Record),
    /// Each machine made a change of its own. The new state follows both.
    Merge {
        record: Record,
        is_conflict: bool,
    },
}

/// Both records must carry their history, and be screened by the same rules.
pub(super) fn merge(ours: &Record, theirs: &Record, signer: &str) -> Outcome {
    if ours.is_purge() {
        return Outcome::Keep;
    }
    if theirs.is_purge() {
        return Outcome::Advance(theirs.clone());
    }
    let is_unfolded = |record: &Record| record.meta.tidied == Some(Tidied::Unfolded);
    let is_ours_chosen = match ours.compare(theirs) {
        Order::Later => return Outcome::Keep,
        // Our words under their revision would pass for an edit by hand while the record lives.
        Order::Earlier if theirs.is_stub() && !theirs.was_deleted() && !ours.is_stub() => false,
        Order::Earlier => return Outcome::Advance(in_place_of(theirs, ours)),
        Order::Same if is_unfolded(theirs) => return Outcome::Keep,
        Order::Same if is_unfolded(ours) && !theirs.is_stub() => {
            return Outcome::Advance(theirs.clone());
        }
        Order::Same if ListedRevision::of(ours).agrees_with(&ListedRevision::of(theirs)) => {
            return Outcome::Keep;
        }
        // What is published never changes, so two states of one revision mean an edit by hand here.
        Order::Same if ours.meta.revision.is_some() => {
            return Outcome::Merge { record: choose(ours, theirs, signer), is_conflict: false };
        }
        Order::Same | Order::Concurrent => precedence(ours, theirs) >= precedence(theirs, ours),
    };
    let (winner, loser) = if is_ours_chosen { (ours, theirs) } else { (theirs, ours) };
    Outcome::Merge { record: choose(winner, loser, signer), is_conflict: disagree(ours, theirs) }
}

/// `record`, with every version that only `other` has added to its history.
pub(super) fn with_versions_of(mut record: Record, other: &Record) -> Record {
    if record.meta.purged || other.meta.purged {
        return record;
    }
    for version in other.history.iter().cloned().chain([other.as_history()]) {
        if !record.holds(&version) {
            let place = record.history.iter().rposition(|own| own.updated_at <= version.updated_at);
            record.history.insert(place.map_or(0, |place| place + 1), version);
        }
    }
    // Old versions make room, but never the one that has just lost.
    let lost = other.as_history();
    while record.history.len() > limits::HISTORY {
        record.history.remove(usize::from(record.history[0].says_the_same(&lost)));
    }
    record
}

fn in_place_of(winner: &Record, loser: &Record) -> Record {
    with_versions_of(winner.clone().with_words_of(loser), loser)
}

fn choose(winner: &Record, loser: &Record, signer: &str) -> Record {
    let mut record = in_place_of(winner, loser);
    record.meta.revision = Some(Revision::after(&[winner, loser], signer));
    record.meta.tidied.take_if(|tidied| *tidied == Tidied::Unfolded);
    record
}

/// Decides between concurrent states. It reads only what a stub keeps, so a compaction cannot sway it.
fn precedence(record: &Record, rival: &Record) -> impl Ord {
    let is_decided = record.approval_status() != Some(ApprovalStatus::Pending);
    // A replacement can be overruled, which brings the record back. Forgetting cannot.
    let is_forgotten = record.was_deleted() && record.superseded_by.is_none();
    let revisions = record.meta.revision.as_ref().zip(rival.meta.revision.as_ref());
    let knew_rival = revisions.is_some_and(|(own, rival)| own.replaces_choice_of(rival));
    (is_decided, record.was_deleted(), is_forgotten, knew_rival, record.updated_at)
}

/// Tags alone are not worth a report: two imports of one file differ in those of their folders.
fn disagree(one: &Record, other: &Record) -> bool {
    one.was_deleted() != other.was_deleted()
        || (!one.is_stub()
            && !other.is_stub()
            && (&one.text, &one.meta.facet, one.standing())
                != (&other.text, &other.meta.facet, other.standing()))
}

#[cfg(test)]
mod tests {
    use waymark_protocol::Timestamp;

    use super::*;

    fn first() -> Record {
        let mut record = Record { id: "r".into(), text: "first".into(), ..Record::default() };
        record.meta.revision = Some(Revision::after(&[], "a"));
        record
    }

    fn edited(before: &Record, machine: &str, text: &str, at: i64) -> Record {
        let mut record =
            Record { text: text.into(), updated_at: Timestamp::from_millis(at), ..before.clone() };
        record.meta.revision = Some(Revision::after(&[before], machine));
        with_versions_of(record, before)
    }

    fn merged(ours: &Record, theirs: &Record) -> Record {
        match merge(ours, theirs, "m") {
            Outcome::Merge { record, .. } => record,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_later_state_wins_even_if_its_clock_is_behind() {
        let ours = edited(&first(), "a", "ours", 9);
        let theirs = edited(&ours, "b", "theirs", 2);
        assert_eq!(merge(&ours, &theirs, "a"), Outcome::Advance(theirs.clone()));
        assert_eq!(merge(&theirs, &ours, "b"), Outcome::Keep);
    }

    #[test]
    fn a_merge_elsewhere_does_not_renew_a_fast_clocks_edit() {
        let fast = edited(&first(), "a", "fast", 900);
        let elsewhere = merged(&fast, &edited(&first(), "b", "lost", 1));
        let correction = edited(&fast, "c", "corrected", 2);
        assert_eq!(merged(&elsewhere, &correction).text, "corrected");
        assert_eq!(merged(&correction, &elsewhere).text, "corrected");
    }

    #[test]
    fn the_loser_stays_in_a_full_history() {
        let busy = (10..70).fold(first(), |record, at| edited(&record, "a", &at.to_string(), at));
        let record = merged(&busy, &edited(&first(), "b", "theirs", 1));
        assert_eq!((record.history.len(), &*record.history[0].text), (limits::HISTORY, "theirs"));
    }
}
