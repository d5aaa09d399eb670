//! The daemon's own log. It names operations and files, and never holds the text of a memory.

use std::{io::IsTerminal, sync::Mutex};

use file_rotate::{ContentLimit, FileRotate, compression::Compression, suffix::AppendCount};
use tracing_subscriber::{
    filter::Targets, fmt::writer::MakeWriterExt, layer::SubscriberExt, util::SubscriberInitExt,
};
use waymark_protocol::{IoContext, Result, StorePaths, paths};

const FILE_BYTES: usize = 1 << 20;
const OLD_FILES: usize = 3;

pub(super) fn start(store: &StorePaths) -> Result<()> {
    let path = store.daemon_log();
    path.parent().map_or(Ok(()), paths::create_private_dir)?;
    let mut options = paths::private_file();
    options.read(true).create(true).append(true);
    options.open(&path).cannot("open", &path)?;
    let limit = ContentLimit::BytesSurpassed(FILE_BYTES);
    let file = FileRotate::new(
        &path,
        AppendCount::new(OLD_FILES),
        limit,
        Compression::None,
        Some(options),
    );
    let is_watched = std::io::stderr().is_terminal();
    let writer = Mutex::new(file).and(std::io::stderr.with_filter(move |_| is_watched));
    // Other crates' events are left out: they may quote a request.
    let ours = Targets::new().with_target("waymark", tracing::Level::INFO);
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(writer);
    tracing_subscriber::registry().with(format).with(ours).init();
    std::panic::set_hook(Box::new(|panic| {
        // Not its message, which may quote a memory.
        tracing::error!(at = panic.location().map(tracing::field::display), "panicked");
    }));
    Ok(())
}
