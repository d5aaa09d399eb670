//! Progress bars for long work, on standard error and only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TICK: Duration = Duration::from_millis(120);

/// For work of unknown length. It clears itself when dropped.
pub(crate) fn spinner(doing: &'static str) -> ProgressBar {
    started(doing, "{spinner} {msg} ({elapsed})")
}

/// For reading, counted in bytes.
pub(super) fn bar(doing: &'static str) -> ProgressBar {
    started(doing, "{spinner} {msg} {wide_bar} {bytes}/{total_bytes} ({elapsed})")
}

fn started(doing: &'static str, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}
