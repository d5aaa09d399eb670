//! The daemon's halves of the rerank step: the candidates, and the result in the command's order.

use std::collections::HashSet;

use waymark_protocol::{
    Result,
    ops::{
        answers::{
            ApplyRanking, Candidate, ListRerankCandidates, RerankCandidates, Reranked, Search,
        },
        search::{Hit, SearchMemory, Within},
    },
    text,
};

use crate::{
    call::Call,
    features::search::{self, Explained},
    find::Matching,
    view,
};

const CANDIDATE_CHARS: usize = 4000;
const MOST_RESULTS: usize = 50;

pub(super) fn list_candidates(
    call: &Call,
    request: ListRerankCandidates,
) -> Result<RerankCandidates> {
    let candidate = |Hit { record, .. }: Hit| Candidate {
        text: text::shorten(&record.text, CANDIDATE_CHARS).into_owned(),
        id: record.id,
        kind: record.kind,
        tags: record.tags,
        created_at: record.created_at,
        updated_at: record.updated_at,
    };
    Ok(RerankCandidates {
        query: parts(&request.search).0.to_owned(),
        candidates: candidates(call, &request.search)?.into_iter().map(candidate).collect(),
    })
}

pub(super) fn apply(call: &Call, ApplyRanking { search, ids }: ApplyRanking) -> Result<Reranked> {
    if let Search::SearchMemory(request @ SearchMemory { id: Some(_), .. }) = &search {
        return search::search_memory(call, request.clone()).map(Reranked::Results);
    }
    let (query, limit, within) = parts(&search);
    let limit = limit.unwrap_or(call.settings.max_search_results as usize).clamp(1, MOST_RESULTS);
    // Only candidates can be chosen, so the command cannot reach what the search may not return.
    let candidates = candidates(call, &search)?;
    let chosen =
        ids.iter().filter_map(|id| candidates.iter().find(|hit| hit.record.id == *id)).cloned();
    let hits = distinct(chosen.chain(built_in(call, &search, query, limit)?), limit);
    // The command gives an order and no scores, so those of the built-in ranking are explained.
    let explained = |is_wanted: bool| {
        if !is_wanted {
            return Ok(Explained::default());
        }
        Explained::best(call, query, search::filter(call, within)?, candidates.len())
    };
    Ok(match &search {
        Search::SearchMemory(request) => {
            let explained = explained(request.explain)?;
            Reranked::Results(search::results(call, &hits, request, &explained)?)
        }
        Search::RecallMemory(request) => {
            let explained = explained(request.explain)?;
            Reranked::Recalled(search::recalled(call, &hits, request, &explained)?)
        }
        Search::GetContext(request) => Reranked::Context(search::context(call, &hits, request)?),
        Search::AskMemory(ask) => Reranked::Answer(Box::new(super::answer(call, ask, &hits)?)),
    })
}

/// What matches, and then the newest records, which a command may match by meaning. An answer gets no
/// such filling, or it could never say that nothing was found.
fn candidates(call: &Call, search: &Search) -> Result<Vec<Hit>> {
    let most = call.settings.hybrid_candidates.max(1) as usize;
    let mut hits = built_in(call, search, parts(search).0, most)?;
    if hits.len() < most && !matches!(search, Search::AskMemory(_)) {
        hits.extend(built_in(call, search, "", most)?);
    }
    Ok(distinct(hits, most))
}

fn built_in(call: &Call, search: &Search, text: &str, limit: usize) -> Result<Vec<Hit>> {
    if let Search::AskMemory(ask) = search {
        return super::evidence(call, ask, Some(limit));
    }
    let is_recall = matches!(search, Search::RecallMemory(_)) && !text.is_empty();
    let matching = if is_recall { Matching::Strong } else { Matching::Any };
    let matches =
        search::ranked(call, matching, text, search::filter(call, parts(search).2)?, Some(limit))?;
    Ok(view::hits(call, matches))
}

/// What is searched for, how many results are wanted, and where.
fn parts(search: &Search) -> (&str, Option<usize>, &Within) {
    match search {
        Search::SearchMemory(request) => (&request.query, request.limit, &request.within),
        Search::RecallMemory(request) => (&request.query, request.limit, &request.within),
        Search::GetContext(request) => (&request.query, request.limit, &request.within),
        Search::AskMemory(ask) => (&ask.question, ask.limit, &ask.within),
    }
}

fn distinct(hits: impl IntoIterator<Item = Hit>, limit: usize) -> Vec<Hit> {
    let mut seen = HashSet::new();
    hits.into_iter().filter(|hit| seen.insert(hit.record.id.clone())).take(limit).collect()
}
