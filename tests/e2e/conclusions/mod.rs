//! How a conclusion is proposed and approved.

mod approval;
mod consolidation;
#[cfg(unix)]
mod providers;
