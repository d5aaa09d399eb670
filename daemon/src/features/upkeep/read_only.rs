//! Commits and harnesses' own notes, which Waymark only reads. An erasure cannot change them, so it names
//! those that hold the text and stops their injection.

use std::{collections::BTreeSet, path::PathBuf};

use waymark_protocol::{Error, Record, Result, ops::upkeep::Scrubbed};

use crate::{
    call::Call,
    history,
    project_files::{built_in, stamped_folders},
    records::{self, mutes, quotes::Quotes},
};

/// An error if the id is that of a commit or of such a note.
pub(super) fn refuse_purge(call: &Call, id: &str) -> Result<()> {
    built_in::refuse_change(call, id)?;
    records::commit(call, id).map_or(Ok(()), |Record { id, .. }| {
        Err(Error::conflict(format!("{id} is a commit, which Waymark only reads"))
            .hint(format!("`waymark forget {id}` stops its injection")))
    })
}

pub(super) fn stop_copies(
    call: &Call,
    quotes: &Quotes,
    apply: bool,
    report: &mut Scrubbed,
) -> Result<()> {
    let holds = |text: &str| quotes.cut(&mut text.to_owned());
    let mut places = BTreeSet::new();
    for folder in known_folders(call)? {
        let mut caller = call.caller.clone();
        caller.folder = Some(folder);
        let there = Call::background(&call.daemon, caller)?;
        let mut commits = Vec::new();
        if let Some(all) = history::commits(&there) {
            let holding = all.places().filter(|place| holds(&all.get(*place).message));
            commits.extend(holding.map(|place| all.record(place)));
        }
        let mut notes = built_in::entries(&there)?;
        notes.retain(|note| holds(&note.record.text));
        let project = there.project.as_ref().map_or("", |project| &project.stamp.name);
        places
            .extend(commits.iter().map(|commit| format!("The commit {} of {project}", commit.id)));
        places.extend(notes.iter().map(|note| format!("{} of {project}", note.record.source)));
        if apply && !(commits.is_empty() && notes.is_empty()) {
            call.write(|changes| {
                commits.iter().try_for_each(|commit| mutes::add(changes, commit))?;
                notes.iter().try_for_each(|note| mutes::add_note(changes, &note.record))
            })?;
        }
    }
    report.out_of_reach.extend(places.into_iter().map(|place| {
        format!("{place} holds it. Erasing stops its injection, but a search finds it until you change it there.")
    }));
    Ok(())
}

/// The caller's folder, and those that records were saved in.
fn known_folders(call: &Call) -> Result<BTreeSet<PathBuf>> {
    let mut folders = stamped_folders(call)?;
    folders.extend(call.checkout.as_ref().map(|checkout| checkout.root.clone()));
    folders.retain(|folder| folder.is_dir());
    Ok(folders)
}
