//! All that an agent is given unasked.
//!
//! Each source offers candidates, and the [`Block`] decides: it drops what the agent has, withholds what
//! fails the checks, keeps to the budget, renders the rest and says what to log.

mod block;
mod checks;
mod engineering;
mod excerpt;
mod in_context;
mod matching;
mod offer;
mod opening;

use waymark_capture::head_and_tail;
use waymark_engine::recall::Prompt;
use waymark_protocol::Result;

use self::offer::{Offer, Situation};
use crate::call::Call;

pub(crate) use self::{block::Block, in_context::InContext, offer::Occasion, opening::rules};

type Source = fn(&Situation<'_>, &Block<'_>) -> Result<Offer>;

/// In the order in which they get room. A source sees what the earlier ones offered.
const SOURCES: [Source; 11] = [
    opening::doubt_about_project,
    opening::open_checkpoints,
    opening::standing_rules,
    opening::waiting_proposals,
    opening::consolidation_nudge,
    matching::rules,
    matching::fixes,
    matching::notes,
    matching::earlier_turns,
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
    let mut block = Block::for_hook(call, occasion.prompt, in_context);
    let said = if call.settings.proactive_recall { occasion.prompt } else { None };
    let query = said.map(|said| head_and_tail(said, QUERY_BYTES));
    call.read(|snapshot| {
        let prompt = query.as_deref().map(|query| Prompt::new(snapshot, query)).transpose()?;
        let ranked = prompt.as_ref().map(|prompt| matching::rank(call, prompt)).transpose()?;
        let situation = Situation { call, snapshot, occasion, query: query.as_deref(), ranked };
        SOURCES.iter().try_for_each(|source| {
            let offer = source(&situation, &block)?;
            block.take(offer)
        })
    })?;
    Ok(block)
}
