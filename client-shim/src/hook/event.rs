//! Turns any harness's payload into the one kind of event that the daemon takes.

use waymark_capture::{head_and_tail, wrappers};
use waymark_protocol::{
    Harness, Timestamp, limits,
    ops::hooks::{HookEvent, Moment},
};

use super::{payload::Payload, tool};

/// `None` for an event that Waymark has no use for.
pub(super) fn read(payload: &Payload, harness: Harness, at: Timestamp) -> Option<HookEvent> {
    let moment = payload.moment(harness)?;
    let said = match moment {
        Moment::Prompt => payload.prompt.clone(),
        Moment::Answer | Moment::Stop => payload.answer(),
        _ => None,
    };
    let said = wrappers::strip(&said.unwrap_or_default());
    // Gemini CLI gives the Stop check's request back as a prompt, but no turn begins with it.
    if moment == Moment::Prompt && said.is_empty() {
        return None;
    }
    let tool = match moment {
        Moment::Tool => Some(tool::read(payload, harness, at)?),
        _ => None,
    };
    let text = head_and_tail(&said, limits::TEXT_BYTES).into_owned();
    let (turn, subagent) = (payload.turn(), payload.subagent());
    Some(HookEvent { moment, at, deadline: None, turn, subagent, text, tool })
}
