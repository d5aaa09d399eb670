//! Pathmark's own tools and settings.

mod activity;
mod answers;
mod hook_settings;
mod ingest;
