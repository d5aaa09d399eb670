//! The log and its index: durability, upkeep, exports and imports.

#[cfg(target_os = "linux")]
mod crashes;
#[cfg(target_os = "linux")]
mod fsync;
mod log_file;
mod sequences;
mod transfer;
mod upkeep;
