//! Joins each operation in the catalogue to the function that answers it.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use axum::body::Bytes;
use serde::Serialize;
use waymark_protocol::{
    Caller, Channel, Error, ErrorCode, Operation, Result,
    catalogue::{self, Arguments, Effect, Spec},
    ids, json,
    ops::hooks::HookEvent,
};

use crate::{
    call::Call,
    daemon::{Daemon, blocking},
};

type Handler = Box<dyn Fn(&Call, &[u8]) -> Result<String> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Operations {
    full: HashMap<&'static str, Handler>,
    /// These take the others' place for a caller of the default tool set.
    compact: HashMap<&'static str, Handler>,
}

impl Operations {
    pub(crate) fn add<O: Operation + 'static>(
        &mut self,
        answer: fn(&Call, O) -> Result<O::Output>,
    ) {
        self.full.insert(O::SPEC.name, handler(answer));
    }

    pub(crate) fn add_compact<O: Operation + 'static, T: Serialize + 'static>(
        &mut self,
        answer: fn(&Call, O) -> Result<T>,
    ) {
        self.compact.insert(O::SPEC.name, handler(answer));
    }

    /// Makes these the daemon's operations. It fails if one in the catalogue has no handler.
    pub(crate) fn install(self, daemon: &Daemon) -> Result<()> {
        if let Some(spec) = catalogue::all().find(|spec| !self.full.contains_key(spec.name)) {
            return Err(Error::internal(format!("the operation {} has no handler", spec.name)));
        }
        daemon.state::<OnceLock<Self>>().get_or_init(|| self);
        Ok(())
    }
}

fn handler<O: Operation + 'static, T: Serialize + 'static>(
    answer: fn(&Call, O) -> Result<T>,
) -> Handler {
    let arguments = OnceLock::new();
    Box::new(move |call, body| {
        let arguments = arguments.get_or_init(|| Arguments::of(&O::SPEC));
        json::to_string(&answer(call, arguments.parse(body)?)?)
    })
}

pub(crate) struct Request {
    pub(crate) operation: String,
    pub(crate) caller: Caller,
    /// The client's own id for the request, if it sent one.
    pub(crate) id: Option<String>,
    pub(crate) body: Bytes,
}

/// Answers a request with JSON. Reads and hooks never wait for the store's writer, so they do not
/// stand in line with the operations that do.
pub(crate) async fn answer(daemon: &Arc<Daemon>, request: Request) -> Result<String> {
    let spec = catalogue::find(&request.operation)?;
    let shared = Arc::clone(daemon);
    let work = move || dispatch(&shared, spec, &request);
    if spec.effect == Effect::Read || spec.name == HookEvent::SPEC.name {
        blocking(work).await
    } else {
        daemon.writers.run(work).await
    }
}

fn dispatch(daemon: &Arc<Daemon>, spec: &Spec, request: &Request) -> Result<String> {
    daemon.note_request();
    if spec.store_wide && request.caller.bound {
        return Err(Error::forbidden(format!(
            "{} reaches the whole store, and this server is bound to one project",
            spec.name
        ))
        .hint(format!("ask the person to run `waymark call {}`", spec.name)));
    }
    let operations = daemon.state::<OnceLock<Operations>>();
    let handler = operations
        .get()
        .and_then(|all| match all.compact.get(spec.name) {
            Some(compact) if request.caller.compact => Some(compact),
            _ => all.full.get(spec.name),
        })
        .ok_or_else(|| Error::internal("the operation has no handler"))?;
    // With the arguments in it, an id that is used again for something else is not taken for a resend.
    let key = match request.id.as_deref() {
        Some(id) => ids::derived_id([id, spec.name, &ids::sha256_hex(&request.body)]),
        None => ids::random_hex(16)?,
    };
    let answer = || {
        let mut call = Call::new(daemon, request.caller.clone(), key.clone())?;
        if call.caller.channel == Channel::Inspector {
            call.decision.clone_from(&request.id);
        }
        handler(&call, &request.body)
    };
    let result = answer().or_else(|error| {
        if error.code != ErrorCode::IndexDamaged {
            return Err(error);
        }
        tracing::warn!(%error, "rebuilding the index");
        daemon.store.rebuild()?;
        answer()
    });
    if let Err(error) = &result {
        // Only the code is logged: a message may quote what the caller sent.
        tracing::info!(operation = spec.name, code = ?error.code, "refused or failed");
    }
    result
}
