//! Shares threads out among the work that writes, so that reads always find one.

use std::sync::Arc;

use tokio::{runtime::Handle, sync::Semaphore};
use waymark_protocol::{Error, Result};

/// During upkeep every write waits. So many do that on a thread, and the rest in line without one.
pub(crate) const WRITING_THREADS: usize = 32;
/// The most writes that may be under way with no request waiting for them.
const UNATTENDED: u32 = 1024;

#[derive(Clone)]
pub(crate) struct Writers {
    runtime: Handle,
    threads: Arc<Semaphore>,
    unattended: Arc<Semaphore>,
}

/// Runs work that waits on the disk. A panic in it costs this one request.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(Error::internal("the request panicked")))
}

impl Writers {
    pub(super) fn new(runtime: Handle) -> Self {
        Self {
            runtime,
            threads: Arc::new(Semaphore::new(WRITING_THREADS)),
            unattended: Arc::new(Semaphore::new(UNATTENDED as usize)),
        }
    }

    /// Runs work that may wait for the store's writer, in the order of arrival.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let thread = Arc::clone(&self.threads).acquire_owned().await.map_err(Error::internal)?;
        blocking(move || {
            // The work keeps its thread even if its client hangs up.
            let _thread = thread;
            work()
        })
        .await
    }

    /// Puts `work` in the same line, and returns at once.
    pub(crate) fn start(&self, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let place = Arc::clone(&self.unattended).try_acquire_owned().map_err(|_| {
            Error::unavailable("too many writes are waiting").hint("run `waymark status`")
        })?;
        let writers = self.clone();
        let work = move || {
            work();
            drop(place);
            Ok(())
        };
        self.runtime.spawn(async move { writers.run(work).await });
        Ok(())
    }

    /// Waits for all that was started.
    pub(crate) async fn finish(&self) {
        let _ = self.unattended.acquire_many(UNATTENDED).await;
    }
}
