//! The facts that a payload lacks and its transcript has.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::Value;
use waymark_capture::transcript::{CopilotReply, GeminiMessage, KimiEvent};
use waymark_protocol::Harness;

/// So much is read of either end.
const END_BYTES: u64 = 512 << 10;
/// How long an answer that is not yet in the transcript is waited for.
const WRITE_TIMEOUT: Duration = Duration::from_millis(400);
const LOOK_AGAIN: Duration = Duration::from_millis(10);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CopilotLine {
    #[serde(rename = "type")]
    kind: String,
    agent_id: Option<IgnoredAny>,
    #[serde(default)]
    data: CopilotReply,
}

#[derive(Deserialize)]
struct KimiLine {
    event: KimiEvent,
}

/// A first line. Codex names a fork's parent in its payload, and Claude Code beside the message.
#[derive(Deserialize)]
struct Opening {
    #[serde(rename = "payload", alias = "forkedFrom")]
    fork: Fork,
}

#[derive(Deserialize)]
struct Fork {
    #[serde(rename = "forked_from_id", alias = "sessionId")]
    parent: String,
}

/// The session that this one was forked from, if the transcript says.
pub(super) fn parent_session(transcript: &Path) -> Option<String> {
    let mut first = String::new();
    BufReader::new(open(transcript)?.take(END_BYTES)).read_line(&mut first).ok()?;
    Some(serde_json::from_str::<Opening>(&first).ok()?.fork.parent)
}

/// Gemini CLI's last message, which at the end of a turn is its final answer.
pub(super) fn last_gemini_message(transcript: &Path) -> Option<String> {
    latest_first::<GeminiMessage<IgnoredAny>>(&tail(transcript)?, "\"gemini\"")
        .find(GeminiMessage::is_agents)?
        .answer()
}

pub(super) fn codex_exit_code(transcript: &Path, call_id: &str) -> Option<i64> {
    let line = latest_first::<Value>(&tail(transcript)?, call_id)
        .find(|line| line["payload"]["item"]["id"] == call_id)?;
    line["payload"]["item"]["exit_code"].as_i64()
}

/// Copilot CLI and Kimi Code start a hook before they have written the answer.
pub(super) fn once_written(read: impl Fn() -> Option<String>) -> Option<String> {
    let began = Instant::now();
    loop {
        let answer = read();
        if answer.is_some() || began.elapsed() > WRITE_TIMEOUT {
            return answer;
        }
        thread::sleep(LOOK_AGAIN);
    }
}

/// `None` if the turn ended without one.
pub(super) fn copilot_answer(transcript: &Path) -> Option<String> {
    latest_first::<CopilotLine>(&tail(transcript)?, "")
        .filter(|line| line.agent_id.is_none() && !line.data.is_subagents())
        .take_while(|line| line.kind != "user.message" && line.data.tool_requests.is_empty())
        .filter(|line| CopilotReply::EVENTS.contains(&line.kind.as_str()))
        .find_map(|line| line.data.text())
}

/// The text of the main agent's last step. `None` if that called a tool, as it has when a subagent stops.
pub(super) fn kimi_answer(session: &str) -> Option<String> {
    let workspaces = Harness::KimiCode.folder().ok()?.join("sessions").read_dir().ok()?;
    let session = Path::new(session).file_name()?;
    let tail = (workspaces.flatten())
        .find_map(|workspace| tail(&workspace.path().join(session).join(KimiEvent::MAIN_RECORD)))?;
    let mut texts = Vec::new();
    for KimiLine { event } in latest_first(&tail, KimiEvent::LINE) {
        match event {
            KimiEvent::StepBegins => break,
            KimiEvent::Calls { .. } => return None,
            KimiEvent::Says { part } => texts.extend(part.text("")),
            KimiEvent::Returns { .. } | KimiEvent::Other => {}
        }
    }
    texts.into_iter().reduce(|later, earlier| format!("{earlier}\n{later}"))
}

/// Only lines that hold `clue` are parsed.
fn latest_first<Line: DeserializeOwned>(tail: &str, clue: &str) -> impl Iterator<Item = Line> {
    let likely = tail.lines().rev().filter(move |line| line.contains(clue));
    likely.filter_map(|line| serde_json::from_str(line).ok())
}

fn tail(transcript: &Path) -> Option<String> {
    let mut file = open(transcript)?;
    let mut tail = Vec::new();
    let size = file.metadata().ok()?.len();
    file.seek(SeekFrom::Start(size.saturating_sub(END_BYTES))).ok()?;
    file.take(END_BYTES).read_to_end(&mut tail).ok()?;
    Some(String::from_utf8_lossy(&tail).into_owned())
}

/// Opening a pipe could hang.
fn open(transcript: &Path) -> Option<File> {
    if transcript.is_file() { File::open(transcript).ok() } else { None }
}
