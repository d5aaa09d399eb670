//! The two context blocks that tools give, and the scans that keep them current.

use waymark_protocol::{
    Result,
    ops::engineering::{
        ActionConfig, ContextBlock, ContextQuery, Fact, GetEngineeringContext, GetMemoryContext,
        InProject, Interface, Pin, Profile, Row,
    },
    record::FacetData,
    settings::ContextMode,
    text,
};

use super::{profile, progress, resources, rows, turns, workspace::Workspace};
use crate::{call::Call, records::pins, view};

const MEMORY_TAG: &str = "codex_project_memory";
const ENGINEERING_TAG: &str = "codex_project_engineering_context";
const DEFAULT_CHARS: usize = 8000;
const LINE_CHARS: usize = 400;
/// What a tool result takes besides the block.
const ENVELOPE_CHARS: usize = 300;

struct Section {
    title: &'static str,
    /// Quoted already.
    lines: Vec<String>,
    /// How many there were before any were left out.
    total: usize,
}

/// Begins, in the background, the scans whose results a prompt may be given.
pub(crate) fn scan_when_due(call: &Call) -> Result<()> {
    let is_full = call.settings.context_hook_mode == ContextMode::Full;
    let has_roots = !resources::roots(call).is_empty();
    if call.project.is_none() || !(is_full || has_roots) {
        return Ok(());
    }
    let workspace = Workspace::for_hook(call)?;
    if has_roots
        && workspace.begin_scan(call, resources::SCAN, call.settings.resource_refresh_seconds)
    {
        in_background(call, &workspace, |call, workspace| {
            resources::scan(call, workspace, call.settings.resource_max_scan_files).map(drop)
        });
    }
    if is_full && workspace.begin_scan(call, profile::SCAN, profile::RESCAN_SECONDS) {
        in_background(call, &workspace, |call, workspace| {
            profile::refresh(call, workspace).map(drop)
        });
    }
    Ok(())
}

pub(super) fn memory_context(
    call: &Call,
    GetMemoryContext { query }: GetMemoryContext,
) -> Result<InProject<ContextBlock>> {
    let workspace = Workspace::of(call, query.cwd.as_deref())?;
    let profile = Profile::page(&profile::refresh(call, &workspace)?);
    let turn = |turn: &turns::TurnSummary| {
        format!(
            "{}: {} → {}",
            turn.answer.created_at.date(),
            text::preview(&turn.intent, 120),
            turn.summary()
        )
    };
    let profile_lines: Vec<String> = profile
        .lines()
        .skip(2)
        .filter(|line| !line.is_empty())
        .map(|line| text::quote(line, 1000))
        .collect();
    let sections = vec![
        Section { title: "Profile", total: profile_lines.len(), lines: profile_lines },
        Section::new(
            "Latest turns",
            6,
            turns::of_project(call, &workspace, 6)?.iter().map(turn).collect(),
        ),
        resource_section(call, &workspace)?,
    ];
    Ok(workspace.answer(for_tool(call, MEMORY_TAG, sections, &query)))
}

pub(super) fn engineering_context(
    call: &Call,
    GetEngineeringContext { query }: GetEngineeringContext,
) -> Result<InProject<ContextBlock>> {
    let workspace = Workspace::of(call, query.cwd.as_deref())?;
    if workspace.begin_scan(call, profile::SCAN, profile::RESCAN_SECONDS) {
        profile::refresh(call, &workspace)?;
    }
    Ok(workspace.answer(for_tool(
        call,
        ENGINEERING_TAG,
        engineering_sections(call, &workspace)?,
        &query,
    )))
}

fn engineering_sections(call: &Call, workspace: &Workspace) -> Result<Vec<Section>> {
    let turns = turns::of_project(call, workspace, 3)?;
    let latest: Vec<String> =
        turns.iter().take(1).map(|turn| text::quote(turn.summary(), 700)).collect();
    let mut progress = progress::newest(call, workspace, &turns, 3)?;
    progress.retain(|row| !row.quarantined);
    for Row { fields, .. } in &mut progress {
        for field in [
            &mut fields.summary,
            &mut fields.completed,
            &mut fields.blockers,
            &mut fields.next_steps,
            &mut fields.verification,
        ] {
            *field = text::preview(field, 240);
        }
    }
    let progress: Vec<String> = progress
        .iter()
        .map(|row| format!("- {} {}", row.created_at.date(), text::quote(&row.fields.text(), 1400)))
        .collect();
    let profile = workspace
        .records::<Profile>(call, 1)?
        .iter()
        .filter_map(|record| record.facet::<Profile>())
        .map(|profile| profile.headline())
        .collect();
    let mut pins = rows::rows::<Pin>(call, workspace)?;
    pins.retain(|row| !row.quarantined);
    Ok(vec![
        Section::new("Project", 1, profile),
        Section { title: "Latest turn", total: latest.len(), lines: latest },
        Section { title: "Progress", total: progress.len(), lines: progress },
        Section::new("Facts", 20, texts(call, workspace, Fact::text, |fact| fact.verified)?),
        Section::new(
            "Actions (stored, never run by Waymark)",
            12,
            texts(call, workspace, ActionConfig::text, |config| config.verified)?,
        ),
        Section::new("Interfaces", 20, texts(call, workspace, Interface::text, |_| 0)?),
        Section::new("Pins", 30, texts(call, workspace, Pin::text, |pin| pin.verified)?),
        Section::new("Warnings", 10, pins::clashes(pins.iter().map(|row| &row.fields))),
        resource_section(call, workspace)?,
    ])
}

