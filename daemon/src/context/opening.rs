//! What a session's start says about the memory itself.

use waymark_capture::nudge::Nudge;
use waymark_engine::{project::Project, store::Filter};
use waymark_protocol::{Harness, Result, Standing, text};

use super::{
    block::Block,
    offer::Offer,
    situation::{Opening, Situation, in_reach},
};
use crate::sessions::backlog;

const DAYS_BETWEEN_NUDGES: u32 = 7;

/// Names another project that may be this one: at each start while this one has no records, and then
/// once for each such project.
pub(super) fn doubt_about_project(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let (Some(checkout), Some(own), true) =
        (&call.checkout, &call.project, now.occasion.opens_session())
    else {
        return Ok(Offer::default());
    };
    let projects = now.snapshot.projects()?;
    let is_new = !projects.is_known(own);
    let is_news = |other: &&Project| {
        let store = call.daemon.store.paths();
        let pair = [&*own.stamp.id, &other.stamp.id];
        (!now.occasion.is_trial && waymark_capture::is_first_mention(store, &pair)) || is_new
    };
    let Some(other) = projects.possibly_the_same(checkout, own).into_iter().find(is_news) else {
        return Ok(Offer::default());
    };
    Ok(Offer::remark(format!(
        "Waymark keeps this folder's memory apart from that of the project {}, which may be the same \
        one. Tell the user once: if it is, `waymark project link {}` here joins them.",
        text::quote(&other.stamp.name, 40),
        text::quote(&other.stamp.id, 32),
    )))
}

pub(super) fn waiting_proposals(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    if now.occasion.opening != Some(Opening::NewSession) || !now.call.settings.memory_snapshot {
        return Ok(Offer::default());
    }
    let pending = Filter { skip_quarantined: false, ..in_reach(now.call, Standing::Pending)? };
    Ok(match now.snapshot.select(&pending)?.len() {
        0 => Offer::default(),
        count => for_the_person(
            now,
            format!(
                "Waiting for approval: {} (`waymark review`).",
                text::counted(count, "proposed rule")
            ),
        ),
    })
}

pub(super) fn consolidation_nudge(now: &Situation<'_>, _: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let store = call.daemon.store.paths();
    if now.occasion.opening != Some(Opening::NewSession) || !call.settings.proactive_consolidation {
        return Ok(Offer::default());
    }
    let key = backlog::nudge_key(call)?;
    let last = Nudge::read(store, &key);
    let is_due =
        last.given.max(last.consolidated) <= Some(call.now().minus_days(DAYS_BETWEEN_NUDGES));
    let backlog = if is_due { backlog::count(call, last.consolidated)? } else { 0 };
    // A nudge that cannot be noted would come at every start.
    let is_noted = || (Nudge { given: Some(call.now()), ..last }).write(store, &key).is_ok();
    if backlog < call.settings.consolidation_min_evidence.max(1) as usize
        || !(now.occasion.is_trial || is_noted())
    {
        return Ok(Offer::default());
    }
    let waiting = format!("Not consolidated yet: {}.", text::counted(backlog, "captured turn"));
    Ok(if call.settings.offers("consolidate_memory") {
        Offer::remark(format!(
            "{waiting} When the task allows, call `consolidate_memory` and propose what should last."
        ))
    } else {
        for_the_person(now, format!("{waiting} `waymark consolidate` draws rules from them."))
    })
}

/// Through the agent only where the harness cannot show a line by itself.
fn for_the_person(now: &Situation<'_>, line: String) -> Offer {
    let harness = now.call.caller.harness.as_deref().and_then(Harness::named);
    if harness.is_some_and(Harness::shows_messages) {
        Offer { notices: vec![line], ..Offer::default() }
    } else {
        Offer::remark(format!("For the user: {line}"))
    }
}
