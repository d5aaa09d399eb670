//! Minutes of mixed use, after which the daemon must be no larger than it was early on.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::support::{Home, SHIM, files_in};

const SAMPLES: u32 = 60;
/// Notes that each agent keeps, so that the store grows only by their history and the prompts.
const NOTES: usize = 200;

#[derive(Debug, Clone, Copy, Default)]
struct Size {
    memory_kib: u64,
    handles: u64,
    wal_kib: u64,
}

fn measure(home: &Home, pid: u32) -> Size {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let wals =
        files_in(&home.store()).into_iter().filter(|file| file.to_string_lossy().ends_with("-wal"));
    Size {
        memory_kib: memory.trim_end_matches("kB").trim().parse().unwrap(),
        handles: fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count() as u64,
        wal_kib: wals
            .filter_map(|file| fs::metadata(file).ok())
            .map(|file| file.len() / 1024)
            .sum(),
    }
}

/// Saves, edits, searches and prompts until `end`, with a new shim and session now and then.
fn work(home: &Home, agent: usize, end: Instant) -> usize {
    let (mut shim, mut ids, mut round) = (home.shim(&["--tools", "core"]), Vec::new(), 0);
    while Instant::now() < end {
        let text = format!(
            "module m{} of agent a{agent} retries upload u{round} with backoff",
            round % NOTES
        );
        match ids.get(round % NOTES) {
            Some(id) => drop(shim.call("update_memory", json!({"id": id, "text": text}))),
            None => ids.push(shim.call("remember", json!({"text": text}))["id"].clone()),
        }
        assert!(shim.call("search_memory", json!({"query": text}))["results"][0].is_object());
        if round % 10 == 0 {
            let session = format!("a{agent}-{}", round / 100);
            let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": home.folder(), "prompt": text});
            home.pipe(SHIM, &["hook", "claude-code"], event.to_string()).ok();
        }
        if round % 300 == 299 {
            shim = home.shim(&["--tools", "core"]);
        }
        round += 1;
        thread::sleep(Duration::from_millis(100));
    }
    round
}

#[test]
#[ignore = "takes ten minutes; .ci/full runs it"]
fn memory_handles_and_the_write_ahead_log_stay_flat() {
    let seconds = std::env::var("SOAK_SECONDS").map_or(600, |seconds| seconds.parse().unwrap());
    let (home, length) = (Home::new(), Duration::from_secs(seconds));
    home.configure("activity_max_records = 200");
    let pid = home.json(&["daemon", "start"])["pid"].as_u64().unwrap() as u32;
    let end = Instant::now() + length;
    let (sizes, rounds) = thread::scope(|scope| {
        let home = &home;
        let agents: Vec<_> =
            (0..4).map(|agent| scope.spawn(move || work(home, agent, end))).collect();
        let sample = |number: u32| {
            thread::sleep(
                (end - length + length * number / SAMPLES)
                    .saturating_duration_since(Instant::now()),
            );
            let size = measure(home, pid);
            if number.is_multiple_of(5) {
                home.call("compact_memory", json!({"confirm": true}));
            }
            size
        };
        let sizes: Vec<Size> = (1..=SAMPLES).map(sample).collect();
        (sizes, agents.into_iter().map(|agent| agent.join().unwrap()).sum::<usize>())
    });

    let peak = |third: &[Size]| Size {
        memory_kib: third.iter().map(|size| size.memory_kib).max().unwrap(),
        handles: third.iter().map(|size| size.handles).max().unwrap(),
        wal_kib: third.iter().map(|size| size.wal_kib).max().unwrap(),
    };
    let peaks: Vec<Size> = sizes.chunks(SAMPLES as usize / 3).map(peak).collect();
    println!("{rounds} rounds in {seconds} s; the peaks of each third: {peaks:#?}");
    // The first third fills the store and the caches.
    let (middle, last) = (peaks[1], peaks[2]);
    assert!(last.memory_kib <= middle.memory_kib * 5 / 4);
    assert!(last.handles <= middle.handles + 8);
    assert!(last.wal_kib <= 16 << 10);
}
