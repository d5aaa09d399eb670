//! A named pipe.

use std::{io, sync::Arc, time::Duration};

use interprocess::os::windows::{
    named_pipe::{
        PipeListenerOptions,
        pipe_mode::Bytes,
        tokio::{DuplexPipeStream, PipeListener},
    },
    security_descriptor::SecurityDescriptor,
};
use waymark_protocol::{IoContext, Result};

use crate::daemon::Daemon;

/// Windows passes no sockets in.
pub(in crate::server) struct Inherited;

impl Inherited {
    pub(in crate::server) fn take() -> Result<Self> {
        Ok(Self)
    }

    /// How long to wait for another daemon to let go of the store.
    pub(in crate::server) fn timeout(&self) -> Duration {
        Duration::from_secs(1)
    }

    pub(in crate::server) fn turn_clients_away(&self) {}
}

pub(in crate::server) struct Listener(PipeListener<Bytes, Bytes>);

pub(in crate::server) fn bind(daemon: &Arc<Daemon>, _: &Inherited) -> Result<Listener> {
    let name = daemon.store.paths().endpoint();
    // All access for the pipe's owner, and nothing for anyone else.
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"));
    PipeListenerOptions::new()
        .path(name.as_path())
        .security_descriptor(Some(owner_only.cannot("protect", &name)?))
        .accept_remote(false)
        .create_tokio_duplex()
        .map(Listener)
        .cannot("listen on", &name)
}

impl axum::serve::Listener for Listener {
    type Io = DuplexPipeStream<Bytes>;
    type Addr = ();

    async fn accept(&mut self) -> (Self::Io, ()) {
        loop {
            match self.0.accept().await {
                Ok(stream) => return (stream, ()),
                Err(_) => tokio::time::sleep(super::ACCEPT_PAUSE).await,
            }
        }
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}
