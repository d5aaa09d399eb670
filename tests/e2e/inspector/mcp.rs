//! MCP over the inspector's listener.

use serde_json::{Value, json};

use super::Site;
use crate::support::{Home, each};

fn request(site: &Site, headers: &[&str], method: &str, params: Value) -> Value {
    let common = ["Content-Type: application/json", "Accept: application/json, text/event-stream"];
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    site.send("POST /mcp", &[&common, headers].concat(), &body.to_string()).json()
}

fn call(site: &Site, headers: &[&str], tool: &str, arguments: Value) -> Value {
    let reply =
        request(site, headers, "tools/call", json!({ "name": tool, "arguments": arguments }));
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[test]
fn http_offers_the_same_tools_and_the_same_memory_as_the_shim() {
    let home = Home::new();
    let (site, mut shim) = (Site::open(&home, &[]), home.shim(&[]));
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "x", "version": "1" } });
    assert_eq!(request(&site, &[], "initialize", hello)["result"]["serverInfo"]["name"], "waymark");
    assert_eq!(
        request(&site, &[], "tools/list", json!({}))["result"]["tools"],
        shim.request("tools/list", json!({}))["result"]["tools"]
    );

    let folder = format!("Waymark-Folder: {}", home.folder().display());
    let saved = call(
        &site,
        &[&folder, "User-Agent: claude-code/2.1 (cli)"],
        "remember",
        json!({ "text": "Queues use NATS" }),
    );
    assert_eq!(saved["project"], "project");
    assert_eq!(saved["origin"], json!({ "channel": "mcp", "harness": "claude-code" }));
    assert_eq!(
        each(&shim.call("search_memory", json!({ "query": "nats" }))["results"], "text"),
        ["Queues use NATS"]
    );
}

#[test]
fn a_header_chooses_the_tools_and_none_makes_a_client_a_person() {
    let home = Home::new();
    home.configure("agent_approval = false");
    let site = Site::open(&home, &[]);
    let only = ["Waymark-Setting: tools=remember"];
    assert_eq!(
        each(&request(&site, &only, "tools/list", json!({}))["result"]["tools"], "name"),
        ["remember"]
    );
    assert_eq!(call(&site, &only, "search_memory", json!({}))["error"]["code"], "forbidden");

    let id = &call(
        &site,
        &["Waymark-Setting: tools=core"],
        "create_conclusion",
        json!({ "text": "Tabs, not spaces" }),
    )["proposal"]["id"];
    let origin = format!("Origin: http://{}", site.authority);
    let like_the_page = [&origin, "Sec-Fetch-Site: same-origin", "Waymark-Channel: inspector"];
    assert_eq!(
        call(&site, &like_the_page, "approve_conclusion", json!({ "id": id }))["error"]["code"],
        "forbidden"
    );
}
