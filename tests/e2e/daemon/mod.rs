//! The daemon as a process: how it starts and ends, and what it survives.

mod concurrency;
#[cfg(unix)]
mod faults;
mod life_cycle;
mod limits;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(target_os = "linux")]
mod upkeep_load;
