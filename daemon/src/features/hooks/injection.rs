//! From a hook's event to what its agent is told.

use std::collections::HashSet;

use waymark_engine::project::{RepoPath, Resolved};
use waymark_protocol::{
    Result,
    ops::hooks::{HookEvent, HookReply, Moment, ToolCall},
    record::ToolStatus,
};

use super::{capture::Capture, live_session::LiveSession};
use crate::{
    call::Call,
    context::{self, Occasion},
    features::engineering,
    sessions::{commands, handoff},
};

/// So many reads after a prompt may confirm a passage that matched it doubtfully.
const READS_FOR_A_LEAD: usize = 4;
const MAX_FILES: usize = 8;

/// Only what the harness will show counts as told, and is logged.
pub(super) fn inject(
    call: &Call,
    event: &HookEvent,
    capture: &mut Capture,
    session: &mut LiveSession,
) -> Result<HookReply> {
    let is_prompt = event.moment == Moment::Prompt;
    let is_first = !session.has_answered;
    if is_prompt {
        engineering::scan_when_due(call)?;
    }
    let (subagent, agent) = session.agent(event);
    let tool = event.tool.as_ref().filter(|tool| !tool.is_ours() && !tool.drops_context);
    let files = tool.map(|tool| files_of(call, tool)).unwrap_or_default();
    let may_open =
        is_prompt || event.moment.opens_context() || event.moment == Moment::SubagentStart;
    let occasion = Occasion {
        opening: if may_open { agent.opening } else { None },
        prompt: is_prompt.then(|| capture.said().map_or("", |said| &said.text)),
        is_first_prompt: is_prompt && is_first,
        asks_to_carry_on: is_prompt && is_first && handoff::asks_to_carry_on(&event.text),
        failure: tool.filter(|tool| tool.status != ToolStatus::Success),
        files: &files,
        lead: match &agent.lead {
            Some((prompt, _)) if !files.is_empty() => Some(prompt),
            _ => None,
        },
        is_trial: false,
    };
    let block = context::gather(call, occasion, &agent.in_context)?;
    let reply =
        HookReply { context: block.text(), message: block.message(), ..HookReply::default() };
    let given = block.given();
    let is_opening = occasion.opening.is_some();
    let lead = match (occasion.prompt, agent.lead.clone()) {
        (Some(prompt), _) => block.has_lead.then(|| (prompt.to_owned(), READS_FOR_A_LEAD)),
        (None, Some((prompt, reads))) if !files.is_empty() => {
            (reads > 1).then_some((prompt, reads - 1))
        }
        (None, lead) => lead,
    };
    if super::is_too_late(event) {
        capture.add_recall(event, subagent, Vec::new());
        return Ok(HookReply::default());
    }
    agent.lead = lead;
    if is_opening {
        agent.opening = None;
        agent.in_context.was_opened = true;
    }
    given.iter().for_each(|(item, at)| agent.in_context.add(item, *at));
    capture.add_recall(event, subagent, given.into_iter().map(|(item, _)| item).collect());
    Ok(reply)
}

/// The files of the checkout that a tool has read or changed.
fn files_of(call: &Call, tool: &ToolCall) -> Vec<String> {
    let Some(checkout) = &call.checkout else { return Vec::new() };
    let printed = if tool.status == ToolStatus::Error {
        Vec::new()
    } else {
        commands::files_read(&tool.command)
    };
    let named =
        tool.read_file.iter().chain(&tool.changed_files).map(|file| call.caller.resolve(file));
    let mut files = Vec::new();
    for file in named.chain(printed.iter().map(|file| call.caller.resolve(file))).take(MAX_FILES) {
        if let Resolved::Found(path) =
            RepoPath::resolve(&checkout.root, &checkout.root, &file.to_string_lossy())
        {
            files.push(String::from(path));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    files
}
