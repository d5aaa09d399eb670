//! The contracts of the five systems whose tools Waymark offers.

mod codex_memory_server;
mod engram;
mod ghostpaw;
mod pathmark;
pub mod project_memory;
