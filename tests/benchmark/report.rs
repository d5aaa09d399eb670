//! Taking measurements and printing them as Markdown.

use std::{fmt, fs, process::Command, time::Instant};

use anyhow::{Result, ensure};

use crate::waymark::succeed;

/// Milliseconds, in ascending order; never empty.
pub struct Times(Vec<f64>);

impl Times {
    pub fn new(mut milliseconds: Vec<f64>) -> Result<Self> {
        ensure!(!milliseconds.is_empty(), "nothing was measured");
        milliseconds.sort_by(f64::total_cmp);
        Ok(Self(milliseconds))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn slowest(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }
}

impl fmt::Display for Times {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let p95 = self.0[self.0.len() * 95 / 100];
        write!(formatter, "{} ({}) ms", figure(self.median()), figure(p95))
    }
}

/// The milliseconds that `work` takes. Its result is dropped after the clock has stopped.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _result = work()?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

pub fn time_each<I, T>(
    items: impl IntoIterator<Item = I>,
    mut work: impl FnMut(I) -> Result<T>,
) -> Result<Times> {
    Times::new(items.into_iter().map(|item| time(|| work(item))).collect::<Result<_>>()?)
}

/// A number with two digits or more that mean something.
pub fn figure(number: f64) -> String {
    let decimals = usize::from(number < 10.0) + usize::from(number < 1.0);
    format!("{number:.decimals$}")
}

pub fn resident_megabytes(pid: u32) -> Result<f64> {
    let output = succeed(Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]))?;
    Ok(String::from_utf8(output)?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// The part of that which is shared with no other process, where Linux tells.
pub fn private_megabytes(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(kilobytes.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// The milliseconds for which a process's threads have run, where Linux tells.
pub fn cpu_time(pid: u32) -> Option<f64> {
    let of_thread = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split(' ')
            .next()?
            .parse::<f64>()
            .ok()
    };
    let threads = fs::read_dir(format!("/proc/{pid}/task")).ok()?;
    threads.flatten().map(of_thread).sum::<Option<f64>>().map(|nanoseconds| nanoseconds / 1e6)
}

pub fn machine() {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let cpu = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (system, architecture) = (std::env::consts::OS, std::env::consts::ARCH);
    println!("{}, {cores} cores, {system}.", cpu.map_or(architecture, |(_, name)| name));
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "**no**" }
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n");
    row(columns);
    row(&vec!["---"; columns.len()]);
}

pub fn row<S: AsRef<str>>(cells: &[S]) {
    println!("| {} |", cells.iter().map(S::as_ref).collect::<Vec<_>>().join(" | "));
}
