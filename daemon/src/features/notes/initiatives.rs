//! Initiatives: one Markdown page each, in a project's file or as the text of a record.

use std::cmp::Reverse;

use waymark_engine::store::Filter;
use waymark_project_files::{
    AGENTS, InitiativeChange, InitiativeState, TextFile, initiative_slug, markdown,
};
use waymark_protocol::{
    Error, Record, Result,
    ops::notes::{
        GetInitiative, Initiative, InitiativeList, InitiativePage, InitiativeStatus,
        InitiativeSummary, ListInitiatives, StartInitiative, StartedInitiative, UpdateInitiative,
        UpdatedInitiative,
    },
    text,
};

use crate::{
    call::Call,
    gate,
    project_files::{
        Site, Target, initiative_file, initiative_record, is_in_file, of_facet, screened_for_agents,
    },
    records,
};

const POINTERS: &str = "Active Initiatives";

pub(super) fn start(call: &Call, start: StartInitiative) -> Result<StartedInitiative> {
    let target = Target::of(call, start.project.as_deref())?;
    let title = screened_for_agents(call, &start.codename)?;
    let slug = slug(&title)?;
    let new = waymark_project_files::new_initiative(
        &title,
        &screened_for_agents(call, &start.plan)?,
        &all_screened(call, &start.todos)?,
        call.now(),
    );
    let stored = of_facet::<Initiative>(call, &target.own_filter(call)?)?
        .into_iter()
        .any(|record| slug_of(&record) == slug && !is_in_file(&record));
    let (record, created) = match &target.site {
        Some(site) if !stored => edit_page(call, site, &slug, |page| {
            let is_new = page.lines().is_empty();
            if is_new {
                page.clone_from(&new);
            }
            is_new
        })?,
        _ => call.write(|changes| {
            let mut record = target.draft(changes, new.text(), Vec::new())?;
            if let Some(known) = changes.by_key::<Initiative>(&slug, &changes.beside(&record)?)? {
                return Ok((known, false));
            }
            record.set_facet(&Initiative { slug })?;
            Ok((changes.put(record)?, true))
        })?,
    };
    Ok(StartedInitiative { page: page(record), created })
}

pub(super) fn get(call: &Call, get: GetInitiative) -> Result<InitiativePage> {
    find(call, &Target::of(call, get.project.as_deref())?, &get.codename).map(page)
}

pub(super) fn list(call: &Call, list: ListInitiatives) -> Result<InitiativeList> {
    let mut initiatives = summaries(call, &Target::filter(call, list.project.as_deref())?)?;
    initiatives.retain(|summary| list.status.is_none_or(|wanted| summary.status == wanted));
    Ok(InitiativeList { initiatives })
}

pub(super) fn update(call: &Call, update: UpdateInitiative) -> Result<UpdatedInitiative> {
    let target = Target::of(call, update.project.as_deref())?;
    let found = find(call, &target, &update.codename)?;
    let change = InitiativeChange {
        progress: all_screened(call, update.progress.as_slice())?.pop(),
        add_todos: all_screened(call, &update.add_todos)?,
        complete_todos: update.complete_todos,
        status: update.status,
    };
    let (record, unmatched) = match &target.site {
        Some(site) if is_in_file(&found) => {
            edit_page(call, site, &slug_of(&found), |page| change.apply(page, call.now()))?
        }
        _ => call.write(|changes| {
            let mut record = records::existing(changes, &found.id)?;
            let mut page = TextFile::from(record.text.as_str());
            let unmatched = change.apply(&mut page, call.now());
            gate::set_text(&mut record, &page.text())?;
            Ok((changes.put(record)?, unmatched))
        })?,
    };
    Ok(UpdatedInitiative { page: page(record), unmatched })
}

/// The one updated last first.
pub(super) fn summaries(call: &Call, filter: &Filter) -> Result<Vec<InitiativeSummary>> {
    let mut records = of_facet::<Initiative>(call, filter)?;
    records.sort_by_key(|record| Reverse(record.updated_at));
    Ok(records.iter().map(summary).collect())
}

