//! The facts that a payload lacks and the end of its transcript has.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use serde_json::Value;
use waymark_protocol::Harness;

const TAIL_BYTES: u64 = 512 << 10;

/// Gemini CLI's last message, which at the end of a turn is its final answer.
pub(super) fn last_gemini_message(transcript: &Path) -> Option<String> {
    let message = last_line(transcript, "\"gemini\"", |line| line["type"] == "gemini")?;
    message["content"].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

pub(super) fn codex_exit_code(transcript: &Path, call_id: &str) -> Option<i64> {
    let line = last_line(transcript, call_id, |line| line["payload"]["item"]["id"] == call_id)?;
    line["payload"]["item"]["exit_code"].as_i64()
}

/// `None` if the turn ended without one.
pub(super) fn copilot_answer(transcript: &Path) -> Option<String> {
    let is_said = |line: &Value| {
        (line["type"] == "assistant.message" || line["type"] == "user.message")
            && line["agentId"].is_null()
    };
    let last = last_line(transcript, ".message\"", is_said)?;
    let is_answer =
        last["type"] == "assistant.message" && last["data"]["toolRequests"][0].is_null();
    last["data"]["content"].as_str().filter(|_| is_answer).map(str::to_owned)
}

/// The text of the main agent's last step. `None` if that called a tool, as it has when a subagent stops.
pub(super) fn kimi_answer(session: &str) -> Option<String> {
    let workspaces = Harness::KimiCode.folder().ok()?.join("sessions").read_dir().ok()?;
    let session = Path::new(session).file_name()?;
    let tail = (workspaces.flatten()).find_map(|workspace| {
        tail(&workspace.path().join(session).join("agents/main/wire.jsonl"))
    })?;
    let mut texts = Vec::new();
    for line in latest_first(&tail, "context.append_loop_event") {
        let event = &line["event"];
        match event["type"].as_str() {
            Some("step.begin") => break,
            Some("tool.call") => return None,
            _ => texts.extend(event["part"]["text"].as_str().map(str::to_owned)),
        }
    }
    texts.into_iter().reduce(|later, earlier| format!("{earlier}\n{later}"))
}

fn last_line(transcript: &Path, clue: &str, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
    latest_first(&tail(transcript)?, clue).find(is_wanted)
}

/// Only lines that hold `clue` are parsed.
fn latest_first(tail: &str, clue: &str) -> impl Iterator<Item = Value> {
    let likely = tail.lines().rev().filter(move |line| line.contains(clue));
    likely.filter_map(|line| serde_json::from_str(line).ok())
}

fn tail(transcript: &Path) -> Option<String> {
    let size = transcript.metadata().ok().filter(|found| found.is_file())?.len();
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    Some(String::from_utf8_lossy(&tail).into_owned())
}
