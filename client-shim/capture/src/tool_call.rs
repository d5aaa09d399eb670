//! What is kept of a tool call.

use serde_json::Value;
use waymark_protocol::{
    ids,
    ops::hooks::{ToolCall, ToolHashes},
    text,
};

const INPUT_PREVIEW_CHARS: usize = 300;
const OUTPUT_PREVIEW_CHARS: usize = 2_000;

/// Cuts the call down to what may be kept: redacted previews, and hashes of the redacted texts,
/// since the hash of a text with a short password in it would give the password away.
pub fn reduce(call: &mut ToolCall, keeps_output: bool) {
    if call.hashes.is_some() {
        return;
    }
    if let Ok(mut arguments) = serde_json::from_str::<Value>(&call.input)
        && waymark_redact::redact_json(&mut arguments)
    {
        call.input = arguments.to_string();
    }
    // A copy of what was saved or recalled would outlive its deletion, and bypass approval.
    let is_ours = call.is_ours();
    let preview = |whole: &mut String, is_kept: bool, max_chars: usize| {
        waymark_redact::redact_in_place(whole);
        let hash = (!whole.is_empty()).then(|| ids::sha256_hex(whole.as_bytes()));
        *whole = text::shorten(whole, if is_kept && !is_ours { max_chars } else { 0 }).into();
        hash
    };
    call.hashes = Some(ToolHashes {
        command: preview(&mut call.command, true, INPUT_PREVIEW_CHARS),
        input: preview(&mut call.input, true, INPUT_PREVIEW_CHARS),
        output: preview(&mut call.output, keeps_output, OUTPUT_PREVIEW_CHARS),
    });
}
