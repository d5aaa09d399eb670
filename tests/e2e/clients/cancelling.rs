//! Requests that a harness takes back.

use serde_json::json;

use crate::support::{Home, each};

#[test]
fn a_cancelled_request_does_not_hold_up_the_rest_of_its_batch() {
    let home = Home::new();
    let mut shim = home.shim(&[]);
    let note = json!({"text": "Ship on Fridays."});
    shim.call("remember", note.clone());
    let batch = json!([
        {"jsonrpc": "2.0", "id": "kept", "method": "ping"},
        {"jsonrpc": "2.0", "id": "cancelled", "method": "tools/call", "params": {"name": "remember", "arguments": note}},
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "cancelled"}},
    ]);
    shim.send(batch.to_string());
    assert!(each(&shim.receive(), "id").contains(&"kept".to_owned()));
}
