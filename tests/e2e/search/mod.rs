//! What a search finds, and in which order.

mod model;
mod queries;
mod ranking;
