//! Time and memory at one size of store. No query is timed twice on one daemon, so the times
//! include reading posting lists for the first time.

use std::{fs, path::Path, process::Stdio, thread, time::Duration};

use anyhow::{Result, ensure};
use serde_json::json;
use waymark_protocol::Timestamp;

use crate::{
    Bench,
    agent::Event,
    commits::{self, Commit},
    data::{Document, Set},
    floors::{self, Fts5},
    mcp::Server,
    report::{self, Times, figure, resident_megabytes, time, time_each},
    targets::{Costs, Limit},
    waymark::{self, Waymark},
};

const SAMPLES: usize = 200;
/// For what takes a tenth of a second or more.
const SLOW_SAMPLES: usize = 15;
const IMPORTED: usize = 20_000;
const COMMITS: usize = 20_000;
const FILES: usize = 500;
const IDLE: Duration = Duration::from_secs(5);

struct Workload<'a> {
    documents: Vec<Document>,
    /// Documents that the store does not hold.
    unsaved: Vec<Document>,
    commits: Vec<Commit>,
    /// Queries of one line, and of several, as a pasted report is.
    titles: Vec<&'a str>,
    reports: Vec<&'a str>,
    /// Other queries, of both kinds.
    prompts: Vec<&'a str>,
}

pub fn run(bench: &Bench, set: &Set, records: usize, costs: &mut Costs) -> Result<()> {
    let queries: Vec<&str> = set.queries.iter().map(|query| query.text.as_str()).collect();
    let (searches, prompts) = queries.split_at(queries.len() / 2);
    let (reports, titles) = searches.iter().partition(|query| query.contains('\n'));
    let work = Workload {
        documents: set.padded(0..records),
        unsaved: set.padded(records..records + SAMPLES + IMPORTED),
        commits: history(set.padded(2 * records..2 * records + COMMITS)),
        titles,
        reports,
        prompts: prompts.iter().copied().take(SAMPLES).collect(),
    };
    costs.begin(records);
    let waymark = Waymark::new(bench, &work.documents)?;
    commits::add(&waymark, &work.commits)?;
    starting(&waymark, &work, costs)?;
    let keyword_times = with_keywords(bench, &waymark, &work, costs)?;
    hooks(&waymark, &work, costs)?;
    during_import(bench, &waymark, &work, costs)?;
    drop(waymark);
    after_import(bench, &work, costs)?;
    if let Some(model) = &bench.model {
        with_model(bench, &work, model, keyword_times, costs)?;
    }
    if costs.is_at_first_size() {
        peers(bench, &work)?;
    }
    Ok(())
}

/// A commit for each text, an hour apart.
fn history(messages: Vec<Document>) -> Vec<Commit> {
    let first = Timestamp::now().millis() / 1000 - 3600 * messages.len() as i64;
    let commit = |(number, message): (usize, Document)| {
        Commit::touching(first + 3600 * number as i64, &message.text, &[file(number)])
    };
    messages.into_iter().enumerate().map(commit).collect()
}

fn file(number: usize) -> String {
    format!("src/{}/part{}.py", number % 20, number % FILES)
}

/// The time to start a process, and its cell. Take it just before what it is the floor of, since the
/// speed of a shared machine drifts.
fn process_floor() -> Result<(f64, String)> {
    let process = floors::start_a_process()?.median();
    Ok((process, format!("`/bin/true` {} ms", figure(process))))
}

fn search(shim: &mut Server, query: &str) -> Result<()> {
    let reply = waymark::search(shim, query)?;
    // A word may be in no record; a whole report that finds nothing means that the store is empty.
    // Where the vectors are synthetic, all that it finds may be commits.
    let has_result = reply.contains("\"id\":");
    ensure!(!query.contains('\n') || has_result, "nothing was found for: {query}");
    Ok(())
}

/// From no process at all to the answer of a search.
fn cold_starts(
    waymark: &Waymark,
    work: &Workload<'_>,
    count: usize,
    prepare: impl Fn() -> Result<()>,
) -> Result<Times> {
    let cold_start = |query: &&str| {
        waymark.stop()?;
        prepare()?;
        time(|| search(&mut waymark.shim()?, query))
    };
    Times::new(work.titles.iter().take(count).map(cold_start).collect::<Result<_>>()?)
}

fn starting(waymark: &Waymark, work: &Workload<'_>, costs: &mut Costs) -> Result<()> {
    let remove_index = || {
        for file in fs::read_dir(waymark.paths.dir())?.flatten() {
            if file.file_name().to_string_lossy().starts_with("memory.index.") {
                fs::remove_file(file.path())?;
            }
        }
        Ok(())
    };
    let rebuilds = cold_starts(waymark, work, 3, remove_index)?;
    costs.time("index rebuild", &rebuilds, "", Limit::fixed(5000.0));
    costs.memory("memory: daemon, just after a rebuild", waymark.daemon_pid()?, 80.0)?;
    let starts = cold_starts(waymark, work, SLOW_SAMPLES, || Ok(()))?;
    costs.time("daemon start to first answer", &starts, "", Limit::fixed(300.0));
    waymark.stop()
}

