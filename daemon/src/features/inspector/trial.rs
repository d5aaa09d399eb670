//! A dry run of a new session: its start, its first prompt, and what it would not be given.

use waymark_protocol::{
    Caller, Channel, Result,
    ops::inspector::{HeldBack, Injection, Trial, TryPrompt},
};

use super::{browse, given};
use crate::{
    call::Call,
    context::{self, Block, InContext, Occasion, Opening},
    features::hooks::preview,
    records::mutes::Mutes,
};

pub(super) fn try_prompt(call: &Call, request: TryPrompt) -> Result<Trial> {
    let harness = request.agent.map(|agent| agent.name().to_owned());
    let caller = Caller { channel: Channel::Hook, harness, ..call.caller.clone() };
    let hook = &preview::in_its_place(call, caller, &request.preview)?;
    let prompt = &request.preview.prompt;

    let nothing = InContext::default();
    let mut in_context = InContext::default();
    let start =
        Occasion { opening: Some(Opening::NewSession), is_trial: true, ..Occasion::default() };
    let opening = context::gather(hook, start, &nothing)?;
    opening.given().iter().for_each(|(item, at)| in_context.add(item, *at));
    in_context.was_opened = true;

    let (at_prompt, mut held) = preview::at_first_prompt(hook, prompt, &in_context, |block| {
        Ok((injection(hook, &block)?, context::held_back(hook, prompt, &block)?))
    })?;
    for (found, reason) in context::held_back(hook, "", &opening)? {
        let is_known = held.iter().any(|(known, _)| known.record.id == found.record.id)
            || at_prompt.given.iter().any(|item| item.id == found.record.id);
        held.extend((!is_known).then_some((found, reason)));
    }
    let visible = browse::visible(call);
    held.retain(|(found, _)| visible.contains(&found.record.standing()));
    let stopped = call.read(|snapshot| Mutes::of(call, snapshot))?;
    let held_back = held.into_iter().map(|(found, reason)| HeldBack {
        is_stopped: stopped.names(&found.record.id),
        record: browse::matched(call, found),
        reason,
    });
    Ok(Trial {
        folder: hook.caller.folder.as_ref().map(|folder| folder.display().to_string()),
        at_start: injection(hook, &opening)?,
        at_prompt,
        held_back: held_back.collect(),
        silence: context::silence(hook, prompt)?.map(str::to_owned),
    })
}

fn injection(hook: &Call, block: &Block<'_>) -> Result<Injection> {
    let injected: Vec<_> = block.given().into_iter().map(|(item, _)| item).collect();
    let given = given::describe(hook, &injected, hook.now())?;
    Ok(Injection { context: block.text().unwrap_or_default(), given })
}
