//! `waymarkd`: the one process that opens a store.
//!
//! A request comes in through `server`, becomes a `Call`, and is answered by a module of `features`.
//! `docs/architecture.md` gives the layers in between; each uses only those below it.

mod asking;
mod background;
mod call;
mod citations;
mod clock;
mod config;
mod context;
mod daemon;
mod denied;
mod doc_cache;
mod exclusion;
mod features;
mod find;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod gate;
mod history;
mod inspector;
mod operations;
mod project_files;
mod records;
mod routes;
mod screening;
mod server;
mod sessions;
mod view;

pub use server::{Options, main};
