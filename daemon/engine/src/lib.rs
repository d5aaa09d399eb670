//! The store and its ranking: the part of the daemon that is built for speed.
//!
//! It knows nothing of requests, callers or tools. Start with [`store::Store`] and [`recall::search`].

pub mod allocator;
pub mod git;
pub mod project;
pub mod recall;
pub mod semantic;
mod simd;
pub mod store;
pub mod terms;
mod top;
