//! The listener on loopback: the inspector's page, the JSON API and MCP over HTTP.
//!
//! Nothing listens until a client asks. Every request passes `guard` first.

mod assets;
mod credentials;
mod events;
mod guard;
mod mcp;
mod openapi;
pub(crate) mod operations;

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
use waymark_protocol::{Error, Result, ops::inspector::InspectorAccess};

use self::credentials::Credentials;
use crate::{daemon::Daemon, server::routes};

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

/// Starts listening on `port`, unless that is done already. Port 0 stands for any.
pub(crate) fn open(daemon: &Arc<Daemon>, port: u16, new_token: bool) -> Result<InspectorAccess> {
    let state = daemon.state::<OpenSite>();
    let mut current = state.lock();
    let site = match current.as_ref().filter(|site| port == 0 || port == site.port) {
        Some(site) => Arc::clone(site),
        None => listen(daemon, port)?,
    };
    if let Some(old) = current.replace(Arc::clone(&site)).filter(|old| !Arc::ptr_eq(old, &site)) {
        old.close();
    }
    if new_token {
        site.credentials.renew()?;
    }
    let (base_url, token) = (site.base_url(), site.credentials.token());
    Ok(InspectorAccess {
        url: format!("{base_url}/#token={token}"),
        launch_url: format!("{base_url}/#ticket={}", site.credentials.issue_ticket()?),
        base_url,
        token,
    })
}

/// Stops listening. False if nothing was.
pub(crate) fn close(daemon: &Daemon) -> bool {
    daemon.state::<OpenSite>().lock().take().inspect(|site| site.close()).is_some()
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
    // Only an address that lasts needs a token that does. Any other dies with the port, so a tab
    // that is left open cannot hand a working token to whichever program gets that port next.
    let credentials = match port {
        0 => Credentials::passing()?,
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