/// Verified rows first, then the newest, each with any doubts about it.
fn texts<F: FacetData>(
    call: &Call,
    workspace: &Workspace,
    text: fn(&F) -> String,
    verified: fn(&F) -> u8,
) -> Result<Vec<String>> {
    let mut rows = rows::rows::<F>(call, workspace)?;
    rows.retain(|row| !row.quarantined);
    rows.sort_by_key(|row| verified(&row.fields) == 0);
    let line = |row: &Row<F>| {
        row.checks
            .phrases()
            .iter()
            .map(|doubt| format!("[{doubt}] "))
            .chain([text(&row.fields)])
            .collect()
    };
    Ok(rows.iter().map(line).collect())
}

fn resource_section(call: &Call, workspace: &Workspace) -> Result<Section> {
    let present =
        resources::known(call, workspace)?.into_iter().filter(|resource| resource.exists_now == 1);
    Ok(Section::new("Resources", 12, present.map(|resource| resource.text()).collect()))
}

fn for_tool(call: &Call, tag: &str, sections: Vec<Section>, query: &ContextQuery) -> ContextBlock {
    let max_chars = query.max_chars.unwrap_or(DEFAULT_CHARS);
    // Cut here, by lines, or the general limit on results would cut off the closing tag.
    let fits_result = |block: &str| {
        let size = || serde_json::to_string(block).map_or(usize::MAX, |json| json.chars().count());
        call.result_chars().is_none_or(|limit| size() < limit.saturating_sub(ENVELOPE_CHARS))
    };
    block(tag, sections, |block| block.chars().count() <= max_chars && fits_result(block))
}

/// Leaves out lines, from the end of whichever section is largest, until the block fits. It is always
/// closed; if not even the tags fit, it is empty.
fn block(tag: &str, mut sections: Vec<Section>, fits: impl Fn(&str) -> bool) -> ContextBlock {
    loop {
        let left_out: usize =
            sections.iter().map(|section| section.total - section.lines.len()).sum();
        let mut context = format!("<{tag}>\n{}\n", view::DATA_NOTICE);
        for section in sections.iter().filter(|section| !section.lines.is_empty()) {
            context.push_str(&format!("# {}\n{}\n", section.title, section.lines.join("\n")));
        }
        context.extend(
            (left_out > 0).then(|| format!("({} left out)\n", text::counted(left_out, "line"))),
        );
        context.push_str(&format!("</{tag}>"));
        if fits(&context) {
            return ContextBlock { context, truncated: left_out > 0 };
        }
        let largest = sections
            .iter_mut()
            .max_by_key(|section| section.lines.iter().map(String::len).sum::<usize>());
        if largest.and_then(|section| section.lines.pop()).is_none() {
            let bare = Some(format!("<{tag}></{tag}>")).filter(|bare| fits(bare));
            return ContextBlock { context: bare.unwrap_or_default(), truncated: true };
        }
    }
}

impl Section {
    fn new(title: &'static str, limit: usize, texts: Vec<String>) -> Self {
        let lines = texts
            .iter()
            .take(limit)
            .map(|text| format!("- {}", text::quote(text, LINE_CHARS)))
            .collect();
        Self { title, lines, total: texts.len() }
    }
}

fn in_background(call: &Call, workspace: &Workspace, scan: fn(&Call, &Workspace) -> Result<()>) {
    let (daemon, caller, workspace) = (call.daemon.clone(), call.caller.clone(), workspace.clone());
    let work = move || {
        if let Err(error) =
            Call::background(&daemon, caller).and_then(|call| scan(&call, &workspace))
        {
            tracing::warn!(code = ?error.code, "a scan failed");
        }
    };
    if std::thread::Builder::new().name("scan".into()).spawn(work).is_err() {
        tracing::warn!("a scan could not begin");
    }
}
