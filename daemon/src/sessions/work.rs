//! What a session's tools did, in the little that is kept for whoever carries on.

use foldhash::HashMap;
use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{
    Channel, Record, Result, Standing,
    record::{Activity, ToolStatus, Work},
};

use super::commands;

/// Adds what the next record of a session tells.
pub(crate) fn add(work: &mut Work, record: Record) {
    if let Some(earlier) = record.meta.work {
        earlier.changed_files.into_iter().for_each(|file| work.add_file(file));
        work.failing_command = earlier.failing_command.or(work.failing_command.take());
    }
    let Some(Activity::Tool(tool)) = record.activity else { return };
    tool.changed_files.into_iter().for_each(|file| work.add_file(file));
    let Some((job, line)) =
        tool.command_preview.and_then(|line| Some((commands::job(&line)?, line)))
    else {
        return;
    };
    // It has passed since if most of its words were run again, perhaps in another way.
    let is_run_again = |failed: &mut String| {
        commands::job(failed).is_some_and(|failed| {
            let is_kept = |word: &&String| job.words.contains(word);
            failed.words.iter().filter(is_kept).count() * 2 > failed.words.len()
        })
    };
    match tool.status {
        ToolStatus::Error => work.failing_command = Some(line),
        ToolStatus::Success => _ = work.failing_command.take_if(is_run_again),
        ToolStatus::Unknown => {}
    }
}

/// Whether a turn holds what all of its session's activity did. An imported one holds only its own work.
pub(crate) fn is_of_whole_session(turn: &Record) -> bool {
    let origin = turn.meta.origin.as_ref();
    turn.meta.work.is_some() && origin.is_some_and(|origin| origin.channel == Channel::Hook)
}

/// For activity that is about to go: what the last turn of each of its sessions should keep of it.
pub(crate) fn kept_of(
    snapshot: &Snapshot<'_>,
    leaving: &[DocNumber],
) -> Result<HashMap<DocNumber, Work>> {
    let mut by_session: HashMap<u32, Vec<DocNumber>> = HashMap::default();
    for doc in leaving {
        by_session.entry(snapshot.doc(*doc).session).or_default().push(*doc);
    }
    let mut last_turns: HashMap<u32, DocNumber> = HashMap::default();
    for turn in
        snapshot.select(&Filter { standings: vec![Standing::Captured], ..Filter::default() })?
    {
        last_turns.extend(snapshot.doc(turn).turn_of().map(|session| (session, turn)));
    }
    let mut kept = HashMap::default();
    for (session, activity) in by_session {
        let Some(&turn) = last_turns.get(&session) else { continue };
        let mut work = Work::default();
        for doc in [turn].into_iter().chain(activity) {
            add(&mut work, snapshot.record(doc)?);
        }
        kept.extend((work != Work::default()).then_some((turn, work)));
    }
    Ok(kept)
}