/// Gives the times of searching by titles and by reports.
fn with_keywords(
    bench: &Bench,
    waymark: &Waymark,
    work: &Workload<'_>,
    costs: &mut Costs,
) -> Result<[Times; 2]> {
    let reading = Times::new(vec![time(|| waymark.settle())?])?;
    costs.time(&format!("reading {COMMITS} commits, in the background"), &reading, "", None);
    let (process, floor) = process_floor()?;
    let starts = time_each(0..SAMPLES, |_| waymark.shim())?;
    costs.time(
        "shim start to `tools/list`",
        &starts,
        &floor,
        Limit::by("5 × floor", 5.0 * process),
    );

    let (mut shim, index) = (waymark.shim()?, Fts5::new(&work.documents)?);
    let mut searches = |kind: &str, queries: &[&str]| {
        let times = time_each(queries, |query| search(&mut shim, query))?;
        let plain =
            time_each(queries.iter().take(3 * SLOW_SAMPLES), |query| index.search(query))?.median();
        let (name, floor) =
            (format!("keyword search, {kind}"), format!("FTS5 {} ms", figure(plain)));
        costs.time(&name, &times, &floor, Limit::by("floor / 20", plain / 20.0));
        anyhow::Ok(times)
    };
    let times = [searches("a title", &work.titles)?, searches("a pasted report", &work.reports)?];

    let notes = &work.unsaved[..SAMPLES];
    let neighbours = time_each(notes, |note| search(&mut shim, &note.text))?.median();
    let sync = floors::append_and_sync(bench.work.path(), notes)?.median();
    let saves = time_each(notes, |note| shim.call("remember", json!({"text": note.text})))?;
    let floor = format!("sync {} ms, search {} ms", figure(sync), figure(neighbours));
    let limit = Limit::by("both + `/bin/true`", sync + neighbours + process);
    costs.time("durable `remember`", &saves, &floor, limit);

    costs.memory("memory: shim", shim.pid(), 5.0)?;
    if let Some(private) = report::private_megabytes(shim.pid()) {
        costs.megabytes("memory: shim, not shared with other shims", private, None);
    }
    Ok(times)
}

fn hooks(waymark: &Waymark, work: &Workload<'_>, costs: &mut Costs) -> Result<()> {
    let (process, floor) = process_floor()?;
    let prompts = time_each(&work.prompts, |prompt| waymark.prompt_hook(prompt))?;
    costs.time("prompt hook, keywords", &prompts, &floor, Limit::by("8 × floor", 8.0 * process));
    let routine = time_each(0..SAMPLES, |_| waymark.prompt_hook("run the tests"))?;
    costs.time("prompt hook, a routine prompt", &routine, "", None);
    let (process, floor) = process_floor()?;
    let silent = |number: usize| {
        let command = format!("cargo test case_{number}");
        let read = Event::read(waymark.project().join(file(number)));
        let event = if number.is_multiple_of(2) { read } else { Event::shell(&command) };
        ensure!(
            event.send(waymark.hook(), "at work")?.is_empty(),
            "a tool hook had something to say"
        );
        Ok(())
    };
    let limit = Limit::by("5 × floor", 5.0 * process);
    costs.time("tool hook with nothing to say", &time_each(0..SAMPLES, silent)?, &floor, limit);
    let start = |_| {
        let opening = Event::START.send_in_new_session(waymark.hook())?;
        ensure!(!opening.is_empty(), "a session started with nothing");
        Ok(())
    };
    costs.time("session start hook", &time_each(0..SLOW_SAMPLES, start)?, "", None);
    costs.memory("memory: daemon", waymark.daemon_pid()?, 100.0)
}

