//! How many of the right records a search finds.

use anyhow::Result;

use crate::{
    Bench,
    data::{Document, Query, Set, ids_in},
    floors::Fts5,
    report,
    waymark::{self, Waymark},
};

pub fn run(bench: &Bench, sets: &[Set]) -> Result<()> {
    let mut columns = vec!["recall@5 / recall@10 / MRR@10"];
    columns.extend(sets.iter().map(|set| set.name.as_str()));
    report::heading("Search quality", &columns);

    for (system, model) in bench.systems() {
        measure(&format!("Waymark, {system}"), sets, |documents, queries| {
            let waymark = Waymark::new(bench, documents)?;
            if let Some(model) = model {
                waymark.embed_all(model)?;
            }
            let mut shim = waymark.shim()?;
            queries.iter().map(|query| waymark::search(&mut shim, &query.text)).collect()
        })?;
    }
    measure("plain FTS5", sets, |documents, queries| {
        let index = Fts5::new(documents)?;
        queries.iter().map(|query| index.search(&query.text)).collect()
    })?;
    for peer in &bench.peers {
        measure(peer.name, sets, |documents, queries| {
            let seeded = peer.seed(bench, documents)?;
            let mut server = seeded.start()?;
            queries.iter().map(|query| seeded.search(&mut server, &query.text)).collect()
        })?;
    }
    Ok(())
}

/// Prints one system's row. `answer` is given one scope at a time, and replies to each query.
fn measure(
    system: &str,
    sets: &[Set],
    answer: impl Fn(&[Document], &[&Query]) -> Result<Vec<String>>,
) -> Result<()> {
    let mut cells = vec![system.to_owned()];
    for set in sets {
        let mut totals = [0.0; 3];
        for (documents, queries) in set.scopes() {
            for (query, reply) in queries.iter().zip(answer(&documents, &queries)?) {
                let is_right: Vec<bool> =
                    ids_in(&reply).iter().take(10).map(|id| query.relevant.contains(id)).collect();
                let recall = |top| {
                    is_right.iter().take(top).filter(|right| **right).count() as f64
                        / query.relevant.len() as f64
                };
                totals[0] += recall(5);
                totals[1] += recall(10);
                totals[2] += is_right
                    .iter()
                    .position(|right| *right)
                    .map_or(0.0, |at| 1.0 / (at + 1) as f64);
            }
        }
        cells.push(
            totals.map(|total| format!("{:.3}", total / set.queries.len() as f64)).join(" / "),
        );
    }
    report::row(&cells);
    Ok(())
}
