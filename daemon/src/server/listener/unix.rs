//! A Unix socket: our own, or one that systemd passes in.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::Arc,
    time::Duration,
};

use tokio::net::{UnixListener, UnixStream};
use waymark_protocol::{Error, IoContext, Result, StorePaths, paths};

use super::socket_file::SocketFile;
use crate::daemon::Daemon;

/// Lets an `rm -r` of the socket's folder finish, which a new socket would make fail.
const QUIET: Duration = Duration::from_millis(250);

pub(in crate::server) struct Inherited(Option<std::os::unix::net::UnixListener>);

impl Inherited {
    /// Call this before any file is opened or thread started.
    pub(in crate::server) fn take() -> Result<Self> {
        let socket = listenfd::ListenFd::from_env().take_unix_listener(0);
        socket.map(Self).cannot("use", Path::new("the socket from the service manager"))
    }

    /// How long to wait for another daemon to let go of the store.
    pub(in crate::server) fn timeout(&self) -> Duration {
        Duration::from_secs(if self.0.is_some() { 30 } else { 1 })
    }

    /// For a daemon that will not serve. While a connection waits, systemd starts one after another.
    pub(in crate::server) fn turn_clients_away(&self) {
        if let Some(socket) = self.0.as_ref().filter(|socket| socket.set_nonblocking(true).is_ok())
        {
            while socket.accept().is_ok() {}
        }
    }
}

pub(in crate::server) struct Listener {
    daemon: Arc<Daemon>,
    socket: Socket,
}

struct Socket {
    listener: UnixListener,
    file: SocketFile,
    /// Whether we made the file, and so remove it at the end.
    is_own: bool,
}

pub(in crate::server) fn bind(
    daemon: &Arc<Daemon>,
    Inherited(inherited): &Inherited,
) -> Result<Listener> {
    let store = daemon.store.paths();
    let socket = match inherited {
        Some(socket) => {
            let usual = store.endpoint();
            let address = socket.local_addr().cannot("listen on", &usual)?;
            let file = SocketFile::watch(address.as_pathname().unwrap_or(&usual));
            let socket = socket
                .set_nonblocking(true)
                .and_then(|()| UnixListener::from_std(socket.try_clone()?));
            Socket { listener: socket.cannot("listen on", &usual)?, file, is_own: false }
        }
        None => bind_own(store)?,
    };
    Ok(Listener { daemon: Arc::clone(daemon), socket })
}

/// The store's lock must be held: without it, the socket that is replaced here might be a live one.
fn bind_own(store: &StorePaths) -> Result<Socket> {
    let (usual, spare) = (store.endpoint(), store.spare_endpoint());
    if usual != spare {
        match bind_at(&usual) {
            Ok(socket) => return Ok(socket),
            // Some file systems cannot hold a socket.
            Err(error) => tracing::warn!(%error, "using a socket outside the store"),
        }
    }
    let dir = spare.parent().unwrap_or(&spare);
    paths::create_private_dir(dir)?;
    if !paths::is_private_dir(dir) {
        return Err(Error::forbidden(format!(
            "{} is not a folder that only this user can open",
            dir.display()
        ))
        .hint("remove it, or use a store with a shorter path"));
    }
    bind_at(&spare)
}

fn bind_at(path: &Path) -> Result<Socket> {
    paths::remove_if_present(path)?;
    let listener = UnixListener::bind(path).cannot("listen on", path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600)).cannot("protect", path)?;
    Ok(Socket { listener, file: SocketFile::watch(path), is_own: true })
}

impl Listener {
    /// A daemon that nobody can reach would keep the store from one that they can, so it ends if
    /// this fails.
    async fn listen_again(&mut self) {
        tokio::time::sleep(QUIET).await;
        if self.daemon.store.is_deleted() {
            self.daemon.stop("the store was deleted");
        } else if self.socket.file.is_taken_over() {
            self.daemon.stop("a service manager listens now");
        } else {
            match bind_own(self.daemon.store.paths()) {
                Ok(socket) => {
                    tracing::info!("the socket was deleted, and is back");
                    self.socket = socket;
                    return;
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot listen again");
                    self.daemon.stop("the socket was deleted");
                }
            }
        }
        std::future::pending().await
    }
}

impl axum::serve::Listener for Listener {
    type Io = UnixStream;
    type Addr = ();

    async fn accept(&mut self) -> (UnixStream, ()) {
        let user = rustix::process::geteuid().as_raw();
        loop {
            let accepted = tokio::select! {
                accepted = self.socket.listener.accept() => accepted,
                () = self.socket.file.lost() => {
                    self.listen_again().await;
                    continue;
                }
            };
            match accepted {
                // File modes are not enough: a Pathmark store's folder may be open to all.
                Ok((stream, _)) if stream.peer_cred().is_ok_and(|peer| peer.uid() == user) => {
                    return (stream, ());
                }
                Ok(_) => tracing::warn!("refused a connection from another user"),
                Err(_) => tokio::time::sleep(super::ACCEPT_PAUSE).await,
            }
        }
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // If the store was deleted and made again, the file may be another daemon's by now.
        if self.is_own && self.file.is_in_place() {
            let path = self.file.path();
            let _ = fs::remove_file(path);
            // This succeeds only for the spare folder: a store is never empty.
            let _ = path.parent().map(fs::remove_dir);
        }
    }
}
