//! All that an agent is given unasked.
//!
//! Each source offers candidates, and the [`Block`] decides: it drops what the agent has, withholds what
//! fails the checks, keeps to the budget, renders the rest and says what to log.

mod block;
mod carrying_on;
mod checks;
mod code;
mod engineering;
mod episode;
mod excerpt;
mod held_back;
mod in_context;
mod later;
mod matching;
mod offer;
mod opening;
mod passages;
mod rules;
mod section;
mod shown;
mod situation;
mod transcript;

use waymark_capture::head_and_tail;
use waymark_engine::recall::Prompt;
use waymark_protocol::Result;

use self::{offer::Offer, situation::Situation};
use crate::call::Call;

pub(crate) use self::{
    block::Block,
    held_back::{held_back, shortfall, silence},
    in_context::InContext,
    rules::{CORRECTION, in_scope as rules},
    situation::{Occasion, Opening},
};

type Source = fn(&Situation<'_>, &Block<'_>) -> Result<Offer>;

/// In the order in which they get room. A source sees what the earlier ones offered.
const SOURCES: [Source; 17] = [
    opening::doubt_about_project,
    rules::standing,
    rules::matching,
    rules::left_out,
    rules::corrections,
    carrying_on::checkpoints,
    carrying_on::last_session,
    opening::waiting_proposals,
    opening::consolidation_nudge,
    matching::fixes,
    matching::remedies,
    matching::notes,
    code::notes_on_names,
    code::notes_on_files,
    passages::matching,
    matching::other_projects,
    engineering::rows,
];

const QUERY_BYTES: usize = 16 << 10;

/// What to give an agent that has `in_context` already.
pub(crate) fn gather<'a>(
    call: &'a Call,
    occasion: Occasion<'a>,
    in_context: &'a InContext,
) -> Result<Block<'a>> {
    let mut block = Block::for_hook(call, in_context);
    if occasion.is_empty() {
        return Ok(block);
    }
    let said = if call.settings.proactive_recall { occasion.prompt } else { None };
    let query = said.map(|said| head_and_tail(said, QUERY_BYTES));
    call.read(|snapshot| {
        let prompt = query.as_deref().map(|query| Prompt::new(snapshot, query)).transpose()?;
        let situation =
            Situation::new(call, snapshot, occasion, query.as_deref().zip(prompt.as_ref()))?;
        SOURCES.iter().try_for_each(|source| {
            let mut offer = source(&situation, &block)?;
            later::add_to_notes(&situation, &block, &mut offer.candidates)?;
            block.take(offer)
        })
    })?;
    Ok(block)
}
