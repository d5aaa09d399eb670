//! Which session a tool call comes from. Most harnesses do not tell their servers, but it is the one
//! whose hooks last told of a prompt that has no answer yet.

use parking_lot::Mutex;
use waymark_protocol::{Channel, Harness, ProjectId, Record, Timestamp, tags};

use crate::call::Call;

/// A turn without an event for so long was cut off.
const QUIET_MINUTES: u64 = 15;

#[derive(Default)]
struct OpenTurns(Mutex<Vec<OpenTurn>>);

#[derive(Clone)]
pub(crate) struct OpenTurn {
    /// The session's tag.
    pub(crate) session: String,
    pub(crate) harness: Option<String>,
    project: Option<ProjectId>,
    prompt: String,
    last_event: Timestamp,
}

/// Notes a hook's event. A prompt is given as it is captured, and a tool call has none.
pub(crate) fn note_event(call: &Call, prompt: Option<&str>) {
    let open = call.daemon.state::<OpenTurns>();
    let earlier = close(call).map(|turn| turn.prompt);
    let Some(prompt) = prompt.map(str::to_owned).or(earlier) else { return };
    open.0.lock().push(OpenTurn {
        session: own_tag(call).unwrap_or_default(),
        harness: call.caller.harness.clone(),
        project: project(call),
        prompt,
        last_event: call.now(),
    });
}

/// Ends the turn of a hook's session.
pub(crate) fn close(call: &Call) -> Option<OpenTurn> {
    let open = call.daemon.state::<OpenTurns>();
    let session = own_tag(call)?;
    let mut open = open.0.lock();
    open.retain(|turn| is_recent(call, turn));
    open.extract_if(.., |turn| turn.session == session).last()
}

/// The turn that an agent is most likely in.
pub(crate) fn turn(call: &Call) -> Option<OpenTurn> {
    possible_turns(call).pop()
}

/// The turns that an agent may be in, the likeliest last.
pub(crate) fn possible_turns(call: &Call) -> Vec<OpenTurn> {
    if !matches!(call.caller.channel, Channel::Mcp | Channel::Shell) {
        return Vec::new();
    }
    let open = call.daemon.state::<OpenTurns>();
    let session = own_tag(call);
    let is_known = call.caller.harness.as_deref().and_then(Harness::named).is_some();
    let may_be_its = |turn: &&OpenTurn| match &session {
        Some(session) => turn.session == *session,
        None => turn.project == project(call) && (!is_known || turn.harness == call.caller.harness),
    };
    open.0.lock().iter().filter(|turn| is_recent(call, turn)).filter(may_be_its).cloned().collect()
}

impl OpenTurn {
    pub(crate) fn began_with(&self, record: &Record) -> bool {
        record.has_tag(tags::ROLE_USER)
            && record.has_tag(&self.session)
            && record.text == self.prompt
    }
}

fn is_recent(call: &Call, turn: &OpenTurn) -> bool {
    call.now().since(turn.last_event).as_secs() < QUIET_MINUTES * 60
}

fn own_tag(call: &Call) -> Option<String> {
    call.caller.session.as_deref().map(tags::session)
}

fn project(call: &Call) -> Option<ProjectId> {
    call.project.as_ref().map(|project| project.stamp.id.clone())
}
