//! The part of an operation that the daemon leaves to its caller.

mod answer;
mod consolidate;
mod rerank;

use std::io::{self, Write};

use serde::Serialize;
use waymark_protocol::{
    Channel, Error, Operation, Result,
    catalogue::{Arguments, Spec},
    json,
    ops::{
        answers::{Chat, Search},
        search::{GetContext, RecallMemory, SearchMemory},
    },
};

use crate::{context::Context, output, transfer};

/// Runs a whole operation, with its client step if it has one.
pub(crate) fn perform<O: Operation>(context: &Context, arguments: &O) -> Result<O::Output> {
    let result = perform_json(context, &O::SPEC, json::to_string(arguments)?.into())?;
    serde_json::from_str(&result).map_err(Error::internal)
}

pub(crate) fn perform_json(context: &Context, spec: &Spec, arguments: Vec<u8>) -> Result<String> {
    if !spec.client_step.is_needed(&context.settings()) {
        return context.call_json(spec.name, arguments);
    }
    match spec.name {
        "ask_memory" => typed(context, &arguments, answer::ask),
        "backup_memory" => typed(context, &arguments, transfer::backup),
        "chat" => {
            typed(context, &arguments, |context, chat: &Chat| answer::ask(context, &chat.ask))
        }
        "consolidate_memory" => typed(context, &arguments, consolidate::consolidate),
        "check_out" => typed(context, &arguments, crate::work_log::check_out),
        "export_memory" => typed(context, &arguments, transfer::export),
        "get_context" => rerank::search(context, arguments, |request: GetContext| {
            (!request.query.trim().is_empty()).then_some(Search::GetContext(request))
        }),
        "recall_memory" => rerank::search(context, arguments, |request: RecallMemory| {
            (!request.query.trim().is_empty() && request.ids.is_empty())
                .then_some(Search::RecallMemory(request))
        }),
        "search_memory" => rerank::search(context, arguments, |request: SearchMemory| {
            (!request.query.trim().is_empty()).then_some(Search::SearchMemory(request))
        }),
        _ => context.call_json(spec.name, arguments),
    }
}

fn typed<O: Operation>(
    context: &Context,
    arguments: &[u8],
    step: fn(&Context, &O) -> Result<O::Output>,
) -> Result<String> {
    json::to_string(&step(context, &parse(arguments)?)?)
}

/// Reads arguments as leniently as the daemon does.
fn parse<O: Operation>(arguments: &[u8]) -> Result<O> {
    Arguments::of(&O::SPEC).parse(arguments)
}

/// The daemon's half, not cut to the size of a tool result, because a provider reads it first.
fn call_unabridged<O: Operation>(context: &Context, arguments: &O) -> Result<O::Output> {
    let mut caller = context.caller.clone();
    caller.overrides.set("result_chars", "0");
    context.wait(context.client.call(&caller, arguments))
}

/// Whether the result would reach the caller uncut.
fn fits(context: &Context, result: &impl Serialize) -> bool {
    let limit = context.settings().result_chars as usize;
    context.caller.channel != Channel::Mcp
        || limit == 0
        || json::to_string(result).is_ok_and(|json| json.chars().count() < limit)
}

/// Says that a step failed and the operation goes on without it.
fn warn(error: &Error, consequence: &str) {
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    let _ = writeln!(
        io::stderr(),
        "{}",
        output::plain(&format!("warning: {error}; {consequence}{hint}"))
    );
}
