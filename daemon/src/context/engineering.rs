//! What a prompt is given of its project's engineering memory, in the hook mode `full`.

use std::path::Path;

use waymark_engine::store::Filter;
use waymark_protocol::{
    Record, Result,
    ops::engineering::{ActionConfig, Fact, Interface, Pin, Profile, Progress, Resource},
    record::FacetData,
    settings::ContextMode,
    tags, text,
};

use super::{
    block::Block,
    offer::{Candidate, Offer},
    section::Section,
    situation::Situation,
};
use crate::records::pins;

/// Each facet, and how many of its rows are given.
const ROWS: [(&str, usize); 7] = [
    (Profile::NAME, 1),
    (Progress::NAME, 3),
    (Fact::NAME, 20),
    (ActionConfig::NAME, 12),
    (Interface::NAME, 20),
    (Pin::NAME, 30),
    (Resource::NAME, 12),
];
const MAX_CLASHES: usize = 3;

pub(super) fn rows(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let call = now.call;
    let snapshot = now.snapshot;
    let is_full = call.settings.context_hook_mode == ContextMode::Full;
    if !is_full || now.occasion.prompt.is_none() || call.project.is_none() {
        return Ok(Offer::default());
    }
    let mut records = Vec::new();
    for (facet, most) in ROWS {
        let filter = call.here(Filter { facet: Some(facet.into()), ..Filter::facet::<Fact>() })?;
        let mut rows = snapshot.latest(&filter, usize::MAX)?;
        rows.sort_by_key(|row| !is_verified(row));
        records.extend(rows.into_iter().filter(|row| !is_missing_file(row)).take(most));
    }
    let answers = Filter { tags: vec![tags::ROLE_ASSISTANT.into()], ..Filter::default() };
    records.extend(snapshot.latest(&call.here(answers)?, 1)?);

    let is_pin = |row: &&Record| row.facet_name() == Some(Pin::NAME) && !row.is_quarantined();
    let mut remarks = Vec::new();
    if records.iter().filter(is_pin).any(|pin| block.lacks(pin)) {
        let pins: Vec<Pin> = records.iter().filter(is_pin).filter_map(Record::facet).collect();
        let clashes = pins::clashes(&pins);
        remarks.extend(clashes.iter().take(MAX_CLASHES).map(|clash| text::quote(clash, 120)));
    }
    let candidate =
        |record| Candidate::new(Section::Engineering, record, "in the engineering context");
    Ok(Offer { remarks, ..Offer::of(records.into_iter().map(candidate)) })
}

fn is_verified(row: &Record) -> bool {
    let verified = (row.facet().map(|fact: Fact| fact.verified))
        .or_else(|| row.facet().map(|action: ActionConfig| action.verified))
        .or_else(|| row.facet().map(|pin: Pin| pin.verified));
    verified.is_some_and(|verified| verified != 0)
}

fn is_missing_file(row: &Record) -> bool {
    row.facet().is_some_and(|resource: Resource| !Path::new(&resource.resource_path).is_file())
}