/// The initiative with this codename, or else the only one whose slug holds it or is held by it.
fn find(call: &Call, target: &Target, codename: &str) -> Result<Record> {
    let wanted = slug(codename)?;
    let all = of_facet::<Initiative>(call, &target.own_filter(call)?)?;
    let slugs: Vec<String> = all.iter().map(|record| initiative_slug(&slug_of(record))).collect();
    let is_near = |slug: &String| slug.contains(&wanted) || wanted.contains(slug.as_str());
    let near: Vec<usize> = (0..all.len()).filter(|index| is_near(&slugs[*index])).collect();
    let only_near = if let [only] = near[..] { Some(only) } else { None };
    if let Some(index) = slugs.iter().position(|slug| *slug == wanted).or(only_near) {
        return Ok(all[index].clone());
    }
    let problem = if near.is_empty() { "no initiative" } else { "more than one initiative" };
    let next = if slugs.is_empty() {
        "begin one with start_initiative".into()
    } else {
        format!("there are: {}", slugs.join(", "))
    };
    Err(Error::not_found(format!(
        "{problem} of {} is called {}",
        target.name(),
        text::preview(codename, 80)
    ))
    .hint(next))
}

/// Edits a page, and then its pointer in `AGENTS.md`. A resend mends a crash between the two.
fn edit_page<T>(
    call: &Call,
    site: &Site,
    slug: &str,
    change: impl Fn(&mut TextFile) -> T,
) -> Result<(Record, T)> {
    let path = initiative_file(slug);
    site.folder.resolve(AGENTS)?;
    let (result, page) = site.folder.edit(&path, |page| Ok((change(page), page.clone())))?;
    site.folder.edit(AGENTS, |agents| {
        // Read under the folder's lock, so that of two updates the later one is what the pointer says.
        let page = site.folder.read(&path)?.unwrap_or_default();
        let now = summary(&initiative_record(site, slug, &page, call.now())?);
        let pointer = format!(
            "- **{}** ({}, updated {}) — [{path}]({path})",
            markdown::inline(&now.title),
            now.status.name(),
            now.updated
        );
        let link = format!("]({path})");
        let known = markdown::section_prose(&agents.lines(), POINTERS)
            .into_iter()
            .find(|(_, line)| line.contains(&link));
        match (known.map(|(index, _)| index), now.status == InitiativeStatus::Done) {
            (Some(index), true) => agents.remove(index..index + 1),
            (Some(index), false) => agents.replace(index, pointer),
            (None, false) => markdown::add_items(agents, POINTERS, vec![pointer]),
            (None, true) => {}
        }
        Ok(())
    })?;
    Ok((initiative_record(site, slug, &page, call.now())?, result))
}

fn summary(record: &Record) -> InitiativeSummary {
    let state = InitiativeState::of(&TextFile::from(record.text.as_str()));
    let slug = slug_of(record);
    InitiativeSummary {
        project: record.project_name().unwrap_or("global").into(),
        title: state.title.unwrap_or_else(|| slug.clone()),
        status: state.status,
        updated: state.updated.unwrap_or(record.updated_at).date().to_string(),
        done: state.done,
        total: state.total,
        path: is_in_file(record).then(|| initiative_file(&slug)),
        slug,
    }
}

fn page(record: Record) -> InitiativePage {
    InitiativePage { summary: summary(&record), id: record.id, text: record.text }
}

fn slug_of(record: &Record) -> String {
    record.facet::<Initiative>().map(|initiative| initiative.slug).unwrap_or_default()
}

fn slug(codename: &str) -> Result<String> {
    Some(initiative_slug(codename)).filter(|slug| !slug.is_empty()).ok_or_else(|| {
        Error::invalid("`codename` has no letters or digits").hint("use a name such as FastExport")
    })
}

fn all_screened(call: &Call, texts: &[String]) -> Result<Vec<String>> {
    texts
        .iter()
        .filter(|text| !text.trim().is_empty())
        .map(|text| screened_for_agents(call, text))
        .collect()
}
