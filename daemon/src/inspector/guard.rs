//! What every request on loopback must pass, and what every reply carries.
//!
//! Any page in the person's browser and any user of the machine can reach the port.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use waymark_protocol::{Channel, Error};

use super::{Site, TOKEN_ROUTE, assets};
use crate::routes::Failure;

const CHANNEL: &str = "waymark-channel";

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const REPLY_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    // Under `no-referrer` a browser may send `Origin: null` with the page's own requests.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

#[derive(Serialize, JsonSchema)]
pub(super) struct Token {
    token: String,
}

pub(super) async fn guard(
    State(site): State<Arc<Site>>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match refusal(&site, &request) {
        Some(refusal) => refusal,
        None => {
            if !is_from_page(request.headers()) {
                request.headers_mut().remove(CHANNEL);
            }
            next.run(request).await
        }
    };
    for (name, value) in REPLY_HEADERS {
        response
            .headers_mut()
            .insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}

/// Answers a request that the guard let in on a ticket.
pub(super) async fn give_token(Extension(site): Extension<Arc<Site>>) -> Json<Token> {
    Json(Token { token: site.credentials.token() })
}

fn refusal(site: &Site, request: &Request) -> Option<Response> {
    let headers = request.headers();
    let foreign = |name: &str| {
        let error = Error::forbidden(format!("the request's {name} is not this server's"));
        Some(Failure(error.hint(format!("use {}", site.base_url()))).into_response())
    };
    let is_ours = |authority: &str| is_own_authority(authority, site.port);
    if !single_header(headers, header::HOST).is_some_and(is_ours)
        || request.uri().authority().is_some_and(|to| !is_ours(to.as_str()))
    {
        return foreign("Host");
    }
    let origin =
        single_header(headers, header::ORIGIN).and_then(|origin| origin.strip_prefix("http://"));
    if headers.contains_key(header::ORIGIN) && !origin.is_some_and(is_ours) {
        return foreign("Origin");
    }
    let path = request.uri().path();
    let is_allowed = |given: &str| {
        site.credentials.is_token(given) || (path == TOKEN_ROUTE && site.credentials.redeem(given))
    };
    match bearer(headers) {
        _ if assets::is_asset(path) => None,
        Some(given) if is_allowed(given) => None,
        Some(_) => Some(unauthorised("the token is wrong or no longer valid")),
        None => Some(unauthorised("the request has no token")),
    }
}

fn unauthorised(message: &str) -> Response {
    let hint =
        "send `Authorization: Bearer <token>`; `waymark inspect --no-open --json` prints the token";
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (StatusCode::UNAUTHORIZED, challenge, Failure(Error::forbidden(message).hint(hint)))
        .into_response()
}

/// Whether a browser vouches that our own page sent this. No other caller may name its channel, or
/// a script with the token would pass for a person.
fn is_from_page(headers: &HeaderMap) -> bool {
    single_header(headers, CHANNEL) == Some(Channel::Inspector.name())
        && single_header(headers, "sec-fetch-site") == Some("same-origin")
        && headers.contains_key(header::ORIGIN)
}

fn is_own_authority(authority: &str, port: u16) -> bool {
    let (host, given) = authority.split_once(':').unwrap_or((authority, "80"));
    (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && given == port.to_string()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = single_header(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// A header's value, if there is exactly one.
fn single_header(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let first = values.next()?;
    if values.next().is_some() { None } else { first.to_str().ok() }
}
