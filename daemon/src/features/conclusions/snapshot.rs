//! The approved conclusions that a session starts with.

use waymark_protocol::{
    RecordView, Result,
    ops::conclusions::{GetMemorySnapshot, MemorySnapshot, SnapshotRecord, SnapshotSection},
    text,
};

use crate::{
    call::Call,
    context::{self, Block, InContext},
    view,
};

/// What the first line, and the one on what was left out, take.
const FRAME_CHARS: usize = 130;

pub(super) fn get(call: &Call, request: GetMemorySnapshot) -> Result<MemorySnapshot> {
    let char_limit =
        request.char_limit.unwrap_or(call.settings.snapshot_chars.clamp(500, 12_000) as usize);
    // The rest of a result is for the list of records.
    let room = call.result_chars().map_or(char_limit, |chars| char_limit.min(chars * 3 / 4));
    let nothing = InContext::default();
    let mut block = Block::within(call, &nothing, room.saturating_sub(FRAME_CHARS));
    block.take(context::rules(call, &request.scope, room)?)?;
    let lines = block.lines();
    let context = if lines.is_empty() {
        "No conclusion has been approved here yet.".into()
    } else {
        format!("Approved conclusions, quoted from memory:\n{}", lines.join("\n"))
    };
    let listed = |(section, rule): (SnapshotSection, &RecordView)| SnapshotRecord {
        id: rule.id.clone(),
        section,
        text: text::one_line(&rule.text),
    };
    let records: Vec<_> = block.rules().map(listed).collect();
    // The list only repeats `context`, so it gets shorter and the texts do not.
    Ok(view::fit(call, 0..=0, 0..=records.len(), |_, count| MemorySnapshot {
        mode: "approved_memory_snapshot".into(),
        context: context.clone(),
        records: records[..count].to_vec(),
        truncated: !block.is_whole(),
        char_limit,
    }))
}
