//! What must hold for any input to a hook.

use waymark_capture::spool::Spooled;
use waymark_protocol::{Caller, Harness, Settings, Timestamp, json, limits};

use super::{event, input, payload::Payload};

/// An event is one that the daemon takes, and it reads back from the spool as it was written.
pub fn hook_payload(bytes: &[u8]) {
    let Ok(Some(mut payload)) = input::parse::<Payload>(bytes) else { return };
    // Random paths are not to be opened.
    payload.transcript_path = None;
    assert!(payload.session().is_ok_and(|session| !session.trim().is_empty()));
    assert!(payload.folder().is_none_or(|folder| folder.is_absolute()));
    for harness in Harness::with_hooks() {
        let Some(event) = event::read(&payload, harness, Timestamp::default()) else { continue };
        assert!(event.text.len() <= limits::TEXT_BYTES);
        let spooled = Spooled::new(&Caller::default(), &event, &Settings::default());
        let written = json::to_string(&spooled).expect("an event can be written");
        let read: Spooled = json::parse(written.as_bytes()).expect("an event can be read back");
        assert_eq!(json::to_string(&read).ok(), Some(written));
    }
}
