//! Tells a client that the store has changed, so that it need not poll.

use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    Extension,
    extract::State,
    response::sse::{Event, KeepAlive, Sse},
};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::watch;

use super::Site;
use crate::daemon::Daemon;

/// Changes within this time are one event, so that an import does not flood the page.
const GATHER: Duration = Duration::from_millis(250);
/// A comment is sent this often. By it the page knows that the daemon still answers.
const HEARTBEAT: Duration = Duration::from_secs(3);

pub(super) async fn stream(
    State(daemon): State<Arc<Daemon>>,
    Extension(site): Extension<Arc<Site>>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let event = |name: &str| Ok(Event::default().event(name).data("{}"));
    let changes = stream::unfold(changes(&daemon), move |mut changes| async move {
        changes.changed().await.ok()?;
        tokio::time::sleep(GATHER).await;
        changes.mark_unchanged();
        Some((event("change"), changes))
    });
    let mut renewals = site.credentials.renewals();
    let ended = async move {
        tokio::select! {
            () = site.ended(&daemon) => {}
            _ = renewals.changed() => {}
        }
    };
    Sse::new(stream::iter([event("ready")]).chain(changes).take_until(ended))
        .keep_alive(KeepAlive::new().interval(HEARTBEAT))
}

fn changes(daemon: &Daemon) -> watch::Receiver<()> {
    let state = daemon.state::<OnceLock<watch::Sender<()>>>();
    let sender = state.get_or_init(|| {
        let sender = watch::Sender::new(());
        let announcer = sender.clone();
        daemon.store.on_change(move || announcer.send_replace(()));
        sender
    });
    sender.subscribe()
}