fn with_model(
    bench: &Bench,
    work: &Workload<'_>,
    model: &Path,
    keyword_times: [Times; 2],
    costs: &mut Costs,
) -> Result<()> {
    let waymark = &Waymark::new(bench, &work.documents)?;
    commits::add(waymark, &work.commits)?;
    waymark_engine::semantic::fill_with_synthetic_vectors(&waymark.paths)?;
    waymark.embed_all(model)?;
    let starts = cold_starts(waymark, work, SLOW_SAMPLES, || Ok(()))?;
    costs.time("daemon start to first answer, with the model", &starts, "", Limit::fixed(300.0));
    waymark.settle()?;

    // In a store of one record, all that the model adds to a search is embedding the query.
    let [plain, tiny] = [(); 2].map(|()| Waymark::new(bench, &work.documents[..1]));
    let (plain, tiny) = (plain?, tiny?);
    tiny.embed_all(model)?;
    let (mut plain_shim, mut tiny_shim, mut shim) = (plain.shim()?, tiny.shim()?, waymark.shim()?);
    let kinds = [("a title", &work.titles), ("a pasted report", &work.reports)];
    for ((kind, queries), keywords) in kinds.into_iter().zip(keyword_times) {
        let embedding = time_each(queries, |query| waymark::search(&mut tiny_shim, query))?
            .median()
            - time_each(queries, |query| waymark::search(&mut plain_shim, query))?.median();
        let times = time_each(queries, |query| search(&mut shim, query))?;
        costs.time(
            &format!("search with the model, {kind}"),
            &times,
            &format!("embedding {} ms", figure(embedding)),
            Limit::by("1.5 × floor + keywords", 1.5 * embedding + keywords.median()),
        );
    }
    let hooks = time_each(&work.prompts, |prompt| waymark.prompt_hook(prompt))?;
    costs.time("prompt hook, with the model", &hooks, "", Limit::fixed(50.0));
    waymark.embed_all(model)?;
    let daemon = waymark.daemon_pid()?;
    costs.memory("memory: daemon with the model", daemon, 250.0)?;

    thread::sleep(Duration::from_secs(1));
    let before = report::cpu_time(daemon);
    thread::sleep(IDLE);
    if let Some((before, after)) = before.zip(report::cpu_time(daemon)) {
        let used = (after - before).max(0.0);
        let (name, shown) = (format!("CPU in {IDLE:?} of idling"), format!("{} ms", figure(used)));
        report::row(&[&name, &shown, "", "none", report::verdict(used <= 1.0)]);
    }
    Ok(())
}

fn during_import(
    bench: &Bench,
    waymark: &Waymark,
    work: &Workload<'_>,
    costs: &mut Costs,
) -> Result<()> {
    let file = bench.work.path().join("import.jsonl");
    waymark::write_records(&file, &work.unsaved[SAMPLES..])?;
    let mut shim = waymark.shim()?;
    waymark.start()?;
    let mut import = waymark.cli().arg("import").arg(&file).stdout(Stdio::null()).spawn()?;
    let while_importing =
        work.titles.iter().cycle().take_while(|_| matches!(import.try_wait(), Ok(None)));
    let times = time_each(while_importing, |query| search(&mut shim, query));
    ensure!(import.wait()?.success(), "the import failed");
    let name = format!("keyword search, a title, while {IMPORTED} records are imported");
    costs.time(&name, &times?, "", None);
    Ok(())
}

/// An index that grew write by write is in more pieces than one that was built at once.
fn after_import(bench: &Bench, work: &Workload<'_>, costs: &mut Costs) -> Result<()> {
    let (waymark, file) = (Waymark::new(bench, &[])?, bench.work.path().join("import.jsonl"));
    waymark::write_records(&file, &work.documents)?;
    waymark::succeed(waymark.cli().arg("import").arg(&file))?;
    let mut shim = waymark.shim()?;
    let times = time_each(&work.titles, |query| search(&mut shim, query))?;
    costs.time("keyword search, a title, in a store that grew by writes", &times, "", None);
    Ok(())
}

fn peers(bench: &Bench, work: &Workload<'_>) -> Result<()> {
    if !bench.peers.is_empty() {
        let columns = [
            "",
            "start to `tools/list`",
            "save (not synced)",
            "search",
            "prompt hook",
            "memory, each agent",
        ];
        report::heading(&format!("Peers at {} records", work.documents.len()), &columns);
    }
    for peer in &bench.peers {
        let seeded = peer.seed(bench, &work.documents)?;
        let starts = time_each(0..SLOW_SAMPLES, |_| seeded.start())?;
        let mut server = seeded.start()?;
        let searches = time_each(work.titles.iter().take(SLOW_SAMPLES), |query| {
            seeded.search(&mut server, query)
        })?;
        let saves =
            time_each(&work.unsaved[..SLOW_SAMPLES], |note| seeded.save(&mut server, note))?;
        let hooks = if peer.has_prompt_hook() {
            time_each(work.prompts.iter().take(SLOW_SAMPLES), |prompt| seeded.prompt_hook(prompt))?
                .to_string()
        } else {
            "has none".into()
        };
        let memory = format!("{} MB", figure(resident_megabytes(server.pid())?));
        report::row(&[
            peer.name.into(),
            starts.to_string(),
            saves.to_string(),
            searches.to_string(),
            hooks,
            memory,
        ]);
    }
    Ok(())
}
