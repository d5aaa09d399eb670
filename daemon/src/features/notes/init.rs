//! Opting a project in to keeping its own files.

use waymark_project_files::{AGENTS, ISSUE_LOG, TextFile, markdown};
use waymark_protocol::{
    Result,
    ops::notes::{InitProject, Initialised, Section},
    record::OptIn,
};

use crate::{
    call::Call,
    gate::NewRecord,
    project_files::{
        self, Folder, Site,
        merge_rule::{self, ATTRIBUTES},
    },
};

const CLAUDE: &str = "CLAUDE.md";
/// Claude Code reads this one too.
const INNER_CLAUDE: &str = ".claude/CLAUDE.md";
const INCLUDE: &str = "@AGENTS.md";

const WARNING: &str = "issues.jsonl will hold real bug details: errors, paths, causes and fixes. Whoever can read the \
    repository can read them, so in a public one review it before you commit, or add it to .gitignore.";

pub(super) fn init(call: &Call, init: InitProject) -> Result<Initialised> {
    let (checkout, project) = call.in_project()?;
    let folder = Folder::at(&checkout.root)?;
    let changed = if init.undo { Vec::new() } else { scaffold(&folder, &project.stamp.name)? };
    let opt_in = OptIn { folder: folder.root().to_path_buf() };
    call.write(|changes| {
        if init.undo {
            // Each machine that syncs may have saved one.
            while let Some(mut record) = project_files::opt_in(changes, project)? {
                record.deleted_at = Some(call.now());
                changes.put(record)?;
            }
            return Ok(());
        }
        let text = format!(
            "The project {} keeps its notes and issues in its own files.",
            project.stamp.name
        );
        let mut record = match project_files::opt_in(changes, project)? {
            Some(known)
                if known.facet::<OptIn>().is_some_and(|known| known.folder == opt_in.folder) =>
            {
                return Ok(());
            }
            Some(known) => known,
            None => changes.draft(NewRecord { text, ..NewRecord::default() })?,
        };
        record.set_facet(&opt_in)?;
        changes.put(record).map(drop)
    })?;
    let keeps_files = Site::own(call)?.is_some();
    let warning = if init.undo {
        "It stays opted in while it has an AGENTS.md and lies below projects_root."
    } else {
        WARNING
    };
    Ok(Initialised {
        project: project.stamp.name.clone(),
        folder: opt_in.folder,
        keeps_files,
        changed,
        warning: keeps_files.then(|| warning.into()),
    })
}

/// Adds what is missing, and gives the names of the files that changed.
fn scaffold(folder: &Folder, name: &str) -> Result<Vec<String>> {
    // Before anything is written, so that a refusal leaves nothing half done.
    for file in [AGENTS, CLAUDE, ATTRIBUTES, ISSUE_LOG] {
        folder.read(file)?;
    }
    let inner = folder.read(INNER_CLAUDE).ok().flatten();
    let is_included = folder.resolve(CLAUDE)? == folder.resolve(AGENTS)?
        || folder.resolve(INNER_CLAUDE).ok() == Some(folder.resolve(AGENTS)?)
        || inner.is_some_and(|file| includes(&file, &["@../AGENTS.md"]));
    let changes = [
        (AGENTS, folder.edit(AGENTS, |file| Ok(add_sections(file, name)))?),
        (CLAUDE, !is_included && folder.edit(CLAUDE, |file| Ok(add_include(file)))?),
        (ATTRIBUTES, merge_rule::add_to_project(folder)?),
    ];
    Ok(changes.into_iter().filter(|(_, changed)| *changed).map(|(file, _)| file.into()).collect())
}

/// A person's own file is left as it is: a section is added when its first bullet is.
fn add_sections(file: &mut TextFile, name: &str) -> bool {
    let is_empty = file.text().trim().is_empty();
    if is_empty {
        file.push(format!("# {name}"));
        for title in [
            "What this is",
            "Stack & layout",
            "Run / build / test",
            Section::Decision.heading(),
            Section::Learning.heading(),
        ] {
            file.push("");
            file.push(format!("## {title}"));
        }
    }
    is_empty
}

fn includes(file: &TextFile, spellings: &[&str]) -> bool {
    let names_it = |line: &str| line.split_whitespace().any(|word| spellings.contains(&word));
    markdown::prose(&file.lines()).into_iter().any(|(_, line)| names_it(line))
}

fn add_include(file: &mut TextFile) -> bool {
    let is_missing = !includes(file, &[INCLUDE, "@./AGENTS.md"]);
    if is_missing {
        if file.lines().last().is_some_and(|last| !last.trim().is_empty()) {
            file.push("");
        }
        file.push(INCLUDE);
    }
    is_missing
}
