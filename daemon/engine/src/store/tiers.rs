//! Sorts every doc by several filters in one pass.

use super::{DocNumber, filter::Matcher, index::DocTable};

/// The place of a filter among those that are applied together, from 1.
pub type Tier = u8;
/// The tier of a doc that matches none.
pub const NO_TIER: Tier = 0;

/// So many docs are judged at once, with vector instructions.
const BLOCK: usize = 64;

/// The tier of each doc before `horizon`, or `None` if no doc can have one. A class of docs belongs to
/// the first filter that asks for it. A doc itself is read only where its columns leave a doubt.
pub(super) fn assign(
    matchers: &[(Tier, Matcher)],
    doc_table: &DocTable,
    horizon: DocNumber,
) -> Option<Vec<Tier>> {
    let (columns, docs) = (doc_table.columns(), doc_table.docs());
    let tier_of = |class| {
        let found = matchers.iter().find(|(_, matcher)| matcher.matches_class_of(class));
        found.map_or(NO_TIER, |(tier, _)| *tier)
    };
    let by_class: Vec<Tier> = columns.classes.iter().map(tier_of).collect();
    if by_class.iter().all(|tier| *tier == NO_TIER) {
        return None;
    }
    let classes = &columns.class_by_doc[..horizon as usize];
    let by_class = by_class.as_slice();
    let mut tiers: Vec<Tier> = classes.iter().map(move |class| by_class[*class as usize]).collect();

    for &(tier, ref matcher) in matchers {
        let doubted =
            matcher.days().map(|days| keep_days(&mut tiers, tier, &columns.day_by_doc, days));
        for &number in doubted.iter().flatten().chain(&columns.irregular) {
            if tiers.get(number as usize) == Some(&tier) && !matcher.matches(&docs[number as usize])
            {
                tiers[number as usize] = NO_TIER;
            }
        }
    }
    Some(tiers)
}

/// Takes the docs of other days out of `tier`, and gives those of the first day and the last.
fn keep_days(
    tiers: &mut [Tier],
    tier: Tier,
    days: &[u16],
    (first, last): (u16, u16),
) -> Vec<DocNumber> {
    let mut on_the_edge = Vec::new();
    let blocks = tiers.chunks_mut(BLOCK).zip(days.chunks(BLOCK));
    for (start, (tiers, days)) in (0..).step_by(BLOCK).zip(blocks) {
        let is_edge = |day: u16| (day == first) | (day == last);
        let mut has_edge = false;
        for (its, &day) in tiers.iter_mut().zip(days) {
            has_edge |= is_edge(day);
            *its *= Tier::from((*its != tier) | ((first <= day) & (day <= last)));
        }
        if has_edge {
            let edge = (start..).zip(days).filter(|(_, day)| is_edge(**day));
            on_the_edge.extend(edge.map(|(number, _)| number));
        }
    }
    on_the_edge
}

/// The docs of one tier, in ascending order.
pub(crate) fn members(tiers: &[Tier], tier: Tier) -> Vec<DocNumber> {
    let count = tiers.iter().map(|its| u32::from(*its == tier)).sum::<u32>() as usize;
    let mut members = vec![0; count + 1];
    let mut next = 0;
    for (number, its) in (0..).zip(tiers) {
        members[next] = number;
        next += usize::from(*its == tier);
    }
    members.truncate(count);
    members
}
