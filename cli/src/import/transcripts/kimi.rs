//! Kimi Code: the record of one agent of a session, `agents/NAME/wire.jsonl` in the session's folder.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::Value;
use waymark_capture::transcript::{Content, KimiEvent};
use waymark_protocol::{Result, Timestamp, json, text};

use super::{
    Format, Probe,
    conversation::{Conversation, Fate, SUBAGENT},
};
use crate::{import::files, transfer::Item};

pub(super) struct Kimi;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    time: Option<Timestamp>,
    message: Message,
    event: Option<KimiEvent>,
    /// How many turns are undone.
    count: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    role: String,
    content: Content,
    origin: Origin,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Origin {
    kind: Option<String>,
    in_turn: bool,
    trigger: String,
    #[serde(alias = "commandName")]
    skill_name: String,
    #[serde(alias = "commandArgs")]
    skill_args: Option<String>,
}

impl Format for Kimi {
    fn begin(&mut self, file: &Path, conversation: &mut Conversation) {
        let is_record = file.ends_with("wire.jsonl")
            && file.ancestors().nth(2).is_some_and(|dir| dir.ends_with("agents"));
        let is_session = |dir: &&Path| {
            is_record
                && ["state.json", KimiEvent::MAIN_RECORD].iter().any(|own| dir.join(own).exists())
        };
        let Some(session) = file.ancestors().nth(3).filter(is_session) else { return };
        let state = fs::read(session.join("state.json")).unwrap_or_default();
        let state: Value = json::parse(text::decode(&state).as_bytes()).unwrap_or_default();
        let folder = state["cwd"].as_str().or(state["workDir"].as_str());
        conversation.location.folder = folder.map(str::to_owned);
        conversation.location.session = Some(files::name(session));
        conversation.left_out = (!file.ends_with(KimiEvent::MAIN_RECORD)).then_some(SUBAGENT);
    }

    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        match item.parse::<Probe>()?.kind.as_deref().unwrap_or_default() {
            "context.append_message" => read_message(item.parse()?, conversation),
            KimiEvent::LINE => read_event(item.parse()?, conversation),
            "context.undo" => conversation.roll_back(item.parse::<Line>()?.count),
            "forked" => conversation.drop_from(0, Fate::Copied),
            _ => {}
        }
        Ok(())
    }
}

fn read_message(Line { message, time, .. }: Line, conversation: &mut Conversation) {
    let Message { role, content, origin } = message;
    let text = match origin.kind.as_deref() {
        _ if role == "assistant" && origin.kind.is_none() => {
            // A session that an earlier release began has its answers here.
            return content
                .text("\n")
                .into_iter()
                .for_each(|text| conversation.agent_says(text, time));
        }
        None | Some("user") if role == "user" => content.text("\n"),
        _ if origin.trigger == "user-slash" => {
            Some(format!("/{} {}", origin.skill_name, origin.skill_args.unwrap_or_default()))
        }
        _ => None,
    };
    match text {
        Some(text) if origin.in_turn => conversation.person_adds(text, time),
        Some(text) => conversation.prompt(text, time),
        None => {}
    }
}

fn read_event(Line { event, time, .. }: Line, conversation: &mut Conversation) {
    match event {
        Some(KimiEvent::StepBegins) => conversation.turn_ends(),
        Some(KimiEvent::Says { part }) => {
            part.text("").into_iter().for_each(|text| conversation.agent_adds(text, time));
        }
        Some(KimiEvent::Calls { tool_call_id, name, args }) => {
            conversation.agent_calls(&tool_call_id, &name, &args);
        }
        Some(KimiEvent::Returns { result, .. }) if result["isError"] == true => {
            conversation.call_fails(result["output"].as_str().unwrap_or_default(), time);
        }
        Some(KimiEvent::Returns { tool_call_id, result }) => {
            conversation.call_returns(&tool_call_id, &result, time);
        }
        Some(KimiEvent::Other) | None => {}
    }
}
