//! The time, which tests can set.

use std::{env, fs, path::PathBuf};

use waymark_protocol::Timestamp;

/// Names a file that holds the time. While the file exists, the daemon believes it.
pub(crate) const CLOCK_VARIABLE: &str = "WAYMARK_TEST_CLOCK";

pub(crate) struct Clock {
    file: Option<PathBuf>,
}

impl Clock {
    pub(crate) fn from_env() -> Self {
        Self { file: env::var_os(CLOCK_VARIABLE).map(PathBuf::from) }
    }

    pub(crate) fn now(&self) -> Timestamp {
        let set = self.file.as_ref().and_then(|file| fs::read_to_string(file).ok()?.parse().ok());
        set.unwrap_or_else(Timestamp::now)
    }
}
