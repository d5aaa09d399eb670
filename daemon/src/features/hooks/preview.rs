//! What a hook would say, without a session.

use waymark_protocol::{
    Caller, Error, Result,
    ops::hooks::{PreviewRecall, RecallPreview},
};

use super::capture;
use crate::{
    call::Call,
    context::{self, Block, InContext, Occasion},
    sessions::handoff,
};

pub(super) fn preview_recall(call: &Call, preview: PreviewRecall) -> Result<RecallPreview> {
    let call = in_its_place(call, call.caller.clone(), &preview)?;
    if preview.prompt.trim().is_empty() {
        return Err(
            Error::invalid("`prompt` must not be empty").hint("give it as you would type it")
        );
    }
    at_first_prompt(&call, &preview.prompt, &InContext::default(), |block| Ok(block.into_preview()))
}

/// A call of `caller` in the project and the namespace that the preview names.
pub(crate) fn in_its_place(
    call: &Call,
    mut caller: Caller,
    preview: &PreviewRecall,
) -> Result<Call> {
    let project = call.read(|snapshot| call.project_named(snapshot, preview.project.as_deref()))?;
    if let Some(namespace) = preview.namespace.as_ref().filter(|name| !name.trim().is_empty()) {
        caller.overrides.set("namespace", namespace);
    }
    call.moved_to(project, caller)
}

/// Reads the block that the first prompt of a session brings.
pub(crate) fn at_first_prompt<T>(
    call: &Call,
    prompt: &str,
    in_context: &InContext,
    read: impl FnOnce(Block<'_>) -> Result<T>,
) -> Result<T> {
    let said = capture::as_prompt(prompt, call.now()).unwrap_or_default();
    let occasion = Occasion {
        prompt: Some(&said.text),
        is_first_prompt: true,
        asks_to_carry_on: handoff::asks_to_carry_on(prompt),
        is_trial: true,
        ..Occasion::default()
    };
    read(context::gather(call, occasion, in_context)?)
}
