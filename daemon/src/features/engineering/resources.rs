//! The index of shared documents: which files in the resource roots seem to be about a project.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use serde_json::Value;
use waymark_protocol::{
    Result, Timestamp, json,
    ops::engineering::{
        InProject, ListResources, RefreshResources, Resource, ResourceList, ResourceScan,
    },
    paths,
};

use super::{
    aliases::{self, Alias, spells, words},
    documents,
    rows::holds_every_word,
    turns::Reader,
    workspace::Workspace,
};
use crate::call::Call;

pub(super) const SCAN: &str = "resources";
const ROOTS_FILE: &str = "project_resource_roots.json";
/// The best so many documents of a project are kept.
const MAX_KEPT: usize = 500;
/// How many of the newest answers are read for paths.
const ANSWERS: usize = 100;
const MENTIONED: &str = "mentioned_in_turn";

pub(super) fn refresh(call: &Call, refresh: RefreshResources) -> Result<InProject<ResourceScan>> {
    let workspace = Workspace::of(call, refresh.cwd.as_deref())?;
    let configured_roots = roots(call);
    let wait = if refresh.force { 0 } else { call.settings.resource_refresh_seconds };
    let reason = if configured_roots.is_empty() {
        "no resource roots are set; add resource_roots to config.toml"
    } else if workspace.begin_scan(call, SCAN, wait) {
        let max_files = refresh.max_files.unwrap_or(call.settings.resource_max_scan_files);
        return Ok(workspace.answer(scan(call, &workspace, max_files)?));
    } else {
        "the last scan was recent; `force` scans anyway"
    };
    Ok(workspace.answer(ResourceScan {
        configured_roots,
        reason: Some(reason.into()),
        ..ResourceScan::default()
    }))
}

pub(super) fn list(
    call: &Call,
    ListResources { query }: ListResources,
) -> Result<InProject<ResourceList>> {
    let workspace = Workspace::of(call, query.cwd.as_deref())?;
    let mut resources = known(call, &workspace)?;
    resources.retain(|resource| {
        holds_every_word(&format!("{} {}", resource.text(), resource.matched_alias), &query.query)
    });
    resources.truncate(query.limit.unwrap_or(50));
    Ok(workspace.answer(ResourceList { resource_roots: roots(call), resources }))
}

/// Those that a scan found or a turn named: the best match first, and last those that are gone.
pub(super) fn known(call: &Call, workspace: &Workspace) -> Result<Vec<Resource>> {
    let mut resources = mentioned(call, workspace)?;
    let last_scan = workspace.last_scan(call, SCAN).unwrap_or_default();
    for mut stored in stored(call, workspace)? {
        // A file that is seen again unchanged is not written again.
        if stored.exists_now == 1 {
            stored.last_seen = stored.last_seen.max(last_scan);
        }
        if resources.iter().all(|known| known.resource_path != stored.resource_path) {
            resources.push(stored);
        }
    }
    resources.sort_by_key(|resource| {
        Reverse((resource.exists_now, resource.match_score, resource.mtime))
    });
    Ok(resources)
}

pub(super) fn scan(call: &Call, workspace: &Workspace, max_files: u32) -> Result<ResourceScan> {
    let configured_roots = roots(call);
    let aliases = aliases::of(&workspace.checkout);
    let mut files = configured_roots.iter().flat_map(|root| {
        let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).build();
        walk.flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(move |entry| (root, entry.into_path()))
    });
    let mut found = Vec::new();
    let mut scanned_files = 0;
    for (root, path) in files.by_ref().take(max_files as usize) {
        scanned_files += 1;
        let below = path.strip_prefix(root).unwrap_or(&path);
        let in_path = words(&below.to_string_lossy());
        let in_name = words(&below.file_name().unwrap_or_default().to_string_lossy());
        let score =
            |alias: &Alias| alias.weight + if spells(&in_name, &alias.name) { 25 } else { 0 };
        let best = aliases
            .iter()
            .filter(|alias| spells(&in_path, &alias.name))
            .max_by_key(|alias| score(alias));
        found.extend(best.and_then(|alias| describe(call, root, &path, &alias.name, score(alias))));
    }
    let truncated = files.next().is_some() || found.len() > MAX_KEPT;
    drop(files);
    found.sort_by_key(|resource| Reverse((resource.match_score, resource.mtime)));
    found.truncate(MAX_KEPT);
    let indexed = found.len();

    let named = mentioned(call, workspace)?;
    found
        .retain(|resource| named.iter().all(|named| named.resource_path != resource.resource_path));
    found.extend(named);
    for old in stored(call, workspace)? {
        match found.iter_mut().find(|new| new.resource_path == old.resource_path) {
            Some(new) => {
                if old.matched_alias == MENTIONED {
                    new.matched_alias.clone_from(&old.matched_alias);
                    new.match_score = old.match_score;
                    new.source.clone_from(&old.source);
                }
                new.first_seen = old.first_seen;
                if *new == (Resource { last_seen: new.last_seen, ..old.clone() }) {
                    new.last_seen = old.last_seen;
                }
            }
            // Gone only if it is: a scan that was cut short says nothing about the files it never reached.
            None => found.push(Resource {
                exists_now: Path::new(&old.resource_path).is_file().into(),
                ..old
            }),
        }
    }
    call.write(|changes| {
        for resource in &found {
            if let (record, true) = workspace.keyed(changes, resource, &resource.text())? {
                changes.put(record)?;
            }
        }
        Ok(())
    })?;
    let aliases = aliases.into_iter().map(|alias| alias.name).collect();
    Ok(ResourceScan {
        configured_roots,
        scanned: true,
        indexed,
        reason: None,
        scanned_files,
        aliases,
        truncated,
    })
}

