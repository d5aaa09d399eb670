//! The JSON API as an OpenAPI 3.1 document, made from the catalogue.

use std::sync::Arc;

use axum::{Extension, Json};
use schemars::{Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};
use waymark_protocol::{
    Result, VERSION,
    catalogue::{self, ClientStep, Effect, Spec},
    control::{self, DaemonStatus, ErrorBody},
    json::Object,
};

use super::{EVENTS_ROUTE, OPENAPI_ROUTE, Site, TOKEN_ROUTE, guard::Token};
use crate::{daemon::blocking, routes::Failure};

const CALLER_HEADERS: [(&str, &str); 6] = [
    (
        "Waymark-Folder",
        "The absolute folder that the caller works in, percent-encoded. It decides the project.",
    ),
    ("Waymark-Harness", "The name that records are saved under, such as `codex`."),
    ("Waymark-Session", "The caller's session."),
    ("Waymark-Bound", "`true` confines the call to the project of `Waymark-Folder`."),
    ("Waymark-Setting", "`name=value`: overrides one setting for this call. It may be repeated."),
    (
        "Idempotency-Key",
        "Any unique string. A request that is sent again with the same one is saved once.",
    ),
];

pub(super) async fn describe(
    Extension(site): Extension<Arc<Site>>,
) -> Result<Json<Value>, Failure> {
    Ok(Json(blocking(move || Ok(document(&site.base_url()))).await?))
}

fn document(base_url: &str) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.for_serialize().into_generator();
    let mut paths = Object::new();
    for spec in catalogue::public() {
        let route = json!({ "post": operation(spec, &mut generator) });
        paths.insert(format!("{}{}", control::OPS_ROUTE, spec.name), route);
    }
    let status = generator.subschema_for::<DaemonStatus>();
    let token = generator.subschema_for::<Token>();
    let events = json!({ "text/event-stream": { "schema": { "type": "string" } } });
    let any_object = json!({ "application/json": { "schema": { "type": "object" } } });
    for (path, method, id, summary, content) in [
        (
            control::STATUS_ROUTE,
            "get",
            "status",
            "Whether the daemon works, and how many records it holds.",
            content(status),
        ),
        (
            EVENTS_ROUTE,
            "get",
            "events",
            "Server-sent events: `ready`, then `change` after each change to the store.",
            events,
        ),
        (
            TOKEN_ROUTE,
            "post",
            "token",
            "Trades the ticket of a `launchUrl`, sent as the bearer, for the token.",
            content(token),
        ),
        (OPENAPI_ROUTE, "get", "openapi", "This document.", any_object),
    ] {
        let route = json!({ "operationId": id, "summary": summary, "tags": ["server"], "responses": responses(content) });
        paths.insert(path.into(), json!({ method: route }));
    }
    let header = |(name, description): (&str, &str)| {
        (
            name.to_owned(),
            json!({ "name": name, "in": "header", "description": description, "schema": { "type": "string" } }),
        )
    };
    let error = content(generator.subschema_for::<ErrorBody>());
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Waymark", "version": VERSION, "description": "One local memory for all of your coding agents." },
        "servers": [{ "url": base_url }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "parameters": Object::from_iter(CALLER_HEADERS.map(header)),
            "responses": { "Error": { "description": "What went wrong, and what to do about it.", "content": error } },
            "schemas": generator.take_definitions(true),
        },
    })
}

fn operation(spec: &Spec, generator: &mut SchemaGenerator) -> Value {
    let header = |(name, _)| json!({ "$ref": format!("#/components/parameters/{name}") });
    let mut description = spec.description();
    if spec.client_step != ClientStep::Never {
        description.push_str(" Over HTTP only the daemon's half is done: no command is run and no named file is touched.");
    }
    json!({
        "operationId": spec.name,
        "description": description,
        "tags": [if spec.effect == Effect::Read { "read" } else { "write" }],
        "parameters": CALLER_HEADERS.map(header),
        "requestBody": { "content": content(spec.input_schema().into()) },
        "responses": responses(content(spec.output_schema(generator))),
    })
}

fn responses(content: Value) -> Value {
    json!({
        "200": { "description": "The result.", "content": content },
        "default": { "$ref": "#/components/responses/Error" },
    })
}

fn content(schema: Schema) -> Value {
    json!({ "application/json": { "schema": schema } })
}
