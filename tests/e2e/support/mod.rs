//! A temporary home, and the three programs run inside it.
#![cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, unused_imports, reason = "some helpers serve tests that need Linux")
)]

pub mod agents;
mod home;
#[cfg(unix)]
pub mod http;
pub mod records;
pub mod repository;
mod shim;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde_json::Value;

pub use self::{
    home::{Home, Ran},
    shim::Shim,
};

pub const WAYMARK: &str = env!("CARGO_BIN_EXE_waymark");
pub const DAEMON: &str = env!("CARGO_BIN_EXE_waymarkd");
pub const SHIM: &str = env!("CARGO_BIN_EXE_waymark-shim");

/// Long enough for a busy machine. It is there so that a test fails rather than hangs.
pub const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// Puts a program at another path. A copy is the last resort, since it cannot be run while a process
/// that another test is starting still has it open.
pub fn place_program(program: &str, path: &Path) {
    if std::fs::hard_link(program, path).is_err() {
        std::fs::copy(program, path).unwrap();
    }
}

/// One string field of each item in a list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// Every file in and below `dir`.
pub fn files_in(dir: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => files.extend(files_in(&entry.path())),
            Ok(kind) if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    files
}

/// The files in and below `dir` that hold `text`, in any case.
pub fn files_holding(dir: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |file: &PathBuf| {
        let bytes = std::fs::read(file).unwrap_or_default();
        bytes.windows(text.len()).any(|window| window.eq_ignore_ascii_case(text.as_bytes()))
    };
    files_in(dir).into_iter().filter(holds).collect()
}

/// Signals a process that this test started.
#[cfg(unix)]
pub fn signal(pid: u32, signal: rustix::process::Signal) {
    let pid = rustix::process::Pid::from_raw(pid.cast_signed()).unwrap();
    rustix::process::kill_process(pid, signal).unwrap();
}

/// Ends a process that this test started, without warning.
pub fn kill(pid: u32) {
    #[cfg(unix)]
    signal(pid, rustix::process::Signal::KILL);
    #[cfg(windows)]
    assert!(
        std::process::Command::new("taskkill")
            .args(["/f", "/pid", &pid.to_string()])
            .output()
            .unwrap()
            .status
            .success()
    );
}