/// From the setting, and from the list in the engineering root.
pub(super) fn roots(call: &Call) -> Vec<PathBuf> {
    let file = documents::root(call).and_then(|root| root.read(ROOTS_FILE).ok()?);
    let listed = match file.and_then(|file| json::parse(file.text().as_bytes()).ok()) {
        Some(Value::Object(members)) => {
            members.into_iter().map(|(_, member)| member).find(Value::is_array)
        }
        other => other,
    };
    let listed: Vec<PathBuf> =
        listed.and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default();
    let mut roots = Vec::new();
    for root in call.settings.resource_roots.iter().chain(&listed) {
        let real =
            paths::expand_home(root).and_then(|root| paths::real_path(&call.caller.resolve(root)));
        roots.extend(real.ok().filter(|root| !roots.contains(root)));
    }
    roots
}

fn stored(call: &Call, workspace: &Workspace) -> Result<Vec<Resource>> {
    Ok(workspace
        .records::<Resource>(call, usize::MAX)?
        .iter()
        .filter_map(|record| record.facet())
        .collect())
}

/// The files below a root whose paths the latest answers hold.
fn mentioned(call: &Call, workspace: &Workspace) -> Result<Vec<Resource>> {
    let roots = roots(call);
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    let answers = call.read(|snapshot| {
        snapshot.records(&Reader::new(snapshot, &workspace.filter).answers(ANSWERS)?)
    })?;
    let mut resources: Vec<Resource> = Vec::new();
    for (answer, root) in
        answers.iter().flat_map(|answer| roots.iter().map(move |root| (answer, root)))
    {
        for (start, prefix) in answer.text.match_indices(&*root.to_string_lossy()).take(50) {
            // A path may hold spaces, so try each place where it could end.
            let line = answer.text[start..].lines().next().unwrap_or_default();
            let ends = line
                .match_indices(|c: char| !c.is_alphanumeric())
                .map(|(end, _)| end)
                .chain([line.len()]);
            let is_below = |path: &PathBuf| {
                path.is_file() && paths::real_path(path).is_ok_and(|real| real.starts_with(root))
            };
            let path = ends
                .filter(|end| *end > prefix.len())
                .take(40)
                .map(|end| PathBuf::from(&line[..end]))
                .filter(is_below)
                .last();
            let resource = path.and_then(|path| describe(call, root, &path, MENTIONED, 200));
            let resource = resource.filter(|new| {
                resources.iter().all(|known| known.resource_path != new.resource_path)
            });
            resources.extend(resource.map(|resource| Resource {
                source: "turn".into(),
                first_seen: answer.created_at,
                ..resource
            }));
        }
    }
    Ok(resources)
}

fn describe(call: &Call, root: &Path, path: &Path, alias: &str, score: u32) -> Option<Resource> {
    let found = path.metadata().ok()?;
    let name = path.file_name()?.to_str()?;
    let extension = path.extension().map_or(String::new(), |extension| {
        format!(".{}", extension.to_string_lossy().to_lowercase())
    });
    let below = path.strip_prefix(root).ok()?.to_str()?.to_lowercase();
    let is_schematic = ["schematic", "原理图"].iter().any(|word| below.contains(word))
        || words(&below).iter().any(|word| word == "sch" || word == "eda");
    let (resource_type, bonus) = match extension.as_str() {
        _ if ["netlist", "网表"].iter().any(|word| name.to_lowercase().contains(word)) => {
            ("eda_netlist", 40)
        }
        ".net" | ".cir" | ".sp" | ".spice" | ".tel" => ("eda_netlist", 40),
        ".pdf" if is_schematic => ("schematic_pdf", 35),
        ".pdf" => ("pdf", 10),
        ".doc" | ".docx" | ".xls" | ".xlsx" | ".csv" | ".txt" | ".md" => ("document", 5),
        ".zip" | ".rar" | ".7z" => ("archive", 3),
        _ => ("file", 0),
    };
    Some(Resource {
        resource_path: path.to_str()?.into(),
        resource_root: root.to_str()?.into(),
        name: name.into(),
        extension,
        resource_type: resource_type.into(),
        size_bytes: found.len(),
        mtime: Timestamp::of_file(path)?,
        matched_alias: alias.into(),
        match_score: score + bonus,
        source: "scan".into(),
        first_seen: call.now(),
        last_seen: call.now(),
        exists_now: 1,
    })
}
