//! Turns any harness's payload into the one kind of event that the daemon takes.

use waymark_capture::{head_and_tail, wrappers};
use waymark_protocol::{
    Harness, Timestamp, limits,
    ops::hooks::{HookEvent, Moment},
};

use super::{payload::Payload, tool};

/// `None` for an event that Waymark has no use for.
pub(super) fn read(payload: &Payload, harness: Harness, at: Timestamp) -> Option<HookEvent> {
    let (moment, said) = match payload.moment(harness)? {
        Moment::Prompt => {
            let prompt = payload.prompt();
            match (wrappers::strip(&prompt), wrappers::handed_over_plan(&prompt)) {
                (typed, _) if !typed.is_empty() => (Moment::Prompt, typed),
                (_, Some(plan)) => (Moment::Answer, wrappers::strip(plan)),
                // Some harnesses give the Stop check's request back as a prompt, but no turn begins with it.
                _ => return None,
            }
        }
        moment @ (Moment::Answer | Moment::Stop) => match payload.answer(harness) {
            // Only the lack of an answer tells a subagent's stop from its parent's there.
            None if harness == Harness::KimiCode => return None,
            answer => (moment, wrappers::strip(&answer.unwrap_or_default())),
        },
        Moment::Tool => match tool::persons_answers(payload) {
            Some(answers) => (Moment::Prompt, answers),
            None => (Moment::Tool, String::new()),
        },
        moment => (moment, String::new()),
    };
    let tool = match moment {
        Moment::Tool => Some(tool::read(payload, harness, at)?),
        _ => None,
    };
    let text = head_and_tail(&said, limits::TEXT_BYTES).into_owned();
    let turn = payload.turn();
    let subagent = payload.subagent();
    Some(HookEvent { moment, at, deadline: None, turn, subagent, text, tool })
}

/// The marker counts even in a prompt of which nothing is kept.
pub(super) fn asks_for_no_capture(payload: &Payload, harness: Harness) -> bool {
    let typed = match payload.moment(harness) {
        Some(Moment::Prompt) => Some(payload.prompt()),
        Some(Moment::Tool) => tool::persons_answers(payload),
        _ => payload.custom_instructions.clone(),
    };
    typed.is_some_and(|typed| waymark_capture::asks_for_no_capture(&typed))
}
