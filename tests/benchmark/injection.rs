//! What the prompt hook injects, with default settings, when a set is saved as approved conclusions.
//!
//! Capture is on, as it is for users, so each prompt may also be answered with earlier ones.

use anyhow::Result;

use crate::{
    Bench,
    data::{Document, Query, Set, ids_in},
    report,
    waymark::Waymark,
};

const ROUTINE_PROMPTS: &str = include_str!("../fixtures/recall/routine-prompts.txt");
/// A peer takes long enough over each prompt that a sample must do.
const PEER_PROMPTS: usize = 100;

pub fn run(bench: &Bench, sets: &[Set]) -> Result<()> {
    let columns = [
        "stored",
        "system",
        "a right record",
        "anything, for another set's queries",
        "anything, for routine prompts",
    ];
    report::heading("Injected at a prompt", &columns);
    // Turns of a conversation are not conclusions.
    let sets: Vec<&Set> =
        sets.iter().filter(|set| set.documents.iter().all(|doc| doc.session.is_none())).collect();
    for stored in &sets {
        let foreign = sets.iter().filter(|set| set.name != stored.name);
        let foreign: Vec<&Query> = foreign.flat_map(|set| &set.queries).collect();
        let conclusion = |document: &Document| Document { is_conclusion: true, ..document.clone() };
        let documents: Vec<Document> = stored.documents.iter().map(conclusion).collect();

        let measure = |system: &str, most: usize, hook: &dyn Fn(&str) -> Result<String>| {
            let right = share(stored.queries.iter().take(most), |query| {
                Ok(ids_in(&hook(&query.text)?).iter().any(|id| query.relevant.contains(id)))
            })?;
            let injects = |prompt: &str| Ok(!hook(prompt)?.is_empty());
            // As many as the smallest set has, or the store would fill with captured foreign prompts.
            let foreign_count =
                sets.iter().map(|set| set.queries.len()).min().unwrap_or(0).min(most);
            let wrong = share(foreign.iter().take(foreign_count), |query| injects(&query.text))?;
            let routine = share(ROUTINE_PROMPTS.lines(), injects)?;
            report::row(&[&stored.name, system, &right, &wrong, &routine]);
            anyhow::Ok(())
        };
        for (system, model) in bench.systems() {
            let waymark = Waymark::new(bench, &documents)?;
            if let Some(model) = model {
                waymark.embed_all(model)?;
            }
            waymark.start()?;
            let name = format!("Waymark, {system}");
            measure(&name, usize::MAX, &|prompt| waymark.prompt_hook(prompt))?;
        }
        for peer in bench.peers.iter().filter(|peer| peer.has_prompt_hook()) {
            let seeded = peer.seed(bench, &documents)?;
            measure(peer.name, PEER_PROMPTS, &|prompt| seeded.prompt_hook(prompt))?;
        }
    }
    Ok(())
}

fn share<T>(items: impl Iterator<Item = T>, test: impl FnMut(T) -> Result<bool>) -> Result<String> {
    let outcomes = items.map(test).collect::<Result<Vec<bool>>>()?;
    let (count, all) = (outcomes.iter().filter(|outcome| **outcome).count(), outcomes.len());
    Ok(format!("{:.1}% ({count} of {all})", 100.0 * count as f64 / all.max(1) as f64))
}
