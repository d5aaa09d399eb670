//! The shim as harnesses meet it.

use serde_json::{Value, json};

use crate::support::{Home, SHIM, Shim, WAYMARK, each, fixture};

#[test]
fn the_recorded_openings_of_real_harnesses_get_valid_answers() {
    for (harness, file) in [
        ("claude-code", "mcp-2026"),
        ("claude-code", "mcp-fallback"),
        ("codex", "mcp-2026"),
        ("codex", "mcp-fallback"),
        ("gemini-cli", "mcp-2025"),
        ("opencode", "mcp-2025"),
    ] {
        let home = Home::new();
        let mut shim = Shim::spawn(&mut home.command(SHIM));
        let recorded =
            std::fs::read_to_string(fixture(&format!("harnesses/{harness}/{file}.jsonl"))).unwrap();
        let sent: Vec<Value> =
            recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let roots = sent.iter().find(|message| message.get("result").is_some());
        for message in sent.iter().filter(|message| message.get("method").is_some()) {
            let mut message = message.clone();
            if message["method"] == "tools/call" {
                message["params"]["name"] = json!("remember");
                message["params"]["arguments"]["text"] = json!("a note");
            }
            shim.send(message.to_string());
            if message.get("id").is_none() {
                continue;
            }
            let mut reply = shim.receive();
            if reply["method"] == "roots/list" {
                shim.send(json!({"jsonrpc": "2.0", "id": reply["id"], "result": roots.unwrap()["result"]}).to_string());
                reply = shim.receive();
            }
            assert_eq!(reply["id"], message["id"], "{harness} {file}: {reply}");
            check_result(&message, &reply["result"]);
        }
        let origin = &home.log_lines()[0]["waymark"]["origin"];
        assert_eq!(origin["harness"], harness);
        assert_eq!(origin["session"].is_string(), harness == "codex");
    }
}

fn check_result(request: &Value, result: &Value) {
    let method = request["method"].as_str().unwrap();
    if request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] == "2026-07-28" {
        assert_eq!(result["resultType"], "complete", "{result}");
        assert_eq!(
            result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "waymark",
            "{result}"
        );
        assert!(
            method == "tools/call"
                || (result["ttlMs"].is_number() && result["cacheScope"].is_string())
        );
    }
    match method {
        "server/discover" => assert_eq!(result["supportedVersions"].as_array().unwrap().len(), 5),
        "initialize" => assert_eq!(result["protocolVersion"], request["params"]["protocolVersion"]),
        "tools/list" => assert!(each(&result["tools"], "name").contains(&"search_memory".into())),
        _ => assert!(
            result["isError"] != true && result.get("structuredContent").is_none(),
            "{result}"
        ),
    }
}

#[test]
fn every_revision_with_a_handshake_is_spoken_even_from_a_pipe() {
    let home = Home::new();
    for (program, version) in
        [(SHIM, "2024-11-05"), (SHIM, "2025-03-26"), (WAYMARK, "2025-06-18"), (SHIM, "2025-11-25")]
    {
        let opening = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "x", "version": "1"}});
        let input = [
            json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": opening}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"name": "remember", "arguments": {"text": version}}}),
        ];
        let output = home.pipe(program, &[], input.map(|line| line.to_string()).join("\r\n")).ok();
        let replies: Vec<Value> =
            output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(
            (&replies[0]["result"]["protocolVersion"], &replies[1]["id"]),
            (&json!(version), &json!("a"))
        );
        let policy = replies[0]["result"]["instructions"].as_str().unwrap().lines().next().unwrap();
        assert!(policy.len() <= 250 && policy.contains("secrets"), "{policy}");
    }
    assert_eq!(home.log_lines().len(), 4);
}

#[test]
fn a_batch_is_answered_as_one() {
    let mut shim = Home::new().shim(&[]);
    shim.send(r#"[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","id":"b","method":"ping"}]"#);
    let mut ids = each(&shim.receive(), "id");
    ids.sort();
    assert_eq!(ids, ["a", "b"]);
}

#[test]
fn every_schema_is_flat_and_every_tool_annotated() {
    fn check_plain(schema: &Value, tool: &str) {
        assert!(schema["type"].is_string(), "{tool}: {schema}");
        let allowed = [
            "type",
            "description",
            "properties",
            "required",
            "items",
            "enum",
            "default",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
        ];
        assert!(
            schema.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str())),
            "{tool}: {schema}"
        );
        assert!(schema.get("enum").is_none() || schema["type"] == "string", "{tool}: {schema}");
        let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
        properties.chain(schema.get("items")).for_each(|inner| check_plain(inner, tool));
    }
    let home = Home::new();
    for tool in home.shim(&["--tools", "all"]).request("tools/list", json!({}))["result"]["tools"]
        .as_array()
        .unwrap()
    {
        assert_eq!(tool["inputSchema"]["type"], "object");
        check_plain(&tool["inputSchema"], tool["name"].as_str().unwrap());
        assert!(
            tool["annotations"]["readOnlyHint"].is_boolean() && tool["description"].is_string(),
            "{tool}"
        );
    }
    let core = home.shim(&[]).request("tools/list", json!({})).to_string();
    assert!(core.len() <= 14_000, "the core tools take {} bytes", core.len());
}

