//! Who the listener lets in, and what it serves.

use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    path::Path,
};

use serde_json::{Value, json};
use waymark_protocol::catalogue;

use super::Site;
use crate::support::{Home, files_holding, files_in, wait_until};

fn routes_with_data() -> Vec<String> {
    let others = [
        "GET /v1/status",
        "GET /v1/events",
        "GET /v1/openapi.json",
        "POST /v1/token",
        "POST /mcp",
        "GET /mcp",
    ];
    catalogue::all()
        .map(|spec| format!("POST /v1/ops/{}", spec.name))
        .chain(others.map(String::from))
        .collect()
}

#[test]
fn every_route_with_data_refuses_a_missing_or_wrong_token_and_a_foreign_host_or_origin() {
    let home = Home::new();
    home.remember("The staging database is called heron");
    let site = Site::open(&home, &[]);
    let (host, bearer) = (site.host(), site.bearer());
    let near_miss = format!("Authorization: Bearer {}", &site.token[1..]);
    let in_another_scheme = format!("Authorization: Basic {}", site.token);
    let rebound = format!("Host: example.com:{}", site.port());
    let look_alike = format!("Host: localhost.example.com:{}", site.port());
    let origin_look_alike = format!("Origin: http://{}.example.com", site.authority);
    let cases: [(&[&str], u16); 13] = [
        (&[&host], 401),
        (&[&host, "Authorization: Bearer"], 401),
        (&[&host, "Authorization: Bearer wrong"], 401),
        (&[&host, &near_miss], 401),
        (&[&host, &in_another_scheme], 401),
        (&[&bearer], 403),
        (&[&rebound, &bearer], 403),
        (&[&look_alike, &bearer], 403),
        (&["Host: 127.0.0.1:1", &bearer], 403),
        (&[&host, &bearer, "Origin: https://example.com"], 403),
        (&[&host, &bearer, "Origin: http://127.0.0.1:1"], 403),
        (&[&host, &bearer, "Origin: null"], 403),
        (&[&host, &bearer, &origin_look_alike], 403),
    ];
    for route in routes_with_data() {
        for (headers, status) in cases {
            let reply = site.raw(&route, headers, "");
            assert_eq!(reply.status, status, "{route} with {headers:?}");
            assert!(
                reply.body.contains("\"hint\"") && !reply.body.contains("heron"),
                "{}",
                reply.body
            );
            assert!(!reply.head.contains("access-control"), "{}", reply.head);
        }
    }
    assert_eq!(site.raw(&format!("GET /v1/status?token={}", site.token), &[&host], "").status, 401);
    assert_eq!(site.raw("GET /", &[&rebound], "").status, 403);
    assert!(site.send("POST /v1/ops/search_memory", &[], "{}").body.contains("heron"));
    let by_name = [
        format!("Host: localhost:{}", site.port()),
        format!("Origin: http://localhost:{}", site.port()),
    ];
    assert_eq!(
        site.raw("GET /v1/status", &[&by_name[0], &by_name[1], &bearer], "").json()["records"],
        1
    );
    assert_eq!(site.send("POST /v1/shutdown", &[], "").status, 404);
}

#[test]
fn every_file_of_the_page_is_served_under_a_strict_policy() {
    let home = Home::new();
    let site = Site::open(&home, &[]);
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("daemon/src/inspector/page");
    let files = files_in(&page);
    assert!(!files.is_empty());
    for file in
        files.iter().filter(|file| file.extension().is_some_and(|extension| extension != "ts"))
    {
        let route = file
            .strip_prefix(&page)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/")
            .replace("index.html", "");
        let reply = site.raw(&format!("GET /{route}"), &[&site.host()], "");
        assert_eq!(reply.body, std::fs::read_to_string(file).unwrap(), "{route}");
        assert!(
            reply.head.contains("content-security-policy: default-src 'none'; script-src 'self';")
        );
        assert!(reply.head.contains("frame-ancestors 'none'") && !reply.head.contains("unsafe"));
    }
}

#[test]
fn only_the_page_counts_as_a_person() {
    let home = Home::new();
    home.configure("agent_approval = false");
    let id = home.call("create_conclusion", json!({ "text": "Releases are cut on Tuesdays" }))["proposal"]["id"].clone();
    let site = Site::open(&home, &[]);
    let (decision, pending) = (json!({ "id": id }), json!({ "standings": ["pending"] }));
    for claim in [&[][..], &["Waymark-Channel: inspector"], &["Waymark-Channel: terminal"]] {
        assert_eq!(
            site.send("POST /v1/ops/approve_conclusion", claim, &decision.to_string()).status,
            403
        );
        assert_eq!(
            site.send("POST /v1/ops/trace_record", claim, &decision.to_string()).status,
            404
        );
        for browse in [&pending, &json!({ "ids": [id] }), &json!({ "query": id })] {
            assert_eq!(
                site.send("POST /v1/ops/browse_records", claim, &browse.to_string()).json()["records"],
                json!([])
            );
        }
    }
    assert_eq!(site.as_page("browse_records", &[], pending).json()["records"][0]["id"], id);
    assert_eq!(
        site.as_page("approve_conclusion", &[], decision).json()["approved"]["approval"]["channel"],
        "inspector"
    );
}

