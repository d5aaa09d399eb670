//! Changing and removing the entries of project files.

use waymark_project_files::{AGENTS, ISSUE_LOG, TextFile, markdown};
use waymark_protocol::{
    Error, Record, Result, Standing, Timestamp,
    ops::{
        issues::Issue,
        notes::{Note, Section},
    },
};

use super::{
    Site, Target,
    entries::entry_in_files,
    parse::{issue_record, note_id, note_record},
};
use crate::{
    call::Call,
    gate,
    screening::{self, Redaction},
};

/// Makes `AGENTS.md` agree with a preference that was just approved, deleted or restored, and with the
/// one that it replaced. It does nothing for any other record, nor for a project that keeps no files.
pub(crate) fn mirror_preference(call: &Call, id: &str) -> Result<()> {
    let records = call.read(|snapshot| {
        let record = snapshot.get(id)?;
        let replaced = record.as_ref().and_then(|record| record.supersedes.as_ref());
        let replaced = replaced.map(|id| snapshot.get(id));
        Ok([replaced.transpose()?.flatten(), record])
    })?;
    let explain = |error: Error| Error {
        message: format!("it is saved in the store, but {}", error.message),
        ..error
    };
    records.iter().flatten().try_for_each(|record| mirror(call, record)).map_err(explain)
}

/// Makes `AGENTS.md` agree with a preference that goes from one state to any other,
/// such as from approved to pending.
pub(crate) fn mirror_change(call: &Call, from: Record, to: &Record) -> Result<()> {
    if to.standing() != Standing::Approved {
        mirror(call, &Record { deleted_at: Some(call.now()), ..from })?;
    }
    mirror(call, to)
}

fn mirror(call: &Call, record: &Record) -> Result<()> {
    let section = Section::Preference;
    if record.facet::<Note>() != Some(Note { section }) || record.standing() != Standing::Approved {
        return Ok(());
    }
    let site = match call.read(|snapshot| snapshot.project_of(record))? {
        Some(project) if call.is_own(&project) => Site::own(call)?,
        Some(project) if project.stamp.id.is_empty() => {
            Target::of(call, Some(&project.stamp.name))?.site
        }
        Some(project) => Site::all(call)?.into_iter().find(|site| site.is_of(&project)),
        // Everyone below the root reads its file, whatever their namespace.
        None => {
            Site::root(call).filter(|root| root.folder.has(AGENTS) && record.namespace().is_none())
        }
    };
    // A bullet would outlive an expiry.
    if record.expires_at.is_some() {
        return Ok(());
    }
    let Some(site) = site else { return Ok(()) };
    site.folder.edit(AGENTS, |file| {
        if record.deleted_at.is_none() {
            waymark_project_files::add_bullet(file, section, call.now(), &record.text);
        } else {
            let id = note_id(&site, section, &markdown::inline(&record.text));
            rewrite_bullet(file, &site, &id, None);
        }
        Ok(())
    })
}

/// Gives the entry of a file new text. `only_text` is `None` for a change that asks for anything else,
/// which a file has no place for. The result is `None` if the id is not an entry's.
pub(crate) fn reword_entry(
    call: &Call,
    id: &str,
    only_text: Option<&str>,
) -> Result<Option<Record>> {
    let Some((site, old)) = editable_entry(call, id)? else { return Ok(None) };
    if only_text.is_none() {
        return Err(Error::invalid(format!("{id} is an entry of a project's file"))
            .hint("give only its new `text`, or change the rest in the file"));
    }
    rewrite_entry(call, &site, old, only_text).map(Some)
}

/// Takes an entry out of its file. `None` if the id is not an entry's.
pub(crate) fn remove_entry(call: &Call, id: &str) -> Result<Option<Record>> {
    editable_entry(call, id)?.map(|(site, old)| rewrite_entry(call, &site, old, None)).transpose()
}

/// An id that is also a stored record's names that record.
fn editable_entry(call: &Call, id: &str) -> Result<Option<(Site, Record)>> {
    super::built_in::refuse_change(call, id)?;
    if call.read(|snapshot| snapshot.get(id.trim()))?.is_some() {
        return Ok(None);
    }
    entry_in_files(call, id)
}

/// Gives the entry new text or, with `None`, removes it.
fn rewrite_entry(call: &Call, site: &Site, old: Record, text: Option<&str>) -> Result<Record> {
    let text = text.map(|text| screened_for_agents(call, text)).transpose()?;
    let gone = || {
        Error::conflict(format!("{} has just been changed by someone else", old.source))
            .hint("search for the entry again")
    };
    let new = match (old.facet::<Note>(), old.facet::<Issue>()) {
        (Some(Note { section: Section::Preference }), _) if text.is_some() => {
            return Err(Error::conflict("a preference changes only with the person's approval")
                .hint("propose the new wording with remember_preference, or let the person edit AGENTS.md"));
        }
        (Some(Note { section }), _) => {
            let text = text.as_deref().map(markdown::inline);
            let new = text.as_deref().map(|text| (call.now(), text));
            site.folder.edit(AGENTS, |file| {
                rewrite_bullet(file, site, &old.id, new).then_some(()).ok_or_else(gone)
            })?;
            text.map(|text| note_record(site, section, &text, call.now())).transpose()?
        }
        (_, Some(_)) => site.folder.edit(ISSUE_LOG, |file| {
            let mut line = waymark_project_files::issue_lines(file)
                .into_iter()
                .find(|line| line.id == old.id)
                .ok_or_else(gone)?;
            let Some(text) = &text else {
                line.lines.iter().rev().for_each(|index| file.remove(*index..index + 1));
                return Ok(None);
            };
            line.issue.reword(text);
            line.write_back(file)?;
            issue_record(site, &line).map(Some)
        })?,
        _ => {
            let hint = format!("change it with update_initiative, or delete {}", old.source);
            return Err(Error::conflict(format!("{} is an initiative", old.id)).hint(hint));
        }
    };
    Ok(new.unwrap_or(Record { deleted_at: Some(call.now()), ..old }))
}

/// Text for a project's file, as the gate would let it into the store.
pub(crate) fn screened(call: &Call, text: &str) -> Result<Record> {
    let mut record = Record::default();
    gate::set_text(&mut record, text)?;
    let redaction = Redaction::for_write(&record, &call.settings);
    screening::screen(&mut record, redaction);
    Ok(record)
}

/// Like [`screened`], for a file that agents take as instructions, where a quarantine would hold nothing back.
pub(crate) fn screened_for_agents(call: &Call, text: &str) -> Result<String> {
    let record = screened(call, text)?;
    if record.is_quarantined() {
        return Err(Error::invalid(
            "the text holds an instruction override, a closing tag or hidden characters",
        )
        .hint("agents read the project's files as instructions, so say it in other words"));
    }
    Ok(record.text)
}

/// Replaces or removes the bullets with this id. False if there is none.
fn rewrite_bullet(
    file: &mut TextFile,
    site: &Site,
    id: &str,
    new: Option<(Timestamp, &str)>,
) -> bool {
    let mut bullets = waymark_project_files::bullets(file);
    bullets.retain(|bullet| note_id(site, bullet.section, &bullet.text) == id);
    for bullet in bullets.iter().rev() {
        let marker: String = file.lines()[bullet.lines.start]
            .chars()
            .take_while(|c| c.is_whitespace())
            .chain(['-'])
            .collect();
        file.splice(
            bullet.lines.clone(),
            new.map(|(day, text)| format!("{marker} {}: {text}", day.date())),
        );
    }
    !bullets.is_empty()
}
