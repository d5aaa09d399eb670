//! Tells an import which turns are here already. Pathmark's hooks gave theirs other ids than ours do.

use waymark_protocol::{
    Record, Result, Standing,
    capture::{Role, Turn},
    ops::imports::{CapturedTurn, CapturedTurns, ListCapturedTurns},
    tags,
};

use super::Operations;
use crate::{call::Call, store::Filter};

pub(super) fn register(operations: &mut Operations) {
    operations.add(list_captured_turns);
}

fn list_captured_turns(
    call: &Call,
    ListCapturedTurns { session_id }: ListCapturedTurns,
) -> Result<CapturedTurns> {
    let filter = Filter {
        standings: vec![Standing::Captured],
        tags: vec![tags::session(&session_id)],
        ..Filter::everything()
    };
    let records = call.read(|snapshot| {
        let numbers = snapshot.select(&filter)?;
        numbers.into_iter().map(|number| snapshot.with_history(number)).collect::<Result<Vec<_>>>()
    })?;
    Ok(CapturedTurns {
        turns: records.into_iter().filter_map(|record| captured(record, &session_id)).collect(),
    })
}

fn captured(record: Record, session: &str) -> Option<CapturedTurn> {
    let role = [Role::User, Role::Assistant].into_iter().find(|role| record.has_tag(role.tag()))?;
    // A turn that was corrected is known to its transcript by its first words.
    let text = record.history.first().map_or(&record.text, |first| &first.text);
    let turn = Turn { harness: &record.source, session, role, text, at: record.created_at };
    Some(CapturedTurn {
        fingerprint: turn.record()?.id,
        at: record.created_at,
        deleted: record.deleted_at.is_some(),
        id: record.id,
    })
}