#[test]
fn a_ticket_gives_the_token_once_and_opens_nothing_else() {
    let home = Home::new();
    let site = Site::open(&home, &[]);
    let headers = [site.host(), format!("Authorization: Bearer {}", site.ticket)];
    let with_ticket = |request: &str| site.raw(request, &[&headers[0], &headers[1]], "");
    assert_eq!(with_ticket("GET /v1/status").status, 401);
    assert_eq!(with_ticket("POST /v1/token").json()["token"], site.token);
    assert_eq!(with_ticket("POST /v1/token").status, 401);
}

#[cfg(unix)]
#[test]
fn the_browser_is_given_a_ticket_and_never_the_token() {
    let home = Home::new();
    home.write("browser.sh", "echo \"$1\" > opening && mv opening opened");
    let access = home.with("BROWSER", "sh browser.sh").json(&["inspect"]);
    wait_until("the browser has run", || home.folder().join("opened").exists());
    let opened = std::fs::read_to_string(home.folder().join("opened")).unwrap();
    assert_eq!(opened.trim(), access["launchUrl"]);
    assert!(!opened.contains(access["token"].as_str().unwrap()));
}

#[test]
fn it_listens_only_when_asked_and_a_set_port_keeps_its_token() {
    let home = Home::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    home.configure(&format!("inspector_port = {port}"));
    let error = home.run(&["inspect", "--no-open"]).failure();
    assert!(error.contains("another program uses it") && error.contains("--port"), "{error}");
    drop(taken);

    let first = Site::open(&home, &[]);
    assert_eq!(first.port(), port.to_string());
    home.run(&["daemon", "restart"]).ok();
    assert!(TcpStream::connect(&first.authority).is_err());
    assert_eq!(Site::open(&home, &[]).token, first.token);

    let renewed = Site::open(&home, &["--new-token"]);
    assert_eq!(first.send("GET /v1/status", &[], "").status, 401);
    assert_eq!(renewed.send("GET /v1/status", &[], "").status, 200);
    assert_eq!(home.json(&["inspect", "--close"])["wasOpen"], true);
    wait_until("the port is closed", || TcpStream::connect(&first.authority).is_err());
}

#[test]
fn on_a_free_port_the_token_is_never_written_and_ends_with_the_daemon() {
    let home = Home::new();
    let (first, again) = (Site::open(&home, &[]), Site::open(&home, &[]));
    assert_eq!((&first.authority, &first.token), (&again.authority, &again.token));
    assert_eq!(files_holding(home.path(), &first.token), Vec::<std::path::PathBuf>::new());
    home.stop_daemon();
    assert_ne!(Site::open(&home, &[]).token, first.token);
}

#[test]
fn a_change_is_announced_and_the_stream_ends_with_its_token() {
    let home = Home::new();
    let site = Site::open(&home, &[]);
    let stream = site.begin("GET /v1/events", &[&site.host(), &site.bearer()], "");
    let mut events = BufReader::new(stream)
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("event:"));
    assert_eq!(events.next().unwrap(), "event: ready");
    home.remember("Builds are cached");
    assert_eq!(events.next().unwrap(), "event: change");
    Site::open(&home, &["--new-token"]);
    assert!(events.all(|event| event == "event: change"));
}

#[test]
fn the_openapi_document_has_every_operation_and_no_dangling_reference() {
    fn references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        found.extend(value["$ref"].as_str());
        let children = value
            .as_array()
            .into_iter()
            .flatten()
            .chain(value.as_object().into_iter().flat_map(|o| o.values()));
        children.for_each(|child| references(child, found));
    }
    let home = Home::new();
    let document = Site::open(&home, &[]).send("GET /v1/openapi.json", &[], "").json();
    for spec in catalogue::all() {
        let listed = &document["paths"][format!("/v1/ops/{}", spec.name)]["post"]["operationId"];
        assert_eq!(listed.as_str(), (!spec.internal).then_some(spec.name));
    }
    let names = crate::support::each(&home.json(&["call", "--list"]), "name");
    assert!(names.contains(&"remember".into()) && !names.contains(&"browse_records".into()));
    assert_eq!(home.call("browse_records", json!({}))["total"], 0);
    let remember = &document["paths"]["/v1/ops/remember"]["post"]["requestBody"]["content"]["application/json"];
    assert_eq!(remember["schema"]["required"], json!(["text"]));
    let mut found = Vec::new();
    references(&document, &mut found);
    assert!(found.contains(&"#/components/schemas/RecordView"));
    for reference in found {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference}");
    }
}
