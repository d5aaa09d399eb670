//! Lets the person's own command reorder a search. If it fails, the built-in order stands.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use waymark_protocol::{
    Error, Operation, Result, json,
    ops::answers::{ApplyRanking, ListRerankCandidates, Reranked, Search},
};

use crate::{
    context::Context,
    synthesis::{self, Limit, process},
};

#[derive(Deserialize)]
#[serde(untagged)]
enum Ranking {
    List(Vec<String>),
    Object { ids: Vec<String> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    #[serde(flatten)]
    result: Reranked,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerank_error: Option<Error>,
}

/// A search's result as JSON. `as_search` gives `None` for a request that has no order to change.
pub(super) fn search<O: Operation + Clone>(
    context: &Context,
    arguments: Vec<u8>,
    as_search: fn(O) -> Option<Search>,
) -> Result<String> {
    let Some(search) = as_search(super::parse(&arguments)?) else {
        return context.call_json(O::SPEC.name, arguments);
    };
    let (ids, rerank_error) = ranking(context, &search)?;
    json::to_string(&Outcome { result: context.call(&ApplyRanking { search, ids })?, rerank_error })
}

/// The ids in the command's order; or none, and why.
pub(super) fn ranking(context: &Context, search: &Search) -> Result<(Vec<String>, Option<Error>)> {
    let settings = context.settings();
    let Some(command) = &settings.rerank_command else { return Ok((Vec::new(), None)) };
    let input = context.call(&ListRerankCandidates { search: search.clone() })?;
    if input.candidates.is_empty() {
        return Ok((Vec::new(), None));
    }
    let limit = Limit {
        time: Duration::from_millis(settings.retrieval_timeout_ms.into()),
        setting: "retrieval_timeout_ms",
    };
    let printed =
        process::shell(context, "the rerank command", command, &json::to_string(&input)?, limit);
    let ranking = printed.and_then(|printed| {
        json::parse(printed.as_bytes()).map_err(|_| {
            Error::external("the rerank command did not print a list of ids")
                .hint(r#"it should print ["id", …] or {"ids": […]}"#)
        })
    });
    match ranking {
        Ok(Ranking::List(ids) | Ranking::Object { ids }) => Ok((ids, None)),
        Err(error) => {
            let error = synthesis::without_secrets(error, &settings);
            super::warn(&error, "the built-in order stands");
            Ok((Vec::new(), Some(error)))
        }
    }
}
