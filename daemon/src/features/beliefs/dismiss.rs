//! Hiding a pair of beliefs that look alike.

use waymark_protocol::{
    Result,
    ops::beliefs::{DismissProximity, DismissalView, DismissedProximity, Envelope},
};

use super::reply::envelope;
use crate::{
    call::Call,
    records::{beliefs, dismissal},
    view::Presenter,
};

/// For how many days each dismissal of one pair hides it; the last goes for all that follow.
const HIDDEN_DAYS: [i64; 5] = [7, 14, 28, 56, 90];

pub(super) fn dismiss(
    call: &Call,
    dismiss: DismissProximity,
) -> Result<Envelope<DismissedProximity>> {
    let (pair, dismissal) = call.write(|changes| {
        let mut pair = [
            beliefs::find(call, changes, &dismiss.belief_a)?,
            beliefs::find(call, changes, &dismiss.belief_b)?,
        ];
        pair.sort_by_key(|stored| (stored.record.created_at, stored.record.id.clone()));
        let dismissal = dismissal::save(changes, &pair[0].record, &pair[1].record, |dismissal| {
            let days = HIDDEN_DAYS[(dismissal.count as usize).clamp(1, HIDDEN_DAYS.len()) - 1];
            dismissal.resurface_after = Some(call.now().plus_days(days));
        })?;
        Ok((pair, dismissal))
    })?;
    let until = dismissal.resurface_after.unwrap_or_default();
    let mut presenter = Presenter::new(call);
    let views = pair.map(|stored| presenter.belief(&stored));
    let reply = envelope(format!("The pair is hidden until {}.", until.date()), &views);
    let [belief_a, belief_b] = views.map(|view| view.id);
    let dismissal = DismissalView {
        belief_a,
        belief_b,
        dismiss_count: dismissal.count,
        resurface_after: until.millis(),
    };
    Ok(Envelope { data: Some(DismissedProximity { dismissal }), ..reply })
}
