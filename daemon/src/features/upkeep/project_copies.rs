//! Takes purged records out of the project files of every checkout.

use waymark_engine::project::Owner;
use waymark_project_files::{AGENTS, INITIATIVES, ISSUE_LOG, TextFile, WORK_LOG, markdown};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        issues::Issue,
        notes::{Initiative, Note, Section},
        upkeep::Scrubbed,
    },
    paths,
};

use crate::{
    call::Call,
    project_files::{Site, initiative_file, note_id},
    records::quotes::Quotes,
};

/// Removes the entries that are the `purged` records or copies of them, or only finds those. An entry
/// that merely quotes one is the project's own, so its file is named and left as it is.
pub(super) fn erase_copies(
    call: &Call,
    purged: &[Record],
    quotes: &Quotes,
    apply: bool,
    report: &mut Scrubbed,
) -> Result<()> {
    for site in Site::in_every_checkout(call)? {
        let own = of_site(call, &site, purged)?;
        let cleaned_before = report.files.len();
        let pages: Vec<String> = site
            .folder
            .stems(INITIATIVES, ".md")
            .iter()
            .map(|slug| initiative_file(slug))
            .collect();
        let purged_pages: Vec<String> = (own.iter().filter_map(|record| record.facet()))
            .map(|initiative: Initiative| initiative_file(&initiative.slug))
            .collect();
        let mut clean = |name: &str, change: &dyn Fn(&mut TextFile)| {
            let path = site.folder.root().join(name);
            match edit(&site, name, apply, change) {
                Ok(None) => {}
                Ok(Some((before, after))) => {
                    if quotes.are_in(&after.text()) {
                        report.not_scrubbed.push(path.clone());
                    }
                    if before != after {
                        report.files.push(path);
                    }
                }
                Err(_) => report.not_scrubbed.push(path),
            }
        };
        clean(AGENTS, &|file| {
            remove_bullets(file, &site, &own);
            remove_lines(file, |line| {
                purged_pages.iter().any(|page| line.ends_with(&format!("]({page})")))
            });
        });
        clean(ISSUE_LOG, &|file| remove_issues(file, &own));
        for day in site.folder.stems(WORK_LOG, ".json") {
            clean(&format!("{WORK_LOG}/{day}.json"), &|file| cut_quotes(file, quotes));
        }
        let (gone, staying): (Vec<_>, Vec<_>) =
            pages.iter().partition(|page| purged_pages.contains(page));
        staying.into_iter().for_each(|page| clean(page, &|_| {}));
        for page in gone {
            let path = site.folder.root().join(page);
            let removed =
                if apply { paths::remove_if_present(&site.folder.resolve(page)?) } else { Ok(()) };
            match removed {
                Ok(()) => report.files.push(path),
                Err(_) => report.not_scrubbed.push(path),
            }
        }
        if report.files.len() > cleaned_before && site.folder.has(".git") {
            report.out_of_reach.push(format!(
                "If it was committed in {}, git's history and other branches hold it still.",
                site.folder.root().display()
            ));
        }
    }
    Ok(())
}

/// Removes the bullets that mirror those of the records that are approved preferences.
pub(super) fn remove_preferences(call: &Call, records: &[Record]) -> Result<()> {
    let is_mirrored = |record: &&Record| {
        record.standing() == Standing::Approved
            && record.facet() == Some(Note { section: Section::Preference })
    };
    let preferences: Vec<Record> = records.iter().filter(is_mirrored).cloned().collect();
    if preferences.is_empty() {
        return Ok(());
    }
    for site in Site::in_every_checkout(call)? {
        let own = of_site(call, &site, &preferences)?;
        edit(&site, AGENTS, true, &|file| remove_bullets(file, &site, &own))?;
    }
    Ok(())
}

/// The file before and after the change; `None` if there is no such file.
fn edit(
    site: &Site,
    name: &str,
    apply: bool,
    change: &dyn Fn(&mut TextFile),
) -> Result<Option<(TextFile, TextFile)>> {
    let Some(before) = site.folder.read(name)? else { return Ok(None) };
    let mut after = before.clone();
    change(&mut after);
    if apply && after != before {
        site.folder.edit(name, |file| {
            change(file);
            Ok(())
        })?;
    }
    Ok(Some((before, after)))
}

fn of_site<'a>(call: &Call, site: &Site, records: &'a [Record]) -> Result<Vec<&'a Record>> {
    let projects = call.read(|snapshot| snapshot.projects())?;
    let is_own = |record: &&Record| match &site.project {
        Some(project) => projects.owns(project, &Owner::of(record)),
        None => Owner::of(record) == Owner::Global,
    };
    Ok(records.iter().filter(|record| record.meta.facet.is_some()).filter(is_own).collect())
}

fn remove_bullets(file: &mut TextFile, site: &Site, purged: &[&Record]) {
    let is_purged = |section: Section, text: &str| {
        purged.iter().any(|record| {
            record.id == note_id(site, section, text)
                || (record.facet() == Some(Note { section })
                    && markdown::inline(&record.text) == text)
        })
    };
    for bullet in waymark_project_files::bullets(file).into_iter().rev() {
        if is_purged(bullet.section, &bullet.text) {
            file.remove(bullet.lines);
        }
    }
}

fn remove_issues(file: &mut TextFile, purged: &[&Record]) {
    let is_purged = |id: &String| {
        purged.iter().any(|record| {
            record.facet::<Issue>().is_some()
                && (record.id == *id || record.meta.aliases.iter().any(|alias| alias == id))
        })
    };
    let issues =
        waymark_project_files::issue_lines(file).into_iter().filter(|line| is_purged(&line.id));
    let mut lines: Vec<usize> = issues.flat_map(|line| line.lines).collect();
    lines.sort_unstable();
    lines.into_iter().rev().for_each(|index| file.remove(index..index + 1));
}

fn remove_lines(file: &mut TextFile, is_unwanted: impl Fn(&str) -> bool) {
    let unwanted: Vec<usize> =
        (0..).zip(file.lines()).filter(|(_, line)| is_unwanted(line)).map(|(at, _)| at).collect();
    unwanted.into_iter().rev().for_each(|index| file.remove(index..index + 1));
}

fn cut_quotes(file: &mut TextFile, quotes: &Quotes) {
    let lines: Vec<String> = file.lines().into_iter().map(str::to_owned).collect();
    for (index, mut line) in lines.into_iter().enumerate() {
        if quotes.cut(&mut line) {
            file.replace(index, line);
        }
    }
}