#[test]
fn tool_sets_come_from_the_flag_then_the_environment_then_the_store() {
    let home = Home::new();
    home.configure("tools = [\"remember\", \"get_config\"]");
    assert_eq!(home.shim(&[]).tool_names(), ["remember", "get_config"]);
    let home = home.with("WAYMARK_TOOLS", "get_context");
    assert_eq!(home.shim(&[]).tool_names(), ["get_context"]);

    let mut shim = home.shim(&["--tools=-delete_memory"]);
    let names = shim.tool_names();
    assert!(names.contains(&"remember".into()) && !names.contains(&"delete_memory".into()));
    assert!(
        shim.try_call("delete_memory", json!({"id": "x"}))
            .is_err_and(|error| error["code"] == "forbidden")
    );
    assert!(!names.contains(&"recall_memory".into()));
    assert!(shim.try_call("recall_memory", json!({"query": "anything"})).is_ok());
    let error = shim.try_call("doctor_memory", json!({})).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("`pathmark` tool set"));
    assert_eq!(shim.request("tools/call", json!({"name": "nonsense"}))["error"]["code"], -32602);
    assert!(home.pipe(SHIM, &["--tools", "belief"], "").failure().contains("beliefs"));
}

#[test]
fn what_has_one_meaning_is_accepted() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "core"]);
    let loose = json!({"text": 404, "tags": "[\"a\", \"b\"]", "namespace": null, "expires_at": "2999-01-01", "wait_for_previous": true});
    let saved = shim.call("remember", loose);
    assert_eq!(
        (&saved["text"], &saved["tags"][1], &saved["expiresAt"]),
        (&json!("404"), &json!("b"), &json!("2999-01-01T00:00:00.000Z"))
    );
    shim.call("remember", json!({"text": "404 again", "tags": "b, c", "expiresAt": ""}));
    for (arguments, count) in [
        (json!({"query": "404", "limit": "1", "kind": "Memory"}), 1),
        (json!({"query": "404", "limit": 5.0, "tags": "c", "includeRecords": "true"}), 1),
        (json!({"ids": saved["id"], "query": null, "limit": null, "kind": ""}), 1),
        (json!({"tags": ["b"], "limit": 9}), 2),
    ] {
        assert_eq!(
            shim.call("search_memory", arguments.clone())["results"].as_array().map(Vec::is_empty),
            Some(false)
        );
        let used = shim.call("recall_memory", arguments.clone())["usedMemories"].clone();
        assert!((1..=count).contains(&used.as_array().unwrap().len()), "{arguments}: {used}");
    }
}

#[test]
fn anything_else_names_the_field_and_shows_a_valid_call() {
    let home = Home::new();
    let mut shim = home.shim(&[]);
    for (tool, arguments, expected) in [
        ("remember", json!({"content": "x"}), "`text` is required"),
        ("remember", json!({"text": " "}), "`text` must not be empty"),
        ("remember", json!({"text": ["a"]}), "`text` must be a string"),
        ("remember", json!({"text": "x", "tags": [{}]}), "`tags[0]` must be a string"),
        ("remember", json!({"text": "x", "expiresAt": "01/02/2027"}), "`expiresAt` is wrong"),
        ("search_memory", json!({"limit": "few"}), "`limit` must be a whole number"),
        ("search_memory", json!({"limit": 51}), "`limit` is 51, over the limit of 50"),
        ("search_memory", json!({"kind": "note"}), "`kind` must be one of: memory, conclusion"),
    ] {
        let error = shim.try_call(tool, arguments).unwrap_err();
        assert!(
            error["message"].as_str().unwrap().starts_with(expected) && error["hint"].is_string(),
            "{error}"
        );
    }
    assert_eq!(
        shim.try_call("remember", json!({})).unwrap_err()["hint"],
        r#"a valid call: remember {"text":"..."}"#
    );
    assert!(home.log_lines().is_empty());
}

#[test]
fn a_root_names_the_project_where_the_working_folder_cannot() {
    let home = Home::new().at("");
    let root = home.at("my shop").folder().to_string_lossy().replace('\\', "/").replace(' ', "%20");
    let mut shim = Shim::spawn(&mut home.command(SHIM));
    let info = json!({"name": "cursor-vscode", "version": "1"});
    shim.request(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}, "clientInfo": info}),
    );
    shim.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    shim.send(r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"remember","arguments":{"text":"x"}}}"#);
    let roots = json!({"roots": [{"uri": format!("file:///{}", root.trim_start_matches('/'))}]});
    let asked = shim.receive();
    shim.send(json!({"jsonrpc": "2.0", "id": asked["id"], "result": roots}).to_string());
    assert_eq!(shim.receive()["id"], 7);
    assert_eq!(home.log_lines()[0]["waymark"]["project"]["name"], "my-shop");
}
