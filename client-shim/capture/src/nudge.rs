//! When a project was last nudged to consolidate, and when it last did.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};
use waymark_protocol::{Result, StorePaths, Timestamp, ids, json};

use crate::{state_dir, write_whole};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Nudge {
    pub given: Option<Timestamp>,
    pub consolidated: Option<Timestamp>,
}

impl Nudge {
    pub fn read(store: &StorePaths, project: &str) -> Self {
        let bytes = fs::read(file(store, project)).unwrap_or_default();
        json::parse(&bytes).unwrap_or_default()
    }

    pub fn write(&self, store: &StorePaths, project: &str) -> Result<()> {
        write_whole(&file(store, project), json::to_string(self)?.as_bytes())
    }
}

fn file(store: &StorePaths, project: &str) -> PathBuf {
    state_dir(store).join(format!("{}.nudge", ids::derived_id([project])))
}
