//! `waymarkd`: the one process that opens a store.
//!
//! A request comes in through `server`, becomes a `Call`, and is answered by a module of `features`,
//! which ranks with `recall`, writes through `gate` and reads from `store`. Dependencies run that way only.

mod allocator;
mod call;
mod citations;
mod clock;
mod config;
mod daemon;
mod view;
mod sessions;
mod screening;
mod records;
mod project_files;
mod operations;
mod find;
mod context;
mod exclusion;
mod features;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod gate;
mod git;
mod inspector;
mod project;
mod recall;
mod semantic;
mod server;
mod simd;
mod store;
mod terms;
mod top;

pub use semantic::fill_with_synthetic_vectors;
pub use server::{Options, main};
