//! Prints the daemon's answer in the shape that each harness reads.

use std::io::{self, Write};

use serde::Serialize;
use waymark_protocol::{
    Harness,
    harness::{Dialect, Trigger},
    ops::hooks::HookReply,
};

/// Codex discards the whole of an output that has a key it does not know.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Context<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<&'a str>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Context<'a> {
    hook_event_name: &'a str,
    additional_context: &'a str,
}

/// Cursor wants JSON even when there is nothing to say.
#[derive(Serialize)]
struct CursorOutput<'a> {
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    goes_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    followup_message: Option<&'a str>,
}

pub(super) fn print(harness: Harness, event_name: &str, reply: &HookReply) {
    let (context, request) = (reply.context.as_deref(), reply.before_stopping.as_deref());
    let json = if harness.facts().dialect == Some(Dialect::Cursor) {
        serde_json::to_string(&CursorOutput {
            goes_on: (harness.trigger(event_name) == Some(Trigger::Prompt)).then_some(true),
            additional_context: context,
            followup_message: request,
        })
    } else {
        let output = Output {
            hook_specific_output: context.map(|additional_context| Context {
                hook_event_name: event_name,
                additional_context,
            }),
            decision: request.map(|_| "block"),
            reason: request,
            system_message: reply.message.as_deref(),
        };
        if output == Output::default() {
            return;
        }
        serde_json::to_string(&output)
    };
    if let Ok(json) = json {
        // A harness that has stopped listening is no reason to fail.
        let _ = io::stdout().write_all((json + "\n").as_bytes());
    }
}
