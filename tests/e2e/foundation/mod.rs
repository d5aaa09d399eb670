//! The store, the daemon, the shim and the command line.

mod command_line;
mod concurrency;
#[cfg(unix)]
mod faults;
mod life_cycle;
mod limits;
mod log_file;
mod mcp;
mod scope;
mod search;
mod secrets;
#[cfg(target_os = "linux")]
mod syncs;
#[cfg(target_os = "linux")]
mod upkeep_load;
