//! Finds the records whose meaning is nearest to a query's.

use foldhash::HashMap;

use super::{
    table::Table,
    vector::{DIMENSIONS, Vector},
};
use crate::{simd::vectorised, store::DocNumber, top::Top};

/// In a scope of more records than this, only so many are compared in full: those whose sketches
/// are nearest.
const SHORTLIST: usize = 3000;
/// So many vectors are asked of memory together, so that the waits for them overlap.
const FETCHED_AT_ONCE: usize = 32;
/// How many records stand for the whole scope when its average is taken.
const SAMPLE: usize = 256;
/// How much of that average is taken off the query. Averages of few records are trusted less.
const CENTRING: f32 = 0.9;
const CENTRING_DOUBT: f32 = 50.0;
/// A lead smaller than this over the other records does not earn the full closeness.
const CLEAR_LEAD: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct Similarity {
    pub cosine: f32,
    /// 1 for the nearest record, falling to 0 for the last of those asked for.
    pub closeness: f32,
}

/// The `count` nearest docs of `in_scope`, and those of `also` that have a vector.
pub(super) fn find(
    table: &Table,
    query: &Vector,
    in_scope: &[DocNumber],
    also: &[DocNumber],
    count: usize,
) -> HashMap<DocNumber, Similarity> {
    let centred = centre(table, query, in_scope);
    let mut shortlist = shortlist(table, &centred, in_scope, SHORTLIST.max(count));
    shortlist.extend(also);
    shortlist.sort_unstable();
    shortlist.dedup();
    let listed = shortlist.into_iter().map(|doc| (doc, table.vectors(doc)));
    let listed: Vec<_> = listed.filter(|(_, parts)| !parts.is_empty()).collect();
    vectorised(
        #[inline(always)]
        || {
            let mut top = Top::new(count, f32::MIN);
            for batch in listed.chunks(FETCHED_AT_ONCE) {
                batch.iter().for_each(|(_, parts)| parts[0].fetch());
                for (doc, parts) in batch {
                    top.offer(*doc, centred.nearest_of(parts));
                }
            }
            let nearest = top.into_sorted();
            let best = nearest.first().map_or(0.0, |(_, score)| *score);
            let floor = nearest.get(count - 1).map_or(0.0, |(_, score)| *score);
            let mut found = HashMap::default();
            for doc in nearest.iter().map(|(doc, _)| doc).chain(also) {
                if let parts @ [_, ..] = table.vectors(*doc) {
                    let lead = (centred.nearest_of(parts) - floor).max(0.0);
                    let closeness = lead / (best - floor).max(CLEAR_LEAD);
                    found.insert(*doc, Similarity { cosine: query.nearest_of(parts), closeness });
                }
            }
            found
        },
    )
}

/// The query without what all records in scope have in common. In a store about one product every
/// record is near every query, and the blandest would otherwise be nearest.
fn centre(table: &Table, query: &Vector, in_scope: &[DocNumber]) -> Vector {
    let sample = in_scope.iter().step_by(in_scope.len().div_ceil(SAMPLE).max(1));
    let sample: Vec<_> = sample.filter_map(|doc| table.vectors(*doc).first()).collect();
    let share = CENTRING / (sample.len() as f32 + CENTRING_DOUBT);
    let mut direction = [0.0; DIMENSIONS];
    query.add_to(&mut direction, 1.0);
    sample.into_iter().for_each(|vector| vector.add_to(&mut direction, -share));
    Vector::quantise(&direction)
}

/// About `size` docs whose sketches differ least from the query's.
fn shortlist(table: &Table, query: &Vector, in_scope: &[DocNumber], size: usize) -> Vec<DocNumber> {
    const NO_VECTOR: u16 = DIMENSIONS as u16 + 1;
    if in_scope.len() <= size {
        return in_scope.to_vec();
    }
    let query = query.sketch();
    let mut distances = vec![NO_VECTOR; in_scope.len()];
    let mut counts = [0; NO_VECTOR as usize + 1];
    vectorised(
        #[inline(always)]
        || {
            for (distance, doc) in distances.iter_mut().zip(in_scope) {
                for sketch in table.sketches(*doc) {
                    *distance = (*distance).min(query.distance(sketch) as u16);
                }
                counts[usize::from(*distance)] += 1;
            }
        },
    );
    let mut within = 0;
    let reach = (0..NO_VECTOR).find(|distance| {
        within += counts[usize::from(*distance)];
        within >= size
    });
    let reach = reach.unwrap_or(NO_VECTOR - 1);
    in_scope
        .iter()
        .zip(distances)
        .filter(|(_, distance)| *distance <= reach)
        .map(|(doc, _)| *doc)
        .collect()
}
