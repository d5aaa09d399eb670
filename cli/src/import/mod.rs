//! `waymark import-native`: brings in what other programs remembered, a module for each.

mod claude_code;
mod claude_mem;
mod codex;
mod database;
mod engineering;
mod engram;
mod entry;
mod example;
mod fields;
mod files;
pub(crate) mod first_day;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod gemini_memory;
mod ghostpaw;
pub(crate) mod ingest;
mod legacy;
mod project_memory;
mod readers;
mod server_memory;
mod sink;
mod source;
mod transcripts;

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{
    Error, Result,
    ops::{
        memory::{DeleteMemory, ShowMemory},
        transfer::Imported,
    },
    paths,
    text::counted,
};

pub(crate) use self::source::PATHMARK;
use self::{
    example::Examples,
    readers::{Found, discover},
    sink::Sink,
    source::Source,
};
use crate::{
    context::Context,
    output,
    transfer::{self, Import, Options},
};

/// Bring in what other programs remembered
#[derive(Debug, clap::Args)]
pub(crate) struct Command {
    /// What to import; without it, list what is on this machine
    source: Option<Source>,
    /// Its file or folder [default: where it usually is]
    path: Option<PathBuf>,
    /// Another way to give PATH
    #[arg(
        long,
        visible_alias = "source-dir",
        value_name = "DIR",
        conflicts_with = "path",
        requires = "source"
    )]
    root: Option<PathBuf>,
    /// With claude-code: only the projects whose folder holds this text
    #[arg(long, value_name = "TEXT", requires = "source")]
    project: Option<String>,
    /// The namespace for what has none [default: the `namespace` setting]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// Also take what changed in the source since an earlier import
    #[arg(long)]
    merge: bool,
    /// Only say what would be imported
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    summary: Imported,
    source: Source,
    paths: Vec<PathBuf>,
    /// Records of an older store that the transcripts show to be running commentary.
    #[serde(skip_serializing_if = "is_zero")]
    commentary_deleted: usize,
    #[serde(skip)]
    examples: Examples,
}

#[derive(Serialize)]
struct Listing {
    found: Vec<Found>,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let Some(source) = self.source else {
            return context
                .print(&Listing { found: discover() }, |listing| describe_found(&listing.found));
        };
        if self.project.is_some() && source != Source::ClaudeCode {
            return Err(Error::invalid("--project goes only with claude-code")
                .hint("give the path of what should be imported instead"));
        }
        let places = match self.path.or(self.root) {
            Some(path) => vec![paths::real_path(&path)?],
            None => source.usual_places(),
        };
        let mut options = source.options(context, self.dry_run);
        options.merge |= self.merge;
        options.namespace = self.namespace.or(options.namespace);
        let report = import(context, source, &places, self.project.as_deref(), options)?;
        context.print_for_scripts(&report, describe)
    }
}

impl Source {
    fn options(self, context: &Context, dry_run: bool) -> Options {
        Options {
            dry_run,
            merge: matches!(self, Self::ClaudeCode | Self::GeminiCli),
            importer: Some(self.importer()),
            // A Pathmark store has namespaces of its own, and what has none there should have none here.
            namespace: if self == Self::Pathmark { None } else { context.settings().namespace },
            ..Options::default()
        }
    }
}

fn import(
    context: &Context,
    source: Source,
    places: &[PathBuf],
    project: Option<&str>,
    options: Options,
) -> Result<Report> {
    let paths: Vec<PathBuf> = places.iter().filter(|place| place.exists()).cloned().collect();
    let mut import = Import::begin(context, options)?;
    let mut sink = Sink::new(&mut import, context);
    source.read(&paths, project, &mut sink)?;
    if sink.added + sink.skipped == 0 {
        check_is_only_empty(source, places, &paths, sink.first_fault.take())?;
    }
    let mut commentary = Vec::new();
    for id in std::mem::take(&mut sink.commentary) {
        let record = context.call(&ShowMemory { id: id.into() })?.record;
        // One that was edited or restored since is wanted.
        if record.updated_at == record.created_at {
            commentary.push(record.id);
        }
    }
    let examples = std::mem::take(&mut sink.examples);
    let summary = import.finish()?;
    if summary.applied {
        for id in &commentary {
            context.call(&DeleteMemory { id: id.to_string() })?;
        }
    }
    Ok(Report { summary, source, paths, commentary_deleted: commentary.len(), examples })
}

/// A source with nothing in it is no failure. One that is missing, or is something else, is.
fn check_is_only_empty(
    source: Source,
    wanted: &[PathBuf],
    present: &[PathBuf],
    fault: Option<String>,
) -> Result<()> {
    let hint = format!("give its path: waymark import-native {source} PATH");
    let wanted: Vec<String> = wanted.iter().map(|place| place.display().to_string()).collect();
    match fault {
        Some(fault) => Err(Error::invalid(format!("nothing could be read as {source}; {fault}"))
            .hint("`waymark import-native --help` lists the sources")),
        None if !present.is_empty() => Ok(()),
        None if wanted.is_empty() => {
            Err(Error::not_found(format!("cannot tell where {source} keeps its files")).hint(hint))
        }
        None => {
            Err(Error::not_found(format!("found nothing of {source} at {}", wanted.join(" or ")))
                .hint(hint))
        }
    }
}

fn describe(report: &Report) -> String {
    let mut lines: Vec<String> =
        report.paths.iter().map(|path| format!("Read {}", path.display())).collect();
    lines.push(transfer::describe(&report.summary));
    if report.commentary_deleted > 0 {
        let verb = if report.summary.applied { "Deleted" } else { "Would delete" };
        lines.push(format!(
            "{verb} {} that held only running commentary.",
            counted(report.commentary_deleted, "older record")
        ));
    }
    output::plain(&lines.join("\n"))
}

fn describe_found(found: &[Found]) -> String {
    if found.is_empty() {
        return "Found nothing to import in the usual places. For a file elsewhere: waymark import-native SOURCE PATH".into();
    }
    let about = |found: &Found| {
        let place = found.problem.clone().unwrap_or_else(|| found.path.display().to_string());
        (found.source.to_string(), format!("{:>15}  {place}", found.amount()))
    };
    let table = output::table(&found.iter().map(about).collect::<Vec<_>>());
    format!(
        "{table}\n\nTo see what one would add: waymark import-native {} --dry-run",
        found[0].source
    )
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
