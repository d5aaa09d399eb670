//! Prints the daemon's answer in the shape that each harness reads.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;
use waymark_protocol::{
    Harness,
    harness::{Dialect, Trigger},
    json,
    ops::hooks::HookReply,
};

use super::payload::Payload;

/// Codex discards the whole of an output that has a key it does not know.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Context<'a>>,
    /// Copilot CLI takes context only here.
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
    /// Takes the place of all the tool's arguments.
    #[serde(rename = "tool_input", skip_serializing_if = "Option::is_none")]
    tool_input: Option<Task>,
}

/// The arguments with which Gemini CLI starts a subagent.
#[derive(PartialEq, Serialize, Deserialize)]
struct Task {
    prompt: String,
    #[serde(flatten)]
    others: json::Object,
}

impl<'a> Context<'a> {
    /// Gemini CLI takes no context before a tool, so a subagent's goes in front of its task.
    fn new(harness: Harness, payload: &'a Payload, context: &'a str) -> Option<Self> {
        let hook_event_name = payload.name();
        if harness.trigger(hook_event_name) != Some(Trigger::Delegation) {
            return Some(Self {
                hook_event_name,
                additional_context: Some(context),
                tool_input: None,
            });
        }
        let mut task: Task = serde_json::from_str(payload.tool_input.as_ref()?.get()).ok()?;
        task.prompt = format!("{context}\n\n{}", task.prompt);
        Some(Self { hook_event_name, additional_context: None, tool_input: Some(task) })
    }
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

pub(super) fn print(harness: Harness, payload: &Payload, reply: &HookReply) {
    let context = reply.context.as_deref();
    let request = reply.before_stopping.as_deref();
    let json = match harness.facts().dialect {
        Some(Dialect::Cursor) => serde_json::to_string(&CursorOutput {
            goes_on: (harness.trigger(payload.name()) == Some(Trigger::Prompt)).then_some(true),
            additional_context: context,
            followup_message: request,
        }),
        // It would give the model any other JSON as it is.
        Some(Dialect::KimiCode) => serde_json::to_string(&match (context, request) {
            (_, Some(request)) => json!({
                "hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": request}
            }),
            (Some(context), _) => json!({"message": context}),
            _ => return,
        }),
        dialect => {
            let (nested, flat) = match dialect {
                Some(Dialect::CopilotCli) => (None, context),
                _ => (context, None),
            };
            let output = Output {
                hook_specific_output: nested.and_then(|text| Context::new(harness, payload, text)),
                additional_context: flat,
                decision: request.map(|_| "block"),
                reason: request,
                system_message: reply.message.as_deref(),
            };
            if output == Output::default() {
                return;
            }
            serde_json::to_string(&output)
        }
    };
    if let Ok(json) = json {
        // A harness that has stopped listening is no reason to fail.
        let _ = io::stdout().write_all((json + "\n").as_bytes());
    }
}
