//! Measures how well and how fast Waymark recalls, through the real programs, beside floors and
//! peers. `docs/performance.md` gives the method.

mod agent;
mod commits;
mod cost;
mod data;
mod decisions;
mod delivery;
mod floors;
mod injection;
mod mcp;
mod peers;
mod quality;
mod replay;
mod report;
mod targets;
mod upkeep;
mod waymark;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use self::{data::Set, peers::Peer, waymark::Waymark};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench benchmark --")]
struct Options {
    /// A folder of data sets, each a folder as docs/performance.md describes; upkeep needs none
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A folder with the three programs [default: those of this build]
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
    /// The parts to run
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "quality,injection,cost,upkeep,replay,delivery"
    )]
    parts: Vec<Part>,
    /// The store sizes at which cost is measured; later ones are judged by their growth from the first
    #[arg(long, value_delimiter = ',', default_value = "100000", value_name = "COUNT")]
    records: Vec<usize>,
    /// The size of the log that the upkeep part compacts
    #[arg(long, default_value = "100", value_name = "MB")]
    log_size: usize,
    /// The set whose texts and queries the cost part uses
    #[arg(long, default_value = "bugzilla", value_name = "NAME")]
    cost_set: String,
    /// A folder with the model's files [default: download them]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Leave out everything that needs the model
    #[arg(long, conflicts_with = "model")]
    no_model: bool,
    /// Leave out the peers, which need npm
    #[arg(long)]
    no_peers: bool,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Recall on each data set
    Quality,
    /// What the prompt hook injects, and when it stays silent
    Injection,
    /// Whether earlier decisions arrive unasked. The run fails if a target is missed
    Delivery,
    /// How much is injected in a team's real sessions
    Replay,
    /// Time and memory
    Cost,
    /// Searches and hooks during a compaction
    Upkeep,
}

/// What every part works with.
struct Bench {
    /// On the disk of the build, since a temporary folder may be in memory, where a sync is free.
    work: tempfile::TempDir,
    programs: PathBuf,
    model: Option<PathBuf>,
    peers: Vec<Peer>,
}

impl Bench {
    fn folder(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(&self.work)?)
    }

    /// Waymark without the model and with it, by name.
    fn systems(&self) -> impl Iterator<Item = (&'static str, Option<&Path>)> {
        let with_model = self.model.as_deref().map(|model| ("with the model", Some(model)));
        [("keywords", None)].into_iter().chain(with_model)
    }

    /// A file that outlasts the run, for a person to read.
    fn report_file(&self, name: &str) -> Result<File> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("injected");
        fs::create_dir_all(&folder)?;
        Ok(File::create(folder.join(name))?)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let programs = match &options.programs {
        Some(folder) => std::path::absolute(folder)?,
        None => Path::new(env!("CARGO_BIN_EXE_waymark")).with_file_name(""),
    };
    let work = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let mut bench = Bench { work, programs, model: None, peers: Vec::new() };
    report::machine();
    if options.parts.contains(&Part::Upkeep) {
        upkeep::run(&bench, options.log_size)?;
    }
    if options.parts.iter().any(|part| *part != Part::Upkeep) {
        run_on_data(&mut bench, &options)?;
    }
    Ok(())
}

fn run_on_data(bench: &mut Bench, options: &Options) -> Result<()> {
    let data = options.data.as_ref().context("name the folder of data sets with --data")?;
    let wants = |part| options.parts.contains(&part);
    let searches = [Part::Quality, Part::Injection, Part::Cost].into_iter().any(wants);
    let sets = if searches { Set::read_all(data)? } else { Vec::new() };
    if searches && !options.no_peers {
        bench.peers = peers::install(bench.work.path())?;
    }
    let model_home = Waymark::new(bench, &[])?;
    if !options.no_model {
        bench.model = Some(model_home.fetch_model(options.model.as_deref())?);
    }

    if wants(Part::Quality) {
        quality::run(bench, &sets)?;
    }
    if wants(Part::Injection) {
        injection::run(bench, &sets)?;
    }
    if wants(Part::Cost) {
        let set = sets.iter().find(|set| set.name == options.cost_set);
        let set = set.with_context(|| {
            format!("no set is called {}; name one with --cost-set", options.cost_set)
        })?;
        let mut costs = targets::Costs::default();
        for records in &options.records {
            cost::run(bench, set, *records, &mut costs)?;
        }
    }
    if wants(Part::Replay) {
        for folder in data::folders_with(data, "events.jsonl")? {
            replay::run(bench, &folder)?;
        }
    }
    if wants(Part::Delivery) {
        for folder in data::folders_with(data, "tasks.jsonl")? {
            ensure!(delivery::run(bench, &folder)?, "a target of delivery was missed");
        }
    }
    Ok(())
}
