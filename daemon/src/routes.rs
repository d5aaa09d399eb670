//! HTTP: from a request to an operation, and from its result to a reply.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use waymark_engine::{
    semantic,
    store::{Filter, Viewer},
};
use waymark_protocol::{
    Caller, Error, ErrorCode, Result,
    control::{self, DaemonStatus, ErrorBody},
    limits,
};

use crate::{
    background,
    daemon::{Daemon, blocking},
    operations::{self, Request},
};

/// How long a client may take to send its request's body.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// What the local socket or pipe serves.
pub(crate) fn local(daemon: &Arc<Daemon>) -> Router {
    api().route(control::SHUTDOWN_ROUTE, post(shutdown)).with_state(Arc::clone(daemon))
}

/// The operations and the status.
pub(crate) fn api() -> Router<Arc<Daemon>> {
    let unknown = async || {
        Failure(
            Error::not_found("there is no such route")
                .hint("operations are at POST /v1/ops/<name>"),
        )
    };
    Router::new()
        .route(&format!("{}{{name}}", control::OPS_ROUTE), post(operation))
        .route(control::STATUS_ROUTE, get(status))
        .fallback(unknown)
        .method_not_allowed_fallback(unknown)
}

/// An error as a reply.
pub(crate) struct Failure(pub(crate) Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0.code.http_status(), Json(ErrorBody::from(self.0))).into_response()
    }
}

async fn operation(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let body = read_body(&headers, body).await?;
    let text =
        |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
    if text(control::VERSION_HEADER)
        .is_some_and(|client| control::is_newer(&client, &daemon.version))
    {
        let message = format!("the daemon is version {}, older than this client", daemon.version);
        return Err(Error::new(ErrorCode::Outdated, message)
            .hint("run `waymark daemon restart`")
            .into());
    }
    let caller = Caller::from_headers(&headers)?;
    let id = text(control::REQUEST_ID_HEADER);
    let json = operations::answer(&daemon, Request { operation: name, caller, id, body });
    Ok(([(header::CONTENT_TYPE, "application/json")], json.await?).into_response())
}

async fn read_body(headers: &HeaderMap, body: Body) -> Result<Bytes> {
    use futures_util::StreamExt;
    let declared = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    let too_large = declared.is_some_and(|length| length > limits::REQUEST_BYTES);
    if too_large && headers.contains_key(header::EXPECT) {
        return Err(limits::request_too_large());
    }
    if too_large {
        // Most clients read no reply until they have sent everything, so let a plausible amount go by.
        let rest = body.into_data_stream().for_each(async |_| {});
        let _ = tokio::time::timeout(Duration::from_millis(500), rest).await;
        return Err(limits::request_too_large());
    }
    match tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limits::REQUEST_BYTES))
        .await
    {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) if declared.is_none() => Err(limits::request_too_large()),
        _ => Err(Error::invalid("the request's body did not arrive whole").hint("send it again")),
    }
}

async fn status(State(daemon): State<Arc<Daemon>>) -> Result<Json<DaemonStatus>, Failure> {
    let status = blocking(move || {
        let active = Filter { standings: Vec::new(), ..Filter::default() };
        let viewer = Viewer::unbound(daemon.clock.now());
        let paths = daemon.store.paths();
        Ok(DaemonStatus {
            running: true,
            starting: false,
            pid: Some(std::process::id()),
            version: Some(daemon.version.clone()),
            endpoint: paths.endpoint().display().to_string(),
            store: paths.dir().display().to_string(),
            records: Some(daemon.store.read(&viewer, |snapshot| snapshot.select(&active))?.len()),
            pending_embeddings: daemon
                .store
                .read(&viewer, |snapshot| Ok(semantic::pending(snapshot)))
                .ok(),
            pending_work: Some(background::pending(&daemon)),
        })
    });
    Ok(Json(status.await?))
}

async fn shutdown(State(daemon): State<Arc<Daemon>>, headers: HeaderMap) -> Json<bool> {
    // Of several newer clients that all met the old daemon, the later ones must not stop the new one.
    let replacer = headers.get(control::VERSION_HEADER).and_then(|value| value.to_str().ok());
    let stops = replacer.is_none_or(|version| control::is_newer(version, &daemon.version));
    if stops {
        daemon.stop("a client asked");
    }
    Json(stops)
}
