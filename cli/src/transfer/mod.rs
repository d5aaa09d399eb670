//! Moving memory between files and the store.

pub(crate) mod envelope;
mod export;
mod import;
mod items;
mod progress;

pub(crate) use self::{
    export::{backup, export},
    import::{Import, Options, UNREADABLE, describe, import_file},
    items::{Item, JsonItems},
    progress::spinner,
};
