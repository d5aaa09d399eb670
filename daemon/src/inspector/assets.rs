//! The page's files, embedded in the program. They hold nothing from the store, so they need no token.

use std::sync::Arc;

use axum::{Json, Router, http::header, routing::get};
use waymark_protocol::Harness;

use crate::daemon::Daemon;

macro_rules! embed {
    ($($name:literal,)*) => {
        &[("/", include_str!("page/index.html")), $((concat!("/", $name), include_str!(concat!("page/", $name)))),*]
    };
}

/// Gives each harness's name and title.
const HARNESSES_ROUTE: &str = "/harnesses.json";

/// Each file's route and content.
const FILES: &[(&str, &str)] = embed![
    "icon.svg",
    "lib/api.js",
    "lib/diff.js",
    "lib/dom.js",
    "lib/format.js",
    "lib/live.js",
    "lib/route.js",
    "lib/theme.js",
    "main.js",
    "parts/chart.js",
    "parts/controls.js",
    "parts/decisions.js",
    "parts/dialog.js",
    "parts/editing.js",
    "parts/erase.js",
    "parts/filters.js",
    "parts/icons.js",
    "parts/injection.js",
    "parts/keys.js",
    "parts/notices.js",
    "parts/panel.js",
    "parts/record-parts.js",
    "parts/record.js",
    "parts/undo.js",
    "style/base.css",
    "style/frame.css",
    "style/parts.css",
    "style/views.css",
    "views/health.js",
    "views/locked.js",
    "views/memories.js",
    "views/projects.js",
    "views/record.js",
    "views/review-bulk.js",
    "views/review-item.js",
    "views/review.js",
    "views/sessions.js",
    "views/timeline.js",
    "views/try.js",
];

pub(super) fn routes() -> Router<Arc<Daemon>> {
    let titles =
        async || Json(Harness::ALL.map(|harness| (harness.name(), harness.title())).to_vec());
    FILES.iter().fold(
        Router::new().route(HARNESSES_ROUTE, get(titles)),
        |router, &(route, content)| {
            router.route(
                route,
                get(async move || ([(header::CONTENT_TYPE, media_type(route))], content)),
            )
        },
    )
}

pub(super) fn is_asset(path: &str) -> bool {
    path == HARNESSES_ROUTE || FILES.iter().any(|(route, _)| *route == path)
}

fn media_type(route: &str) -> &'static str {
    match route.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    }
}
