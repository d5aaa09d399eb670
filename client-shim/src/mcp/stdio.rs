//! JSON-RPC a line at a time, where a bad line costs one error and never the session.

use std::{
    collections::HashSet,
    io::{self, BufRead, Read, Write},
    sync::{Arc, Mutex, PoisonError},
};

use rmcp::{
    RoleServer,
    model::{
        ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    },
    transport::Transport,
};
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use tokio::sync::{mpsc, watch};
use waymark_protocol::{Error, json, limits};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// rmcp's own transport reads lines of any length, and answers none that it cannot parse.
pub(super) struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    unanswered: watch::Sender<HashSet<RequestId>>,
    batches: Arc<Mutex<Vec<Batch>>>,
}

/// Requests that came as one array, as revision 2025-03-26 allows, and must be answered as one.
struct Batch {
    waiting: HashSet<RequestId>,
    answers: Vec<ServerJsonRpcMessage>,
}

impl Stdio {
    pub(super) fn new() -> Self {
        let (sender, incoming) = mpsc::channel(16);
        let batches = Arc::<Mutex<Vec<Batch>>>::default();
        let reader_batches = Arc::clone(&batches);
        std::thread::spawn(move || read_messages(&sender, &reader_batches));
        Self { incoming, unanswered: watch::Sender::default(), batches }
    }

    fn write(&self, message: ServerJsonRpcMessage) -> io::Result<()> {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            _ => None,
        };
        match id {
            Some(id) => self.settle(&id, Some(message)),
            None => write_line(&message),
        }
    }

    /// Ends the wait for one request. One that was cancelled gets no answer.
    fn settle(&self, id: &RequestId, answer: Option<ServerJsonRpcMessage>) -> io::Result<()> {
        let mut batches = self.batches.lock().unwrap_or_else(PoisonError::into_inner);
        let written = match batches.iter_mut().position(|batch| batch.waiting.remove(id)) {
            Some(at) => {
                batches[at].answers.extend(answer);
                let is_complete = batches[at].waiting.is_empty();
                let answers = if is_complete { batches.remove(at).answers } else { Vec::new() };
                if answers.is_empty() { Ok(()) } else { write_line(&answers) }
            }
            None => answer.as_ref().map_or(Ok(()), write_line),
        };
        self.unanswered.send_if_modified(|ids| ids.remove(id));
        written
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.write(message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let Some(message) = self.incoming.recv().await else {
            // A script that pipes its requests in still wants the answers.
            let _ = self.unanswered.subscribe().wait_for(HashSet::is_empty).await;
            return None;
        };
        match &message {
            JsonRpcMessage::Request(request) => {
                self.unanswered.send_if_modified(|ids| ids.insert(request.id.clone()));
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    // A harness that has stopped reading needs no answers.
                    let _ = self.settle(id, None);
                }
            }
            _ => {}
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_messages(
    sender: &mpsc::Sender<ClientJsonRpcMessage>,
    batches: &Mutex<Vec<Batch>>,
) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if (&mut input).take(limits::REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() > limits::REQUEST_BYTES && !line.ends_with(b"\n") {
            let id = find_id(&line, &mut input)?;
            refuse(id, INVALID_REQUEST, &limits::request_too_large())?;
            continue;
        }
        let messages = match line.trim_ascii() {
            [] => continue,
            whole @ [b'[', ..] => parse_batch(whole, batches)?,
            whole => Vec::from_iter(parse(whole)?),
        };
        if messages.into_iter().any(|message| sender.blocking_send(message).is_err()) {
            return Ok(());
        }
    }
}

/// `None` for a line that is no message, which has been answered with an error.
fn parse(line: &[u8]) -> io::Result<Option<ClientJsonRpcMessage>> {
    let error = match json::parse(line) {
        Ok(message) => return Ok(Some(message)),
        Err(error) => error,
    };
    let is_json = serde_json::from_slice::<&RawValue>(line).is_ok();
    let id = if is_json { find_id(line, &mut io::empty())? } else { None };
    let error = match error.code {
        waymark_protocol::ErrorCode::InvalidInput if is_json => {
            Error::invalid("this is not a JSON-RPC 2.0 message")
                .hint("send an object with `jsonrpc`, `id`, `method` and `params`")
        }
        _ => error,
    };
    refuse(id, if is_json { INVALID_REQUEST } else { PARSE_ERROR }, &error).map(|()| None)
}

fn parse_batch(line: &[u8], batches: &Mutex<Vec<Batch>>) -> io::Result<Vec<ClientJsonRpcMessage>> {
    let members = serde_json::from_slice::<Vec<&RawValue>>(line).unwrap_or_default();
    if members.is_empty() {
        return Ok(Vec::from_iter(parse(line)?));
    }
    let mut messages = Vec::new();
    for member in members {
        messages.extend(parse(member.get().as_bytes())?);
    }
    let requests = messages.iter().filter_map(|message| match message {
        JsonRpcMessage::Request(request) => Some(request.id.clone()),
        _ => None,
    });
    let batch = Batch { waiting: requests.collect(), answers: Vec::new() };
    if !batch.waiting.is_empty() {
        batches.lock().unwrap_or_else(PoisonError::into_inner).push(batch);
    }
    Ok(messages)
}

/// Reads the rest of a line without keeping it, for the sake of its id: some harnesses send that last,
/// and would wait for good on an error that lacks it.
fn find_id(start: &[u8], rest: &mut impl BufRead) -> io::Result<Option<RequestId>> {
    #[derive(Deserialize)]
    struct Head {
        id: Option<RequestId>,
    }
    let mut line = RestOfLine { input: rest, has_ended: start.ends_with(b"\n") };
    let head = serde_json::from_reader::<_, Head>(io::BufReader::new(start.chain(&mut line)));
    io::copy(&mut line, &mut io::sink())?;
    Ok(head.ok().and_then(|head| head.id))
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(into.len())];
        let end = available.iter().position(|byte| *byte == b'\n');
        let count = end.map_or(available.len(), |end| end + 1);
        into[..count].copy_from_slice(&available[..count]);
        self.input.consume(count);
        self.has_ended = end.is_some();
        Ok(count)
    }
}

fn refuse(id: Option<RequestId>, code: i32, error: &Error) -> io::Result<()> {
    let message =
        error.hint.as_ref().map_or(error.message.clone(), |hint| format!("{error}; {hint}"));
    write_line(
        &json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }),
    )
}

fn write_line(message: &impl serde::Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    output.write_all(&line).and_then(|()| output.flush())
}
