//! One HTTP exchange over the socket or pipe.

use std::{
    io,
    sync::{Mutex, PoisonError},
};

use http::{HeaderMap, Method, Request};
use http_body_util::{BodyExt, Full};
use hyper::{body::Bytes, client::conn::http1};
use waymark_protocol::{Error, StorePaths, control::ErrorBody, json};

type Sender = http1::SendRequest<Full<Bytes>>;

pub(super) struct Transport {
    paths: StorePaths,
    /// A connection to use again.
    idle: Mutex<Option<Sender>>,
}

pub(super) enum Failure {
    /// Nothing listens.
    Absent,
    /// The connection broke, before or after the request was carried out.
    Lost,
    /// The daemon or the system said no. Trying again will not help.
    Refused(Error),
}

impl Transport {
    pub(super) fn new(paths: &StorePaths) -> Self {
        Self { paths: paths.clone(), idle: Mutex::default() }
    }

    pub(super) async fn send(
        &self,
        method: Method,
        route: &str,
        headers: &HeaderMap,
        body: Bytes,
    ) -> Result<String, Failure> {
        let mut request = Request::builder()
            .method(method)
            .uri(route)
            .header(http::header::HOST, "localhost")
            .body(Full::new(body))
            .map_err(|cause| {
                Failure::Refused(Error::invalid(format!("cannot make the request: {cause}")))
            })?;
        request.headers_mut().extend(headers.clone());
        let mut sender = match self.swap_idle(None).filter(|sender| !sender.is_closed()) {
            Some(sender) => sender,
            None => self.connect().await?,
        };
        sender.ready().await.map_err(|_| Failure::Lost)?;
        let response = sender.send_request(request).await.map_err(|_| Failure::Lost)?;
        let status = response.status();
        let body = response.into_body().collect().await.map_err(|_| Failure::Lost)?.to_bytes();
        self.swap_idle(Some(sender));
        if status.is_success() {
            return String::from_utf8(body.into())
                .map_err(|cause| Failure::Refused(Error::internal(cause)));
        }
        let error = json::parse::<ErrorBody>(&body).map(|body| body.error);
        Err(Failure::Refused(
            error.unwrap_or_else(|_| Error::internal(format!("the daemon answered {status}"))),
        ))
    }

    pub(super) async fn is_listening(&self) -> bool {
        self.connect().await.map(|sender| self.swap_idle(Some(sender))).is_ok()
    }

    pub(super) fn disconnect(&self) {
        self.swap_idle(None);
    }

    fn swap_idle(&self, sender: Option<Sender>) -> Option<Sender> {
        std::mem::replace(&mut self.idle.lock().unwrap_or_else(PoisonError::into_inner), sender)
    }

    async fn connect(&self) -> Result<Sender, Failure> {
        use io::ErrorKind::{
            ConnectionRefused, ConnectionReset, NotADirectory, NotFound, WouldBlock,
        };
        let stream = open(&self.paths).await.map_err(|cause| match cause.kind() {
            NotFound | NotADirectory | ConnectionRefused | ConnectionReset | WouldBlock => Failure::Absent,
            // Being denied does not mean that the daemon is dead, so no other is started.
            _ => Failure::Refused(
                Error::unavailable(format!("cannot connect to {}: {cause}", self.paths.endpoint().display()))
                    .hint("a sandbox or another user's store may be the cause; inside an agent, use the MCP tools"),
            ),
        })?;
        let (sender, connection) = http1::handshake(stream).await.map_err(|_| Failure::Lost)?;
        tokio::spawn(connection);
        Ok(sender)
    }
}

#[cfg(unix)]
async fn open(paths: &StorePaths) -> io::Result<hyperlocal::UnixStream> {
    use tower_service::Service;
    let connect = |path| hyperlocal::UnixConnector.call(hyperlocal::Uri::new(path, "/").into());
    let usual = paths.endpoint();
    let spare = paths.spare_endpoint();
    let in_store =
        if usual == spare { Err(io::ErrorKind::NotFound.into()) } else { connect(&usual).await };
    // Anyone can make a folder of that name, so talk only to one that is ours alone.
    if in_store.is_err() && spare.parent().is_some_and(waymark_protocol::paths::is_private_dir) {
        return connect(&spare).await.or(in_store);
    }
    in_store
}

#[cfg(windows)]
async fn open(
    paths: &StorePaths,
) -> io::Result<impl hyper::rt::Read + hyper::rt::Write + Unpin + use<>> {
    use interprocess::os::windows::named_pipe::{pipe_mode::Bytes, tokio::DuplexPipeStream};
    DuplexPipeStream::<Bytes>::connect_by_path(paths.endpoint().as_path())
        .await
        .map(hyper_util::rt::TokioIo::new)
}
