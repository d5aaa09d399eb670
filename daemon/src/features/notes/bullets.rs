//! Saving decisions and learnings.

use waymark_project_files::AGENTS;
use waymark_protocol::{
    Result,
    ops::notes::{AppendDecision, AppendLearning, Appended, NewNote, Note, Section},
};

use crate::{
    call::Call,
    citations,
    project_files::{Target, note_record, screened_for_agents},
    records::approval,
    view,
};

/// Codex reads no more of a project's instructions than this, unless it is told to.
const LONG_FILE_BYTES: usize = 32 << 10;

pub(super) fn append_decision(call: &Call, decision: AppendDecision) -> Result<Appended> {
    append(call, Section::Decision, decision.note)
}

pub(super) fn append_learning(call: &Call, learning: AppendLearning) -> Result<Appended> {
    append(call, Section::Learning, learning.note)
}

fn append(call: &Call, section: Section, note: NewNote) -> Result<Appended> {
    let target = Target::of(call, note.project.as_deref())?;
    let Some(site) = &target.site else {
        let cited = citations::take(call, &[], &note.text);
        let (record, created) = call.write(|changes| {
            let mut record = target.draft(changes, note.text, Vec::new())?;
            record.set_facet(&Note { section })?;
            cited.attach(&mut record);
            match changes.duplicates_of(&record, &changes.beside(&record)?)?.pop() {
                Some(known) => Ok((known, false)),
                None => {
                    let note = changes.put(record)?;
                    approval::propose_if_corrected(changes, &note).map(|()| (note, true))
                }
            }
        })?;
        return Ok(Appended { note: view::note(call, record), created, file: None, warning: None });
    };
    let text = screened_for_agents(call, &note.text)?;
    // A resend finds its own bullet, so nothing is saved twice.
    let ((text, created), size) = site.folder.edit(AGENTS, |file| {
        Ok((waymark_project_files::add_bullet(file, section, call.now(), &text), file.text().len()))
    })?;
    let warning = (size > LONG_FILE_BYTES).then(|| {
        format!(
            "AGENTS.md has {} KiB, which every session loads; remove bullets that no longer hold",
            size >> 10
        )
    });
    let note = view::note(call, note_record(site, section, &text, call.now())?);
    Ok(Appended { note, created, file: Some(site.folder.root().join(AGENTS)), warning })
}
