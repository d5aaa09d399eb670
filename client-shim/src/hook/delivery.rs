//! Gets an event to the daemon, or else into the spool.

use std::pin::pin;

use tokio::time::timeout_at;
use waymark_capture::spool::Spooled;
use waymark_protocol::{
    Caller, Error, ErrorCode, Settings, StorePaths,
    health::FailureKind,
    ops::hooks::{HookEvent, HookReply},
    paths,
};

use super::Budget;
use crate::Client;

pub(super) struct Delivered {
    /// `None` if the daemon gave none.
    pub(super) reply: Option<HookReply>,
    pub(super) failure: Option<(FailureKind, Error)>,
}

/// Without `capture_settings` the event is not to be captured, and is never spooled.
pub(super) fn deliver(
    store: &StorePaths,
    caller: &Caller,
    event: &HookEvent,
    capture_settings: Option<&Settings>,
    budget: Budget,
) -> Delivered {
    let spool = || {
        capture_settings
            .map(|settings| Spooled::new(caller, event, settings).write(store))
            .transpose()
    };
    let client = Client::new(store.clone());
    let mut spooled = None;
    let answered = crate::block_on(async {
        let mut call = pin!(client.call(caller, event));
        // Redacting takes time too, so a late event is spooled while there is some left. A start is
        // not: its replay tells the daemon that the session never got its context.
        if !event.moment.opens_context() {
            match timeout_at((budget.began + budget.timeout / 3).into(), &mut call).await {
                Ok(answer) => return answer.map(Some),
                Err(_) => spooled = Some(spool()),
            }
        }
        timeout_at((budget.began + budget.timeout).into(), call).await.ok().transpose()
    });
    let (reply, unsaved) = match answered {
        Ok(Some(mut reply)) => {
            let unsaved = reply.unsaved.take().map(|error| match error.code {
                ErrorCode::Unavailable => (FailureKind::Slow, error),
                _ => (FailureKind::Refused, error),
            });
            (Some(reply), unsaved)
        }
        Ok(None) => {
            let error = Error::unavailable("the daemon does not answer in time")
                .hint("run `waymark status`");
            (None, Some((FailureKind::Slow, error)))
        }
        Err(error) => (None, Some((FailureKind::Refused, error))),
    };
    let failure = match unsaved {
        None => {
            if let Some(Ok(Some(file))) = spooled {
                let _ = paths::remove_if_present(&file);
            }
            None
        }
        // The context arrived, and only the note of that is late.
        Some(_) if reply.is_some() && event.moment.opens_context() => None,
        Some(failure) => match spooled.unwrap_or_else(spool) {
            Ok(file) => file.map(|_| failure),
            Err(error) => Some((FailureKind::Lost, error)),
        },
    };
    Delivered { reply, failure }
}
