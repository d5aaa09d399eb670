//! The listener on loopback: the inspector's page, the JSON API and MCP over HTTP.
//!
//! Nothing listens until a client asks. Every request passes `guard` first.

mod assets;
mod credentials;
mod events;
mod guard;
mod mcp;
mod openapi;

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use axum::{
    Extension, Router, middleware,
    routing::{get, post},
};
use parking_lot::Mutex;
use tokio::sync::watch;
use waymark_protocol::{
    Error, Result,
    ops::inspector::{CloseInspector, InspectorAccess, InspectorClosed, OpenInspector},
};

use self::credentials::Credentials;
use crate::{call::Call, daemon::Daemon, operations::Operations, routes};

const TOKEN_ROUTE: &str = "/v1/token";
const EVENTS_ROUTE: &str = "/v1/events";
const OPENAPI_ROUTE: &str = "/v1/openapi.json";
const MCP_ROUTE: &str = "/mcp";

/// One open listener.
struct Site {
    port: u16,
    credentials: Credentials,
    closing: watch::Sender<bool>,
}

type OpenSite = Mutex<Option<Arc<Site>>>;

pub(crate) fn register(operations: &mut Operations) {
    operations.add(open);
    operations.add(close);
}

/// Starts listening on the port, unless that is done already. Port 0 stands for any.
fn open(call: &Call, request: OpenInspector) -> Result<InspectorAccess> {
    let configured = u16::try_from(call.settings.inspector_port).map_err(|_| {
        Error::invalid("the setting `inspector_port` is above 65535, the highest port")
            .hint("correct it, or set it to 0 to take a free port")
    });
    let port = request.port.map_or(configured, Ok)?;
    let state = call.daemon.state::<OpenSite>();
    let mut current = state.lock();
    let site = match current.as_ref().filter(|site| port == 0 || port == site.port) {
        Some(site) => Arc::clone(site),
        None => listen(&call.daemon, port)?,
    };
    if let Some(old) = current.replace(Arc::clone(&site)).filter(|old| !Arc::ptr_eq(old, &site)) {
        old.close();
    }
    if request.new_token {
        site.credentials.renew()?;
    }
    let base_url = site.base_url();
    let token = site.credentials.token();
    Ok(InspectorAccess {
        url: format!("{base_url}/#token={token}"),
        launch_url: format!("{base_url}/#ticket={}", site.credentials.issue_ticket()?),
        base_url,
        token,
    })
}

fn close(call: &Call, _: CloseInspector) -> Result<InspectorClosed> {
    let site = call.daemon.state::<OpenSite>().lock().take();
    Ok(InspectorClosed { was_open: site.inspect(|site| site.close()).is_some() })
}

fn listen(daemon: &Arc<Daemon>, port: u16) -> Result<Arc<Site>> {
    let (listener, bound_port) = bind(port).map_err(|cause| {
        let problem = match cause.kind() {
            io::ErrorKind::AddrInUse => "another program uses it".to_owned(),
            _ => cause.to_string(),
        };
        Error::conflict(format!("cannot listen on 127.0.0.1:{port}: {problem}")).hint(
            "choose another port with --port or the setting `inspector_port`; 0 takes a free one",
        )
    })?;
    // The token is kept only for a fixed port. On a free port it ends with the listener, so a tab
    // that is left open cannot hand a working token to whichever program gets that port next.
    let credentials = match port {
        0 => Credentials::temporary()?,
        _ => Credentials::kept_in(daemon.store.paths().dir().join("inspector.token"))?,
    };
    let site = Arc::new(Site { port: bound_port, credentials, closing: watch::Sender::new(false) });
    let ended = {
        let (daemon, site) = (Arc::clone(daemon), Arc::clone(&site));
        async move { site.ended(&daemon).await }
    };
    tokio::spawn(
        axum::serve(listener, router(daemon, &site)).with_graceful_shutdown(ended).into_future(),
    );
    tracing::info!(port = bound_port, "the inspector is listening");
    Ok(site)
}

fn bind(port: u16) -> io::Result<(tokio::net::TcpListener, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    Ok((tokio::net::TcpListener::from_std(listener)?, port))
}

fn router(daemon: &Arc<Daemon>, site: &Arc<Site>) -> Router {
    routes::api()
        .merge(assets::routes())
        .route(TOKEN_ROUTE, post(guard::give_token))
        .route(EVENTS_ROUTE, get(events::stream))
        .route(OPENAPI_ROUTE, get(openapi::describe))
        .route_service(MCP_ROUTE, mcp::service(daemon))
        .layer(Extension(Arc::clone(site)))
        .layer(middleware::from_fn_with_state(Arc::clone(site), guard::guard))
        .with_state(Arc::clone(daemon))
}

impl Site {
    fn base_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn close(&self) {
        self.closing.send_replace(true);
    }

    async fn ended(&self, daemon: &Daemon) {
        let mut closing = self.closing.subscribe();
        tokio::select! {
            _ = closing.wait_for(|closing| *closing) => {}
            () = daemon.stopping() => {}
        }
    }
}
