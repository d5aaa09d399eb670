//! Searches and prompt hooks while a large log is compacted and agents are at work.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use waymark_capture::spool;
use waymark_protocol::{Timestamp, ids};

use crate::{
    Bench,
    agent::Event,
    data::Document,
    mcp::Server,
    report::{self, Times, figure, time},
    waymark::{self, Waymark},
};

const AGENTS: usize = 4;
/// Each agent reports so many tool calls between two prompts.
const TOOL_CALLS: usize = 3;
const PAUSE: Duration = Duration::from_millis(50);
const SPOOL_PATIENCE: Duration = Duration::from_secs(120);
const SLOWEST_MILLISECONDS: f64 = 250.0;
const TURN_WORDS: usize = 150;
const VOCABULARY: u32 = 30_000;
const RULE: &str = "Invoices are rounded half to even, never half up.";
const PROMPT: &str = "how are invoices rounded";

#[derive(Default)]
struct Agent {
    prompts: Vec<f64>,
    rules_given: usize,
    tool_calls: usize,
}

pub fn run(bench: &Bench, megabytes: usize) -> Result<()> {
    let waymark = Waymark::new(bench, &documents(megabytes))?;
    waymark.start()?;
    let (mut shim, is_done) = (waymark.shim()?, AtomicBool::new(false));
    let size = fs::metadata(waymark.paths.log())?.len() as f64 / 1e6;
    let (compaction, searches, agents) = thread::scope(|scope| {
        let searches = scope.spawn(|| search_until(&mut shim, &is_done));
        let agents = [(); AGENTS].map(|()| scope.spawn(|| work_until(&waymark, &is_done)));
        let compaction = time(|| waymark::succeed(waymark.cli().args(["compact", "--apply"])));
        is_done.store(true, Ordering::Relaxed);
        (compaction, searches.join(), agents.map(|agent| agent.join()))
    });
    let (compaction, searches) = (compaction?, searches.ok().context("the searches panicked")??);
    let agents = agents.into_iter().map(|agent| agent.ok().context("an agent panicked")?);
    let agents: Vec<Agent> = agents.collect::<Result<_>>()?;
    let prompts = Times::new(agents.iter().flat_map(|agent| &agent.prompts).copied().collect())?;
    let given: usize = agents.iter().map(|agent| agent.rules_given).sum();
    let sent = prompts.count() + agents.iter().map(|agent| agent.tool_calls).sum::<usize>();
    let saved = saved_events(&waymark)?;

    let columns = ["", "median (p95)", "slowest", "prompts given their rule", "events saved"];
    let title =
        format!("During a compaction of {size:.0} MB, which took {} s", figure(compaction / 1e3));
    report::heading(&title, &[&columns[..], &["target", "met"]].concat());
    let slowest = searches.slowest().max(prompts.slowest());
    report::row(&[
        format!("searches and prompt hooks, with {AGENTS} agents firing hooks"),
        format!("{searches}; {prompts}"),
        format!("{} ms; {} ms", figure(searches.slowest()), figure(prompts.slowest())),
        format!("{given} of {}", prompts.count()),
        format!("{saved} of {sent}"),
        format!("{SLOWEST_MILLISECONDS} ms, and all"),
        report::verdict(
            slowest < SLOWEST_MILLISECONDS && given == prompts.count() && saved == sent,
        )
        .into(),
    ]);
    Ok(())
}

/// One rule, and captured turns of made-up words, of which the first ones are the commonest.
fn documents(megabytes: usize) -> Vec<Document> {
    let document = |id: String, text: String, session: Option<String>| Document {
        id,
        scope: String::new(),
        text,
        created_at: Timestamp::now(),
        is_conclusion: session.is_none(),
        session,
    };
    let mut documents = vec![document("rule".into(), RULE.into(), None)];
    let mut bytes = 0;
    while bytes < megabytes * 1_000_000 {
        let number = documents.len();
        let words = (0..TURN_WORDS).map(|place| {
            let [a, b, ..] = ids::digest([format!("{number} {place}")]);
            let share = f64::from(u16::from_le_bytes([a, b])) / f64::from(u16::MAX);
            word(f64::from(VOCABULARY).powf(share) as u32)
        });
        let text = words.collect::<Vec<_>>().join(" ");
        let turn = document(format!("turn{number}"), text, Some(format!("s{}", number / 20)));
        bytes += waymark::line_of(&turn).len() + 1;
        documents.push(turn);
    }
    documents
}

fn word(rank: u32) -> String {
    let letters = rank.to_string().into_bytes();
    letters.into_iter().flat_map(|digit| [char::from(digit - b'0' + b'k'), 'a']).collect()
}

fn search_until(shim: &mut Server, is_done: &AtomicBool) -> Result<Times> {
    let (mut times, mut rank) = (Vec::new(), 0);
    while !is_done.load(Ordering::Relaxed) {
        rank = rank % 1000 + 1;
        let (query, mut reply) = (format!("{} {}", word(rank), word(rank * 7)), String::new());
        times.push(time(|| waymark::search(shim, &query).map(|text| reply = text))?);
        ensure!(reply.contains("\"turn"), "nothing was found for: {query}");
        thread::sleep(PAUSE);
    }
    Times::new(times)
}

/// Each prompt is the first of a session, since a session is given a rule only once.
fn work_until(waymark: &Waymark, is_done: &AtomicBool) -> Result<Agent> {
    let mut agent = Agent::default();
    while !is_done.load(Ordering::Relaxed) {
        let mut context = String::new();
        agent.prompts.push(time(|| waymark.prompt_hook(PROMPT).map(|text| context = text))?);
        agent.rules_given += usize::from(context.contains(RULE));
        for _ in 0..TOOL_CALLS {
            thread::sleep(PAUSE);
            Event::shell("cargo test").send_in_new_session(waymark.hook())?;
            agent.tool_calls += 1;
        }
        thread::sleep(PAUSE);
    }
    Ok(agent)
}

/// How many prompts and tool calls the log has, once none waits any more.
fn saved_events(waymark: &Waymark) -> Result<usize> {
    let began = Instant::now();
    while !spool::waiting(&waymark.paths).is_empty() {
        ensure!(began.elapsed() < SPOOL_PATIENCE, "events stay in the spool");
        thread::sleep(PAUSE);
    }
    let texts = [PROMPT, "Tool Bash cargo test"].map(|text| format!("\"text\":{}", json!(text)));
    let log = fs::read_to_string(waymark.paths.log())?;
    Ok(log.lines().filter(|line| texts.iter().any(|text| line.contains(text))).count())
}
